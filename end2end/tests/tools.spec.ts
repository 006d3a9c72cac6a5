// The Tool pill, its selector, and the lock that a turn puts on them.

import type { Locator } from "@playwright/test";
import type { Chat } from "../support/chat";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { add, STARTER } from "../support/graph";
import { reload, visit } from "../support/navigation";
import { holdHop, recordHops } from "../support/network";

const NOTE = "Tools cannot be changed while a turn is in progress.";
const ADD_OUTPUT = add("result", "output");

async function expectLock(chat: Chat, locked: boolean) {
  await expect(chat.stop).toBeVisible({ visible: locked });
  await expect(chat.send).toBeVisible({ visible: !locked });
  await chat.menuButton.click();
  await expect(chat.menu.getByText(NOTE, { exact: true })).toBeVisible({ visible: locked });
  const controls = [
    chat.pill.getByRole("button"),
    chat.option("workflow_builder"),
    chat.option("ask"),
    chat.option("run_doctor"),
    chat.button("Attach images"),
    chat.button("Clear History"),
  ];
  // The property, since `toBeDisabled` would settle for `aria-disabled`.
  for (const control of controls) await expect(control).toHaveJSProperty("disabled", locked);
  await chat.menuButton.click();
}

function background(control: Locator) {
  return control.evaluate(async (element) => {
    await Promise.all(element.getAnimations().map((animation) => animation.finished));
    return getComputedStyle(element).backgroundColor;
  });
}

async function highlightsOnHover(control: Locator) {
  await control.page().mouse.move(0, 0);
  const resting = await background(control);
  await control.hover();
  return (await background(control)) !== resting;
}

