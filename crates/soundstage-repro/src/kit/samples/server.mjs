// An MCP server on stdio that keeps notes. It stands in for your own server, and needs no package.
import { createInterface } from "node:readline";

const notes = [];

const tools = [
  {
    name: "add",
    description: "Adds a note.",
    inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  },
  { name: "list", description: "Lists the notes, oldest first.", inputSchema: { type: "object", properties: {} } },
];

function callTool({ name, arguments: given }) {
  if (!tools.some((tool) => tool.name === name)) return { error: { code: -32602, message: `No tool ${name}` } };
  if (name === "add") {
    if (typeof given?.text !== "string") {
      return { result: { isError: true, content: [{ type: "text", text: "A note needs a text." }] } };
    }
    notes.push(given.text);
  }
  return { result: { content: [{ type: "text", text: JSON.stringify({ notes }) }], structuredContent: { notes } } };
}

function answer({ method, params }) {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "notes", version: "1.0.0" };
      return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } };
    }
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools } };
    case "tools/call":
      return callTool(params);
    default:
      return { error: { code: -32601, message: `No method ${method}` } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  // A message without an id is a notification, which gets no answer.
  if ("id" in message) console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...answer(message) }));
}
