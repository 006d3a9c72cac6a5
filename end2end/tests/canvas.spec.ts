import type { Workflow } from "../support/api";
import { box, centre } from "../support/canvas";
import { choose, NOT_A_PICTURE, PICTURE } from "../support/files";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { add, connect, STARTER, set } from "../support/graph";
import { reload } from "../support/navigation";

test.describe("on a small workflow", () => {
  let workflow: Workflow;
  test.beforeEach(async ({ editor, canvas }) => {
    workflow = await editor.open(STARTER);
    await expect(canvas.nodes).toHaveCount(3);
  });

  test("pan, zoom and fit move the camera and edit nothing", async ({ page, editor, canvas }) => {
    const shot = () => centre(canvas.node("shot"));
    const [home, stored] = [await shot(), await workflow.get()];
    await canvas.drag(canvas.blank, { x: canvas.blank.x + 60, y: canvas.blank.y - 100 });
    const panned = { x: home.x + 60, y: home.y - 100 };
    await expect.poll(shot).toEqual(panned);

    await page.mouse.move(panned.x, panned.y);
    await page.mouse.wheel(0, 200);
    await expect.poll(async () => (await box(canvas.node("shot"))).width).toBeLessThan(200);
    await expect(canvas.zoom).not.toHaveText("100%");
    expect(await shot()).toEqual({
      x: expect.closeTo(panned.x, 0),
      y: expect.closeTo(panned.y, 0),
    });

    await canvas.button("Fit").click();
    await expect.poll(shot).toEqual(home);
    await expect(editor.undo).toBeDisabled();
    expect(await workflow.get()).toEqual(stored);
  });

  test("select by click, Shift+click, box and outline", async ({ page, canvas }) => {
    await canvas.select("idea");
    await canvas.header("small").click({ modifiers: ["Shift"] });
    await expect(canvas.selected).toContainText(["Idea", "Small"]);
    await page.mouse.click(canvas.blank.x, canvas.blank.y);
    await expect(canvas.selected).toHaveCount(0);

    await page.keyboard.down("Shift");
    await canvas.drag(canvas.blank, await centre(canvas.header("small")));
    await page.keyboard.up("Shift");
    await expect(canvas.selected).toContainText(["Shot", "Small"]);

    await canvas.button("Outline").click();
    await page
      .getByRole("navigation", { name: "Outline" })
      .getByRole("button", { name: /^Idea/ })
      .click();
    await expect(canvas.selected).toHaveAttribute("data-node", "idea");
  });

  test("a drag is one batch and one undo step", async ({ page, editor, canvas }) => {
    const { revision } = await workflow.get();
    const position = async () => (await workflow.node("shot"))?.position;
    await canvas.move("shot", { x: 30, y: 150 });
    await expect.poll(position).toEqual({ x: 350, y: 150 });
    expect((await workflow.get()).revision).toBe(revision + 1);
    await page.keyboard.press("ControlOrMeta+z");
    await expect.poll(position).toEqual({ x: 320, y: 0 });
    await expect(editor.undo).toBeDisabled();
    await page.keyboard.press("ControlOrMeta+Shift+z");
    await expect.poll(position).toEqual({ x: 350, y: 150 });
  });

  test("Escape cancels a drag without a trace", async ({ page, editor, canvas }) => {
    const header = () => centre(canvas.header("shot"));
    const start = await header();
    const end = { x: start.x, y: start.y + 150 };
    await canvas.pull(start, end);
    await expect.poll(header).toEqual(end);
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await expect.poll(header).toEqual(start);
    await expect(editor.undo).toBeDisabled();
  });

  test("wiring ports that fit clears the node's problem, and unwiring brings it back", async ({
    canvas,
  }) => {
    const problem = canvas.node("small").getByText("Connect the image input.");
    const input = canvas.port("small", "input:image");
    await expect(problem).toBeVisible();
    await canvas.wire(canvas.port("shot", "output:image"), input);
    await expect(problem).toBeHidden();
    await expect.poll(() => workflow.wires()).toContain("shot.image > small.image");

    await canvas.drag(await centre(input), canvas.blank);
    await expect(problem).toBeVisible();
    await expect.poll(() => workflow.wires()).toEqual(["idea.text > shot.prompt"]);
  });

  test("Delete in a wire's menu removes the wire", async ({ page, canvas }) => {
    const from = await centre(canvas.port("idea", "output:text"));
    const to = await centre(canvas.port("shot", "input:prompt"));
    await page.mouse.click((from.x + to.x) / 2, (from.y + to.y) / 2, { button: "right" });
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await expect.poll(() => workflow.wires()).toEqual([]);
    expect(await workflow.ids()).toEqual(["idea", "shot", "small"]);
  });

  test("a wire of the wrong type, or one that makes a cycle, is refused with the reason", async ({
    editor,
    canvas,
  }) => {
    await canvas.wire(canvas.port("idea", "output:text"), canvas.port("small", "input:image"));
    await expect(canvas.notice).toHaveText("Small has no text input.");

    await canvas.wire(canvas.port("shot", "output:image"), canvas.port("small", "input:image"));
    await canvas.wire(canvas.port("small", "output:image"), canvas.port("shot", "input:images"));
    await expect(canvas.notice).toContainText("cycle");
    await editor.saved();
    expect(await workflow.wires()).toEqual(["idea.text > shot.prompt", "shot.image > small.image"]);
  });

  test("the palette searches and adds", async ({ page, canvas }) => {
    const options = canvas.palette.getByRole("option");
    await canvas.button("+ Add node").click();
    await page.keyboard.type("teleporter");
    await expect(canvas.palette.getByText("No node matches.")).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(canvas.palette).toBeHidden();

    await page.mouse.dblclick(canvas.blank.x, canvas.blank.y - 150);
    await page.keyboard.type("llm");
    await expect(options).toHaveText([/^Generate text/]);
    await page.keyboard.press("Enter");
    await expect(canvas.selected).toHaveAttribute("data-kind", "generate_text");
    await expect.poll(() => workflow.ids()).toHaveLength(4);
  });

  test("a wire dropped on nothing offers the nodes that fit, and wires the chosen one", async ({
    canvas,
  }) => {
    const option = (name: RegExp) => canvas.palette.getByRole("option", { name });
    await canvas.drag(await centre(canvas.port("small", "output:image")), canvas.blank);
    await expect(option(/^Resize/)).toBeVisible();
    await expect(option(/^List/)).toBeHidden();
    await option(/^Output/).click();
    await expect
      .poll(() => workflow.wires())
      .toContainEqual(expect.stringMatching(/^small.image > output/));
  });

  test("settings and the title are edited in the node", async ({ page, editor, canvas }) => {
    await canvas.field("shot", "Aspect").selectOption("4:3");
    await canvas.header("shot").dblclick();
    await canvas.field("shot", "Name").fill("Hero");
    await page.keyboard.press("Enter");
    await canvas.field("idea", "Text").press("End");
    await page.keyboard.type(" of fizz");
    await editor.saved();
    await reload(page);
    await expect(canvas.header("shot")).toHaveText("Hero");
    await expect(canvas.field("shot", "Aspect")).toHaveValue("4:3");
    await expect(canvas.field("idea", "Text")).toHaveValue("A bottle of fizz");

    await editor.undo.click();
    await expect(canvas.field("idea", "Text")).toHaveValue("A bottle");
  });

  for (const value of ["wide", "99999"]) {
    test(`typing the bad width ${value} says why and keeps the old one`, async ({
      page,
      editor,
      canvas,
    }) => {
      const width = canvas.field("small", "Width");
      await width.selectText();
      await page.keyboard.type(value);
      await page.mouse.click(canvas.blank.x, canvas.blank.y);
      await expect(canvas.notice).toContainText("a whole number from 1 to 16384");
      await expect(width).toHaveValue("512");
      await editor.saved();
      expect((await workflow.node("small"))?.settings).toEqual({ width: 512 });
    });
  }

  test("a locked node is safe from the assistant until it is unlocked", async ({
    model,
    canvas,
    chat,
  }) => {
    await canvas.select("idea");
    await canvas.button("Lock against the assistant").click();
    await expect(canvas.node("idea").getByTitle("Locked against the assistant")).toBeVisible();
    model.edits(set("idea", { text: "A jar" })).says("It is locked.");
    await chat.ask("Make it a jar");
    expect(model.requests[1]).toContain("Only the person can unlock it.");
    await expect(canvas.field("idea", "Text")).toHaveValue("A bottle");

    await canvas.button("Unlock").click();
    model.edits(set("idea", { text: "A jar" })).says("Done.");
    await chat.ask("Try again");
    await expect(canvas.field("idea", "Text")).toHaveValue("A jar");
  });

  test("deleting a node takes its wires, and undo and redo walk back and forth", async ({
    page,
    editor,
    canvas,
  }) => {
    await canvas.select("idea");
    await page.keyboard.press("Delete");
    await expect(canvas.node("shot")).toContainText("Connect the prompt input.");
    await canvas.select("small");
    await canvas.button("Delete node").click();
    await expect.poll(() => workflow.ids()).toEqual(["shot"]);

    await editor.undo.click();
    await editor.undo.click();
    await expect(canvas.field("idea", "Text")).toHaveValue("A bottle");
    await expect.poll(() => workflow.wires()).toEqual(["idea.text > shot.prompt"]);
    await editor.redo.click();
    await expect.poll(() => workflow.ids()).toEqual(["shot", "small"]);
  });
});