test("picking a Tool closes the menu and shows a pill that can be removed", async ({
  page,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const hops = recordHops(page);
  await expect(chat.pill).toBeHidden();
  await chat.menuButton.click();
  await expect(chat.menu.getByRole("button")).toContainText(["Workflow Builder", "Ask"]);
  await page.keyboard.press("Escape");
  await expect(chat.menu).toBeHidden();

  await chat.pick("ask");
  await expect(chat.menu).toBeHidden();
  await expect(chat.pill).toHaveText("Ask");
  model.says("An answer.").says("Another.");
  await chat.ask("A question");
  expect(model.offeredTools()).not.toContain("edit_workflow");

  await chat.pill.getByRole("button").click();
  await expect(chat.pill).toBeHidden();
  await chat.ask("A request");
  expect(model.offeredTools()).toContain("edit_workflow");
  expect(hops.map((hop) => hop.selected_tool ?? null)).toEqual(["ask", null]);
});

test("a turn locks the Tool from its first hop to its answer", async ({
  page,
  model,
  editor,
  canvas,
  chat,
}) => {
  await editor.open(STARTER);
  const [chosen, other] = [chat.option("workflow_builder"), chat.option("ask")];
  const remove = chat.pill.getByRole("button");
  await canvas.select("shot");
  await chat.pick("workflow_builder");
  expect(await highlightsOnHover(remove)).toBe(true);
  await chat.menuButton.click();
  expect(await highlightsOnHover(other)).toBe(true);
  const tint = await background(chosen);
  await chat.menuButton.click();

  const hops = recordHops(page);
  const { held } = await holdHop(page, 2);
  const first = model.holds();
  model.says("Added.");
  await chat.say("Add an output");
  await page.keyboard.type("My next");
  await expectLock(chat, true);
  first.edit(ADD_OUTPUT).end();
  const second = await held;

  await expectLock(chat, true);
  expect(await highlightsOnHover(remove)).toBe(false);
  await remove.click({ force: true });
  await chat.menuButton.click();
  expect(await highlightsOnHover(other)).toBe(false);
  expect(await highlightsOnHover(chosen)).toBe(false);
  expect(await background(chosen)).toBe(tint);
  expect(await background(other)).not.toBe(tint);
  await other.click({ force: true });
  await expect(chat.pill).toHaveText("Workflow Builder");
  await canvas.select("idea");
  await chat.input.press("End");
  await page.keyboard.type(" message\n");

  await second.continue();
  await expect(chat.turns).toContainText(["Added."]);
  await expectLock(chat, false);
  await expect(chat.input).toHaveValue("My next message");
  const same = { request_id: hops[0].request_id, selected_tool: "workflow_builder" };
  expect(hops).toMatchObject([
    { ...same, hop: 1, selection: ["shot"] },
    { ...same, hop: 2 },
  ]);
  expect(model.requests[1]).toContain("selected: shot");
  expect(model.requests[1]).not.toContain("selected: idea");
});

test.describe("the lock", () => {
  test.beforeEach(async ({ editor, chat }) => {
    await editor.open();
    await chat.pick("workflow_builder");
  });

  for (const hop of [1, 2]) {
    test(
      `is released when request ${hop} is blocked`,
      CAUSES_NETWORK_ERRORS,
      async ({ page, model, canvas, chat }) => {
        const { held } = await holdHop(page, hop);
        model.edits(ADD_OUTPUT).says("Added.");
        await chat.say("Add an output");
        await (await held).abort();
        await expect(chat.alert).toBeVisible();
        await expectLock(chat, false);

        await chat.button("Retry").click();
        await expect(chat.turns).toContainText(["Added."]);
        await expect(chat.alert).toBeHidden();
        await expect(canvas.nodes).toHaveCount(1);
      },
    );
  }

  test("is released on an error", async ({ model, chat }) => {
    model.edits(ADD_OUTPUT).fails(401, "Wrong key");
    await chat.say("Add an output");
    await expect(chat.alert).toContainText("Check the key in Settings.");
    await expectLock(chat, false);
  });

  for (const hop of [1, 2]) {
    test(`is released by Stop, for good, while request ${hop} is on its way`, async ({
      page,
      model,
      canvas,
      chat,
    }) => {
      const { held } = await holdHop(page, hop);
      model.edits(ADD_OUTPUT);
      await chat.say("Add an output");
      const late = await held;
      await chat.stop.click();
      await expect(chat.turns).toContainText(["Stopped."]);
      await expectLock(chat, false);

      await late.continue();
      const answer = await (await late.request().response())?.json();
      expect(answer).toMatchObject({ should_continue: false });
      await expectLock(chat, false);
      await expect(canvas.nodes).toHaveCount(hop - 1);
    });
  }

  test("is released by closing the panel", async ({ page, model, chat }) => {
    const reply = model.holds();
    await chat.say("Add an output");
    await reply.requested;
    await chat.input.fill("A draft");
    await chat.button("Close the assistant").click();
    await expect(chat.root).toBeHidden();
    await reply.closed;
    await page.getByRole("button", { name: "Assistant", exact: true }).click();
    await expectLock(chat, false);
    await expect(chat.input).toHaveValue("A draft");
  });

  test("comes back after a reload, with the progress so far", async ({
    page,
    model,
    canvas,
    chat,
  }) => {
    model.edits(ADD_OUTPUT);
    const answer = model.holds().write("I added");
    await chat.say("Add an output");
    await expect(chat.thread).toContainText("I added");
    await chat.input.fill("A draft");

    await reload(page);
    await expect(chat.pill).toHaveText("Workflow Builder");
    await expectLock(chat, true);
    await expect(chat.turns).toContainText([/Edited the workflow.*I added/s]);
    await expect(chat.input).toHaveValue("A draft");
    answer.write(" an output.").end();
    await expect(chat.send).toBeVisible();
    await expectLock(chat, false);
    await expect(chat.turns).toContainText(["I added an output."]);
    await expect(canvas.nodes).toHaveCount(1);
  });
});

test("Settings changes the Tools and the main agent of an open editor", async ({
  context,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  await chat.pick("ask");
  const settings = await context.newPage();
  await visit(settings, "/settings");
  const offered = (name: RegExp) => settings.getByRole("checkbox", { name });

  await settings.getByLabel("Main agent").selectOption("Ask");
  await expect(settings.getByRole("alert")).toHaveText(
    "The main agent cannot also be offered as a Tool.",
  );
  await expect(chat.pill).toHaveText("Ask");

  await offered(/^Ask/).uncheck();
  await expect(settings.getByRole("alert")).toBeHidden();
  await expect(chat.pill).toBeHidden();
  await chat.menuButton.click();
  await expect(chat.menu.getByRole("button")).toHaveText([
    /^Workflow Builder/,
    /^Run Doctor/,
    /^Component Agent/,
    /^Page Builder/,
  ]);
  model.says("I only answer.");
  await chat.ask("Who are you?");
  expect(model.offeredTools()).not.toContain("edit_workflow");

  for (const name of [/^Workflow Builder/, /^Run Doctor/, /^Component Agent/, /^Page Builder/]) {
    await offered(name).uncheck();
  }
  await expect(chat.menuButton).toBeHidden();
  await offered(/^Assistant/).check();
  await chat.pick("assistant");
  await expect(chat.pill).toHaveText("Assistant");
});

test("changing the main agent mid-turn ends the turn with the reason", async ({
  page,
  api,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const { held } = await holdHop(page, 2);
  model.edits(ADD_OUTPUT);
  await chat.say("Add an output");
  const second = await held;
  await api.post("settings/agents", { main: "ask", tools: [] });
  await second.continue();
  await expect(chat.alert).toHaveText("The selected tool cannot change during a turn.");
  await expect(chat.send).toBeVisible();
});
