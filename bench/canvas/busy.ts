// The main thread's CPU time after an event, read from a trace. Waiting for vsync is not in it.
import type { Browser, Page } from "playwright-core";
import { check } from "../lib/check.ts";

declare global {
  interface Window {
    /** Marks now, and the end of the next frame. */
    markUntilFrame(): void;
  }
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** These are in microseconds; `tdur` is the thread's own time. */
  ts: number;
  dur?: number;
  tdur?: number;
}

export interface Cost {
  toFrameMs: number;
  /** Until the next event, so with whatever the server's answers cause. */
  totalMs: number;
}

/** Call before the page is opened. */
export async function installMarks(page: Page): Promise<void> {
  await page.addInitScript(() => {
    window.markUntilFrame = () => {
      performance.mark("cause");
      // A frame's callbacks, layout and paint are one task, which is counted whole.
      requestAnimationFrame(() => performance.mark("frame"));
    };
  });
}

/** The cost of each of the `count` events that `work` makes the page mark. */
export async function costs(
  browser: Browser,
  page: Page,
  count: number,
  work: () => Promise<void>,
): Promise<Cost[]> {
  await browser.startTracing(page, {
    categories: ["blink.user_timing", "disabled-by-default-devtools.timeline"],
  });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const named = (name: string): TraceEvent[] =>
    events.filter((event) => event.name === name).sort((a, b) => a.ts - b.ts);
  const [causes, frames, tasks] = [named("cause"), named("frame"), named("RunTask")];
  const marks = { causes: causes.length, frames: frames.length };
  check(marks.causes === count && marks.frames === count, `${count} events and frames`, marks);

  const busyMs = ({ pid, tid, ts }: TraceEvent, until: (task: TraceEvent) => boolean): number =>
    tasks
      .filter(
        (task) =>
          task.pid === pid && task.tid === tid && task.ts + (task.dur ?? 0) >= ts && until(task),
      )
      .reduce((sum, task) => sum + (task.tdur ?? 0) / 1000, 0);
  // The last event has no next one to end its total.
  return causes.slice(0, -1).map((cause, index) => {
    const [frame, next] = [frames[index] as TraceEvent, causes[index + 1] as TraceEvent];
    const toFrameMs = busyMs(cause, (task) => task.ts <= frame.ts);
    check(toFrameMs > 0, "the main thread's tasks in the trace", cause);
    return { toFrameMs, totalMs: busyMs(cause, (task) => task.ts + (task.dur ?? 0) < next.ts) };
  });
}
