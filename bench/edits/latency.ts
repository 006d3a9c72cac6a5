// A one-field edit on a small and on a large workflow: the two should cost about the same.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { elapsedMs, type Load, median, repeat } from "../lib/measure.ts";
import { withServer } from "../lib/process.ts";
import { checkEdits, create, edit, IDEA } from "../lib/workflows.ts";

const SIZES = [10, 2000];
const WARM_UP: Load = { atOnce: 1, count: 2000, seconds: 1 };
const TIMED: Load = { atOnce: 1, count: 500, seconds: 2 };

const name = (nodes: number): string => `edit-latency-${nodes}-nodes`;

async function measure(port: number, nodes: number): Promise<Row> {
  const workflow = await create(port, nodes);
  let edits = 0;
  const timeEdit = (): Promise<number> => {
    const operation = { op: "update_node", id: IDEA.id, settings: { text: `Take ${++edits}` } };
    return elapsedMs(() => edit(port, workflow.id, [operation]));
  };
  await repeat(WARM_UP, timeEdit);
  const samples = await repeat(TIMED, timeEdit);
  await checkEdits(port, workflow, edits);
  return { name: name(nodes), unit: "ms", better: "lower", ours: median(samples) };
}

export async function run(env: Record<string, string>): Promise<Row[]> {
  return withServer(await hopwireServer(env), async ({ port }) => {
    const rows: Row[] = [];
    for (const nodes of SIZES) rows.push(await measure(port, nodes));
    return rows;
  });
}

export const benchmark: Benchmark = { rows: SIZES.map(name), run: () => run({}) };
