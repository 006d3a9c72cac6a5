import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { visit } from "../support/navigation";
import { button } from "../support/runs";

test("an agent of one's own is made, used, edited and deleted", async ({
  context,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const settings = await context.newPage();
  await visit(settings, "/settings");
  const form = settings.getByRole("dialog");
  const main = settings.getByLabel("Main agent");
  const ask = async () => {
    model.says("Done.");
    await chat.ask("Hello");
    const { model: name, messages } = JSON.parse(model.requests.at(-1) ?? "");
    return { name, instructions: messages[0].content, tools: model.offeredTools() };
  };

  await test.step("make it, and pick it as a Tool", async () => {
    await settings.getByRole("button", { name: "New agent" }).click();
    await form.getByLabel("Name").fill("Proofreader");
    await form.getByLabel("Model").fill("compatible/mock-large");
    await form.getByLabel("Description").fill("Finds typos");
    await form.getByLabel("Instructions").fill("Mind the commas.");
    await form.getByLabel("read_workflow").check();
    await button(form, "Save agent").click();
    await expect(form).toBeHidden();
    await chat.menuButton.click();
    await chat.menu.getByRole("button", { name: /Proofreader.*Finds typos/ }).click();
    await expect(chat.pill).toHaveText("Proofreader");
    expect(await ask()).toEqual({
      name: "mock-large",
      instructions: expect.stringContaining("Mind the commas."),
      tools: ["read_workflow"],
    });
  });

  await test.step("edit it", async () => {
    await settings.getByRole("button", { name: "Edit", exact: true }).click();
    await expect(form.getByLabel("Instructions")).toHaveValue("Mind the commas.");
    await form.getByLabel("Name").fill("Editor");
    await form.getByLabel("edit_workflow").check();
    await button(form, "Save agent").click();
    await expect(chat.pill).toHaveText("Editor");
  });

  await test.step("make it the main agent", async () => {
    await settings.getByRole("checkbox", { name: "Editor" }).uncheck();
    await expect(chat.pill).toBeHidden();
    const saved = settings.getByRole("status").filter({ hasText: "Saved." });
    await expect(saved).toBeVisible();
    await main.selectOption("Editor");
    await expect(saved).toBeVisible();
    expect((await ask()).tools).toEqual(["edit_workflow", "read_workflow"]);
  });

  await test.step("delete it, and the Assistant answers again", async () => {
    await settings.getByRole("button", { name: "Edit", exact: true }).click();
    await button(form, "Delete agent").click();
    await button(form, "Really delete?").click();
    await expect(settings.getByRole("checkbox", { name: "Editor" })).toBeHidden();
    await expect(main).toHaveValue("assistant");
    const { instructions, tools } = await ask();
    expect(instructions).not.toContain("Mind the commas.");
    expect(tools).toContain("run_workflow");
  });
});

test("a refused agent keeps what was typed", CAUSES_NETWORK_ERRORS, async ({ page }) => {
  await visit(page, "/settings");
  await page.getByRole("button", { name: "New agent" }).click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name").fill("Proofreader");
  await form.getByLabel("Model").fill("nobody/nothing");
  await button(form, "Save agent").click();
  await expect(form.getByRole("alert")).toContainText("nobody");
  await expect(form.getByLabel("Name")).toHaveValue("Proofreader");
});
