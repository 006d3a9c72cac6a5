import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { set } from "../support/graph";
import { reload, visit } from "../support/navigation";
import { button, drawing, expect, IMAGE_MODEL, test } from "../support/runs";

const FRUIT = drawing("apple", "pear", "plum");

test("a run above the threshold asks first", async ({ api, editor, images, runs }) => {
  await api.post("settings/price", { model: IMAGE_MODEL, price: { call: 0.5 } });
  await editor.open(FRUIT);
  await runs.start.click();
  await expect(runs.dialog).toContainText("3 model calls: about $1.50");
  await button(runs.dialog, "Cancel").click();
  await expect(runs.dialog).toBeHidden();
  expect(images.calls).toEqual([]);

  await runs.start.click();
  await button(runs.dialog, "Approve and run").click();
  await runs.finished();
  expect(images.calls).toHaveLength(3);
});

test("the daily cap in Settings holds against parallel calls", async ({
  page,
  editor,
  canvas,
  images,
  runs,
}) => {
  await visit(page, "/settings");
  const cap = page.getByLabel("Daily cap");
  await cap.fill("0.10");
  await cap.blur();
  await expect(page.getByText("Saved.")).toBeVisible();
  await cap.fill("plenty");
  await cap.blur();
  await expect(page.getByRole("alert")).toContainText('"plenty" is not an amount');
  await reload(page);
  await expect(cap).toHaveValue("0.1");

  await editor.open(FRUIT);
  await runs.start.click();
  await expect(canvas.badge("shot")).toHaveText("failed");
  await expect(canvas.node("shot")).toContainText("daily cap of $0.10");
  expect(images.calls).toHaveLength(2);
});

test("a price from Settings changes an open editor's estimate", async ({
  context,
  editor,
  canvas,
  runs,
}) => {
  await editor.open(FRUIT);
  await expect(runs.summary).toContainText("about $0.12");
  const settings = await context.newPage();
  await visit(settings, "/settings");
  await settings.getByText("Prices", { exact: true }).click();
  const price = settings.getByLabel(`Call price ${IMAGE_MODEL}`, { exact: true });
  await price.fill("0.25");
  await price.blur();
  await expect(runs.summary).toContainText("about $0.75");
  await expect(canvas.node("shot")).toContainText("$0.25 each");

  await canvas.field("shot", "Model").fill("openai/new-model");
  await expect(runs.summary).toContainText("price unknown");
  await settings.getByLabel("Another model").fill("openai/new-model");
  await settings.getByLabel("Call price", { exact: true }).fill("0.02");
  await settings.getByRole("button", { name: "Add", exact: true }).click();
  await expect(runs.summary).toContainText("about $0.06");
});

test.describe("a paid run that the assistant starts", () => {
  test.beforeEach(async ({ page, editor, model, chat }) => {
    await editor.open(FRUIT);
    model.calls("run_workflow", {});
    await chat.say("Run it");
    await expect(page.getByTestId("run-approval")).toContainText("3 model calls: about $0.12");
  });

  test(
    "waits through a restart, and runs once approved",
    CAUSES_NETWORK_ERRORS,
    async ({ page, server, model, chat, images, runs }) => {
      await server.restart();
      await reload(page);
      await expect(page.getByTestId("run-approval")).toContainText("about $0.12");
      expect(images.calls).toEqual([]);

      model.says("All three are made.");
      await chat.button("Approve and run").click();
      await expect(chat.thread).toContainText("All three are made.");
      await runs.finished();
      expect(images.calls).toHaveLength(3);
      expect(model.requests).toHaveLength(2);
    },
  );

  test("costs nothing when declined", async ({ page, model, chat, images, runs }) => {
    model.says("I left it.");
    await chat.button("Decline").click();
    await expect(chat.thread).toContainText("I left it.");
    await expect(page.getByTestId("run-approval")).toBeHidden();
    await expect(runs.summary).toContainText("about $0.12");
    expect(images.calls).toEqual([]);
  });
});

test("a receipt compares the results before and after its turn", async ({
  api,
  editor,
  model,
  chat,
  images,
  runs,
}) => {
  await editor.open(drawing("apple"));
  await runs.all();
  model.edits(set("idea", { text: "pear" })).says("It is a pear now.");
  await chat.ask("Make it a pear");
  await expect(button(chat.receipts, "Compare")).toBeHidden();
  await runs.all();
  await button(chat.receipts, "Compare").click();
  await expect(runs.dialog.getByRole("slider")).toBeVisible();

  const shown = [];
  for (const image of await runs.dialog.locator("img").all()) {
    shown.push(await api.media(String(await image.getAttribute("src")).replace("/media/", "")));
  }
  expect(shown).toEqual([images.call("pear")?.picture, images.call("apple")?.picture]);
});
