// A keep-alive JSON client for loopback. `fetch` would take CPU from the server being measured.
import { Agent, request } from "node:http";

export const HOST = "127.0.0.1";
const TIMEOUT_MS = 30_000;
const agent = new Agent({ keepAlive: true, timeout: TIMEOUT_MS });

function send(port: number, path: string, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    const headers = { "content-type": "application/json", accept: "application/json" };
    const call = request({ host: HOST, port, path, method, headers, agent }, (reply) => {
      let text = "";
      reply.setEncoding("utf8");
      reply.on("data", (chunk: string) => {
        text += chunk;
      });
      reply.on("error", reject);
      reply.on("end", () => {
        if (reply.statusCode === 200) resolve(text);
        else reject(new Error(`${path} answered ${reply.statusCode}: ${text.slice(0, 500)}`));
      });
    });
    call.on("timeout", () => call.destroy(new Error(`${path} did not answer in time.`)));
    call.on("error", reject);
    call.end(body);
  });
}

export function get(port: number, path: string): Promise<string> {
  return send(port, path);
}

export async function post<T>(port: number, path: string, body: object): Promise<T> {
  return JSON.parse(await send(port, path, JSON.stringify(body)));
}
