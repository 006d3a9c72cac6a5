// What a benchmark is and what it yields.

export interface Row {
  name: string;
  unit: string;
  better: "higher" | "lower";
  ours: number;
  /** Each peer's figure by its name. Absent where nothing is comparable. */
  peers?: Record<string, number>;
}

/** What was asked for. A benchmark whose rows are slow to take should skip the rest. */
export interface Choice {
  wanted(row: string): boolean;
  reactFlow: boolean;
}

export interface Benchmark {
  /** The names of its rows, so that `--only` can choose without running anything. */
  rows: string[];
  run(choice: Choice): Promise<Row[]>;
}
