// What Hopwire costs before any work: memory, and time to start.
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { untilIdle } from "../lib/cpu.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { type Load, median, repeat } from "../lib/measure.ts";
import { residentMb } from "../lib/memory.ts";
import { type Server, withFolder, withServerIn } from "../lib/process.ts";
import { create, type Workflow } from "../lib/workflows.ts";

const NODES = 10;
const STARTS: Load = { atOnce: 1, count: 9, seconds: 4 };

async function idleMb({ port, pid }: Server, id: string): Promise<number> {
  await untilIdle(pid);
  const mb = residentMb(pid);
  const { nodes } = await post<Workflow>(port, "/api/workflows/get", { id });
  check(nodes.length === NODES, "the workflow from before the restart", nodes);
  return mb;
}

async function measure(dataDir: string): Promise<Row[]> {
  const { id } = await withServerIn(dataDir, await hopwireServer(), ({ port }) =>
    create(port, NODES),
  );
  const starts = await repeat(STARTS, async () =>
    withServerIn(dataDir, await hopwireServer(), async (server) => ({
      ms: server.readyMs,
      mb: await idleMb(server, id),
    })),
  );
  const typical = (key: "ms" | "mb"): number => median(starts.map((start) => start[key]));
  return [
    { name: "footprint-idle-memory", unit: "MB", better: "lower", ours: typical("mb") },
    { name: "footprint-ready", unit: "ms", better: "lower", ours: typical("ms") },
  ];
}

export const benchmark: Benchmark = {
  rows: ["footprint-idle-memory", "footprint-ready"],
  run: () => withFolder(measure),
};
