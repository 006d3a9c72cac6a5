// The turn and edit rows again, on PostgreSQL. There are none without its address.
import * as edits from "../edits/latency.ts";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { hopwire } from "../turns/contenders.ts";
import { measure, ROWS } from "../turns/figures.ts";
import * as largeTurns from "../turns/large-workflow.ts";
import { withDatabase } from "./database.ts";

const SERVER = process.env.HOPWIRE_BENCH_POSTGRES ?? "";

async function turns(env: Record<string, string>): Promise<Row[]> {
  const figures = await measure(hopwire(1, env));
  return ROWS.map((row) => ({ ...row, ours: figures[row.name] }));
}

const PARTS = [
  { names: ROWS.map((row) => row.name), run: turns },
  { names: largeTurns.benchmark.rows, run: largeTurns.run },
  { names: edits.benchmark.rows, run: edits.run },
];

const prefixed = (name: string): string => `postgres-${name}`;

export const benchmark: Benchmark = {
  rows: SERVER ? PARTS.flatMap(({ names }) => names.map(prefixed)) : [],
  async run({ wanted }) {
    const rows: Row[] = [];
    for (const { run } of PARTS.filter(({ names }) => names.map(prefixed).some(wanted))) {
      rows.push(...(await withDatabase(SERVER, run)));
    }
    return rows.map((row) => ({ ...row, name: prefixed(row.name) }));
  },
};
