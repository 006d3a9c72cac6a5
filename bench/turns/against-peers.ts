// Turns of one tool call and one answer: Hopwire beside the agent libraries one might use instead.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { hopwire, PEERS } from "./contenders.ts";
import { type Figures, measure, ROWS } from "./figures.ts";

export const benchmark: Benchmark = {
  rows: ROWS.map((row) => row.name),
  async run(): Promise<Row[]> {
    const ours = await measure(hopwire(1));
    const peers: [string, Figures][] = [];
    for (const peer of PEERS) peers.push([peer.name, await measure(peer)]);
    return ROWS.map((row) => ({
      ...row,
      ours: ours[row.name],
      peers: Object.fromEntries(peers.map(([name, figures]) => [name, figures[row.name]])),
    }));
  },
};
