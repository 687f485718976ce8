// Approves and declines with an official TypeScript client, and prints what it saw.
// usage: node confirm.mjs CLIENTS_FOLDER old|new BINARY
import { connect } from "./connect.mjs";

const answers = ["accept", "decline", "cancel", "accept"];
let questions = 0;
const { client, call } = await connect((request) => {
  console.log(`asked: ${request.params.message}`);
  const action = answers[questions++];
  return action === "accept" ? { action, content: { approve: true } } : { action };
});

await call("eval_smalltalk", { expression: "BankCounter := BankCounter + 1" });
await call("eval_smalltalk", { expression: "BankCounter := 50" });
await call("eval_smalltalk", { expression: "BankCounter := 60" });
await call("edit_method", { class_name: "BankTeller", side: "class", selector: "float", source: "float\n\t^91" });
await call("source", { class_name: "BankTeller", selector: "float" });
await call("eval_smalltalk", { expression: "3 + 4", image: "open" });
console.log(`questions: ${questions}`);
await client.close();
