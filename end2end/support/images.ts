// OpenAI's image endpoints on loopback. Every picture that it makes is different.

import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { plainPng } from "./files";
import { LoopbackProvider } from "./loopback";

type Call = { prompt: string; references: number; picture: Buffer; abandoned: boolean };

export class Images extends LoopbackProvider {
  readonly calls: Call[] = [];
  /** The reason to give for each prompt that is to be refused. */
  readonly refusals = new Map<string, string>();
  private readonly held = new Map<string, Promise<void>>();

  /** Sorted, since calls are made in parallel. */
  prompts(from = 0) {
    return this.calls
      .slice(from)
      .map((call) => call.prompt)
      .sort();
  }

  /** The newest call with this prompt. */
  call(prompt: string) {
    return this.calls.findLast((call) => call.prompt === prompt);
  }

  /** Leaves a prompt unanswered until the returned function is called. */
  hold(prompt: string) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.held.set(prompt, promise);
    return resolve;
  }

  protected async answer(request: IncomingMessage, response: ServerResponse) {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (!request.url?.startsWith("/v1/images/")) return reply(200, { data: [] });

    const picture = (n: number) => plainPng([(40 + n * 67) % 256, (n * 101) % 256, 160]);
    const call = {
      ...(await read(request)),
      picture: picture(this.calls.length),
      abandoned: false,
    };
    this.calls.push(call);
    response.on("close", () => {
      call.abandoned = !response.writableEnded;
    });
    await this.held.get(call.prompt);
    const message = this.refusals.get(call.prompt);
    if (message) return reply(400, { error: { message } });
    reply(200, { data: [{ b64_json: call.picture.toString("base64") }] });
  }
}

async function read(request: IncomingMessage) {
  const headers = { "content-type": request.headers["content-type"] ?? "" };
  const body = new Response(await buffer(request), { headers });
  if (request.url?.endsWith("/generations")) {
    return { prompt: String((await body.json()).prompt), references: 0 };
  }
  const form = await body.formData();
  return { prompt: String(form.get("prompt")), references: form.getAll("image[]").length };
}
