// The same jobs at a usual size and at ten times that.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { type Load, median, repeat } from "../lib/measure.ts";

const TIMED: Load = { atOnce: 1, count: 50, seconds: 1 };
/** For jobs that are slow, or slow to prepare or check. */
export const FEW: Load = { atOnce: 1, count: 5, seconds: 3 };

/** Each gives its milliseconds, and they run in this order. */
export type Jobs<Fixture> = Record<string, (fixture: Fixture) => Promise<number>>;

export type WithFixture<Fixture> = (
  size: number,
  use: (fixture: Fixture) => Promise<void>,
) => Promise<void>;

/** Rows are named `scale-SUBJECT-JOB-SIZE`. All the jobs of a size share one fixture. */
export function atTwoSizes<Fixture>(
  subject: string,
  usual: number,
  withFixture: WithFixture<Fixture>,
  jobs: Jobs<Fixture>,
): Benchmark {
  const sizes = [usual, usual * 10];
  const name = (job: string, size: number): string => `scale-${subject}-${job}-${size}`;
  const rows = Object.keys(jobs).flatMap((job) => sizes.map((size) => name(job, size)));
  return {
    rows,
    async run({ wanted }) {
      const taken: Row[] = [];
      for (const size of sizes) {
        const chosen = Object.entries(jobs).filter(([job]) => wanted(name(job, size)));
        if (chosen.length === 0) continue;
        await withFixture(size, async (fixture) => {
          for (const [job, time] of chosen) {
            taken.push({
              name: name(job, size),
              unit: "ms",
              better: "lower",
              ours: await time(fixture),
            });
          }
        });
      }
      return taken.sort((a, b) => rows.indexOf(a.name) - rows.indexOf(b.name));
    },
  };
}

/** The check is not timed. */
export async function checkedMs<T>(
  work: () => Promise<T>,
  verify: (answer: T) => unknown,
): Promise<number> {
  const start = performance.now();
  const answer = await work();
  const ms = performance.now() - start;
  await verify(answer);
  return ms;
}

export async function medianMs<T>(
  work: () => Promise<T>,
  verify: (answer: T) => unknown,
  load: Load = TIMED,
): Promise<number> {
  return median(await repeat(load, () => checkedMs(work, verify)));
}
