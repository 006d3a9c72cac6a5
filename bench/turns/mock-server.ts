// An instant Chat Completions server. It shares the cores with the contender, so it parses
// no JSON and sends each precomputed stream in one write.
import { completionEvents } from "../lib/completions.ts";
import { listen } from "../lib/node-server.ts";
import { IDEA } from "../lib/workflows.ts";
import type { Calls } from "./mock.ts";
import { OPENING, TOKENS } from "./script.ts";

const SERIAL = "@serial@";

function stream(deltas: object[], finishReason: string): string {
  return completionEvents(`chatcmpl-${SERIAL}`, deltas, finishReason).join("");
}

/** Ids must differ between replies: LangGraph merges messages that share one. */
function template(text: string): (serial: number) => string {
  const parts = text.split(SERIAL);
  return (serial) => parts.join(String(serial));
}

const input = JSON.stringify({
  operations: [{ op: "update_node", id: IDEA.id, settings: { text: `A jar, take ${SERIAL}` } }],
  explanation: "Reword the idea.",
});
const call = {
  index: 0,
  id: `call_${SERIAL}`,
  type: "function",
  function: { name: "edit_workflow", arguments: input },
};
const toolCall = template(stream([{ tool_calls: [call] }], "tool_calls"));
const answer = template(
  stream(
    TOKENS.map((content) => ({ content })),
    "stop",
  ),
);

// Quotes inside JSON strings are escaped, so this matches only a message's own role.
const ROLE = '"role":"';

function endsWithToolResult(body: Buffer): boolean {
  const role = body.lastIndexOf(ROLE) + ROLE.length;
  return body.toString("latin1", role, role + 4) === "tool";
}

let serial = 0;
let calls: Calls = { edits: 0, answers: 0, withoutHistory: 0 };

listen((request, response) => {
  if (request.url === "/take-calls") {
    response.end(JSON.stringify(calls));
    calls = { edits: 0, answers: 0, withoutHistory: 0 };
    return;
  }
  const plain = request.url === "/plain/v1/chat/completions";
  if (!plain && request.url !== "/v1/chat/completions") {
    response.writeHead(404).end();
    return;
  }
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const body = Buffer.concat(chunks);
    const answering = plain || endsWithToolResult(body);
    calls[answering ? "answers" : "edits"]++;
    if (!body.includes(OPENING)) calls.withoutHistory++;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end((answering ? answer : toolCall)(++serial), "latin1");
  });
});
