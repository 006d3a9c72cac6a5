// Child processes and scratch folders that are gone when the benchmark ends, however it ends.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

export interface Server {
  port: number;
  pid: number;
  dataDir: string;
  /** From the spawn to the first answer. */
  readyMs: number;
}

export interface Launch {
  command: string;
  /** Given the folder for the server's data. */
  args(dataDir: string): string[];
  env?: Record<string, string>;
  /** Resolves to the port once the server answers; `signal` aborts when waiting is pointless. */
  ready(child: ChildProcess, signal: AbortSignal): Promise<number>;
}

const { PATH, HOME, TMPDIR } = process.env;
/** Little, so that no provider key, proxy or tracing setting can send work off the machine. */
export const INHERITED = { PATH, HOME, TMPDIR };

const START_TIMEOUT_MS = 30_000;
const cleanups = new Set<() => void>();
process.on("exit", () => {
  for (const cleanup of [...cleanups].reverse()) cleanup();
});
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(name, () => process.exit(128 + constants.signals[name]));
}

/** Calls `cleanup` after `use`, or on the way out if the benchmark is interrupted. */
export async function withCleanup<T>(cleanup: () => void, use: () => Promise<T>): Promise<T> {
  cleanups.add(cleanup);
  try {
    return await use();
  } finally {
    cleanups.delete(cleanup);
    cleanup();
  }
}

export function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "hopwire-bench-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  return withCleanup(remove, () => use(folder));
}

/** The server has exited when this resolves, so another can start on the same folder. */
export async function withServerIn<T>(
  dataDir: string,
  launch: Launch,
  use: (server: Server) => Promise<T>,
): Promise<T> {
  const args = launch.args(dataDir);
  const start = performance.now();
  const child = spawn(launch.command, args, {
    env: { ...INHERITED, ...launch.env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  child.stdout.resume();
  const gone = new Promise((resolve) => child.on("error", resolve).on("exit", resolve));
  const cleanup = (): void => void child.kill("SIGKILL");
  cleanups.add(cleanup);
  try {
    const ended = new AbortController();
    void gone.then(() => ended.abort());
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
    const port = await launch.ready(child, signal).catch(() => undefined);
    if (port === undefined || child.pid === undefined) {
      throw new Error(`This did not start: ${launch.command} ${args.join(" ")}`);
    }
    return await use({ port, pid: child.pid, dataDir, readyMs: performance.now() - start });
  } finally {
    cleanups.delete(cleanup);
    cleanup();
    await gone;
  }
}

export function withServer<T>(launch: Launch, use: (server: Server) => Promise<T>): Promise<T> {
  return withFolder((dataDir) => withServerIn(dataDir, launch, use));
}
