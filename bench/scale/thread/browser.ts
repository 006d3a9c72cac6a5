// The chat panel with a long conversation: opening it, going back to its start, and one more turn.
import type { Page } from "playwright-core";
import { countOf, medianOfPages } from "../../lib/browser.ts";
import { check } from "../../lib/check.ts";
import { clickMs } from "../../lib/page-timing.ts";
import { openEditor } from "../../lib/pages.ts";
import { checkEdits, read } from "../../lib/workflows.ts";
import { ANSWER, OPENING } from "../../turns/script.ts";
import { FEW, type Jobs } from "../sizes.ts";
import { message, type Thread } from "./fixture.ts";

/** Matches the first turn beyond those that are shown now. */
async function oneMoreTurn(page: Page): Promise<string> {
  return `.turn:nth-of-type(${(await countOf(page, ".turn")) + 1})`;
}

async function checkSays(page: Page, which: "first" | "last", text: string): Promise<void> {
  const turn = await page.locator(".turn")[which]().textContent();
  check(turn?.includes(text), `"${text}" in the ${which} turn`, turn);
}

export const reading: Jobs<Thread> = {
  "browser-open": ({ port, id, length }) =>
    medianOfPages(FEW, async (page) => {
      const ms = await openEditor(page, port, id);
      await checkSays(page, "last", message(length));
      return ms;
    }),
  // The last press, with all the later turns in the page already.
  "browser-oldest": ({ port, id, length }) =>
    medianOfPages(FEW, async (page) => {
      await openEditor(page, port, id);
      const earlier = page.getByText("Show earlier messages");
      let ms = 0;
      do ms = await clickMs(earlier, await oneMoreTurn(page));
      while ((await countOf(page, ".turn")) < length);
      await checkSays(page, "first", message(1));
      return ms;
    }),
};

export const writing: Jobs<Thread> = {
  "browser-turn": ({ port, id }) =>
    medianOfPages(FEW, async (page) => {
      const before = await read(port, id);
      await openEditor(page, port, id);
      await page.getByTestId("chat-input").fill(OPENING);
      const ended = `${await oneMoreTurn(page)} .turn-actions:not([hidden])`;
      const ms = await clickMs(page.getByTestId("chat-send"), ended);
      await checkSays(page, "last", ANSWER);
      await checkEdits(port, before, 1);
      return ms;
    }),
};
