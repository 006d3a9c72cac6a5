import type { Page } from "@playwright/test";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { reload, visit } from "../support/navigation";

const KEY = "dummy-key-for-the-mock";

test.use({ environment: {} });
test.beforeEach(({ model }) => {
  model.key = KEY;
});

async function fillProvider(page: Page, address: string, key: string) {
  await visit(page, "/settings");
  const form = page.getByTestId("provider-compatible");
  await form.getByText("Compatible server").click();
  await form.getByLabel("Address").fill(address);
  await form.getByLabel("API key").fill(key);
  return form;
}

test(
  "Test connection tells a wrong key from a good one",
  CAUSES_NETWORK_ERRORS,
  async ({ page, model }) => {
    const form = await fillProvider(page, model.url, "mistyped-key");
    await form.getByRole("button", { name: "Test connection" }).click();
    await expect(form.getByRole("alert")).toContainText("refused the API key");
    await expect(form.getByRole("alert")).not.toContainText("mistyped-key");

    await form.getByLabel("API key").fill(KEY);
    await form.getByRole("button", { name: "Test connection" }).click();
    await expect(form.getByRole("status")).toHaveText("The connection works, with 2 models.");
    await expect(form.getByRole("alert")).toBeHidden();
    await expect(form).toContainText("Not set up");
  },
);

test("a saved provider and model take effect in an open editor", async ({
  context,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const offer = chat.root.getByRole("link", { name: "Connect a model" });
  await expect(offer).toBeVisible();
  const settings = await context.newPage();
  const form = await fillProvider(settings, model.url, KEY);
  await form.getByRole("button", { name: "Save" }).click();
  await settings.getByLabel("Text model").selectOption("compatible/mock-large");

  await expect(chat.root.getByRole("link", { name: "compatible/mock-large" })).toBeVisible();
  await expect(offer).toBeHidden();
  model.says("Connected.");
  await expect(await chat.ask("Hello")).toContainText("Connected.");
  expect(JSON.parse(model.requests[0]).model).toBe("mock-large");

  await form.getByRole("button", { name: "Remove" }).click();
  await expect(offer).toBeVisible();
});

test(
  "a saved key is never shown again, and still works after a restart",
  CAUSES_NETWORK_ERRORS,
  async ({ page, server, api, model }) => {
    const form = await fillProvider(page, model.url, KEY);
    await form.getByRole("button", { name: "Save" }).click();
    await expect(form.getByRole("status")).toHaveText("Saved.");
    await expect(form.getByLabel("API key")).toHaveValue("");

    await server.restart();
    await reload(page);
    await form.getByText("Compatible server").click();
    await expect(form.getByPlaceholder("A key is stored.")).toHaveValue("");
    expect(await page.content()).not.toContain(KEY);
    expect(JSON.stringify(await api.post("settings/get", {}))).not.toContain(KEY);
    await form.getByRole("button", { name: "Test connection" }).click();
    await expect(form.getByRole("status")).toContainText("The connection works");
  },
);
