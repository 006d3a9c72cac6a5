// Chromium and its pages.
import { type Browser, chromium, type Page } from "playwright-core";
import { check } from "./check.ts";
import { type Load, median, repeat } from "./measure.ts";

/** React Flow can hold the main thread for many seconds. */
export const TIMEOUT_MS = 120_000;

export async function withBrowser<T>(use: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await chromium.launch({
    executablePath: process.env.HOPWIRE_CHROMIUM || undefined,
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** A page with an empty cache, on which any uncaught error ends the run. */
export async function withPage<T>(browser: Browser, use: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(TIMEOUT_MS);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  try {
    const result = await use(page);
    check(errors.length === 0, "no error in the page", errors);
    return result;
  } finally {
    await page.close();
  }
}

/** The median of what `time` gives, each time on a new page. */
export function medianOfPages(load: Load, time: (page: Page) => Promise<number>): Promise<number> {
  return withBrowser(async (browser) => median(await repeat(load, () => withPage(browser, time))));
}

export function countOf(page: Page, selector: string): Promise<number> {
  return page.evaluate((all) => document.querySelectorAll(all).length, selector);
}

/** Waits for three quick frames in a row, so that earlier work is not charged to what follows. */
export function settle(page: Page): Promise<void> {
  return page.evaluate(async () => {
    const deadline = performance.now() + 10_000;
    for (let quick = 0; quick < 3 && performance.now() < deadline; ) {
      const before = performance.now();
      await new Promise(requestAnimationFrame);
      quick = performance.now() - before < 50 ? quick + 1 : 0;
    }
  });
}
