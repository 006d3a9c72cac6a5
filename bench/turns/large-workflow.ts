// The same turn on a large workflow. The peers have no graph to speak of, so it stands alone.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { type Load, median } from "../lib/measure.ts";
import { hopwire } from "./contenders.ts";
import { withContender } from "./drive.ts";

const NODES = 2000;
const NAME = `large-turn-latency-${NODES}-nodes`;
const WARM_UP: Load = { atOnce: 1, count: 2, seconds: 1 };
const TIMED: Load = { atOnce: 1, count: 12, seconds: 3 };

export async function run(env: Record<string, string>): Promise<Row[]> {
  return withContender(hopwire(NODES, env), async (drive) => {
    await drive(WARM_UP);
    const { latenciesMs } = await drive(TIMED);
    return [{ name: NAME, unit: "ms", better: "lower", ours: median(latenciesMs) }];
  });
}

export const benchmark: Benchmark = { rows: [NAME], run: () => run({}) };
