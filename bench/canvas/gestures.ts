// Pans, zooms and drags with the mouse, alike in any editor, and checks that each took effect.
import type { CDPSession, Page } from "playwright-core";
import { countOf, settle } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { poll } from "../lib/measure.ts";
import { type Camera, cameraOf, type Editor, paneOf } from "./browser.ts";
import { type Frame, inputSession, intervalsMs, type Pace, play } from "./frames.ts";
import type { Point, Scene } from "./scene.ts";

const STROKE: Pace = { unit: 6, moves: 120, seconds: 2.5 };
/** A unit is one way between fit and 100%. */
const SWEEP: Pace = { unit: 16, moves: 128, seconds: 2.5 };
const MOVES_A_LAP = 60;
/** Half the width and height of the pointer's ellipse. At fit it keeps the workflow in view. */
const REACH = { fit: { x: 30, y: 30 }, close: { x: 400, y: 150 } };
/** Within a node: clear of its ports and controls even when a pixel is 30 of these units. */
const GRIP = { x: 110, y: 50 };
/** Enough to begin a drag, which React Flow does not count towards the node's move. */
const SLOP = 6;
const DROP = { x: 40, y: 10 };

interface Rig {
  page: Page;
  session: CDPSession;
  editor: Editor;
  subject: string;
  hasPictures: boolean;
  fit: Camera;
  /** On the screen: where the subject was at fit. Every zoom keeps this point still. */
  pivot: Point;
}

type Level = keyof typeof REACH;
type Button = "left" | "middle";

const plus = (a: Point, b: Point): Point => ({ x: a.x + b.x, y: a.y + b.y });
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

function ellipse(level: Level, move: number): Point {
  const angle = (2 * Math.PI * move) / MOVES_A_LAP;
  const { x, y } = REACH[level];
  return { x: SLOP + Math.round(x * Math.sin(angle)), y: Math.round(y * (1 - Math.cos(angle))) };
}

async function gripOf(page: Page, editor: Editor, position: Point): Promise<Point> {
  const [{ x, y, zoom }, pane] = [await cameraOf(page, editor), await paneOf(page, editor)];
  const grip = plus(position, GRIP);
  return { x: Math.round(pane.x + x + grip.x * zoom), y: Math.round(pane.y + y + grip.y * zoom) };
}

function wheel({ session, editor, pivot }: Rig, factor: number): Promise<unknown> {
  const deltaY = -Math.log(factor) / editor.wheelRate;
  return session.send("Input.dispatchMouseEvent", {
    type: "mouseWheel",
    ...pivot,
    deltaX: 0,
    deltaY,
  });
}

async function checkZoom({ page, editor }: Rig, expected: number): Promise<void> {
  const { zoom } = await cameraOf(page, editor);
  check(Math.abs(zoom / expected - 1) < 0.02, `${editor.name} at a zoom of ${expected}`, zoom);
}

async function checkPictures({ page, editor }: Rig): Promise<void> {
  const countLoaded = (selector: string): number =>
    [...document.querySelectorAll<HTMLImageElement>(selector)].filter(
      (image) => image.naturalWidth > 0,
    ).length;
  const loaded = await poll(
    10,
    () => page.evaluate(countLoaded, `${editor.node} img`),
    (count) => count > 0,
  );
  check(loaded > 0, `thumbnails in ${editor.name} at 100%`, loaded);
}

async function zoomTo(rig: Rig, level: Level): Promise<void> {
  const { page, editor } = rig;
  const target = level === "fit" ? rig.fit.zoom : 1;
  const factor = target / (await cameraOf(page, editor)).zoom;
  if (Math.abs(factor - 1) > 0.01) await wheel(rig, factor);
  await settle(page);
  await checkZoom(rig, target);
  if (level === "close") {
    // Hopwire mounts nodes once the zoom has come to rest, a few in each frame.
    let last = 0;
    const mounted = await poll(
      10,
      async () => {
        await page.waitForTimeout(100);
        return countOf(page, editor.node);
      },
      (count) => {
        const isSteady = count > 0 && count === last;
        last = count;
        return isSteady;
      },
    );
    check(mounted > 0, `nodes in ${editor.name}'s page at 100%`, mounted);
    if (rig.hasPictures) await checkPictures(rig);
  }
}

