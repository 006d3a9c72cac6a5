// The History panel, and Revert of the turn that came before all the changes.
import type { Page } from "playwright-core";
import { countOf, withBrowser, withPage } from "../../lib/browser.ts";
import { check } from "../../lib/check.ts";
import { clickMs } from "../../lib/page-timing.ts";
import { openEditor } from "../../lib/pages.ts";
import type { Jobs } from "../sizes.ts";
import { checkReverted, type History, list, onCopies } from "./fixture.ts";

const ENTRY = ".history .moment";

function inEditor(time: (page: Page, port: number, id: string) => Promise<number>) {
  return (history: History): Promise<number> =>
    withBrowser((browser) =>
      onCopies((port, { id }) =>
        withPage(browser, async (page) => {
          await openEditor(page, port, id);
          return time(page, port, id);
        }),
      )(history),
    );
}

export const jobs: Jobs<History> = {
  "browser-list": inEditor(async (page, port, id) => {
    const ms = await clickMs(page.getByRole("button", { name: "History", exact: true }), ENTRY);
    const [shown, { entries }] = [await countOf(page, ENTRY), await list(port, id)];
    check(shown === entries.length, `${entries.length} entries`, shown);
    return ms;
  }),
  "browser-revert": inEditor(async (page, port, id) => {
    const ms = await clickMs(page.getByTestId("turn-revert"), ".receipt.reverted");
    await checkReverted(port, id);
    return ms;
  }),
};
