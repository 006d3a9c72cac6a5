// The home page with many workflows, and its search.
import { countOf, medianOfPages } from "../../lib/browser.ts";
import { check } from "../../lib/check.ts";
import { responseMs } from "../../lib/page-timing.ts";
import { openHome } from "../../lib/pages.ts";
import { FEW, type Jobs } from "../sizes.ts";
import { type Library, OLDEST, PAGE, SEARCH } from "./fixture.ts";

const ONLY_MATCH = ".workflows li:only-child a";

export const jobs: Jobs<Library> = {
  "browser-open": ({ port }) =>
    medianOfPages(FEW, async (page) => {
      const ms = await openHome(page, port);
      const listed = await countOf(page, ".workflows li");
      check(listed === PAGE, "a full page", listed);
      return ms;
    }),
  "browser-search": ({ port }) =>
    medianOfPages(FEW, async (page) => {
      await openHome(page, port);
      const field = page.getByLabel("Search workflows");
      const ms = await responseMs(page, "input", () => field.fill(SEARCH), ONLY_MATCH);
      const found = await page.textContent(ONLY_MATCH);
      check(found === OLDEST, "the oldest workflow", found);
      return ms;
    }),
};
