// Reloads, second tabs, slow loads and a dead server: nothing is lost, and nothing happens twice.

import { Editor } from "../support/editor";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { add, STARTER, set } from "../support/graph";
import { hydrated, reload, visit } from "../support/navigation";
import { hold, holdAll, holdHop } from "../support/network";

const ADD_OUTPUT = add("result", "output");

test("a reload between two hops continues the turn", async ({ page, model, editor, chat }) => {
  const workflow = await editor.open();
  const { held } = await holdHop(page, 2);
  model.edits(ADD_OUTPUT).says("Added.");
  await chat.say("Add an output");
  await held;
  await reload(page);
  await expect(chat.turns).toContainText(["Added."]);
  await expect(chat.send).toBeVisible();
  expect(await workflow.history()).toEqual(["user: Add an output", "assistant: Added."]);
  expect(await workflow.ids()).toEqual(["result"]);
});

test("a reply arrives once though the page was left", async ({ page, model, editor, chat }) => {
  const workflow = await editor.open();
  const reply = model.holds().write("A long");
  await chat.say("Tell me");
  await expect(chat.thread).toContainText("A long");
  await page.getByRole("link", { name: "Hopwire" }).click();
  await hydrated(page, "/");
  reply.write(" answer.").end();
  await expect
    .poll(() => workflow.history())
    .toEqual(["user: Tell me", "assistant: A long answer."]);
  await page.goBack();
  await editor.opened();
  await expect(chat.turns.locator(".prose")).toHaveText(["A long answer."]);
  await expect(chat.send).toBeVisible();
});

test("edits land in the workflow that the turn began in", async ({
  page,
  model,
  editor,
  canvas,
  chat,
}) => {
  const first = await editor.open();
  const reply = model.holds();
  model.says("Added.");
  await chat.say("Add an output");
  await reply.requested;
  const second = await editor.open();
  reply.edit(ADD_OUTPUT).end();
  await expect.poll(() => first.ids()).toEqual(["result"]);
  expect(await second.ids()).toEqual([]);
  await expect(canvas.nodes).toHaveCount(0);
  await expect(chat.turns).toHaveCount(0);

  await visit(page, `/w/${first.id}`);
  await expect(chat.turns).toContainText(["Added."]);
});

test(
  "a turn goes on after the server is killed mid-reply",
  CAUSES_NETWORK_ERRORS,
  async ({ server, model, editor, chat }) => {
    const workflow = await editor.open();
    model.edits(ADD_OUTPUT).holds().write("Cut sho");
    model.says("Added.");
    await chat.say("Add an output");
    await expect(chat.thread).toContainText("Cut sho");
    await server.kill();
    await expect(chat.alert).toBeVisible();
    await server.start();
    await editor.saved();
    await chat.button("Retry").click();
    await expect(chat.turns).toContainText(["Added."]);
    await expect(chat.thread).not.toContainText("Cut sho");
    expect(await workflow.ids()).toEqual(["result"]);
  },
);

for (const when of ["saved", "still on its way"]) {
  test(`typing that is ${when} stays, with its caret, when the assistant edits the node`, async ({
    page,
    model,
    editor,
    canvas,
    chat,
  }) => {
    const workflow = await editor.open(STARTER);
    const field = canvas.field("idea", "Text");
    const reply = model.holds();
    model.says("Done.");
    await chat.say("Make it a jar");
    await reply.requested;
    const slow = when === "saved" ? undefined : await hold(page, "**/api/workflows/edit");
    await field.click();
    await page.keyboard.press("Home");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.type(" gre");
    await (slow?.held ?? editor.saved());

    const rename = { op: "update_node", id: "idea", title: "Subject" };
    reply.edit(set("idea", { text: "A jar" }), rename, ADD_OUTPUT).end();
    await expect(canvas.header("idea")).toContainText("Subject");
    await expect(chat.thread).toContainText("Done.");
    await page.keyboard.type("en");
    await expect(field).toHaveValue("A green bottle");
    await (await slow?.held)?.continue();
    await editor.saved();
    await expect(field).toHaveValue("A green bottle");
    expect((await workflow.node("idea"))?.settings.text).toBe("A green bottle");
  });
}

test("two tabs edit one workflow, and both edits stay", async ({ page, editor }) => {
  await editor.open(STARTER);
  const other = await editor.secondTab();
  const { held } = await hold(page, "**/api/workflows/edit");
  await editor.canvas.field("small", "Width").fill("100");
  const late = await held;
  await other.canvas.field("small", "Height").fill("200");
  await expect(editor.canvas.field("small", "Height")).toHaveValue("200");
  await late.continue();
  for (const { canvas } of [editor, other]) {
    await expect(canvas.field("small", "Width")).toHaveValue("100");
    await expect(canvas.field("small", "Height")).toHaveValue("200");
  }
});

test("a tab that adopts another's unsent typing cannot put older text over newer", async ({
  page,
  context,
  api,
  editor,
  canvas,
}) => {
  const workflow = await editor.open([add("idea", "text")]);
  const stored = async () => (await workflow.node("idea"))?.settings.text;
  const first = await holdAll(page, "**/api/workflows/edit");
  await canvas.field("idea", "Text").click();
  await page.keyboard.type("a");
  await first.held;
  await page.keyboard.type("b");

  const other = new Editor(await context.newPage(), api);
  const second = await holdAll(other.page, "**/api/workflows/edit");
  await visit(other.page, page.url());
  await second.held;
  await expect(other.canvas.field("idea", "Text")).toHaveValue("ab");

  await page.keyboard.type("c");
  first.release();
  await expect.poll(stored).toBe("abc");
  await editor.saved();
  second.release();
  await other.saved();
  expect(await stored()).toBe("abc");
  for (const tab of [editor, other]) {
    await expect(tab.canvas.field("idea", "Text")).toHaveValue("abc");
  }
});

