// The real binary, with a data folder of its own.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const BINARY = process.env.HOPWIRE_BIN ?? join(import.meta.dirname, "../../target/release/hopwire");

export type Environment = Record<string, string>;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export class Server {
  url = "http://127.0.0.1:0";
  /** The link that it printed for the first administrator. */
  firstLink = "";
  private readonly dataDir = mkdtempSync(join(tmpdir(), "hopwire-"));
  private readonly env: NodeJS.ProcessEnv;
  private child?: ChildProcess;

  constructor(environment: Environment) {
    const { PATH, HOME } = process.env;
    // Nothing else is passed on, so that no test can reach a provider with a developer's key.
    this.env = { PATH, HOME, HOPWIRE_DATA_DIR: this.dataDir, ...environment };
  }

  /** Takes a free port the first time, and the same one after that. */
  async start() {
    this.url = await this.launch(/^Hopwire is at (\S+)/);
  }

  /** In place of the first `start`. A public address turns accounts on, so the port comes first. */
  async startWithAccounts() {
    this.url = `http://127.0.0.1:${await freePort()}`;
    this.env.HOPWIRE_PUBLIC_URL = this.url;
    this.firstLink = await this.launch(/(\S+\/join\/\S+)/);
  }

  /** Waits for a line of its output, and returns what the pattern captures. */
  private async launch(pattern: RegExp) {
    const child = spawn(BINARY, ["--addr", new URL(this.url).host], {
      env: this.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    await once(child, "spawn");
    this.child = child;
    for await (const line of createInterface(child.stdout)) {
      const found = line.match(pattern)?.[1];
      if (found) return found;
    }
    throw new Error(`${BINARY} ended before it listened.`);
  }

  /** Runs its command line, and returns what that printed. */
  async command(...words: string[]) {
    return (await promisify(execFile)(BINARY, words, { env: this.env })).stdout.trim();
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

  /** Takes a copy of its data while it is down. The returned function puts that back. */
  async backUp(folder: string) {
    await this.kill();
    cpSync(this.dataDir, folder, { recursive: true });
    await this.start();
    return async () => {
      await this.kill();
      rmSync(this.dataDir, { recursive: true });
      cpSync(folder, this.dataDir, { recursive: true });
      await this.start();
    };
  }

  async dispose() {
    await this.kill();
    rmSync(this.dataDir, { recursive: true });
  }
}
