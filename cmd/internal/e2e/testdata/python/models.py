"""Talks to a gateway through both providers' official clients, and prints each turn's outcome."""
import json
import sys

import anthropic
import openai

base, ask = sys.argv[1], {"role": "user", "content": "Write to kai@example.org"}
schema = {"type": "object", "properties": {"to": {"type": "string"}}}
gpt = openai.OpenAI(base_url=base + "/v1", api_key="own-key")
claude = anthropic.Anthropic(base_url=base, api_key="own-key")


def chat(stream):
    def turn(messages):
        args = dict(model="m", messages=messages, tools=[{"type": "function", "function": {"name": "send", "parameters": schema}}])
        if not stream:
            return gpt.chat.completions.create(**args).choices[0].message
        with gpt.chat.completions.stream(**args) as events:
            return events.get_final_completion().choices[0].message

    first = turn([ask])
    call = first.tool_calls[0]
    last = turn([ask, first, {"role": "tool", "tool_call_id": call.id, "content": "sent to kai@example.org"}])
    return json.loads(call.function.arguments), last.content


def responses(stream):
    def turn(items):
        args = dict(model="m", input=items, tools=[{"type": "function", "name": "send", "parameters": schema}])
        if not stream:
            return gpt.responses.create(**args)
        with gpt.responses.stream(**args) as events:
            return events.get_final_response()

    first = turn([ask]).output
    last = turn([ask, *first, {"type": "function_call_output", "call_id": first[1].call_id, "output": "sent to kai@example.org"}])
    return json.loads(first[1].arguments), last.output_text


def messages(stream):
    def turn(history):
        args = dict(model="m", max_tokens=99, messages=history, tools=[{"name": "send", "input_schema": schema}])
        if not stream:
            return claude.messages.create(**args).content
        with claude.messages.stream(**args) as events:
            return events.get_final_message().content

    first = turn([ask])
    result = {"type": "tool_result", "tool_use_id": first[1].id, "content": "sent to kai@example.org"}
    return first[1].input, turn([ask, {"role": "assistant", "content": first}, {"role": "user", "content": [result]}])[0].text


for api in chat, responses, messages:
    for streamed in False, True:
        arguments, text = api(streamed)
        print(arguments["to"], text)
gpt.embeddings.create(model="m", input="kai@example.org")
claude.messages.count_tokens(model="m", messages=[ask])
try:
    gpt.embeddings.create(model="m", input=[1, 2])
except openai.UnprocessableEntityError as error:
    print(error.type)
