// Drives the server with an official TypeScript client, and prints what it saw.
// usage: node drive.mjs CLIENTS_FOLDER old|new BINARY
import { createRequire } from "node:module";

const [folder, generation, binary] = process.argv.slice(2);
const load = createRequire(`${folder}/`);
const isNew = generation === "new";
const { Client } = load(isNew ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = load(isNew ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "drive", version: "1" }, isNew ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {});
await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], env: process.env }));

const call = async (name, args, options) => {
  const request = { name, arguments: args };
  const result = await (isNew ? client.callTool(request, options) : client.callTool(request, undefined, options));
  console.log(`${name} ${result.isError ? "failed" : "worked"}: ${result.content[0].text}`);
  return result.content[0].text;
};

console.log(`instructions: ${client.getInstructions().slice(0, 11)}`);
console.log(`tools: ${(await client.listTools()).tools.length}`);
await call("eval_smalltalk", { expression: "BankCounter := 0. 6 * 7" });
await call("source", { class_name: "BankAccount", selector: "absent" });
await call("run_tests", { class_name: "SlowTest" }, { onprogress: (step) => console.log(`progress: ${step.progress} of ${step.total}`) });

const abort = new AbortController();
const spin = "[BankCounter := BankCounter + 1. (Delay forMilliseconds: 5) wait] repeat";
const spinning = call("eval_smalltalk", { expression: spin, timeout_seconds: 600 }, { signal: abort.signal }).catch(() => console.log("cancelled"));
while ((await call("eval_smalltalk", { expression: "BankCounter > 0" })) !== "true (True)");
abort.abort();
await spinning;
const atRest = "| n | n := BankCounter. (Delay forMilliseconds: 100) wait. n = BankCounter";
while ((await call("eval_smalltalk", { expression: atRest })) !== "true (True)");
await client.close();
