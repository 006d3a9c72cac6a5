// Finding things, writing on nodes, annotating, and going back in time.

import { box, centre, shifted } from "../support/canvas";
import { choose, PICTURE, plainPng } from "../support/files";
import { connect, place, STARTER, set } from "../support/graph";
import { hydrated, reload } from "../support/navigation";
import { button, drawing, expect, test } from "../support/runs";

const FAR = [...STARTER, place("far", "text", 3000, 2000, { text: "A lighthouse" })];

test("a comment stays on its node, and is one undo step", async ({ page, editor, canvas }) => {
  await editor.open(STARTER);
  await canvas.command("shot", "Comment");
  await expect(page.getByRole("textbox", { name: "Comment" })).toBeFocused();
  await page.keyboard.type("Check the label");
  await page.keyboard.press("Escape");
  await editor.saved();
  await reload(page);
  await expect(canvas.button("Check the label")).toBeVisible();
  await editor.undo.click();
  await expect(canvas.node("shot").locator(".remark")).toBeHidden();
});

test("a bypassed node passes its input on, and calls no model", async ({
  page,
  editor,
  canvas,
  model,
  runs,
}) => {
  await editor.open([
    place("idea", "text", 0, 0, { text: "A bottle" }),
    place("better", "generate_text", 320, 0),
    place("result", "output", 640, 0),
    connect("idea", "better.prompt"),
    connect("better", "result"),
  ]);
  await canvas.select("better");
  await page.keyboard.press("b");
  await expect(canvas.badge("better")).toHaveText("bypassed");
  await runs.all();
  await expect(canvas.preview("result")).toHaveText("A bottle");
  await canvas.command("better", "Bypass, or stop bypassing");
  model.says("A green bottle");
  await runs.all();
  await expect(canvas.preview("result")).toHaveText("A green bottle");
});

test("the minimap takes the camera where it is pressed", async ({ page, editor, canvas }) => {
  await editor.open(FAR);
  await canvas.zoom.click();
  await expect(canvas.node("far")).toBeHidden();
  const map = await box(page.getByTestId("minimap"));
  await canvas.drag(shifted(map, 84, 56), shifted(map, 148, 98));
  await expect(canvas.node("far")).toBeInViewport();
  await expect(canvas.node("idea")).toBeHidden();
});

