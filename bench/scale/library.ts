// Listing and searching many workflows.
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { repeat } from "../lib/measure.ts";
import { withServer } from "../lib/process.ts";
import { atTwoSizes, medianMs } from "./sizes.ts";

const PAGE = 60;
const OLDEST = "Autumn lanterns";

interface List {
  workflows: { name: string }[];
  has_more: boolean;
}

async function measure(count: number): Promise<Record<"list" | "search", number>> {
  return withServer(await hopwireServer(), async ({ port }) => {
    const create = (name: string) =>
      post(port, "/api/workflows/create", { name, template: "product-shots" });
    const list = (body: object) => post<List>(port, "/api/workflows/list", body);
    await create(OLDEST);
    await repeat({ atOnce: 16, count: count - 1, seconds: 60 }, (n) => create(`Campaign ${n}`));
    const last = await list({ offset: count - 1 });
    check(last.workflows.length === 1, `${count} workflows`, last);
    return {
      list: await medianMs(
        () => list({}),
        (page) => check(page.workflows.length === PAGE && page.has_more, "a full page", page),
      ),
      search: await medianMs(
        () => list({ search: "LANTERN" }),
        ({ workflows }) =>
          check(workflows.map(({ name }) => name).join() === OLDEST, "one match", workflows),
      ),
    };
  });
}

export const benchmark: Benchmark = atTwoSizes("library", 1000, ["list", "search"], measure);
