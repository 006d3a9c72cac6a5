import { expect, PERSISTENT, test } from "../support/chatbots";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { hydrated, visit } from "../support/navigation";

for (const streaming of [true, false]) {
  test(`a workflow is published, and a visitor chats, comes back and clears it, streaming ${streaming ? "on" : "off"}`, async ({
    page,
    context,
    editor,
    model,
    site,
    stranger,
  }) => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await visit(page, "/");
    await page.getByRole("button", { name: /^Support chatbot/ }).click();
    await editor.opened();
    await page.getByRole("button", { name: "Publish as a chatbot" }).click();
    await hydrated(page, /\/chatbots\/.+/);
    await page.getByLabel("Chat Memory").selectOption("Temporary");
    await page.getByLabel("Allowed origins").fill(site.origin);
    await page.getByLabel("Stream replies").setChecked(streaming);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Saved.")).toBeVisible();
    await page.getByRole("button", { name: "Copy" }).click();
    site.markup = await page.evaluate(() => navigator.clipboard.readText());
    expect(site.markup).toMatch(/^<script [^<>]+><\/script>$/);

    const visitor = await stranger();
    await visitor.arrive();
    expect(await visitor.page.context().cookies()).toEqual([]);
    const reply = model.holds().write("From **nine**");
    await visitor.say("When do you open?");
    await reply.requested;
    // Many times what a piece needs to arrive.
    if (!streaming) await visitor.page.waitForTimeout(1_000);
    await expect(visitor.replies).toHaveText([streaming ? "From nine" : ""]);
    reply.write(" to five.").end();
    await expect(visitor.writing).toBeHidden();
    const exchange = ["When do you open?", "From nine to five."];
    await expect(visitor.messages).toHaveText(exchange);

    expect(await visitor.arrive()).toContain("From <strong>nine</strong> to five.");
    await expect(visitor.messages).toHaveText(exchange);
    model.says("No.");
    await visitor.ask("And on Sundays?");
    expect(model.requests.at(-1)).toContain("When do you open?");

    const other = await stranger();
    expect(await other.arrive()).not.toContain("When do you open?");
    model.says("Hello.");
    await other.ask("Anyone there?");
    await expect(other.messages).toHaveText(["Anyone there?", "Hello."]);
    expect(model.requests.at(-1)).not.toContain("When do you open?");

    await visitor.clear.click();
    await expect(visitor.messages).toHaveCount(0);
    expect(await visitor.arrive()).not.toContain("When do you open?");
    model.says("Welcome.");
    await visitor.ask("Starting again");
    expect(model.requests.at(-1)).not.toContain("When do you open?");
    expect(await other.arrive()).toContain("Anyone there?");
  });
}

for (const cookies of ["allowed", "third-party blocked"] as const) {
  test(`the conversation is in the frame's first HTML with cookies ${cookies}`, async ({
    embed,
    model,
    stranger,
  }) => {
    await embed({ memory: PERSISTENT });
    const visitor = await stranger(cookies);
    expect(await visitor.keepsThirdPartyCookies()).toBe(cookies === "allowed");
    await visitor.arrive();
    model.says("Hello, Ada.").says("Ada.");
    await visitor.ask("I am Ada");
    expect(await visitor.arrive()).toContain("Hello, Ada.");
    await visitor.ask("Who am I?");
    expect(model.conversation()).toEqual(["I am Ada", "Hello, Ada.", "Who am I?"]);

    await visitor.clear.click();
    await expect(visitor.messages).toHaveCount(0);
    expect(await visitor.arrive()).not.toContain("Ada");
  });
}

test("a frame that keeps no cookie finds its conversation by a token", async ({
  embed,
  model,
  stranger,
}) => {
  await embed({ memory: PERSISTENT });
  const visitor = await stranger("third-party blocked");
  const context = visitor.page.context();
  await visitor.arrive();
  model.says("Hello, Ada.").says("Ada.").says("No idea.");
  await visitor.ask("I am Ada");
  await context.clearCookies();
  expect(await visitor.arrive()).not.toContain("Hello, Ada.");
  await expect(visitor.messages).toHaveText(["I am Ada", "Hello, Ada."]);
  await visitor.ask("Who am I?");
  expect(model.conversation()).toEqual(["I am Ada", "Hello, Ada.", "Who am I?"]);

  await context.clearCookies();
  await visitor.clear.click();
  await expect(visitor.messages).toHaveCount(0);
  await visitor.arrive();
  await visitor.ask("Who am I?");
  expect(model.conversation()).toEqual(["Who am I?"]);
});

test(
  "with cookies and storage blocked, a conversation lasts as long as its page",
  CAUSES_NETWORK_ERRORS,
  async ({ embed, model, stranger }) => {
    await embed({ memory: PERSISTENT });
    const visitor = await stranger("blocked");
    await visitor.arrive();
    model.says("Hello, Ada.").says("Ada.");
    await visitor.ask("I am Ada");
    await visitor.ask("Who am I?");
    expect(await visitor.page.context().cookies()).toEqual([]);
    expect(model.conversation()).toEqual(["I am Ada", "Hello, Ada.", "Who am I?"]);
  },
);
