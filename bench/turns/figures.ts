// One contender's throughput, latency and CPU time for a turn.
import { check } from "../lib/check.ts";
import { type Load, median } from "../lib/measure.ts";
import type { Contender } from "./contenders.ts";
import { withContender } from "./drive.ts";

// Long enough for V8 to optimise the peers' hot paths.
const WARM_UP: Load = { atOnce: 32, count: 320, seconds: 6 };
const BUSY: Load = { atOnce: 32, count: 1280, seconds: 7 };
const ALONE: Load = { atOnce: 1, count: 100, seconds: 3 };

export const ROWS = [
  { name: "turn-throughput", unit: "turns/s", better: "higher" },
  { name: "turn-latency", unit: "ms", better: "lower" },
  { name: "turn-cpu", unit: "ms", better: "lower" },
] as const;

export type Figures = Record<(typeof ROWS)[number]["name"], number>;

export function measure(contender: Contender): Promise<Figures> {
  console.error(`  ${contender.name}`);
  return withContender(contender, async (drive) => {
    await drive(WARM_UP);
    const busy = await drive(BUSY);
    const alone = await drive(ALONE);
    // Dropping the history would be a cheap way to win.
    const forgetful = busy.callsWithoutHistory + alone.callsWithoutHistory;
    check(forgetful === 0, `no call from ${contender.name} without the history`, forgetful);
    const turns = busy.latenciesMs.length;
    return {
      "turn-throughput": (turns * 1000) / busy.wallMs,
      "turn-latency": median(alone.latenciesMs),
      "turn-cpu": busy.cpuMs / turns,
    };
  });
}
