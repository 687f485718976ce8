// Drives the server with an official TypeScript client, and prints what it saw.
// usage: node drive.mjs CLIENTS_FOLDER old|new BINARY
import { connect } from "./connect.mjs";

const { client, call } = await connect();

console.log(`instructions: ${client.getInstructions().slice(0, 11)}`);
console.log(`tools: ${(await client.listTools()).tools.length}`);
console.log(`prompts: ${(await client.listPrompts()).prompts.map((prompt) => prompt.name)}`);
console.log((await client.getPrompt({ name: "triage", arguments: { symptom: "slow" } })).messages[0].content.text);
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
