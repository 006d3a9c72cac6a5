// Two-node runs a second, cached and after an edit. Recorded runs must outlive a killed server.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { type Load, repeat } from "../lib/measure.ts";
import { withFolder, withServerIn } from "../lib/process.ts";
import { type Run, run } from "../lib/runs.ts";
import { addNode, build, connect, edit } from "../lib/workflows.ts";

const WORKFLOWS = 32;
const WARM_UP: Load = { atOnce: WORKFLOWS, count: 1000, seconds: 1 };
const TIMED: Load = { atOnce: WORKFLOWS, count: 20_000, seconds: 3 };
const CASES = [
  { name: "run-throughput", changed: false },
  { name: "run-throughput-changed", changed: true },
];

interface Lane {
  id: string;
  text: string;
  lastRun: string;
}

async function createLane(port: number, index: number): Promise<Lane> {
  const text = `Workflow ${index}`;
  const { id } = await build(port, [
    addNode("idea", "text", { text }),
    addNode("result", "output"),
    connect("idea", "result"),
  ]);
  return { id, text, lastRun: (await run(port, id)).id };
}

async function runsPerSecond(port: number, lanes: Lane[], changed: boolean): Promise<number> {
  const free = [...lanes];
  let edits = 0;
  const runOne = async (): Promise<void> => {
    const lane = free.pop() as Lane;
    if (changed) {
      lane.text = `Take ${++edits}`;
      await edit(port, lane.id, [{ op: "update_node", id: "idea", settings: { text: lane.text } }]);
    }
    const reply = await run<string>(port, lane.id);
    check(reply.id !== lane.lastRun, "a new run", reply);
    check(reply.outputs.result?.[0] === lane.text, `the output "${lane.text}"`, reply);
    check(changed || reply.ran === 0, "a cached run", reply);
    lane.lastRun = reply.id;
    free.push(lane);
  };
  await repeat(WARM_UP, runOne);
  const start = performance.now();
  const { length } = await repeat(TIMED, runOne);
  return (length * 1000) / (performance.now() - start);
}

async function measure(dataDir: string, changed: boolean): Promise<number> {
  const lanes: Lane[] = [];
  const rate = await withServerIn(dataDir, await hopwireServer(), async ({ port }) => {
    while (lanes.length < WORKFLOWS) lanes.push(await createLane(port, lanes.length));
    return runsPerSecond(port, lanes, changed);
  });
  await withServerIn(dataDir, await hopwireServer(), async ({ port }) => {
    for (const { lastRun, text } of lanes) {
      const kept = await post<Run<string>>(port, "/api/runs/get", { id: lastRun });
      const whole = kept.status === "succeeded" && kept.outputs.result?.[0] === text;
      check(whole, "the last run to outlive a killed server", kept);
    }
  });
  return rate;
}

export const benchmark: Benchmark = {
  rows: CASES.map(({ name }) => name),
  async run(): Promise<Row[]> {
    const rows: Row[] = [];
    for (const { name, changed } of CASES) {
      const ours = await withFolder((dataDir) => measure(dataDir, changed));
      rows.push({ name, unit: "runs/s", better: "higher", ours });
    }
    return rows;
  },
};
