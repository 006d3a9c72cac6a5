// Chromium, and opening an editor in it.
import { type Browser, chromium, type Page } from "playwright-core";
import { check } from "../lib/check.ts";
import type { Point } from "./scene.ts";

/** React Flow can hold the main thread for many seconds. */
export const TIMEOUT_MS = 120_000;

/** What the driver needs to know of a canvas. The strings other than `url` are selectors. */
export interface Editor {
  name: string;
  url: string;
  /** Matches once the workflow is drawn. */
  drawn: string;
  pane: string;
  /** Its transform is the camera. */
  world: string;
  node: string;
  /** A pixel of the wheel multiplies the zoom by e to this power. */
  wheelRate: number;
  checkOpened(page: Page): Promise<void>;
  positionOf(page: Page, node: string): Promise<Point>;
}

export interface Camera extends Point {
  zoom: number;
}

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

/** Returns the time from the start of the navigation to the frame after the workflow is drawn. */
export async function open(page: Page, editor: Editor): Promise<number> {
  await page.addInitScript(async (drawn) => {
    while (!document.querySelector(drawn)) await new Promise(requestAnimationFrame);
    requestAnimationFrame(() => performance.mark("opened"));
  }, editor.drawn);
  await page.goto(editor.url, { waitUntil: "commit" });
  const opened = await page.waitForFunction(
    () => performance.getEntriesByName("opened")[0]?.startTime,
  );
  await editor.checkOpened(page);
  return Number(await opened.jsonValue());
}

export function cameraOf(page: Page, editor: Editor): Promise<Camera> {
  return page.evaluate((world) => {
    const { a, e, f } = new DOMMatrix(document.querySelector<HTMLElement>(world)?.style.transform);
    return { x: e, y: f, zoom: a };
  }, editor.world);
}

export function paneOf(
  page: Page,
  editor: Editor,
): Promise<Point & { width: number; height: number }> {
  return page.evaluate(
    (pane) => document.querySelector(pane)?.getBoundingClientRect().toJSON(),
    editor.pane,
  );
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
