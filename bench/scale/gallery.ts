// Looking at a gallery of many pictures, and downloading it.
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post, send } from "../lib/http.ts";
import { withServer } from "../lib/process.ts";
import { type Media, run } from "../lib/runs.ts";
import { build } from "../lib/workflows.ts";
import { cards } from "../runs/cards.ts";
import { atTwoSizes, medianMs } from "./sizes.ts";

interface Status {
  out_of_date: number;
  nodes: Record<string, { total: number }>;
}

interface Results {
  rows: { items: Media[] }[];
}

/** From the record that ends a ZIP. */
function entryCount(zip: Buffer): number {
  return zip.readUInt16LE(zip.lastIndexOf("PK\x05\x06") + 10);
}

async function measure(count: number): Promise<Record<"status" | "results" | "zip", number>> {
  return withServer(await hopwireServer(), async ({ port }) => {
    const { id: workflow_id } = await build(port, cards(count));
    await run(port, workflow_id);
    const nodes = ["offers", "photo", "card", "small", "result"];
    const expected = `${count} pictures`;
    return {
      status: await medianMs(
        () => post<Status>(port, "/api/runs/status", { workflow_id, nodes }),
        (status) =>
          check(status.out_of_date === 0 && status.nodes.result?.total === count, expected, status),
      ),
      results: await medianMs(
        () => post<Results>(port, "/api/runs/results", { workflow_id, node: "result" }),
        ({ rows }) => {
          const { size } = new Set(rows.flatMap(({ items }) => items.map(({ asset }) => asset)));
          check(size === count, expected, size);
        },
      ),
      zip: await medianMs(
        () => send(port, `/w/${workflow_id}/results.zip?node=result`),
        (zip) => check(entryCount(zip) === count, expected, entryCount(zip)),
        { atOnce: 1, count: 5, seconds: 3 },
      ),
    };
  });
}

export const benchmark: Benchmark = atTwoSizes(
  "gallery",
  100,
  ["status", "results", "zip"],
  measure,
);
