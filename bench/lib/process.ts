// Child processes and scratch folders that are gone when the benchmark ends, however it ends.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

export interface Server {
  port: number;
  pid: number;
}

export interface Launch {
  command: string;
  /** Given a fresh folder for the server's data. */
  args(dataDir: string): string[];
  env?: Record<string, string>;
  /** Resolves to the port once the server answers; `signal` aborts when waiting is pointless. */
  ready(child: ChildProcess, signal: AbortSignal): Promise<number>;
}

const START_TIMEOUT_MS = 30_000;
const cleanups = new Set<() => void>();
process.on("exit", () => {
  for (const cleanup of cleanups) cleanup();
});
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(name, () => process.exit(128 + constants.signals[name]));
}

export async function withServer<T>(
  launch: Launch,
  use: (server: Server) => Promise<T>,
): Promise<T> {
  const dataDir = mkdtempSync(join(tmpdir(), "hopwire-bench-"));
  const args = launch.args(dataDir);
  // Little is inherited, so no provider key, proxy or tracing setting can send work off the machine.
  const { PATH, HOME, TMPDIR } = process.env;
  const child = spawn(launch.command, args, {
    env: { PATH, HOME, TMPDIR, ...launch.env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  child.stdout.resume();
  const cleanup = (): void => {
    child.kill("SIGKILL");
    rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
  };
  cleanups.add(cleanup);
  try {
    const ended = new AbortController();
    child.on("error", () => ended.abort()).on("exit", () => ended.abort());
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
    const port = await launch.ready(child, signal).catch(() => undefined);
    if (port === undefined || child.pid === undefined) {
      throw new Error(`This did not start: ${launch.command} ${args.join(" ")}`);
    }
    return await use({ port, pid: child.pid });
  } finally {
    cleanups.delete(cleanup);
    cleanup();
  }
}
