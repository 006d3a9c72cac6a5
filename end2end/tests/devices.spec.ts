// The same canvas under a wheel, a trackpad, fingers, and a keyboard alone.

import type { Locator } from "@playwright/test";
import { box, centre, shifted } from "../support/canvas";
import { expect, test } from "../support/fixtures";
import { STARTER } from "../support/graph";
import { swipe } from "../support/touch";

test("two fingers on a trackpad pan, and a pinch and a wheel zoom", async ({
  page,
  editor,
  canvas,
}) => {
  await editor.open(STARTER);
  const shot = () => centre(canvas.node("shot"));
  const home = await shot();
  await page.mouse.move(canvas.blank.x, canvas.blank.y);
  await page.mouse.wheel(12, 8);
  await page.mouse.wheel(0, 22);
  await expect.poll(shot).toEqual(shifted(home, -12, -30));
  await expect(canvas.zoom).toHaveText("100%");

  // A browser reports a pinch as a wheel with Control.
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -10);
  await page.keyboard.up("Control");
  await expect(canvas.zoom).toHaveText("111%");
  // Long enough for the next turn to be a gesture of its own.
  await page.waitForTimeout(200);
  await page.mouse.wheel(0, 100);
  await expect(canvas.zoom).toHaveText("95%");
});

test.describe("on a tablet", () => {
  test.use({ viewport: { width: 820, height: 1100 }, hasTouch: true });

  test("fingers pan, pinch, drag and wire", async ({ page, editor, canvas, chat }) => {
    const workflow = await editor.open(STARTER);
    await chat.button("Close the assistant").tap();
    await canvas.button("Fit").tap();
    await expect.poll(async () => (await box(canvas.node("shot"))).width).toBeGreaterThan(150);
    const shot = () => centre(canvas.header("shot"));
    const [home, blank] = [await shot(), { x: 400, y: 950 }];
    await swipe(page, [blank, shifted(blank, 0, -120)]);
    await expect.poll(async () => (await shot()).y).toBeCloseTo(home.y - 120, 0);

    const [from, to] = [canvas.port("shot", "output:image"), canvas.port("small", "input:image")];
    await swipe(page, [await centre(from), await centre(to)]);
    await expect.poll(() => workflow.wires()).toContain("shot.image > small.image");
    await swipe(page, [await shot(), shifted(await shot(), 0, 150)]);
    await expect.poll(async () => (await workflow.positions()).shot.y).toBeGreaterThan(140);

    const { width } = await box(canvas.node("shot"));
    const finger = (x: number) => shifted(blank, x, 0);
    await swipe(page, [finger(-200), finger(-100)], [finger(200), finger(100)]);
    await expect.poll(async () => (await box(canvas.node("shot"))).width).toBeCloseTo(width / 2, 0);
  });

  test("every control is within reach, with the assistant open", async ({
    page,
    editor,
    canvas,
    chat,
  }) => {
    await editor.open(STARTER);
    await canvas.header("shot").tap();
    await expect(canvas.button("More")).toBeVisible();
    const controls = page.locator(".top-bar, .toolbar, .node-actions").getByRole("button");
    for (const control of [...(await controls.all()), chat.input]) {
      await expect(control).toBeInViewport({ ratio: 0.99 });
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(820);
    expect.soft((await box(canvas.button("More"))).width, "a finger's width").toBeGreaterThan(32);
    await canvas.button("More").tap();
    await page.getByRole("menuitem", { name: "Duplicate" }).tap();
    await expect(canvas.nodes).toHaveCount(4);
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("Run, the canvas and Send are on screen, and nothing scrolls sideways", async ({
    page,
    editor,
    canvas,
    chat,
  }) => {
    await editor.open(STARTER);
    for (const part of [page.getByTestId("run"), canvas.root, canvas.node("shot"), chat.send]) {
      await expect(part).toBeInViewport({ ratio: 0.99 });
    }
    const { width, height } = await box(canvas.root);
    expect(width).toBe(390);
    expect(height).toBeGreaterThan(300);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});

test("a workflow is built, wired and run by keyboard alone", async ({ page, editor, canvas }) => {
  const workflow = await editor.open();
  const { keyboard } = page;
  const tabTo = async (target: Locator) => {
    for (let presses = 0; presses < 15; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) break;
      await keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  };
  await tabTo(canvas.button("+ Add node"));
  for (const kind of ["text", "output"]) {
    await keyboard.press("n");
    await expect(canvas.palette.getByRole("combobox")).toBeFocused();
    await keyboard.type(kind);
    await keyboard.press("Enter");
    await expect(canvas.selected).toHaveAttribute("data-kind", kind);
  }

  const outline = page.getByRole("navigation", { name: "Outline" });
  const row = (name: RegExp) => outline.getByRole("button", { name });
  await keyboard.press("o");
  await tabTo(row(/^Text/));
  await keyboard.press("Enter");
  await keyboard.press("e");
  await expect(page.getByRole("dialog").getByRole("textbox")).toBeFocused();
  await keyboard.type("By keys");
  await keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect.soft(row(/^Text/), "the place in the outline is kept").toBeFocused();

  await tabTo(row(/^Output/));
  await keyboard.press("Enter");
  await keyboard.press("w");
  await tabTo(page.getByRole("dialog").getByRole("combobox"));
  await keyboard.press("ArrowDown");
  await tabTo(page.getByRole("button", { name: "Connect", exact: true }));
  await keyboard.press("Enter");
  await keyboard.press("Escape");
  await expect(row(/^Output/)).toContainText("from Text");
  await expect.poll(() => workflow.wires()).toHaveLength(1);
  await keyboard.press("ControlOrMeta+Enter");
  await expect(canvas.ofKind("output")).toContainText("By keys");
});

test("the arrow keys walk the outline, and move no node", async ({ page, editor, canvas }) => {
  await editor.open(STARTER);
  const rows = page.getByRole("navigation", { name: "Outline" }).getByRole("button");
  await canvas.button("Outline").click();
  await rows.first().press("Enter");
  await page.keyboard.press("ArrowDown");
  await expect.soft(editor.undo).toBeDisabled({ timeout: 1000 });
  await expect(rows.nth(1)).toBeFocused();
});
