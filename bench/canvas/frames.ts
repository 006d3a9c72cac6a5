// Feeds a page one input event a frame, and times the frames that answer them.
import type { CDPSession, Page } from "playwright-core";
import { settle, TIMEOUT_MS } from "../lib/browser.ts";
import { check } from "../lib/check.ts";

export interface Frame {
  at: number;
  camera: string;
}

declare global {
  interface Window {
    frameBegan(payload: string): void;
    stopRecording(): Frame[];
  }
}

export interface Pace {
  /** The count of moves is a multiple of this, so that a slow editor covers the same ground. */
  unit: number;
  moves: number;
  /** No unit starts after this. */
  seconds: number;
}

/** The protocol holds a wheel event back for a frame or two, so several must be under way. */
const MAX_IN_FLIGHT = 4;

/** Runs in the page. Frames with no new input are left out, or idle ones would hide slow ones. */
function record(world: string): void {
  const { style } = document.querySelector(world) as HTMLElement;
  const frames: Frame[] = [];
  const listening = new AbortController();
  let hasInput = false;
  for (const type of ["pointermove", "wheel"]) {
    const note = (): void => {
      hasInput = true;
    };
    addEventListener(type, note, { capture: true, passive: true, signal: listening.signal });
  }
  const tick = (): void => {
    if (listening.signal.aborted) return;
    if (hasInput) frames.push({ at: performance.now(), camera: style.transform });
    hasInput = false;
    window.frameBegan("");
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
  window.stopRecording = () => {
    listening.abort();
    return frames;
  };
}

export async function inputSession(page: Page): Promise<CDPSession> {
  const session = await page.context().newCDPSession(page);
  await session.send("Runtime.enable");
  await session.send("Runtime.addBinding", { name: "frameBegan" });
  return session;
}

/** `move` sends the event numbered from 1. Returns the frames that had input, and the count sent. */
export async function play(
  page: Page,
  session: CDPSession,
  world: string,
  pace: Pace,
  move: (index: number) => Promise<unknown>,
): Promise<{ frames: Frame[]; moves: number }> {
  const deadline = performance.now() + pace.seconds * 1000;
  let [moves, inFlight] = [0, 0];
  let onFrame = (): void => {};
  let timer: NodeJS.Timeout | undefined;
  const finished = new Promise<void>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("The page stopped drawing frames.")), TIMEOUT_MS);
    onFrame = () => {
      const spent = moves >= pace.moves || (moves > 0 && performance.now() > deadline);
      if (spent && moves % pace.unit === 0) {
        if (inFlight === 0) resolve();
      } else if (inFlight < MAX_IN_FLIGHT) {
        inFlight++;
        move(++moves).then(() => inFlight--, reject);
      }
    };
  });
  session.on("Runtime.bindingCalled", onFrame);
  try {
    await Promise.all([page.evaluate(record, world), finished]);
  } finally {
    clearTimeout(timer);
    session.off("Runtime.bindingCalled", onFrame);
  }
  // The protocol may acknowledge an event before the page has had it.
  await settle(page);
  const frames = await page.evaluate(() => window.stopRecording());
  check(frames.length > 1, "several frames with input", { frames, moves });
  return { frames, moves };
}

export function intervalsMs(frames: Frame[]): number[] {
  return frames.slice(1).map((frame, index) => frame.at - (frames[index] as Frame).at);
}
