// What Hopwire costs before any work: memory, time to start, and what a browser downloads.
import { extname } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { untilIdle } from "../lib/cpu.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { get, post, send } from "../lib/http.ts";
import { type Load, median, repeat } from "../lib/measure.ts";
import { residentMb } from "../lib/memory.ts";
import { type Server, withFolder, withServerIn } from "../lib/process.ts";
import { create, type Workflow } from "../lib/workflows.ts";

const NODES = 10;
const STARTS: Load = { atOnce: 1, count: 9, seconds: 4 };

/** The script, wasm and style that the editor's page names, as they cross the wire. */
async function downloadKb(port: number, id: string): Promise<number> {
  const page = await get(port, `/w/${id}`);
  const paths = [...new Set(page.match(/(?<=(?:href|src)=")\/[^"]+\.(?:js|wasm|css)(?=")/g))];
  check(new Set(paths.map((path) => extname(path))).size === 3, "script, wasm and style", paths);
  let bytes = 0;
  for (const path of paths) {
    const packed = await send(port, path, { "accept-encoding": "br" });
    const plain = await send(port, path);
    check(plain.length > 0 && brotliDecompressSync(packed).equals(plain), "Brotli", path);
    bytes += packed.length;
  }
  return bytes / 1000;
}

async function idleMb({ port, pid }: Server, id: string): Promise<number> {
  await untilIdle(pid);
  const mb = residentMb(pid);
  const { nodes } = await post<Workflow>(port, "/api/workflows/get", { id });
  check(nodes.length === NODES, "the workflow from before the restart", nodes);
  return mb;
}

async function measure(dataDir: string): Promise<Row[]> {
  const { id, kb } = await withServerIn(dataDir, await hopwireServer(), async ({ port }) => {
    const { id } = await create(port, NODES);
    return { id, kb: await downloadKb(port, id) };
  });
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
    { name: "footprint-download", unit: "kB", better: "lower", ours: kb },
  ];
}

export const benchmark: Benchmark = {
  rows: ["footprint-idle-memory", "footprint-ready", "footprint-download"],
  run: () => withFolder(measure),
};
