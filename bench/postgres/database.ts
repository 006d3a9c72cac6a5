// A database of the benchmark's own on a PostgreSQL server, dropped afterwards.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { check } from "../lib/check.ts";
import { withCleanup } from "../lib/process.ts";

function psql(address: string, statement: string): string {
  const options = ["--no-psqlrc", "--quiet", "--tuples-only", "--dbname", address];
  return execFileSync("psql", [...options, "--command", statement], { encoding: "utf8" });
}

/** `use` gets the variables that point Hopwire at the database. */
export function withDatabase<T>(
  server: string,
  use: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const name = `hopwire_bench_${randomBytes(8).toString("hex")}`;
  const address = new URL(server);
  address.pathname = name;
  psql(server, `CREATE DATABASE ${name}`);
  return withCleanup(
    () => psql(server, `DROP DATABASE ${name} WITH (FORCE)`),
    async () => {
      const result = await use({ HOPWIRE_DATABASE_URL: address.href });
      const workflows = Number(psql(address.href, "SELECT count(*) FROM workflows"));
      check(workflows > 0, "the work to be stored in PostgreSQL", workflows);
      return result;
    },
  );
}
