// Placing nodes and wires: the clipboard, lining up, groups, and what a drop does.

import type { Workflow } from "../support/api";
import { box, centre, overlap, shifted } from "../support/canvas";
import { expect, test } from "../support/fixtures";
import { add, connect, place, STARTER } from "../support/graph";

const SCATTERED = [
  place("one", "text", 0, 0),
  place("two", "text", 250, 70),
  place("three", "text", 640, 200),
];

test.describe("the clipboard", () => {
  test("a box of nodes is copied with its wires into another workflow", async ({
    page,
    editor,
    canvas,
  }) => {
    await editor.open(STARTER);
    const start = shifted(await box(canvas.node("idea")), -10, -30);
    await page.keyboard.down("Shift");
    await canvas.drag(start, await centre(canvas.node("shot")));
    await page.keyboard.up("Shift");
    await expect(canvas.selected).toContainText(["Idea", "Shot"]);
    await page.keyboard.press("ControlOrMeta+c");

    const other = await editor.open();
    await page.mouse.click(200, 300);
    await page.keyboard.press("ControlOrMeta+v");
    await expect(canvas.selected).toContainText(["Idea", "Shot"]);
    expect(await box(canvas.ofKind("text"))).toMatchObject({ x: 200, y: 300 });
    await expect(canvas.ofKind("text").getByRole("textbox")).toHaveValue("A bottle");
    await expect.poll(() => other.wires()).toEqual([expect.stringMatching(/\.text > .*\.prompt$/)]);
    await editor.undo.click();
    await expect.poll(() => other.ids()).toEqual([]);
  });

  test("cut takes a node away, and each paste has a place of its own", async ({
    page,
    editor,
    canvas,
  }) => {
    const workflow = await editor.open(STARTER);
    await canvas.select("small");
    await page.keyboard.press("ControlOrMeta+x");
    await expect.poll(() => workflow.ids()).toEqual(["idea", "shot"]);
    await page.keyboard.press("ControlOrMeta+v");
    await page.keyboard.press("ControlOrMeta+v");
    await expect.poll(() => workflow.ids()).toHaveLength(4);
    const [first, second] = (await workflow.get()).nodes.slice(2);
    expect([first.settings, second.settings]).toEqual([{ width: 512 }, { width: 512 }]);
    expect(second.position).toEqual(shifted(first.position, 40, 40));
  });

  test("a duplicate keeps the wires into it", async ({ page, editor, canvas }) => {
    const workflow = await editor.open(STARTER);
    await canvas.select("shot");
    await page.keyboard.press("ControlOrMeta+d");
    await expect.poll(() => workflow.ids()).toHaveLength(4);
    const { id, position } = (await workflow.get()).nodes[3];
    expect(position).toEqual({ x: 360, y: 40 });
    expect(await workflow.wires()).toContain(`idea.text > ${id}.prompt`);
    await expect(canvas.selected).toHaveAttribute("data-node", id);
  });
});

for (const [command, axis, expected] of [
  ["Align left", "x", [0, 0, 0]],
  ["Align centres", "x", [320, 320, 320]],
  ["Align bottom", "y", [200, 200, 200]],
  ["Distribute across", "x", [0, 320, 640]],
] as const) {
  test(`${command} is offered for several nodes`, async ({ page, editor, canvas }) => {
    const workflow = await editor.open(SCATTERED);
    await canvas.select("one");
    await page.keyboard.press("ControlOrMeta+a");
    await canvas.button("Arrange").click();
    await page.getByRole("menuitem", { name: command }).click();
    const places = async () => Object.values(await workflow.positions()).map((at) => at[axis]);
    await expect.poll(places).toEqual(expected);
  });
}

test("Tidy lays a heap out along its wires, in one undo step", async ({ editor, canvas }) => {
  const workflow = await editor.open([
    place("last", "resize", 0, 0),
    place("middle", "generate_image", 30, 30),
    place("first", "text", 60, 60),
    connect("first", "middle.prompt"),
    connect("middle", "last"),
  ]);
  const heap = await workflow.positions();
  await canvas.button("Tidy").click();
  await expect.poll(() => workflow.positions()).not.toEqual(heap);
  const { first, middle, last } = await workflow.positions();
  expect(Math.min(middle.x - first.x, last.x - middle.x)).toBeGreaterThan(220);
  for (const id of ["first", "last"]) await expect(canvas.node(id)).toBeInViewport({ ratio: 1 });
  await editor.undo.click();
  await expect.poll(() => workflow.positions()).toEqual(heap);
});

