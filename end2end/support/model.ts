// A Chat Completions server on loopback that gives the replies a test has queued, in order.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import type { Operation } from "./graph";
import { LoopbackProvider } from "./loopback";

/** One streamed reply. It stays open until `end`. */
export class Reply {
  readonly body = new PassThrough();
  /** Resolves when Hopwire has asked for this reply. */
  readonly requested = once(this.body, "requested");
  /** Resolves when the connection is over, whoever ended it. */
  readonly closed = once(this.body, "disconnected");
  private calls = 0;

  constructor(readonly status = 200) {}

  write(content: string) {
    return this.send({ delta: { content } });
  }

  call(name: string, args: object) {
    const call = { name, arguments: JSON.stringify(args) };
    const id = `call_${randomUUID()}`;
    return this.send({ delta: { tool_calls: [{ index: this.calls++, id, function: call }] } });
  }

  edit(...operations: Operation[]) {
    return this.call("edit_workflow", { operations, explanation: "As you asked." });
  }

  end() {
    this.send({ delta: {}, finish_reason: this.calls ? "tool_calls" : "stop" });
    this.body.end("data: [DONE]\n\n");
  }

  private send(choice: object) {
    this.body.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    return this;
  }
}

export class Model extends LoopbackProvider {
  /** If set, any other key is refused. */
  key?: string;
  /** The body of each request for a reply. */
  readonly requests: string[] = [];
  unscripted = 0;
  private readonly queue: Reply[] = [];

  /** Queues a reply for the test to write piece by piece. */
  holds(status?: number) {
    const reply = new Reply(status);
    this.queue.push(reply);
    return reply;
  }

  says(content: string) {
    this.holds().write(content).end();
    return this;
  }

  calls(name: string, args: object) {
    this.holds().call(name, args).end();
    return this;
  }

  edits(...operations: Operation[]) {
    const reply = this.holds();
    reply.edit(...operations).end();
    return this;
  }

  fails(status: number, message: string) {
    this.holds(status).body.end(failure(message));
    return this;
  }

  /** The names of the tools in the newest request. */
  offeredTools(): string[] {
    const { tools } = JSON.parse(this.requests.at(-1) ?? "");
    return tools.map((tool: { function: { name: string } }) => tool.function.name);
  }

  /** The messages of the newest request, after the instructions. */
  conversation(): string[] {
    const { messages } = JSON.parse(this.requests.at(-1) ?? "");
    return messages
      .filter(({ role }: { role: string }) => role !== "system")
      .map(({ content }: { content: string }) => content);
  }

  protected async answer(request: IncomingMessage, response: ServerResponse) {
    if (this.key && request.headers.authorization !== `Bearer ${this.key}`) {
      // Like some real providers, it repeats what it was given.
      return response.writeHead(401).end(failure(`Wrong key: ${request.headers.authorization}`));
    }
    if (request.url === "/v1/models") {
      return response.end(JSON.stringify({ data: [{ id: "mock" }, { id: "mock-large" }] }));
    }
    this.requests.push(await text(request));
    const reply = this.queue.shift();
    if (!reply) {
      this.unscripted++;
      return response.writeHead(400).end(failure("The test queued no reply."));
    }
    response.writeHead(reply.status, { "content-type": "text/event-stream" }).flushHeaders();
    response.on("close", () => reply.body.emit("disconnected"));
    reply.body.pipe(response);
    reply.body.emit("requested");
  }
}

function failure(message: string) {
  return JSON.stringify({ error: { message } });
}
