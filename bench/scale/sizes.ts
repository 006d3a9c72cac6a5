// The same jobs at a usual size and at ten times that.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { type Load, median, repeat } from "../lib/measure.ts";

const TIMED: Load = { atOnce: 1, count: 50, seconds: 1 };

/** Rows are named `scale-SUBJECT-JOB-SIZE`. `measure` gives each job's milliseconds. */
export function atTwoSizes<Job extends string>(
  subject: string,
  usual: number,
  jobs: Job[],
  measure: (size: number) => Promise<Record<Job, number>>,
): Benchmark {
  const sizes = [usual, usual * 10];
  const name = (job: Job, size: number): string => `scale-${subject}-${job}-${size}`;
  const rows = jobs.flatMap((job) => sizes.map((size) => name(job, size)));
  return {
    rows,
    async run({ wanted }) {
      const taken: Row[] = [];
      for (const size of sizes.filter((size) => jobs.some((job) => wanted(name(job, size))))) {
        const ms = await measure(size);
        for (const job of jobs) {
          taken.push({ name: name(job, size), unit: "ms", better: "lower", ours: ms[job] });
        }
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
