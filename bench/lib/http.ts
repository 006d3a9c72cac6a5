// A keep-alive client for loopback. `fetch` would take CPU from the server being measured.
import { Agent, type IncomingHttpHeaders, type OutgoingHttpHeaders, request } from "node:http";

export const HOST = "127.0.0.1";
// Long enough to wait for a run over a long list.
const TIMEOUT_MS = 180_000;
const JSON_HEADERS = { "content-type": "application/json", accept: "application/json" };
const agent = new Agent({ keepAlive: true, timeout: TIMEOUT_MS });

export interface Answer {
  headers: IncomingHttpHeaders;
  /** As sent, not decompressed. */
  bytes: Buffer;
}

/** A GET, or a POST if there is a body. */
export function exchange(
  port: number,
  path: string,
  headers: OutgoingHttpHeaders = {},
  body?: string | Buffer,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    const call = request({ host: HOST, port, path, method, headers, agent }, (reply) => {
      const chunks: Buffer[] = [];
      reply.on("data", (chunk: Buffer) => chunks.push(chunk));
      reply.on("error", reject);
      reply.on("end", () => {
        const bytes = Buffer.concat(chunks);
        if (reply.statusCode === 200) resolve({ headers: reply.headers, bytes });
        else reject(new Error(`${path} answered ${reply.statusCode}: ${bytes.subarray(0, 500)}`));
      });
    });
    call.on("timeout", () => call.destroy(new Error(`${path} did not answer in time.`)));
    call.on("error", reject);
    call.end(body);
  });
}

export async function send(...call: Parameters<typeof exchange>): Promise<Buffer> {
  return (await exchange(...call)).bytes;
}

export async function get(port: number, path: string): Promise<string> {
  return String(await send(port, path));
}

export async function post<T>(port: number, path: string, body: object): Promise<T> {
  return JSON.parse(String(await send(port, path, JSON_HEADERS, JSON.stringify(body))));
}
