// Starts the server under the official TypeScript client that the command line names: CLIENTS_FOLDER old|new BINARY.
import { createRequire } from "node:module";

const [folder, generation, binary] = process.argv.slice(2);
const load = createRequire(`${folder}/`);
const isNew = generation === "new";
const { Client } = load(isNew ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = load(isNew ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js");

// With onQuestion, the client offers elicitation.
export async function connect(onQuestion) {
  const client = new Client({ name: "drive", version: "1" }, {
    capabilities: onQuestion ? { elicitation: {} } : {},
    ...(isNew && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  });
  if (onQuestion) {
    client.setRequestHandler(isNew ? "elicitation/create" : load("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema, onQuestion);
  }
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], env: process.env }));

  const call = async (name, args, options) => {
    const request = { name, arguments: args };
    const result = await (isNew ? client.callTool(request, options) : client.callTool(request, undefined, options));
    console.log(`${name} ${result.isError ? "failed" : "worked"}: ${result.content[0].text}`);
    return result.content[0].text;
  };
  return { client, call };
}
