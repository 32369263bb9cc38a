"""Runs a plan from standard input with the official Python client, and prints all that it saw."""
import asyncio
import json
import os
import sys

from mcp import Client, MCPError, StdioServerParameters, types

events = []


def plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def sample(_, params):
    events.append(plain(params))
    return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(type="text", text="ok"))


async def elicit(_, params):
    events.append(plain(params))
    return types.ElicitResult(action="decline")


async def notified(message):
    if getattr(message, "params", None) is not None:
        events.append(plain(message.params))


async def progressed(*_):
    """Asks for progress, which notified() records."""


async def main(plan):
    server = plan.get("url") or StdioServerParameters(command=plan["command"][0], args=plan["command"][1:], env=dict(os.environ))
    async with Client(server, sampling_callback=sample, elicitation_callback=elicit, message_handler=notified) as client:
        methods = {
            "tools/list": lambda _: client.list_tools(),
            "tools/call": lambda p: client.call_tool(p["name"], p.get("arguments"), progress_callback=progressed),
            "resources/list": lambda _: client.list_resources(),
            "resources/templates/list": lambda _: client.list_resource_templates(),
            "resources/read": lambda p: client.read_resource(p["uri"]),
            "prompts/list": lambda _: client.list_prompts(),
            "prompts/get": lambda p: client.get_prompt(p["name"]),
            "completion/complete": lambda p: client.complete(types.PromptReference(**p["ref"]), p["argument"]),
        }
        results = []
        for step in plan["steps"]:
            try:
                results.append(plain(await methods[step["method"]](step.get("params"))))
            except MCPError as failure:
                results.append({"error": failure.error.code, "message": failure.error.message, "data": failure.error.data})
        greeting = [client.instructions, client.server_info and plain(client.server_info)]
    print(json.dumps({"greeting": greeting, "results": results, "events": events}))


asyncio.run(main(json.load(sys.stdin)))
