// Starts the real binary: as a server on a free loopback port, or for one command.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { get, HOST } from "./http.ts";
import { HOPWIRE_BIN } from "./paths.ts";
import { INHERITED, type Launch, withCleanup } from "./process.ts";

const COMMAND_TIMEOUT_MS = 180_000;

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

/** Returns what the command prints. It must succeed. */
export async function hopwireCommand(dataDir: string, ...args: string[]): Promise<string> {
  const options = { env: INHERITED, timeout: COMMAND_TIMEOUT_MS };
  const running = promisify(execFile)(HOPWIRE_BIN, [...args, "--data-dir", dataDir], options);
  const kill = (): void => void running.child.kill("SIGKILL");
  return (await withCleanup(kill, () => running)).stdout;
}