test("the command palette finds a node by its text, and runs a command on it", async ({
  page,
  editor,
  canvas,
}) => {
  const workflow = await editor.open(FAR);
  const found = page.getByRole("listbox", { name: "Found" }).getByRole("option");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Find a node or a command" }).fill("duplicate");
  await expect(page.getByText("No node or command has those words.")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("lighthouse");
  await expect(found).toHaveText([/^Far/]);
  await page.keyboard.press("Enter");
  await expect(canvas.zoom).toHaveText("100%");
  await expect(canvas.selected).toHaveAttribute("data-node", "far");

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("duplicate");
  await page.keyboard.press("Enter");
  await expect.poll(() => workflow.ids()).toHaveLength(5);
});

for (const [way, command] of [
  ["a node's menu", "command"],
  ["the command palette", "typeCommand"],
] as const) {
  test(`${way} locks and unlocks`, async ({ editor, canvas }) => {
    const workflow = await editor.open(STARTER);
    for (const locked of [true, false]) {
      await canvas[command]("shot", "Lock, or unlock");
      await expect.poll(() => workflow.node("shot")).toMatchObject({ locked });
      await expect(canvas.node("shot").getByTitle("Locked against the assistant")).toBeVisible({
        visible: locked,
      });
    }
  });

  test(`${way} runs from here, and leaves another branch alone`, async ({
    editor,
    canvas,
    images,
    runs,
  }) => {
    await editor.open([
      ...drawing("apple"),
      place("other", "generate_image", 320, 380, { aspect: "1:1" }),
      connect("idea", "other.prompt"),
    ]);
    await canvas[command]("shot", "Run from here");
    await expect(canvas.preview("shots").locator("img")).toHaveCount(1);
    await expect(runs.start).toBeVisible();
    await expect(canvas.badge("other")).toHaveText("out of date");
    expect(images.prompts()).toEqual(["apple"]);
  });
}

test("? opens the shortcuts, except in a text", async ({ page, editor, canvas }) => {
  await editor.open(STARTER);
  const sheet = page.getByRole("dialog", { name: "Keyboard shortcuts" });
  await canvas.field("idea", "Text").press("End");
  await page.keyboard.type("?");
  await expect(canvas.field("idea", "Text")).toHaveValue("A bottle?");
  await page.keyboard.press("Escape");
  await page.keyboard.press("?");
  await expect(sheet.getByRole("listitem").filter({ hasText: "Duplicate" })).toContainText(
    "Ctrl+D",
  );
  await page.keyboard.press("Escape");
  await expect(sheet).toBeHidden();
});

test("the large editor writes into its node", async ({ page, editor, canvas, runs }) => {
  await editor.open(STARTER);
  await canvas.select("idea");
  await canvas.button("Edit in a large editor").click();
  expect((await box(runs.dialog.getByRole("textbox"))).height).toBeGreaterThan(400);
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(" on\nmarble");
  await expect(runs.dialog).toContainText("4 words · 18 characters");
  await page.keyboard.press("Escape");
  await expect(canvas.field("idea", "Text")).toHaveValue("A bottle on\nmarble");
});

test("each tool marks the picture, and the marks are drawn again on a new one", async ({
  page,
  editor,
  canvas,
  runs,
}) => {
  const [RED, BLUE, GREEN] = [
    [255, 59, 48],
    [0, 0, 200],
    [0, 160, 0],
  ];
  await editor.open([
    place("photo", "image", 0, 0),
    place("marks", "annotate", 320, 0),
    place("mask", "output", 640, 0),
    connect("photo", "marks"),
    connect("marks.mask", "mask"),
  ]);
  const upload = (rgb: number[], side: number) =>
    choose(canvas.node("photo").locator(".asset"), { ...PICTURE, buffer: plainPng(rgb, side) });
  await upload(BLUE, 400);
  await expect(canvas.node("photo").locator("img")).toBeVisible();
  await canvas.button("Draw on the picture").click();
  await expect(runs.dialog.getByRole("img")).toHaveJSProperty("naturalWidth", 400);
  const sheet = page.getByTestId("drawing");
  await runs.dialog.getByLabel("Size").fill("8");

  // Each tool has a sixth of the picture's width to itself.
  const tools = ["Box", "Ellipse", "Arrow", "Pen", "Mask brush", "Text"];
  for (const [n, tool] of tools.entries()) {
    await button(runs.dialog, tool).click();
    if (tool === "Mask brush") await runs.dialog.getByLabel("Size").fill("2");
    if (tool === "Text") await runs.dialog.getByLabel("Words").fill("III");
    const area = await box(sheet);
    const at = (x: number, y: number) => shifted(area, ((n + x) / 6) * area.width, y * area.height);
    await canvas.drag(at(0.4, 0.3), at(tool === "Text" ? 0.1 : 0.6, 0.7));
    await expect(sheet.locator("polyline, text")).toHaveCount(n + 1);
  }
  await button(runs.dialog, "Done").click();

  /** For each sixth of the node's picture, whether it has the colour. */
  const sixthsWith = (id: string, rgb: number[]) =>
    canvas
      .preview(id)
      .locator("img")
      .evaluate(async (image: HTMLImageElement, rgb) => {
        await image.decode();
        const pen = new OffscreenCanvas(600, 600).getContext(
          "2d",
        ) as OffscreenCanvasRenderingContext2D;
        pen.drawImage(image, 0, 0, 600, 600);
        return [0, 1, 2, 3, 4, 5].map((n) =>
          pen
            .getImageData(n * 100, 0, 100, 600)
            .data.some(
              (_, at, data) =>
                at % 4 === 0 && rgb.every((part, k) => Math.abs(data[at + k] - part) < 60),
            ),
        );
      }, rgb);
  const inked = tools.map((tool) => tool !== "Mask brush");
  await expect.poll(() => sixthsWith("marks", RED)).toEqual(inked);

  await upload(GREEN, 800);
  await expect(canvas.badge("marks")).toHaveText("out of date");
  await runs.all();
  await expect.poll(() => sixthsWith("marks", GREEN)).not.toContain(false);
  expect(await sixthsWith("marks", RED)).toEqual(inked);
  expect(await sixthsWith("mask", [255, 255, 255])).toEqual(inked.map((ink) => !ink));
});

test("Done in an annotator with no picture pays for nothing", async ({
  editor,
  canvas,
  runs,
  images,
}) => {
  await editor.open([...STARTER, place("marks", "annotate", 640, 300), connect("shot", "marks")]);
  await canvas.button("Draw on the picture").click();
  await expect(runs.dialog).toContainText("There is no picture yet.");
  await button(runs.dialog, "Done").click();
  await expect(runs.dialog).toBeHidden();
  // There is no event for a run that never starts.
  await editor.page.waitForTimeout(1000);
  expect(images.prompts()).toEqual([]);
});

test("words typed at a node that was just added ask no model", async ({
  page,
  editor,
  canvas,
  chat,
}) => {
  await editor.open();
  await canvas.button("+ Add node").click();
  await canvas.palette.getByRole("option", { name: /^Text/ }).first().click();
  await expect(canvas.selected).toBeVisible();
  await page.keyboard.type("a b");
  await editor.saved();
  await expect(chat.turns).toHaveCount(0);
});

test.describe("nodes in the chat", () => {
  test("@ offers nodes, and a name in the answer leads to its node", async ({
    page,
    editor,
    canvas,
    chat,
    model,
  }) => {
    await editor.open(FAR);
    const offered = page.getByRole("listbox", { name: "Nodes" }).getByRole("option");
    await chat.input.pressSequentially("Explain @s");
    await expect(offered).toHaveText([/^Shot/, /^Small/]);
    await page.mouse.click(canvas.blank.x, canvas.blank.y);
    await expect(offered).toHaveCount(0);
    await chat.input.click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await expect(chat.input).toHaveValue("Explain @Small ");
    await expect(chat.turns).toHaveCount(0);
    model.says("It has nothing to do with Far.");
    await page.keyboard.press("Enter");
    await chat.button("Far").click();
    expect(model.conversation().join("\n")).toMatch(/select.*small/i);
    await expect(canvas.selected).toHaveAttribute("data-node", "far");
    await expect(canvas.selected).toBeInViewport();
  });

  test("Ask about this cannot edit, and Fix this can", async ({ editor, canvas, chat, model }) => {
    const workflow = await editor.open(STARTER);
    await chat.button("Close the assistant").click();
    await canvas.select("small");
    model.says("It scales a picture.");
    await canvas.button("Ask about this").click();
    await expect(chat.thread).toContainText("It scales a picture.");
    await expect(chat.send).toBeVisible();
    expect(model.offeredTools()).not.toContain("edit_workflow");

    model.edits(connect("shot", "small")).says("Wired.");
    await canvas.button("Fix this").click();
    await expect(chat.thread).toContainText("Wired.");
    expect(model.conversation().join("\n")).toMatch(/select.*small/i);
    expect(await workflow.wires()).toContain("shot.image > small.image");
    await expect(canvas.button("Fix this")).toBeHidden();
  });

  test("the assistant groups, tidies and edits part of a text", async ({
    editor,
    canvas,
    chat,
    model,
  }) => {
    const workflow = await editor.open(FAR);
    model
      .edits(
        { op: "replace_text", id: "idea", setting: "text", old: "bottle", new: "jar" },
        { op: "group", id: "making", title: "Making", nodes: ["idea", "shot"] },
        { op: "tidy" },
      )
      .says("Done.");
    await chat.ask("Clean up");
    await expect(canvas.node("making")).toContainText("2 nodes");
    await expect(canvas.field("idea", "Text")).toHaveValue("A jar");
    expect((await workflow.positions()).far.x).toBeLessThan(1500);
  });
});

test("History gives authors, names a version, and restores it as an undoable change", async ({
  page,
  editor,
  canvas,
  chat,
  model,
}) => {
  await editor.open(STARTER);
  const [text, panel] = [
    canvas.field("idea", "Text"),
    page.getByRole("complementary", { name: "History" }),
  ];
  const moments = panel.locator(".moment");
  await page.getByRole("button", { name: "History", exact: true }).click();
  await text.fill("A jar");
  model.edits(set("idea", { text: "A tin" }), { op: "remove_node", id: "small" }).says("Done.");
  await chat.ask("Make it a tin");
  await expect(moments).toContainText([/^Assistant.*tin/, /^You.*jar/]);

  await button(moments.nth(1), "Name").click();
  await page.keyboard.type("With a jar");
  await page.keyboard.press("Enter");
  const named = panel.getByRole("list", { name: "Named versions" });
  await expect(named).toContainText("With a jar");
  await button(named, "Restore").click();
  await expect(text).toHaveValue("A jar");
  await expect(canvas.nodes).toHaveCount(3);
  await expect(moments).toHaveCount(4);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(text).toHaveValue("A tin");
  await expect(canvas.nodes).toHaveCount(2);
});

test("the canvas is touched while it loads, and nothing is lost", async ({
  page,
  api,
  editor,
  canvas,
  chat,
}) => {
  const workflow = await api.create(STARTER);
  const stored = await workflow.get();
  const { promise, resolve } = Promise.withResolvers<void>();
  await page.route("**/*.wasm*", (route) => promise.then(() => route.continue()));
  await page.goto(`/w/${workflow.id}`, { waitUntil: "commit" });
  await canvas.drag({ x: 200, y: 300 }, { x: 500, y: 500 });
  for (const key of ["ControlOrMeta+a", "Delete", "ControlOrMeta+z"])
    await page.keyboard.press(key);
  await chat.input.pressSequentially("Typed early");
  await canvas.pull({ x: 200, y: 300 }, { x: 220, y: 320 });
  await expect(canvas.nodes).toHaveCount(0);
  resolve();
  await hydrated(page);
  await page.mouse.move(400, 400);
  await page.mouse.up();
  await expect(canvas.nodes).toHaveCount(3);
  await editor.saved();
  expect(await workflow.get()).toEqual(stored);

  const header = await centre(canvas.header("shot"));
  await canvas.drag(header, shifted(header, 0, 90));
  await expect.poll(() => workflow.positions()).toMatchObject({ shot: { x: 320, y: 90 } });
  await expect(chat.input).toHaveValue("Typed early");
  await expect(chat.send).toBeEnabled();
});

test("a text that is too long says so, and is not cut", async ({ editor, canvas, chat, runs }) => {
  await editor.open(STARTER);
  const message = `${"a".repeat(100_000)} end`;
  await chat.input.fill(message);
  await chat.input.press("Enter");
  await expect(chat.alert).toContainText("at most 100000 characters, and this has 100004");
  await expect(chat.send).toBeDisabled();
  expect((await chat.input.inputValue()) === message).toBe(true);

  await canvas.command("shot", "Comment");
  await runs.dialog.getByRole("textbox").fill("b".repeat(20_001));
  await expect(runs.dialog.getByRole("alert")).toContainText("this has 20001");
  await runs.dialog.press("Escape");
  await canvas.select("idea");
  await canvas.button("Edit in a large editor").click();
  await runs.dialog.getByRole("textbox").fill("c".repeat(200_001));
  await expect(runs.dialog.getByRole("alert")).toContainText("200000 characters");
});

test("Space and Tab work under the pointer with no click first", async ({
  page,
  editor,
  canvas,
}) => {
  const workflow = await editor.open(STARTER);
  const [node, shown] = [await workflow.node("shot"), await centre(canvas.header("shot"))];
  await page.mouse.move(shown.x, shown.y);
  await page.keyboard.down("Space");
  await canvas.drag(shown, shifted(shown, 0, 60));
  await page.keyboard.up("Space");
  await expect.poll(async () => (await centre(canvas.header("shot"))).y).toBeCloseTo(shown.y + 60);
  await editor.saved();
  expect(await workflow.node("shot")).toEqual(node);

  await canvas.button("Fit").click();
  await page.mouse.move(canvas.blank.x, canvas.blank.y);
  await page.keyboard.press("Tab");
  await expect(canvas.palette).toBeVisible();
});
