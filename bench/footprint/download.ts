// The script, wasm and style that Chromium fetches for a page, in however many files.
import type { Page, Response } from "playwright-core";
import { type Bot, withBot } from "../chatbots/bot.ts";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { withBrowser, withPage } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { openMs } from "../lib/page-timing.ts";
import { HYDRATED, pageUrl } from "../lib/pages.ts";
import { ANSWER } from "../turns/script.ts";
import { visitEditor } from "./interactive.ts";

const CODE = /javascript|wasm|css/;
/** A server may leave a smaller file uncompressed. */
const TINY_BYTES = 2000;

async function visitChatbot(page: Page, { port, id }: Bot): Promise<void> {
  await openMs(page, pageUrl(port, `/c/${id}`), HYDRATED);
  await page.getByTestId("chat-input").fill("Is the glass jar in stock?");
  await page.getByTestId("chat-send").click();
  await page.getByText(ANSWER).first().waitFor();
}

/** Each uses its page once, so that code which is fetched on first use is counted. */
const VISITS: Record<string, (page: Page, bot: Bot) => Promise<unknown>> = {
  "footprint-download": (page, { port }) => visitEditor(page, port),
  "footprint-download-chatbot": visitChatbot,
};

async function bodyBytes(response: Response): Promise<number> {
  const { responseBodySize: bytes } = await response.request().sizes();
  const isPacked = response.headers()["content-encoding"] !== undefined || bytes < TINY_BYTES;
  check(response.ok() && isPacked, "a compressed file", response.url());
  return bytes;
}

async function downloadKb(page: Page, visit: () => Promise<unknown>): Promise<number> {
  const files: Response[] = [];
  page.on("response", (response) => {
    if (CODE.test(response.headers()["content-type"] ?? "")) files.push(response);
  });
  await visit();
  await page.waitForLoadState("networkidle");
  const kinds = new Set(files.map((file) => file.headers()["content-type"]?.match(CODE)?.[0]));
  check(kinds.size === 3, "script, wasm and style", [...kinds]);
  const sizes = await Promise.all(files.map(bodyBytes));
  return sizes.reduce((sum, bytes) => sum + bytes) / 1000;
}

export const benchmark: Benchmark = {
  rows: Object.keys(VISITS),
  run: () =>
    withBot((bot) =>
      withBrowser(async (browser) => {
        const rows: Row[] = [];
        for (const [name, visit] of Object.entries(VISITS)) {
          const ours = await withPage(browser, (page) => downloadKb(page, () => visit(page, bot)));
          rows.push({ name, unit: "kB", better: "lower", ours });
        }
        return rows;
      }),
    ),
};
