// Timing and bounded load. Knows nothing of what it measures.
import { setTimeout as sleep } from "node:timers/promises";

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const [low, high] = [sorted[Math.floor(middle)], sorted[Math.ceil(middle)]];
  if (low === undefined || high === undefined) throw new Error("No samples were taken.");
  return (low + high) / 2;
}

/** By nearest rank, so with few samples it is the worst of them. */
export function percentile(samples: number[], percent: number): number {
  const value = samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1];
  if (value === undefined) throw new Error("No samples were taken.");
  return value;
}

/** Asks until `isDone` accepts the answer or the time is up, and returns the last answer. */
export async function poll<T>(
  seconds: number,
  ask: () => Promise<T>,
  isDone: (answer: T) => boolean,
): Promise<T> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const answer = await ask();
    if (isDone(answer) || performance.now() > deadline) return answer;
    await sleep(50);
  }
}

export interface Load {
  atOnce: number;
  count: number;
  /** No job starts after this; those under way finish. */
  seconds: number;
}

/** Runs `job` until the count or the time is used up, and returns the results. */
export async function repeat<T>(load: Load, job: (index: number) => Promise<T>): Promise<T[]> {
  const deadline = performance.now() + load.seconds * 1000;
  const results: T[] = [];
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < load.count && performance.now() < deadline) results.push(await job(next++));
  };
  await Promise.all(Array.from({ length: load.atOnce }, worker));
  return results;
}
