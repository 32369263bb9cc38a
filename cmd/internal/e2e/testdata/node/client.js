// Runs a plan from standard input with an official TypeScript client, and
// prints all that the client saw. The argument is the SDK's major version.
import { readFileSync } from "node:fs";

const plan = JSON.parse(readFileSync(0, "utf8"));
const events = [];
const answers = {
  "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "ok" } },
  "elicitation/create": { action: "decline" },
};

const v2 = process.argv[2] === "2";
const load = async (...names) => Object.assign({}, ...(await Promise.all(names.map((name) => import(`@modelcontextprotocol/${name}`)))));
const sdk = await (v2
  ? load("client", "client/stdio")
  : load("sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"));
const client = new sdk.Client(
  { name: "e2e", version: "1" },
  { capabilities: { sampling: { tools: {} }, elicitation: { form: {}, url: {} } }, versionNegotiation: { mode: "auto" } },
);
const schemas = { "sampling/createMessage": sdk.CreateMessageRequestSchema, "elicitation/create": sdk.ElicitRequestSchema };
for (const [method, answer] of Object.entries(answers)) {
  client.setRequestHandler(v2 ? method : schemas[method], ({ params }) => (events.push(params), answer));
}
client.fallbackNotificationHandler = async ({ params }) => void events.push(params ?? {});

await client.connect(
  plan.url
    ? new sdk.StreamableHTTPClientTransport(new URL(plan.url))
    : new sdk.StdioClientTransport({ command: plan.command[0], args: plan.command.slice(1), env: process.env }),
);
const onprogress = (progress) => events.push(progress);
const methods = {
  "tools/list": () => client.listTools(),
  "tools/call": (params) => (v2 ? client.callTool(params, { onprogress }) : client.callTool(params, undefined, { onprogress })),
  "resources/list": () => client.listResources(),
  "resources/templates/list": () => client.listResourceTemplates(),
  "resources/read": (params) => client.readResource(params),
  "prompts/list": () => client.listPrompts(),
  "prompts/get": (params) => client.getPrompt(params),
  "completion/complete": (params) => client.complete(params),
};
const results = [];
for (const { method, params } of plan.steps) {
  results.push(await methods[method](params).catch((error) => ({ error: error.code, message: error.message, data: error.data })));
}
const greeting = [client.getInstructions(), client.getServerVersion()];
await client.close();
console.log(JSON.stringify({ greeting, results, events }));
