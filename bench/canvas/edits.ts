// What one small edit costs the page. It should not grow with the workflow.
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import type { Benchmark, Choice, Row } from "../lib/benchmark.ts";
import { settle, withBrowser, withPage } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { median, poll } from "../lib/measure.ts";
import { IDEA_FIELD } from "../lib/pages.ts";
import { withServer } from "../lib/process.ts";
import { build, IDEA, textOf } from "../lib/workflows.ts";
import { hopwire } from "../turns/contenders.ts";
import { withMock } from "../turns/mock.ts";
import { ANSWER, OPENING } from "../turns/script.ts";
import { open } from "./browser.ts";
import { type Cost, costs, installMarks } from "./busy.ts";
import { hopwireEditor } from "./hopwire.ts";
import { operations, scene } from "./scene.ts";

const SIZES = [10, 5000];
const TURNS = 20;
const TYPED = ", with a sprig of rosemary";
/** Longer than the editor waits to merge keystrokes, so each is saved by itself. */
const PAUSE_MS = 200;
const assistant = hopwire(0);

interface Rig {
  browser: Browser;
  page: Page;
  port: number;
  id: string;
}

async function turn({ port, id }: Rig): Promise<void> {
  const answer = await assistant.turn(port, id, OPENING);
  check(answer === ANSWER, "the model's answer", { answer });
}

/** Checks that the text is new, and the same in the page and on the server. */
async function checkText({ page, port, id }: Rig, isNew: (text: string) => boolean): Promise<void> {
  const shown = await page.inputValue(IDEA_FIELD);
  const ask = () => textOf(port, id, IDEA.id);
  const saved = await poll(5, ask, (text) => text === shown);
  check(saved === shown && isNew(shown), "the edited text, shown and saved", { shown, saved });
}

async function assistantEdits(rig: Rig): Promise<Cost[]> {
  const before = await rig.page.inputValue(IDEA_FIELD);
  const result = await costs(rig.browser, rig.page, TURNS, async () => {
    for (let n = 0; n < TURNS; n++) {
      await turn(rig);
      await sleep(PAUSE_MS);
    }
  });
  await checkText(rig, (text) => text !== before);
  return result;
}

async function keystrokes(rig: Rig): Promise<Cost[]> {
  const { browser, page } = rig;
  await page.click(IDEA_FIELD);
  await page.keyboard.press("End");
  await page.evaluate(() => addEventListener("keydown", window.markUntilFrame, true));
  await settle(page);
  const result = await costs(browser, page, TYPED.length, async () => {
    for (const key of TYPED) {
      await page.keyboard.type(key);
      await sleep(PAUSE_MS);
    }
  });
  await checkText(rig, (text) => text.endsWith(TYPED));
  return result;
}

const EDITS = { "assistant-edit": assistantEdits, keystroke: keystrokes };

function names(edit: string, nodes: number): [toFrame: string, total: string] {
  return [`canvas-${edit}-${nodes}-nodes`, `canvas-${edit}-${nodes}-nodes-total`];
}

/** Runs in the page. Its listener is added first, so it runs before the editor's. */
function markAssistantBatches(): void {
  window.WebSocket = class extends WebSocket {
    constructor(url: string | URL, protocols?: string | string[]) {
      super(url, protocols);
      this.addEventListener("message", ({ data }) => {
        if (data.startsWith('{"batch"') && data.includes('"turn')) window.markUntilFrame();
      });
    }
  };
}

async function run({ wanted }: Choice, port: number, browser: Browser): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [edit, perform] of Object.entries(EDITS)) {
    for (const nodes of SIZES.filter((nodes) => names(edit, nodes).some(wanted))) {
      const shown = scene(nodes);
      const { id } = await build(port, operations(shown));
      const samples = await withPage(browser, async (page) => {
        const rig = { browser, page, port, id };
        await installMarks(page);
        await page.addInitScript(markAssistantBatches);
        await open(page, hopwireEditor(port, id, shown));
        // The editor brings what the assistant changes into view.
        await turn(rig);
        await page.waitForSelector(`.node.marked[data-node="${IDEA.id}"]`);
        await sleep(PAUSE_MS);
        return perform(rig);
      });
      const [toFrame, total] = names(edit, nodes);
      const row = { unit: "ms", better: "lower" } as const;
      rows.push(
        { name: toFrame, ...row, ours: median(samples.map((cost) => cost.toFrameMs)) },
        { name: total, ...row, ours: median(samples.map((cost) => cost.totalMs)) },
      );
    }
  }
  return rows;
}

export const benchmark: Benchmark = {
  rows: Object.keys(EDITS).flatMap((edit) => SIZES.flatMap((nodes) => names(edit, nodes))),
  run: (choice) =>
    withMock(async (mock) =>
      withServer(await assistant.launch(mock.url), ({ port }) =>
        withBrowser((browser) => run(choice, port, browser)),
      ),
    ),
};
