// Pressing Tidy on a large workflow whose nodes are in no order.
import type { Browser } from "playwright-core";
import type { Benchmark } from "../lib/benchmark.ts";
import { settle, withBrowser, withPage } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { type Load, median, poll, repeat } from "../lib/measure.ts";
import { withServer } from "../lib/process.ts";
import { build, read } from "../lib/workflows.ts";
import { open } from "./browser.ts";
import { hopwireEditor } from "./hopwire.ts";
import { operations, type Scene, type SceneNode, scene } from "./scene.ts";

const NODES = 2000;
const NAME = `canvas-tidy-${NODES}-nodes`;
const PRESSES: Load = { atOnce: 1, count: 5, seconds: 10 };
/** Shares no factor with the count of nodes, so that no two land in one place. */
const STRIDE = 773;

function shuffled({ nodes, ...rest }: Scene): Scene {
  const placeOf = (index: number): SceneNode => nodes[(index * STRIDE) % nodes.length] as SceneNode;
  return {
    ...rest,
    nodes: nodes.map((node, index) => ({ ...node, position: placeOf(index).position })),
  };
}

/** Runs in the page. The second callback comes once the click's own frame is done. */
function markClick(): void {
  const mark = (event: Event): void => {
    performance.mark("pressed", { startTime: event.timeStamp });
    requestAnimationFrame(() => requestAnimationFrame(() => performance.mark("shown")));
  };
  addEventListener("click", mark, { capture: true, once: true });
}

async function press(port: number, browser: Browser): Promise<number> {
  const untidy = shuffled(scene(NODES));
  const { id, revision } = await build(port, operations(untidy));
  return withPage(browser, async (page) => {
    await open(page, hopwireEditor(port, id, untidy));
    await settle(page);
    await page.evaluate(markClick);
    await page.getByRole("button", { name: "Tidy" }).click({ timeout: 10_000 });
    await page.waitForFunction(() => performance.getEntriesByName("shown").length > 0);

    const saved = await poll(
      10,
      () => read(port, id),
      (now) => now.revision > revision,
    );
    const x = new Map(saved.nodes.map((node) => [node.id, node.position.x]));
    const backward = untidy.wires.filter(
      ({ from, to }) => !(Number(x.get(from)) < Number(x.get(to))),
    );
    check(backward.length === 0, "every wire to run from left to right", backward);
    const places = new Set(saved.nodes.map(({ position }) => `${position.x} ${position.y}`)).size;
    check(places === NODES, `${NODES} nodes in places of their own`, places);

    const timing = await page.waitForFunction(
      (path) => {
        const at = (name: string): number => performance.getEntriesByName(name)[0]?.startTime ?? 0;
        const sent = at(location.origin + path);
        return sent > 0 ? { pressed: at("pressed"), sent, shown: at("shown") } : undefined;
      },
      "/api/workflows/edit",
      { timeout: 10_000 },
    );
    const times = await timing.jsonValue();
    // A layout that ended after the frame would not have been timed.
    check(times && times.sent <= times.shown, "the moves to be sent before the frame", times);
    return times.shown - times.pressed;
  });
}

export const benchmark: Benchmark = {
  rows: [NAME],
  run: async () =>
    withServer(await hopwireServer(), ({ port }) =>
      withBrowser(async (browser) => {
        const times = await repeat(PRESSES, () => press(port, browser));
        return [{ name: NAME, unit: "ms", better: "lower", ours: median(times) }];
      }),
    ),
};