test("a second tab follows a turn, and is locked by it", async ({ model, editor, chat }) => {
  await editor.open();
  const other = await editor.secondTab();
  model.edits(ADD_OUTPUT);
  const answer = model.holds().write("Nearly");
  await chat.say("Add an output");
  await expect(other.chat.thread).toContainText("Nearly");
  await expect(other.canvas.nodes).toHaveCount(1);
  await expect(other.chat.stop).toBeVisible();
  answer.write(" done.").end();
  await expect(other.chat.turns).toContainText(["Nearly done."]);
  await expect(other.chat.send).toBeVisible();
});

test("touching the page while it loads loses nothing", async ({
  page,
  api,
  model,
  canvas,
  chat,
}) => {
  const workflow = await api.create(STARTER);
  const { held } = await hold(page, "**/*.wasm");
  await page.goto(`/w/${workflow.id}`, { waitUntil: "commit" });
  await canvas.root.dblclick();
  await canvas.drag(canvas.blank, { x: 300, y: 400 });
  await page.keyboard.press("Delete");
  await chat.input.click();
  await page.keyboard.type("Typed ear");
  await workflow.edit([set("small", { width: 64 })]);
  await expect(page.locator("body")).not.toHaveAttribute("data-hydrated");

  await (await held).continue();
  await hydrated(page);
  await expect(canvas.nodes).toHaveCount(3);
  await expect(canvas.field("small", "Width")).toHaveValue("64");
  await expect(chat.send).toBeEnabled();
  model.says("Read.");
  await page.keyboard.type("ly\n");
  await expect.poll(() => workflow.history()).toEqual(["user: Typed early", "assistant: Read."]);
  expect(await workflow.ids()).toEqual(["idea", "shot", "small"]);
});

test("an edit survives a reload that overtakes its request", async ({ page, editor, canvas }) => {
  const workflow = await editor.open(STARTER);
  const { held } = await hold(page, "**/api/workflows/edit");
  await canvas.field("idea", "Text").fill("Just typed");
  await held;
  await reload(page);
  await expect(canvas.field("idea", "Text")).toHaveValue("Just typed");
  await expect
    .poll(() => workflow.node("idea"))
    .toMatchObject({ settings: { text: "Just typed" } });
});

test(
  "edits made while the server is down are sent when it returns",
  CAUSES_NETWORK_ERRORS,
  async ({ server, editor, canvas }) => {
    const workflow = await editor.open(STARTER);
    await server.kill();
    await canvas.field("idea", "Text").fill("Written offline");
    await canvas.wire(canvas.port("shot", "output:image"), canvas.port("small", "input:image"));
    await expect(editor.saveState).toContainText("Not saved yet");
    await server.start();
    await editor.saved();
    expect((await workflow.node("idea"))?.settings.text).toBe("Written offline");
    expect(await workflow.wires()).toContain("shot.image > small.image");

    await workflow.edit([ADD_OUTPUT, set("small", { width: 64 })]);
    await expect(canvas.field("small", "Width")).toHaveValue("64");
  },
);

test(
  "a tab follows a restart as it is, and loads again after a restore from backup",
  CAUSES_NETWORK_ERRORS,
  async ({ page, server, editor, canvas }) => {
    let asleep = false;
    await page.routeWebSocket(/live/, (socket) =>
      asleep ? socket.close() : socket.connectToServer(),
    );
    const workflow = await editor.open(STARTER);
    let loads = 0;
    page.on("load", () => loads++);
    const restore = await server.backUp(test.info().outputPath("backup"));
    await workflow.edit([add("lost", "text")]);
    await expect(canvas.node("lost")).toBeAttached();
    await server.restart();
    await workflow.edit([set("small", { width: 64 })]);
    await expect(canvas.field("small", "Width")).toHaveValue("64");
    expect(loads).toBe(0);

    asleep = true;
    await restore();
    for (const width of [1, 2, 3]) await workflow.edit([set("small", { width })]);
    asleep = false;
    await expect(canvas.field("small", "Width")).toHaveValue("3");
    await expect(canvas.node("lost")).toHaveCount(0);
  },
);

test(
  "an edit that a proxy finds too large is taken back, and holds up no other",
  CAUSES_NETWORK_ERRORS,
  async ({ page, editor, canvas }) => {
    const workflow = await editor.open(STARTER);
    const before = await canvas.field("idea", "Text").inputValue();
    await page.route("**/api/workflows/edit", (route) =>
      route.request().postData()?.includes("Enormous")
        ? route.fulfill({ status: 413, body: "<h1>Request Entity Too Large</h1>" })
        : route.fallback(),
    );
    await canvas.field("idea", "Text").fill("Enormous");
    await expect(page.getByText("too large for the proxy")).toBeVisible();
    await canvas.field("small", "Width").fill("64");
    await expect.poll(() => workflow.node("small")).toMatchObject({ settings: { width: 64 } });
    await expect(canvas.field("idea", "Text")).toHaveValue(before);
  },
);
