// A long list through image nodes. Ten times the items should take little more memory.
import sharp from "sharp";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { peakMb } from "../lib/memory.ts";
import { withServer } from "../lib/process.ts";
import { download, type Media, run } from "../lib/runs.ts";
import { build } from "../lib/workflows.ts";
import { cards, WIDTH } from "./cards.ts";

/** Each size gets a new server, since the peak covers a process's whole life. */
async function measure(items: number): Promise<{ mb: number; seconds: number }> {
  return withServer(await hopwireServer(), async ({ port, pid }) => {
    const { id } = await build(port, cards(items));
    let pictures: Media[] = [];
    const start = performance.now();
    const mb = await peakMb(pid, async () => {
      pictures = (await run<Media>(port, id)).outputs.result ?? [];
    });
    const seconds = (performance.now() - start) / 1000;
    const distinct = new Set(pictures.map(({ asset }) => asset)).size;
    check(distinct === items, `${items} different pictures`, distinct);
    const { width } = await sharp(await download(port, pictures.at(-1) as Media)).metadata();
    check(width === WIDTH, `a picture ${WIDTH} wide`, width);
    return { mb, seconds };
  });
}

export const benchmark: Benchmark = {
  rows: ["list-100-memory", "list-1000-memory", "list-1000-time"],
  async run(): Promise<Row[]> {
    const short = await measure(100);
    const long = await measure(1000);
    return [
      { name: "list-100-memory", unit: "MB", better: "lower", ours: short.mb },
      { name: "list-1000-memory", unit: "MB", better: "lower", ours: long.mb },
      { name: "list-1000-time", unit: "s", better: "lower", ours: long.seconds },
    ];
  },
};
