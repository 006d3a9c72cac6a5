// Fingers on the screen. Playwright itself can only tap.

import type { Page } from "@playwright/test";
import type { Point } from "./graph";

const STEPS = 6;

/** Puts a finger down for each pair, and moves them together from the first points to the second. */
export async function swipe(page: Page, ...fingers: [Point, Point][]) {
  const session = await page.context().newCDPSession(page);
  for (let step = 0; step <= STEPS; step++) {
    const touchPoints = fingers.map(([from, to], id) => ({
      id,
      x: from.x + ((to.x - from.x) * step) / STEPS,
      y: from.y + ((to.y - from.y) * step) / STEPS,
    }));
    const type = step ? "touchMove" : "touchStart";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
}
