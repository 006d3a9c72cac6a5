// A Chat Completions server that can hold its replies half sent, and notes what history it is given.
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { completionEvents } from "../lib/completions.ts";
import { listen } from "../lib/node-server.ts";
import { TOKENS } from "../turns/script.ts";
import type { Tally } from "./bot.ts";

const events = completionEvents(
  "chatcmpl-1",
  TOKENS.map((content) => ({ content })),
  "stop",
);
const half = TOKENS.length / 2;
const [firstHalf, secondHalf] = [events.slice(0, half).join(""), events.slice(half).join("")];

const held = new Set<ServerResponse>();
let holding = false;
let calls = 0;
let withoutHistory = 0;
let lastMessages = 0;

/** A visitor's messages end in their number, so the one before the last must be one lower. */
function noteHistory(messages: { role: string; content: unknown }[]): void {
  const numbers = messages
    .filter(({ role }) => role === "user")
    .slice(-2)
    .map(({ content }) => Number(JSON.stringify(content).match(/#(\d+)/)?.[1]));
  const [last, previous = 0] = numbers.reverse();
  if (last !== previous + 1) withoutHistory++;
  lastMessages = messages.length;
  calls++;
}

listen(async (request, response) => {
  const body = await text(request);
  if (request.url === "/v1/chat/completions") {
    noteHistory(JSON.parse(body).messages);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (!holding) return void response.end(firstHalf + secondHalf);
    held.add(response);
    response.on("close", () => held.delete(response));
    response.write(firstHalf);
    return;
  }
  const tally: Tally = { calls, open: held.size, withoutHistory, lastMessages };
  if (request.url === "/hold") holding = true;
  else if (request.url === "/release") {
    holding = false;
    for (const reply of held) reply.end(secondHalf);
  } else if (request.url !== "/tally") response.statusCode = 404;
  response.end(JSON.stringify(tally));
});
