import { centre } from "../support/canvas";
import { choose, PICTURE } from "../support/files";
import { expect, test } from "../support/fixtures";
import { add, connect, STARTER, set } from "../support/graph";
import { reload } from "../support/navigation";

test("text streams in as Markdown that can run and load nothing", async ({
  page,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  // Another origin than the app's, but still the test's own.
  const remote = `${model.url}/pixel.png`;
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const reply = model.holds().write("Some **bold** words");
  await chat.say("Show me");
  const prose = chat.turns.locator(".prose");
  await expect(prose.locator("strong")).toHaveText("bold");

  const script = "document.title='ran'";
  reply.write(`\n\n<script>${script}</script>\n\n<img src="${remote}" onerror="${script}">\n\n`);
  reply.write(`![pixel](${remote}) [link](javascript:${script})\n\n- one\n- two`);
  const expectInert = async () => {
    await expect(prose.getByRole("listitem")).toHaveText(["one", "two"]);
    await expect(prose.locator("script, img, [onerror], [href^=javascript]")).toHaveCount(0);
    await expect(page).toHaveTitle(/Hopwire/);
  };
  await expectInert();
  reply.end();
  await expect(chat.send).toBeVisible();
  await reload(page);
  await expectInert();
  expect(requested).not.toContain(remote);
});

test("tool calls show inline with their name, state and arguments", async ({
  model,
  editor,
  chat,
}) => {
  await editor.open(STARTER);
  const reading = model.holds().call("read_workflow", { query: "bottle" });
  model
    .edits(add("oops", "teleporter"))
    .edits(set("small", { width: 256 }))
    .says("Done.");
  await chat.say("Make it smaller");
  const calls = chat.turns.locator("[data-tool]");
  await expect(calls).toHaveAttribute("data-state", "running");
  await expect(calls).toContainText("read_workflow");
  reading.end();

  await expect(chat.thread).toContainText("Done.");
  const [read, refused, edit] = await calls.all();
  await expect(read).toHaveAttribute("data-state", "done");
  await expect(read).toContainText("Search for “bottle”");
  await expect(refused).toHaveAttribute("data-state", "failed");
  await refused.click();
  await expect(refused.getByText('no node kind "teleporter"')).toBeVisible();
  await edit.click();
  await expect(edit.getByText(/small.*width 256/)).toBeVisible();
  const colour = await read.locator("code").evaluate((name) => getComputedStyle(name).color);
  await expect(edit.locator("code")).not.toHaveCSS("color", colour);
});

test("Stop keeps the partial text and lands no edit", async ({ page, model, editor, chat }) => {
  const workflow = await editor.open();
  const reply = model.holds().write("Half a thought").edit(add("late", "text"));
  await chat.say("Think");
  await expect(chat.thread).toContainText("Editing the workflow");
  await chat.stop.click();
  await reply.closed;
  await expect(chat.turns).toContainText([/Half a thought.*Stopped\./s]);
  await reload(page);
  await expect(chat.turns).toContainText([/Half a thought.*Stopped\./s]);
  expect(await workflow.ids()).toEqual([]);
});

test("Retry sends a failed message again, and the answer can be copied", async ({
  page,
  context,
  model,
  editor,
  chat,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.open();
  model.fails(400, "Not today").says("A **second** try.");
  await chat.ask("Hello there");
  await expect(chat.alert).toContainText("Not today");
  await chat.button("Retry").click();
  await expect(chat.turns.last()).toContainText("A second try.");
  await expect(chat.alert).toBeHidden();
  expect(model.requests[1]).toContain("Hello there");

  await chat.turns.last().getByRole("button", { name: "Copy answer" }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe("A **second** try.");
});

test("an attached image reaches the model and stays in the thread", async ({
  page,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const attached = chat.root.getByRole("img", { name: "Attached image" });
  await choose(chat.button("Attach images"), PICTURE);
  await chat.button("Remove image").click();
  await expect(attached).toBeHidden();
  await choose(chat.button("Attach images"), PICTURE);
  await expect(attached).toBeVisible();
  model.says("An orange square.");
  await chat.ask("What is this?");
  expect(model.requests[0]).toMatch(/"data:image\/\w+;base64,/);
  await expect(chat.button("Remove image")).toBeHidden();
  await reload(page);
  await expect(attached).toHaveJSProperty("naturalWidth", 8);
});

test("Enter sends, and Shift+Enter starts a new line", async ({ page, model, editor, chat }) => {
  const workflow = await editor.open();
  model.says("Both read.");
  await expect(chat.send).toBeDisabled();
  await chat.input.press("Enter");
  await page.keyboard.type("One");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Two");
  await expect(chat.turns).toHaveCount(0);
  await page.keyboard.press("Enter");
  await expect(chat.input).toHaveValue("");
  await expect(chat.input).toBeFocused();
  await expect.poll(() => workflow.history()).toEqual(["user: One\nTwo", "assistant: Both read."]);
});

test("the thread follows new text only from the bottom", async ({ page, model, editor, chat }) => {
  await editor.open();
  const reply = model.holds();
  const grow = async (last: string) => {
    reply.write(`${"A line.\n\n".repeat(40)}${last}\n\n`);
    await expect(chat.thread).toContainText(last);
    return chat.thread.getByText(last);
  };
  await chat.say("Tell me a lot");
  await expect(await grow("First part.")).toBeInViewport();

  const { x, y } = await centre(chat.thread);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -10_000);
  await expect(chat.thread).toHaveJSProperty("scrollTop", 0);
  const second = await grow("Second part.");
  await expect(second).not.toBeInViewport();
  await expect(chat.thread).toHaveJSProperty("scrollTop", 0);

  await page.mouse.wheel(0, 10_000);
  await expect(second).toBeInViewport();
  await expect(await grow("Third part.")).toBeInViewport();
});

test("Clear History starts a new thread and leaves the workflow", async ({
  page,
  model,
  editor,
  canvas,
  chat,
}) => {
  await editor.open();
  model.edits(add("result", "output")).says("Added.").says("Hello.");
  await chat.ask("Remember the word quince");
  await chat.button("Clear History").click();
  await expect(chat.turns).toHaveCount(0);
  await reload(page);
  await expect(chat.turns).toHaveCount(0);
  await expect(canvas.nodes).toHaveCount(1);
  await chat.ask("Hello");
  expect(model.requests[2]).not.toContain("quince");
});

test.describe("the receipt", () => {
  test("lists what was committed, and what was skipped and why", async ({
    model,
    editor,
    canvas,
    chat,
  }) => {
    await editor.open(STARTER);
    const reply = model.holds();
    model.says("I changed both.");
    await chat.say("A jar, and smaller");
    await reply.requested;
    await canvas.field("idea", "Text").fill("My bottle");
    await editor.saved();
    reply.edit(set("idea", { text: "A jar" }), set("small", { width: 256 })).end();
    await expect(chat.receipts).toContainText("1 change");
    await expect(chat.receipts.getByRole("listitem")).toContainText([
      /Small, width: 512 256/,
      /Skipped: A person changed the text/,
    ]);
    await expect(canvas.field("idea", "Text")).toHaveValue("My bottle");
  });

  test("Show brings the changed nodes into view and highlights them", async ({
    page,
    model,
    editor,
    canvas,
    chat,
  }) => {
    await editor.open(STARTER);
    model.edits(set("idea", { text: "A jar" })).says("Done.");
    await chat.ask("A jar");
    const marked = canvas.root.locator(".marked");
    await canvas.drag(canvas.blank, { ...canvas.blank, x: 20 });
    await page.keyboard.press("Escape");
    await expect(canvas.node("idea")).not.toBeInViewport();
    await expect(marked).toHaveCount(0);
    await chat.button("Show").click();
    await expect(marked).toHaveAttribute("data-node", "idea");
    await expect(marked).toBeInViewport({ ratio: 1 });
  });

  test("offers Revert again once the revert is undone", async ({ model, editor, canvas, chat }) => {
    await editor.open();
    model.edits(add("result", "output")).says("Added.");
    await chat.ask("Add an output");
    await chat.button("Revert").click();
    await expect(chat.receipts).toContainText("Reverted");
    await editor.undo.click();
    await expect(canvas.nodes).toHaveCount(1);
    await expect(chat.receipts).not.toContainText("Reverted");
    await chat.button("Revert").click();
    await expect(canvas.nodes).toHaveCount(0);
  });

  test("says No changes when the model only claims an edit", async ({ model, editor, chat }) => {
    await editor.open(STARTER);
    model.says("I set the width to 256.");
    const turn = await chat.ask("Make it smaller");
    await expect(turn.getByText("No changes")).toBeVisible();
    await expect(turn.getByTestId("turn-revert")).toHaveCount(0);
  });
});

test("the selection goes with the message unless its chip is removed", async ({
  model,
  editor,
  canvas,
  chat,
}) => {
  await editor.open(STARTER);
  model.says("It resizes.").says("It is a prompt.");
  await canvas.select("small");
  await expect(chat.selection).toHaveText("Small");
  await chat.ask("What is this?");
  expect(model.requests[0]).toContain("selected: small");

  await canvas.select("idea");
  await chat.selection.getByRole("button").click();
  await expect(chat.selection).toBeHidden();
  await chat.ask("And in general?");
  expect(model.requests[1]).not.toContain("selected: idea");
});

test("Only change the selection keeps the assistant off other nodes", async ({
  model,
  editor,
  canvas,
  chat,
}) => {
  await editor.open(STARTER);
  await canvas.select("small");
  await chat.root.getByLabel("Only change the selection").check();
  model
    .edits(set("idea", { text: "A jar" }))
    .edits(set("small", { width: 256 }))
    .says("Done.");
  await chat.ask("Change everything");
  expect(model.requests[1]).toContain("outside the selection");
  await expect(canvas.field("small", "Width")).toHaveValue("256");
  await expect(canvas.field("idea", "Text")).toHaveValue("A bottle");
});

test("a turn of several edits is one undo step", async ({ page, model, editor, canvas, chat }) => {
  const workflow = await editor.open(STARTER);
  await canvas.field("idea", "Text").fill("My bottle");
  model.edits(add("result", "output"), connect("small", "result"));
  model.edits(set("small", { width: 256 })).says("Done.");
  await chat.ask("Finish it");
  await expect(canvas.nodes).toHaveCount(4);

  await page.keyboard.press("ControlOrMeta+z");
  await expect(canvas.nodes).toHaveCount(3);
  await expect(canvas.field("small", "Width")).toHaveValue("512");
  await expect(canvas.field("idea", "Text")).toHaveValue("My bottle");
  await editor.redo.click();
  await expect(canvas.field("small", "Width")).toHaveValue("256");
  await expect.poll(() => workflow.wires()).toContain("small.image > result.value");
});
