// Planning a large workflow: before any run, with every result cached, and just after a restart.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { type Load, median, repeat } from "../lib/measure.ts";
import { withFolder, withServerIn } from "../lib/process.ts";
import { run } from "../lib/runs.ts";
import { addNode, build, connect } from "../lib/workflows.ts";
import { type Mock, withMock } from "../turns/mock.ts";
import { ANSWER } from "../turns/script.ts";

const PIPELINES = 400;
const NAMES = ["plan-2000-nodes", "plan-2000-nodes-cached", "plan-2000-nodes-cold"];
const WARM_UP: Load = { atOnce: 1, count: 5, seconds: 1 };
const TIMED: Load = { atOnce: 1, count: 100, seconds: 2 };
const RESTARTS: Load = { atOnce: 1, count: 5, seconds: 5 };

interface Plan {
  run: string[];
  cached: string[];
  problems: unknown[];
}

/** Five nodes whose settings no other pipeline has, so that no two share a cached result. */
function pipeline(n: number): object[] {
  const nodes = [
    addNode(`idea${n}`, "text", { text: `Bottle ${n}` }),
    addNode(`prompt${n}`, "template", { text: "Describe @idea" }),
    addNode(`copy${n}`, "generate_text", { system: "Write for a shop." }),
    addNode(`card${n}`, "template", { text: `${n}: @copy` }),
    addNode(`result${n}`, "output"),
  ];
  return [
    ...nodes.map((node, column) => ({ ...node, position: { x: column * 400, y: n * 400 } })),
    connect(`idea${n}`, `prompt${n}.idea`),
    connect(`prompt${n}`, `copy${n}.prompt`),
    connect(`copy${n}`, `card${n}.copy`),
    connect(`card${n}`, `result${n}`),
  ];
}

async function timePlan(port: number, id: string, expected: "run" | "cached"): Promise<number> {
  const start = performance.now();
  const plan = await post<Plan>(port, "/api/runs/plan", { workflow_id: id });
  const ms = performance.now() - start;
  check(plan.problems.length === 0, "no problems", plan.problems);
  const generators = plan[expected].filter((node) => node.startsWith("copy")).length;
  check(generators === PIPELINES, `${PIPELINES} generators under "${expected}"`, generators);
  check(expected === "run" || plan.run.length === 0, "nothing left to run", plan.run);
  return ms;
}

async function warmMedian(job: () => Promise<number>): Promise<number> {
  await repeat(WARM_UP, job);
  return median(await repeat(TIMED, job));
}

async function runAll(port: number, id: string, mock: Mock): Promise<void> {
  const { outputs } = await run<string>(port, id, { approved_unknown_calls: PIPELINES });
  for (let n = 0; n < PIPELINES; n++) {
    const card = outputs[`result${n}`]?.[0];
    check(card === `${n}: ${ANSWER}`, "the model's answer in each output", { card });
  }
  const calls = await mock.takeCalls();
  check(calls.answers === PIPELINES, `${PIPELINES} model calls`, calls);
}

/** The figures, in the order of `NAMES`. */
async function measure(dataDir: string, mock: Mock): Promise<number[]> {
  const env = { HOPWIRE_MODEL: "compatible/mock", HOPWIRE_MODEL_URL: mock.plainUrl };
  const { id, warm } = await withServerIn(dataDir, await hopwireServer(env), async ({ port }) => {
    const { id } = await build(
      port,
      Array.from({ length: PIPELINES }, (_, n) => pipeline(n)).flat(),
    );
    const unrun = await warmMedian(() => timePlan(port, id, "run"));
    await runAll(port, id, mock);
    return { id, warm: [unrun, await warmMedian(() => timePlan(port, id, "cached"))] };
  });
  const cold = await repeat(RESTARTS, async () =>
    withServerIn(dataDir, await hopwireServer(env), ({ port }) => timePlan(port, id, "cached")),
  );
  return [...warm, median(cold)];
}

export const benchmark: Benchmark = {
  rows: NAMES,
  async run(): Promise<Row[]> {
    const figures = await withMock((mock) => withFolder((dataDir) => measure(dataDir, mock)));
    return NAMES.map((name, n) => ({
      name,
      unit: "ms",
      better: "lower",
      ours: figures[n] as number,
    }));
  },
};