/** Presses at `start` and circles. `end` gets the last offset, and says where to let go. */
async function stroke(
  { page, session, editor }: Rig,
  button: Button,
  start: Point,
  level: Level,
  end: (offset: Point) => Promise<Point>,
): Promise<Frame[]> {
  const send = (
    type: "mousePressed" | "mouseMoved" | "mouseReleased",
    offset: Point,
  ): Promise<unknown> => {
    const buttons = type === "mouseReleased" ? 0 : { left: 1, middle: 4 }[button];
    const clickCount = type === "mouseMoved" ? 0 : 1;
    return session.send("Input.dispatchMouseEvent", {
      type,
      ...plus(start, offset),
      button,
      buttons,
      clickCount,
    });
  };
  const move = (index: number): Promise<unknown> => send("mouseMoved", ellipse(level, index));
  await send("mousePressed", { x: 0, y: 0 });
  await move(0);
  await settle(page);
  const { frames, moves } = await play(page, session, editor.world, STROKE, move);
  const last = await end(ellipse(level, moves));
  await send("mouseMoved", last);
  await send("mouseReleased", last);
  return frames;
}

function checkCameraMoved({ editor }: Rig, frames: Frame[]): void {
  const moved = frames.filter((frame, index) => frame.camera !== frames[index - 1]?.camera).length;
  const expected = `${editor.name}'s camera to move in each of ${frames.length} frames`;
  // Two opposite moves that reach the page together cancel out.
  check(moved >= frames.length * 0.8, expected, moved);
}

/** With the middle button, since at fit there is hardly a pixel free of nodes and wires. */
async function pan(rig: Rig, level: Level): Promise<Frame[]> {
  const { page, editor } = rig;
  await zoomTo(rig, level);
  const before = await cameraOf(page, editor);
  const frames = await stroke(rig, "middle", rig.pivot, level, async (offset) => {
    const after = await cameraOf(page, editor);
    const followed = distance(after, plus(before, offset)) <= SLOP;
    check(followed, `${editor.name}'s camera to follow the pointer`, { before, offset, after });
    return { x: 0, y: 0 };
  });
  checkCameraMoved(rig, frames);
  return frames;
}

async function zoom(rig: Rig): Promise<Frame[]> {
  await zoomTo(rig, "fit");
  const step = (1 / rig.fit.zoom) ** (1 / SWEEP.unit);
  const isInward = (move: number): boolean => Math.ceil(move / SWEEP.unit) % 2 === 1;
  const { frames, moves } = await play(rig.page, rig.session, rig.editor.world, SWEEP, (move) =>
    wheel(rig, isInward(move) ? step : 1 / step),
  );
  await checkZoom(rig, isInward(moves) ? 1 : rig.fit.zoom);
  checkCameraMoved(rig, frames);
  return frames;
}

async function drag(rig: Rig, level: Level): Promise<Frame[]> {
  const { page, editor, subject } = rig;
  await zoomTo(rig, level);
  const [camera, before] = [await cameraOf(page, editor), await editor.positionOf(page, subject)];
  const frames = await stroke(
    rig,
    "left",
    await gripOf(page, editor, before),
    level,
    async () => DROP,
  );
  const expected = plus(before, { x: DROP.x / camera.zoom, y: DROP.y / camera.zoom });
  const landed = (at: Point): boolean => distance(at, expected) * camera.zoom <= SLOP + 1;
  const after = await poll(10, () => editor.positionOf(page, subject), landed);
  check(landed(after), `${editor.name}'s node to follow the pointer`, { before, expected, after });
  return frames;
}

/** In this order, since the drag at fit leaves its node on top of others. */
const GESTURES: Record<string, (rig: Rig) => Promise<Frame[]>> = {
  "pan-fit": (rig) => pan(rig, "fit"),
  zoom,
  "pan-close": (rig) => pan(rig, "close"),
  "drag-close": (rig) => drag(rig, "close"),
  "drag-fit": (rig) => drag(rig, "fit"),
};

export const GESTURE_NAMES: string[] = Object.keys(GESTURES);

/** Performs the wanted gestures on a page that has just opened, and returns their frame times. */
export async function perform(
  page: Page,
  editor: Editor,
  { nodes, subject }: Scene,
  wanted: (gesture: string) => boolean,
): Promise<Map<string, number[]>> {
  const pivot = await gripOf(page, editor, await editor.positionOf(page, subject));
  const [session, fit] = [await inputSession(page), await cameraOf(page, editor)];
  const hasPictures = nodes.some((node) => node.settings.asset);
  const times = new Map<string, number[]>();
  for (const [name, gesture] of Object.entries(GESTURES)) {
    if (!wanted(name)) continue;
    times.set(
      name,
      intervalsMs(await gesture({ page, session, editor, subject, hasPictures, fit, pivot })),
    );
  }
  return times;
}
