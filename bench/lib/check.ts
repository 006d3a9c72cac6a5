/** Ends the run, since a figure for work that was not done is worse than none. */
export function check(ok: unknown, expected: string, got: unknown): asserts ok {
  if (!ok) throw new Error(`Expected ${expected}, but got ${JSON.stringify(got).slice(0, 500)}`);
}
