// Export from the editor, and import through the home page's file chooser.
import { readFileSync } from "node:fs";
import { medianOfPages, settle } from "../../lib/browser.ts";
import { check } from "../../lib/check.ts";
import { responseMs } from "../../lib/page-timing.ts";
import { openEditor, openHome } from "../../lib/pages.ts";
import { checkedMs, FEW, type Jobs } from "../sizes.ts";
import type { Nodes } from "./fixture.ts";

const OPEN_IT = 'dialog a[href^="/w/"]';

export const jobs: Jobs<Nodes> = {
  // A page cannot see a download end, so this one is by the driver's clock.
  "browser-export": ({ port, id, json }) =>
    medianOfPages(FEW, async (page) => {
      await openEditor(page, port, id);
      await page.getByRole("button", { name: "Export", exact: true }).click();
      await page.getByRole("link", { name: "Readable JSON" }).focus();
      await settle(page);
      const save = async (): Promise<string> => {
        const [file] = await Promise.all([
          page.waitForEvent("download"),
          page.keyboard.press("Enter"),
        ]);
        return file.path();
      };
      return checkedMs(save, (path) => check(readFileSync(path).equals(json), "the export", path));
    }),
  "browser-import": ({ port, json, checkCopy }) =>
    medianOfPages(FEW, async (page) => {
      await openHome(page, port);
      const [chooser] = await Promise.all([
        page.waitForEvent("filechooser"),
        page.getByText("Import", { exact: true }).click(),
      ]);
      const file = { name: "nodes.json", mimeType: "application/json", buffer: json };
      const ms = await responseMs(page, "input", () => chooser.setFiles(file), OPEN_IT);
      await checkCopy(port, {
        id: String(await page.getAttribute(OPEN_IT, "href")).slice("/w/".length),
        problems: await page.locator(".report li").allTextContents(),
      });
      return ms;
    }),
};
