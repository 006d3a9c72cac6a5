// How long a first visit waits before the editor answers input.
import type { Page } from "playwright-core";
import type { Benchmark } from "../lib/benchmark.ts";
import { medianOfPages } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { type Load, poll } from "../lib/measure.ts";
import { IDEA_FIELD, openEditor } from "../lib/pages.ts";
import { withServer } from "../lib/process.ts";
import { create, IDEA, textOf } from "../lib/workflows.ts";

const NAME = "footprint-interactive";
const NODES = 10;
const TYPED = "A vase";
const VISITS: Load = { atOnce: 1, count: 5, seconds: 60 };

/** Opens a small workflow, and checks that what is typed at once is saved. */
export async function visitEditor(page: Page, port: number): Promise<number> {
  const { id } = await create(port, NODES);
  const ms = await openEditor(page, port, id);
  await page.fill(IDEA_FIELD, TYPED);
  const saved = await poll(
    5,
    () => textOf(port, id, IDEA.id),
    (text) => text === TYPED,
  );
  check(saved === TYPED, "the typed text to be saved", { saved });
  return ms;
}

export const benchmark: Benchmark = {
  rows: [NAME],
  run: async () =>
    withServer(await hopwireServer(), async ({ port }) => {
      const ours = await medianOfPages(VISITS, (page) => visitEditor(page, port));
      return [{ name: NAME, unit: "ms", better: "lower", ours }];
    }),
};
