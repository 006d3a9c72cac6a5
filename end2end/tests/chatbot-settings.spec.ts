import { expect, PAINTER, test, Widget } from "../support/chatbots";
import { PICTURE } from "../support/files";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { set } from "../support/graph";
import { hydrated, reload, visit } from "../support/navigation";
import { button } from "../support/runs";

test("a chatbot is made, tried in its preview and deleted", async ({ page, model }) => {
  await visit(page, "/");
  await page.getByRole("link", { name: "Chatbots" }).click();
  await hydrated(page, "/chatbots");
  await page.getByRole("button", { name: "New chatbot" }).click();
  await hydrated(page, /\/chatbots\/.+/);
  await page.getByLabel("Instructions").fill("Speak like a pirate.");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  model.says("Arr.");
  await new Widget(page).ask("Hello");
  expect(model.requests.at(-1)).toContain("Speak like a pirate.");

  await page.getByRole("button", { name: "Delete chatbot" }).click();
  await page.getByRole("button", { name: /^Really delete/ }).click();
  await expect(page.getByText("No chatbots yet")).toBeVisible();
});

test("the preview follows the form, and visitors get what is saved", async ({
  page,
  embed,
  model,
  visitor,
}) => {
  await visit(page, `/chatbots/${await embed()}`);
  await page.getByLabel("Name", { exact: true }).fill("Hatter");
  await page.getByLabel("First message").fill("Need a hat?");
  await page.getByLabel("Suggestions").pressSequentially("Sizes\nPrices");
  await page.getByLabel("Colour").fill("#ffdd00");
  await page.getByLabel("Placement").selectOption("Bottom left");
  await page.getByLabel("Avatar").setInputFiles(PICTURE);
  const looksAsTyped = async ({ root }: Widget) => {
    await expect(root.getByRole("heading")).toHaveText("Hatter");
    await expect(root.getByRole("log")).toContainText("Need a hat?");
    await expect(root.getByRole("log").getByRole("button")).toHaveText(["Sizes", "Prices"]);
    await expect(root.locator("header")).toHaveCSS("background-color", "rgb(255, 221, 0)");
    await expect(root.locator("header")).toHaveCSS("color", "rgb(0, 0, 0)");
    await expect(root.locator("img.avatar")).not.toHaveJSProperty("naturalWidth", 0);
  };
  await looksAsTyped(new Widget(page));
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview).toHaveAttribute("data-placement", "Bottom left");
  await expect(page.getByText("Not saved")).toBeVisible();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await reload(page);
  await expect(page.getByLabel("Suggestions")).toHaveValue("Sizes\nPrices");

  await visitor.arrive();
  await looksAsTyped(visitor);
  model.says("All of them.");
  await button(visitor.root, "Sizes").click();
  await expect(visitor.messages).toHaveText(["Sizes", "All of them."]);
});

test("Chat Memory starts at None, and reveals a backend's fields", async ({ page, api, embed }) => {
  const id = await embed();
  await visit(page, `/chatbots/${id}`);
  const [memory, expiry] = [page.getByLabel("Chat Memory"), page.getByLabel("Expiry (seconds)")];
  await expect(memory.locator(":checked")).toHaveText("None (client-side history)");
  await expect(expiry).toBeHidden();
  await memory.selectOption("Temporary");
  await expect(expiry).toHaveValue("86400");
  await expiry.fill("600");
  await page.getByLabel("Most messages kept").fill("2");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  const { settings } = await api.post("chatbots/get", { id });
  expect(settings.memory).toEqual({ backend: "temporary", expiry_seconds: 600, max_messages: 2 });

  await reload(page);
  await expect(expiry).toHaveValue("600");
  await memory.selectOption("Persistent");
  await expect(expiry).toBeHidden();
});

test(
  "a wrong origin is refused, and stays to be corrected",
  CAUSES_NETWORK_ERRORS,
  async ({ page, embed }) => {
    await visit(page, `/chatbots/${await embed()}`);
    await page.getByLabel("Allowed origins").fill("*");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("alert")).toContainText("is not a site");
    await expect(page.getByLabel("Allowed origins")).toHaveValue("*");
  },
);

test("a changed workflow reaches visitors only once it is published", async ({
  page,
  api,
  embed,
  model,
}) => {
  const workflow = await api.create(PAINTER);
  const id = await embed({ workflow_id: workflow.id });
  await workflow.edit([set("words", { system: "Rhyme." })]);
  await visit(page, `/chatbots/${id}`);
  const preview = new Widget(page);
  model.says("A hat.").says("A cat in a hat.");
  await preview.ask("One");
  expect(model.requests.at(-1)).not.toContain("Rhyme.");
  await page.getByRole("button", { name: "Publish changes" }).click();
  await expect(page.getByText("Published.")).toBeVisible();
  await preview.ask("Two");
  expect(model.requests.at(-1)).toContain("Rhyme.");
});

test("Publish as a chatbot publishes again", async ({ page, api, embed, model }) => {
  const workflow = await api.create(PAINTER);
  const id = await embed({ workflow_id: workflow.id });
  await workflow.edit([set("words", { system: "Rhyme." })]);
  await visit(page, `/w/${workflow.id}`);
  await page.getByRole("button", { name: "Publish as a chatbot" }).click();
  await hydrated(page, `/chatbots/${id}`);
  model.says("A cat in a hat.");
  await new Widget(page).ask("One");
  expect(model.requests.at(-1)).toContain("Rhyme.");
});