test(
  "an Image node takes a picture, and refuses anything else",
  CAUSES_NETWORK_ERRORS,
  async ({ editor, canvas }) => {
    const workflow = await editor.open([add("photo", "image")]);
    const photo = canvas.node("photo");
    await choose(photo.getByText("Choose or drop an image"), NOT_A_PICTURE);
    await expect(canvas.notice).toContainText(
      /^square\.png: .*Save it as a PNG, JPEG, WebP or GIF/,
    );
    await expect(photo).toContainText("Choose an image.");

    await choose(photo.getByText("Choose or drop an image"), PICTURE);
    await expect(photo.locator("img")).toHaveJSProperty("naturalWidth", 8);
    await expect(photo).not.toContainText("Choose an image.");
    await editor.saved();
    expect((await workflow.node("photo"))?.settings.asset).toMatch(/^[0-9a-f]{64}$/);
  },
);

test("of 5,000 nodes, only a few are mounted at any zoom", async ({ page, editor, canvas }) => {
  const CEILING = 120;
  const operations = Array.from({ length: 5_000 }, (_, n) => {
    const position = { x: (n % 50) * 260, y: Math.floor(n / 50) * 200 };
    const node = add(`n${n}`, "resize", { title: `Step ${n}`, position });
    return n % 50 ? [node, connect(`n${n - 1}`, `n${n}`)] : [node];
  });
  await editor.open(operations.flat());
  await expect(canvas.zoom).toHaveText(/^\d%$/);
  await page.mouse.click(canvas.blank.x, canvas.blank.y);
  for (let step = 0; step < 16; step++) {
    await page.keyboard.press("+");
    // Nodes are mounted a few a frame, once the zoom has rested.
    await page.waitForTimeout(400);
    expect(await canvas.nodes.count()).toBeLessThanOrEqual(CEILING);
  }
  await expect(canvas.nodes).not.toHaveCount(0);

  await canvas.button("Outline").click();
  await page.getByRole("searchbox", { name: "Find a node" }).fill("Step 4999");
  await page.getByRole("button", { name: /^Step 4999/ }).click();
  await expect(canvas.node("n4999")).toBeInViewport();
  expect(await canvas.nodes.count()).toBeLessThanOrEqual(CEILING);
});
