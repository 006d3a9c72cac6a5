// Opening, panning, zooming and dragging: Hopwire's canvas beside React Flow, under one driver.
import type { Browser } from "playwright-core";
import sharp from "sharp";
import type { Benchmark, Choice, Row } from "../lib/benchmark.ts";
import { withBrowser, withPage } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { send } from "../lib/http.ts";
import { median, percentile } from "../lib/measure.ts";
import { withServer } from "../lib/process.ts";
import { upload } from "../lib/runs.ts";
import { build } from "../lib/workflows.ts";
import { cameraOf, type Editor, open, paneOf } from "./browser.ts";
import { GESTURE_NAMES, perform } from "./gestures.ts";
import { hopwireEditor } from "./hopwire.ts";
import type { Setup } from "./peer/app.tsx";
import { withReactFlow } from "./react-flow.ts";
import { operations, type Scene, scene } from "./scene.ts";

const CASES = [100, 2000, 5000].flatMap((nodes) =>
  [false, true].map((hasPictures) => ({
    prefix: `canvas-${nodes}-${hasPictures ? "thumbnails" : "plain"}-`,
    nodes,
    hasPictures,
  })),
);
const FIGURES = ["open", ...GESTURE_NAMES.flatMap((name) => [`${name}-median`, `${name}-p95`])];
/** A prime, so that the scene's blocks of ten use them all. */
const PICTURES = 47;
const OPENS = { count: 5, ms: 2000 };

/** Uploads pictures that all differ, and returns Hopwire's thumbnails of them by asset. */
async function uploadPictures(port: number): Promise<Map<string, Buffer>> {
  const photo = await send(port, "/media/sample:bottle.jpg");
  const thumbnails = new Map<string, Buffer>();
  for (let n = 0; n < PICTURES; n++) {
    const { asset } = await upload(
      port,
      await sharp(photo)
        .modulate({ hue: n * 7 })
        .toBuffer(),
    );
    thumbnails.set(asset, await send(port, `/media/${asset}/thumbnail`));
  }
  check(thumbnails.size === PICTURES, `${PICTURES} different pictures`, thumbnails.size);
  return thumbnails;
}

/** Opens the editor a few times, and performs the gestures on the last page. */
async function measure(
  browser: Browser,
  editor: Editor,
  shown: Scene,
  wanted: (figure: string) => boolean,
): Promise<Map<string, number>> {
  console.error(`    ${editor.name}`);
  const figures = new Map<string, number>();
  const opens: number[] = [];
  const isLast = (): boolean =>
    !wanted("open") || opens.length === OPENS.count || opens.reduce((a, b) => a + b) > OPENS.ms;
  while (figures.size === 0) {
    await withPage(browser, async (page) => {
      opens.push(await open(page, editor));
      if (!isLast()) return;
      figures.set("open", median(opens));
      await page.waitForLoadState("networkidle");
      const isWanted = (name: string): boolean => wanted(`${name}-median`) || wanted(`${name}-p95`);
      for (const [name, times] of await perform(page, editor, shown, isWanted)) {
        figures.set(`${name}-median`, median(times)).set(`${name}-p95`, percentile(times, 95));
      }
    });
  }
  return figures;
}

async function run(choice: Choice, port: number, browser: Browser): Promise<Row[]> {
  const cases = CASES.filter(({ prefix }) => FIGURES.some((name) => choice.wanted(prefix + name)));
  const thumbnails = cases.some((one) => one.hasPictures)
    ? await uploadPictures(port)
    : new Map<string, Buffer>();
  const rows: Row[] = [];
  await withReactFlow(thumbnails, async (show) => {
    for (const { prefix, nodes, hasPictures } of cases) {
      console.error(`  ${nodes} nodes${hasPictures ? " with thumbnails" : ""}`);
      const wanted = (figure: string): boolean => choice.wanted(prefix + figure);
      const shown = scene(nodes, hasPictures ? [...thumbnails.keys()] : []);
      const hopwire = hopwireEditor(port, (await build(port, operations(shown))).id, shown);
      const view = await withPage(
        browser,
        async (page): Promise<Pick<Setup, "pane" | "camera">> => {
          await open(page, hopwire);
          return { pane: await paneOf(page, hopwire), camera: await cameraOf(page, hopwire) };
        },
      );
      const ours = await measure(browser, hopwire, shown, wanted);
      const peers: [string, Map<string, number>][] = [];
      for (const onlyVisible of choice.reactFlow ? [false, true] : []) {
        const peer = show({ scene: shown, ...view, onlyVisible });
        peers.push([peer.name, await measure(browser, peer, shown, wanted)]);
      }
      for (const [figure, ms] of ours) {
        const theirs = peers.map(([name, figures]) => [name, figures.get(figure)]);
        rows.push({
          name: prefix + figure,
          unit: "ms",
          better: "lower",
          ours: ms,
          peers: Object.fromEntries(theirs),
        });
      }
    }
  });
  return rows;
}

export const benchmark: Benchmark = {
  rows: CASES.flatMap(({ prefix }) => FIGURES.map((figure) => prefix + figure)),
  run: async (choice) =>
    withServer(await hopwireServer(), ({ port }) =>
      withBrowser((browser) => run(choice, port, browser)),
    ),
};
