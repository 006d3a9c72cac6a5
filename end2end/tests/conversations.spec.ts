import { download } from "../support/files";
import { expect, test } from "../support/fixtures";
import { reload, visit } from "../support/navigation";
import { button } from "../support/runs";

test("past conversations are searched, exported, reopened and deleted", async ({
  page,
  editor,
  chat,
  model,
}) => {
  await editor.open();
  model.says("Try marble.").says("Try neon.");
  await chat.ask("A backdrop for bottles?");
  await chat.button("Clear History").click();
  await expect(chat.turns).toHaveCount(0);
  await chat.ask("A light for shoes?");

  const past = page.getByRole("region", { name: "Past conversations" });
  const [rows, search] = [past.getByRole("listitem"), past.getByRole("searchbox")];
  await chat.button("Past conversations").click();
  await expect(rows).toHaveText([/shoes.*Current/, /bottles/]);
  await search.fill("granite");
  await expect(past).toContainText("No conversation has those words.");
  await search.fill("MARBLE");
  await expect(rows).toHaveText([/bottles.*Try marble/]);
  const file = await download(rows.getByRole("link", { name: "Export" }));
  expect(file.name).toBe("Conversation.md");
  expect(String(file.bytes)).toMatch(/A backdrop for bottles\?.*Try marble\./s);

  await rows.getByRole("button", { name: /bottles/ }).click();
  await expect(chat.turns).toHaveText([/Try marble/]);
  model.says("White.");
  await chat.ask("Which colour?");
  expect(model.requests.at(-1)).toContain("Try marble.");
  expect(model.requests.at(-1)).not.toContain("Try neon.");

  await chat.button("Past conversations").click();
  await expect(rows).toHaveText([/bottles.*Current · 2 turns/, /shoes/]);
  await button(rows.first(), "Delete").click();
  await button(rows.first(), "Really delete?").click();
  await expect(rows).toHaveText([/shoes/]);
  await expect(button(rows, "Delete")).toBeVisible();
  await chat.button("Past conversations").click();
  await expect(chat.thread).toBeVisible();
  await expect(chat.turns).toHaveCount(0);
  await reload(page);
  await chat.button("Past conversations").click();
  await expect(rows).toHaveText([/shoes/]);
});

test("with memory off, the tab keeps the conversation and sends it", async ({
  page,
  editor,
  chat,
  model,
}) => {
  await visit(page, "/settings");
  const memory = page.getByLabel("Chat Memory");
  await expect(memory.locator(":checked")).toHaveText("Persistent");
  await memory.selectOption("None (client-side history)");
  await page.getByRole("button", { name: "Save memory" }).click();
  await expect(page.getByRole("form", { name: "Memory" })).toContainText("Saved.");

  const workflow = await editor.open();
  model.says("Hello, Ada.").says("You are Ada.").says("No idea.");
  await chat.ask("I am Ada");
  await reload(page);
  await expect(chat.turns).toHaveText([/I am Ada.*Hello, Ada/]);
  await chat.ask("Who am I?");
  expect(model.requests.at(-1)).toContain("Hello, Ada.");
  expect(await workflow.history()).toEqual([]);
  const other = await editor.secondTab();
  await expect(other.chat.turns).toHaveCount(0);
  await other.chat.button("Past conversations").click();
  await expect(other.chat.root).toContainText("Memory is off");

  await chat.button("Clear History").click();
  await expect(chat.turns).toHaveCount(0);
  await reload(page);
  await chat.ask("Who am I?");
  expect(model.requests.at(-1)).not.toContain("Ada");
});