test("a drag snaps to a neighbour's edge, unless Alt is held", async ({ page, editor, canvas }) => {
  const workflow = await editor.open(SCATTERED);
  const position = async () => (await workflow.positions()).two;
  await canvas.move("two", { x: 20, y: -66 });
  await expect.poll(position).toEqual({ x: 270, y: 0 });
  await page.keyboard.down("Alt");
  await canvas.move("two", { x: 20, y: 4 });
  await page.keyboard.up("Alt");
  await expect.poll(position).toEqual({ x: 290, y: 4 });
});

test("a node is resized by its corner, never below its own size", async ({ editor, canvas }) => {
  const workflow = await editor.open(SCATTERED);
  const [node, field] = [canvas.node("two"), canvas.field("two", "Text")];
  const [before, text] = [await box(node), await box(field)];
  const corner = shifted(before, before.width - 3, before.height - 3);
  await canvas.drag(corner, shifted(corner, 80, 120));
  const size = { x: before.width + 80, y: before.height + 120 };
  await expect.poll(async () => (await workflow.node("two"))?.size).toEqual(size);
  expect(await box(field)).toEqual({ ...text, width: text.width + 80, height: text.height + 120 });

  await canvas.drag(shifted(corner, 80, 120), shifted(corner, -100, 30));
  await expect.poll(() => box(node)).toEqual({ ...before, height: before.height + 30 });
  await canvas.command("two", "Reset size");
  await expect.poll(() => box(node)).toEqual(before);
});

test.describe("a group", () => {
  let workflow: Workflow;
  let id: string;
  test.beforeEach(async ({ page, editor, canvas }) => {
    workflow = await editor.open(SCATTERED);
    await canvas.select("one");
    await canvas.header("two").click({ modifiers: ["Shift"] });
    await page.keyboard.press("ControlOrMeta+g");
    await expect(canvas.ofKind("group")).toContainText("2 nodes");
    id = String(await canvas.ofKind("group").getAttribute("data-node"));
    await editor.saved();
  });

  test("moves its nodes, unless it is locked", async ({ editor, canvas }) => {
    const pull = async (y: number) => {
      const from = await centre(canvas.node(id).locator("strong"));
      await canvas.drag(from, shifted(from, 0, y));
    };
    const moved = { one: { x: 0, y: -40 }, two: { x: 250, y: 30 }, three: { x: 640, y: 200 } };
    await pull(-40);
    await expect.poll(() => workflow.positions()).toMatchObject(moved);
    await canvas.button("Lock group").click();
    await pull(50);
    await canvas.move("one", { x: 0, y: 50 });
    await canvas.button("Unlock group").click();
    await editor.saved();
    expect(await workflow.positions()).toMatchObject(moved);
  });

  test("takes a name and a colour, collapses, and ungroups", async ({ page, canvas }) => {
    await page.keyboard.press("F2");
    await canvas.field(id, "Name").fill("Words");
    await page.keyboard.press("Enter");
    await canvas.button("Next colour").click();
    await expect
      .poll(() => workflow.node(id))
      .toMatchObject({ title: "Words", settings: { colour: "green" } });
    await canvas.button("Collapse group").click();
    await expect(canvas.nodes).toContainText(["Three"]);
    await expect(canvas.nodes).toHaveCount(1);
    await canvas.button("Expand group").click();
    await expect(canvas.nodes).toHaveCount(3);
    await canvas.command(id, "Ungroup");
    await expect.poll(() => workflow.ids()).toEqual(["one", "two", "three"]);
  });

  test("is joined and left by dropping", async ({ canvas }) => {
    const group = async () => (await workflow.node("three"))?.group;
    await canvas.move("three", { x: -620, y: -80 });
    await expect.poll(group).toBe(id);
    await expect(canvas.node(id)).toContainText("3 nodes");
    await canvas.move("three", { x: 620, y: 80 });
    await expect.poll(group).toBeNull();
  });
});

