// Both ends of running a Node server in its own process: it listens on port 0 and prints the port.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { HOST } from "./http.ts";
import type { Launch } from "./process.ts";

export function listen(handler: RequestListener): void {
  // Outlasts a run, so that an idle connection is never closed just as it is reused.
  const server = createServer({ keepAliveTimeout: 120_000 }, handler);
  server.listen(0, HOST, () => console.log((server.address() as AddressInfo).port));
}

/** The script gets its data folder as its only argument. */
export function nodeServer(script: URL, env: Record<string, string> = {}): Launch {
  return {
    command: process.execPath,
    args: (dataDir) => [fileURLToPath(script), dataDir],
    env: { NODE_ENV: "production", ...env },
    async ready(child, signal) {
      const [line] = await once(child.stdout as Readable, "data", { signal });
      return Number(String(line));
    },
  };
}
