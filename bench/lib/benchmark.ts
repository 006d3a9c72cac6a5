// What a benchmark is and what it yields.

export interface Row {
  name: string;
  unit: string;
  better: "higher" | "lower";
  ours: number;
  /** Each peer's figure by its name. Absent where nothing is comparable. */
  peers?: Record<string, number>;
}

export interface Benchmark {
  /** The names of its rows, so that `--only` can choose without running anything. */
  rows: string[];
  run(): Promise<Row[]>;
}
