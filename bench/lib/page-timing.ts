// Times taken by the page's own clock, so that the driver's round trips are not in them.
import type { Locator, Page } from "playwright-core";
import { settle } from "./browser.ts";

/** Runs in the page. Marks the frame after `selector` matches and any pictures in it have loaded. */
function markShown(selector: string): void {
  const isLoaded = (element: Element): boolean =>
    !(element instanceof HTMLImageElement) || element.naturalWidth > 0;
  const look = (): void => {
    const found = [...document.querySelectorAll(selector)];
    const isShown = found.length > 0 && found.every(isLoaded);
    requestAnimationFrame(isShown ? () => performance.mark("matched") : look);
  };
  look();
}

async function timeOf(page: Page, mark: string): Promise<number> {
  const time = await page.waitForFunction(
    (name) => performance.getEntriesByName(name)[0]?.startTime,
    mark,
  );
  return Number(await time.jsonValue());
}

/** From the start of the navigation to the frame after `shown` matches. */
export async function openMs(page: Page, url: string, shown: string): Promise<number> {
  await page.addInitScript(markShown, shown);
  await page.goto(url, { waitUntil: "commit" });
  return timeOf(page, "matched");
}

/** From the first `event` that `act` causes to the frame after `shown` matches. */
export async function responseMs(
  page: Page,
  event: "click" | "input",
  act: () => Promise<unknown>,
  shown: string,
): Promise<number> {
  await settle(page);
  await page.evaluate(
    ({ event, shown }) => {
      if (document.querySelector(shown)) throw new Error(`${shown} is shown before its cause.`);
      performance.clearMarks();
      const mark = ({ timeStamp }: Event) => performance.mark("acted", { startTime: timeStamp });
      addEventListener(event, mark, { capture: true, once: true });
    },
    { event, shown },
  );
  await page.evaluate(markShown, shown);
  await act();
  return (await timeOf(page, "matched")) - (await timeOf(page, "acted"));
}

export function clickMs(target: Locator, shown: string): Promise<number> {
  return responseMs(target.page(), "click", () => target.click(), shown);
}
