import { resolve } from "node:path";

/** Resolves a path that the user typed, from the folder where they typed it. */
export function callerPath(path: string): string {
  return resolve(process.env.BENCH_CALLER_DIR ?? ".", path);
}

export const HOPWIRE_BIN: string = process.env.HOPWIRE_BIN
  ? callerPath(process.env.HOPWIRE_BIN)
  : resolve(import.meta.dirname, "../../target/release/hopwire");
