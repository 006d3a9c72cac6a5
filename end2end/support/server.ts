// The real binary, with a data folder of its own.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.HOPWIRE_BIN ?? join(import.meta.dirname, "../../target/release/hopwire");

export type Environment = Record<string, string>;

export class Server {
  url = "http://127.0.0.1:0";
  private readonly dataDir = mkdtempSync(join(tmpdir(), "hopwire-"));
  private child?: ChildProcess;

  constructor(private readonly environment: Environment) {}

  /** Takes a free port the first time, and the same one after that. */
  async start() {
    const { PATH, HOME } = process.env;
    const child = spawn(BINARY, ["--addr", new URL(this.url).host, "--data-dir", this.dataDir], {
      // Nothing else is passed on, so that no test can reach a provider with a developer's key.
      env: { PATH, HOME, ...this.environment },
      stdio: ["ignore", "pipe", "inherit"],
    });
    await once(child, "spawn");
    this.child = child;
    for await (const line of createInterface(child.stdout)) {
      const url = line.match(/^Hopwire is at (\S+)/)?.[1];
      if (url) {
        this.url = url;
        return;
      }
    }
    throw new Error(`${BINARY} ended before it listened.`);
  }

  /** A crash: the server gets no chance to tidy up. */
  async kill() {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
    this.child = undefined;
  }

  async restart() {
    await this.kill();
    await this.start();
  }

  async dispose() {
    await this.kill();
    rmSync(this.dataDir, { recursive: true });
  }
}
