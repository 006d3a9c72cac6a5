// Opening the viewer on a large gallery.
import { medianOfPages } from "../../lib/browser.ts";
import { check } from "../../lib/check.ts";
import { clickMs } from "../../lib/page-timing.ts";
import { openEditor } from "../../lib/pages.ts";
import { FEW, type Jobs } from "../sizes.ts";
import type { Gallery } from "./fixture.ts";

export const jobs: Jobs<Gallery> = {
  "browser-viewer": ({ port, id, count }) =>
    medianOfPages(FEW, async (page) => {
      await openEditor(page, port, id);
      const ms = await clickMs(page.locator('.node[data-node="result"] .preview'), ".viewer img");
      const footer = await page.textContent(".viewer footer");
      check(footer?.match(/Item 1 of (\d+)/)?.[1] === String(count), `${count} items`, footer);
      return ms;
    }),
};
