// Opening an editor in the browser, and reading its camera.
import type { Page } from "playwright-core";
import { openMs } from "../lib/page-timing.ts";
import type { Point } from "./scene.ts";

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

/** Returns the time from the start of the navigation to the frame after the workflow is drawn. */
export async function open(page: Page, editor: Editor): Promise<number> {
  const ms = await openMs(page, editor.url, editor.drawn);
  await editor.checkOpened(page);
  return ms;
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