test("a wire dropped on a node takes the port that fits", async ({ editor, canvas }) => {
  const workflow = await editor.open(STARTER);
  await canvas.wire(canvas.port("small", "output:image"), canvas.header("shot"));
  await expect.poll(() => workflow.wires()).toContain("small.image > shot.images");
});

test("a node dropped on a wire is spliced in, if it fits", async ({ editor, canvas }) => {
  const workflow = await editor.open([
    place("shot", "generate_image", 0, 0),
    place("shots", "gallery", 640, 0),
    place("small", "resize", 320, 260),
    place("words", "text", 640, 300),
    connect("shot", "shots"),
  ]);
  const middle = shifted(await centre(canvas.port("shot", "output:image")), 210, 0);
  const drop = async (id: string) => {
    const { height } = await box(canvas.node(id));
    await canvas.drag(await centre(canvas.header(id)), shifted(middle, 0, 17 - height / 2));
  };
  await drop("words");
  await expect.poll(async () => (await workflow.positions()).words.x).toBe(320);
  expect(await workflow.wires()).toEqual(["shot.image > shots.images"]);
  await editor.undo.click();
  await drop("small");
  await expect
    .poll(() => workflow.wires())
    .toEqual(["small.image > shots.images", "shot.image > small.image"]);
});

for (const [where, y] of [
  ["in the open", -200],
  ["above another node", 400],
] as const) {
  test(`a node added with N lands right of the selected one and level with it, ${where}`, async ({
    page,
    editor,
    canvas,
  }) => {
    const workflow = await editor.open([...SCATTERED.slice(0, 2), place("three", "text", 640, y)]);
    await canvas.select("two");
    await page.keyboard.press("n");
    await expect(canvas.palette.getByRole("combobox")).toBeFocused();
    await page.keyboard.type("output");
    await page.keyboard.press("Enter");
    await expect.poll(() => workflow.ids()).toHaveLength(4);
    const [, two, , added] = (await workflow.get()).nodes;
    const { width } = await box(canvas.node("two"));
    expect(added.position.y).toBe(two.position.y);
    expect(added.position.x).toBeGreaterThan(two.position.x + width);
    expect(added.position.x).toBeLessThan(two.position.x + 2 * width);
    await expect(canvas.node(added.id)).toBeInViewport({ ratio: 0.99 });
  });
}

test("a node that the assistant splices in lands between its neighbours, in plain view", async ({
  page,
  model,
  editor,
  canvas,
  chat,
}) => {
  const workflow = await editor.open([
    place("idea", "text", 0, 0, { text: "A bottle" }),
    place("shot", "generate_image", 320, 520),
    place("result", "output", 600, 520),
    connect("idea", "shot.prompt"),
    connect("shot", "result"),
  ]);
  model
    .edits(
      { op: "disconnect", from: "shot", to: "result" },
      add("small", "resize", { settings: { width: 512 } }),
      connect("shot", "small"),
      connect("small", "result"),
    )
    .says("Done.");
  await chat.ask("Make it smaller first");
  expect((await workflow.wires()).sort()).toEqual([
    "idea.text > shot.prompt",
    "shot.image > small.image",
    "small.image > result.value",
  ]);
  const { shot, small, result } = await workflow.positions();
  expect(small.x).toBeGreaterThan(shot.x);
  expect(small.x).toBeLessThan(result.x);

  await expect(canvas.node("small")).toBeInViewport({ ratio: 0.99 });
  for (const other of [page.getByTestId("minimap"), canvas.node("shot"), canvas.node("result")]) {
    await expect.poll(() => overlap(canvas.node("small"), other), `under ${other}`).toBe(false);
  }
});

test("the order of an input's wires is the order of its result", async ({
  page,
  editor,
  canvas,
}) => {
  await editor.open([
    place("salt", "text", 0, 0, { text: "Salt" }),
    place("pepper", "text", 0, 200, { text: "Pepper" }),
    place("both", "join", 320, 0),
    connect("salt", "both"),
    connect("pepper", "both"),
  ]);
  await canvas.command("both", "Connect and order wires");
  await page.getByRole("button", { name: "Move Pepper up" }).click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText(["Pepper", "Salt"]);
  await page.keyboard.press("Escape");
  await page.getByTestId("run").click();
  await expect(canvas.preview("both")).toHaveText(/Pepper\s+Salt/);
});
