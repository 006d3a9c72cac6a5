// Pages are served whole and then hydrated. These wait until one is interactive.

import type { FrameLocator, Page } from "@playwright/test";

export async function hydrated(page: Page | FrameLocator, url?: RegExp | string) {
  if (url && "waitForURL" in page) await page.waitForURL(url);
  await page.locator("body[data-hydrated]").waitFor({ state: "attached", timeout: 30_000 });
}

export async function visit(page: Page, path: string) {
  await page.goto(path);
  await hydrated(page);
}

export async function reload(page: Page) {
  await page.reload();
  await hydrated(page);
}
