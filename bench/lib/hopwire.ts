// Starts the real binary on a free loopback port.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { get, HOST } from "./http.ts";
import { HOPWIRE_BIN } from "./paths.ts";
import type { Launch } from "./process.ts";

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, HOST);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export async function hopwireServer(env: Record<string, string> = {}): Promise<Launch> {
  const port = await freePort();
  return {
    command: HOPWIRE_BIN,
    args: (dataDir) => ["serve", "--addr", `${HOST}:${port}`, "--data-dir", dataDir],
    env,
    async ready(_child, signal) {
      for (;;) {
        try {
          await get(port, "/healthz");
          return port;
        } catch {
          await sleep(1, undefined, { signal });
        }
      }
    },
  };
}
