// Timing and bounded load. Knows nothing of what it measures.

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
