import { box } from "../support/canvas";
import { expect, PERSISTENT, painter, test, Widget } from "../support/chatbots";
import { choose, PICTURE } from "../support/files";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { visit } from "../support/navigation";
import { hold } from "../support/network";
import { button } from "../support/runs";

test("with memory off the tab keeps the conversation, and Clear History asks no server", async ({
  page,
  embed,
  model,
  visitor,
}) => {
  await embed();
  await visitor.arrive();
  model.says("Hello, Ada.").says("Ada.").says("No idea.");
  await visitor.ask("I am Ada");
  expect(await visitor.arrive()).not.toContain("Ada");
  await visitor.ask("Who am I?");
  expect(model.conversation()).toEqual(["I am Ada", "Hello, Ada.", "Who am I?"]);

  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await visitor.clear.click();
  await expect(visitor.messages).toHaveCount(0);
  expect(requests).toEqual([]);
  await visitor.arrive();
  await visitor.ask("Who am I?");
  expect(model.conversation()).toEqual(["Who am I?"]);
});

test("the chat opens ready to type in, and Escape goes back to its button", async ({
  page,
  embed,
  visitor,
}) => {
  await embed();
  await visitor.arrive();
  await expect(visitor.input).toBeFocused();
  await page.keyboard.type("Do you");
  await page.keyboard.press("Escape");
  await expect(visitor.frame).toBeHidden();
  await expect(visitor.launcher).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(visitor.input).toBeFocused();
  await page.keyboard.type(" ship?");
  await expect(visitor.input).toHaveValue("Do you ship?");
});

for (const backend of ["none", "persistent"]) {
  test(`what is cleared during a stream stays cleared, with memory ${backend}`, async ({
    page,
    embed,
    model,
    visitor,
  }) => {
    await embed({ memory: { backend } });
    await visitor.arrive();
    const reply = model.holds().write("Once upon");
    await visitor.say("A story, please");
    await expect(visitor.replies).toHaveText(["Once upon"]);
    await visitor.clear.click();
    await expect(visitor.messages).toHaveCount(0);
    const ended = page.waitForEvent("requestfinished", (sent) => sent.url().endsWith("/say"));
    reply.write(" a time.").end();
    await ended;

    model.says("Hello.");
    await visitor.ask("Hi");
    expect(model.conversation()).toEqual(["Hi"]);
    await expect(visitor.messages).toHaveText(["Hi", "Hello."]);
    await visitor.arrive();
    await expect(visitor.messages).toHaveText(["Hi", "Hello."]);
  });
}

test("a visitor who reloads during a reply still gets it", async ({ embed, model, visitor }) => {
  await embed({ memory: PERSISTENT });
  await visitor.arrive();
  const reply = model.holds().write("Once upon");
  await visitor.say("A story, please");
  await expect(visitor.replies).toHaveText(["Once upon"]);
  await visitor.arrive();
  await expect(visitor.writing).toBeVisible();
  reply.write(" a time.").end();
  await expect(visitor.messages).toHaveText(["A story, please", "Once upon a time."]);
  await expect(visitor.writing).toBeHidden();
});

test("Markdown runs nothing and loads nothing, live or from history", async ({
  embed,
  model,
  site,
  visitor,
}) => {
  const markup = `</script><script>alert(1)</script><img src=x onerror=alert(2)>`;
  await embed({ memory: PERSISTENT, look: { first_message: markup } });
  await visitor.arrive();
  model.says(`**Bold** ${markup} [run](javascript:alert(3)) ![pixel](${site.origin}/pixel.png)`);
  await visitor.ask(markup);
  for (const show of [() => {}, () => visitor.arrive()]) {
    await show();
    await expect(visitor.replies.locator("strong")).toHaveText("Bold");
    await expect(visitor.messages).toContainText([markup, markup]);
    await expect(visitor.root.locator("script, img, [href^=javascript]")).toHaveCount(0);
  }
});

test("relative links lead to the site, live or from history", async ({
  embed,
  model,
  site,
  visitor,
}) => {
  await embed({ memory: PERSISTENT });
  await visitor.arrive();
  model.says("See [prices](/prices) and [hats](hats.html).");
  await visitor.ask("Where?");
  const link = (name: string) => visitor.replies.getByRole("link", { name });
  for (const show of [() => {}, () => visitor.arrive()]) {
    await show();
    await expect(link("prices")).toHaveAttribute("href", `${site.origin}/prices`);
    await expect(link("hats")).toHaveAttribute("href", `${site.origin}/shop/hats.html`);
  }
});

test("a workflow replies with a picture, and names its steps", async ({
  api,
  embed,
  images,
  model,
  visitor,
}) => {
  await embed({ ...(await painter(api)), memory: PERSISTENT, look: { show_tools: true } });
  await visitor.arrive();
  model.says("Here is your hat.");
  await visitor.ask("A red hat");
  for (const show of [() => {}, () => visitor.arrive()]) {
    await show();
    await expect(visitor.replies).toContainText("Here is your hat.");
    await expect(visitor.replies.locator(".call")).toHaveCount(2);
    await expect(visitor.replies.getByAltText("A picture")).toHaveJSProperty("naturalWidth", 256);
  }
  expect(images.prompts()).toEqual(["A red hat"]);
});

test("a visitor's picture goes to the model", async ({ embed, model, visitor }) => {
  await embed({ look: { accepts_images: true } });
  await visitor.arrive();
  await choose(button(visitor.root, "Attach images"), PICTURE);
  model.says("A square.");
  await visitor.ask("What is this?");
  expect(model.requests.at(-1)).toContain("data:image/");
  await expect(visitor.root.getByAltText("Attached image")).toHaveJSProperty("naturalWidth", 8);
});

test(
  "a refused message is given back",
  CAUSES_NETWORK_ERRORS,
  async ({ embed, model, visitor }) => {
    await embed({ limits: { visitor_messages_a_minute: 1 } });
    await visitor.arrive();
    model.says("Hello.");
    await visitor.ask("One");
    await visitor.say("Two");
    await expect(visitor.alert).toContainText("too many messages");
    await expect(visitor.input).toHaveValue("Two");
    await expect(visitor.messages).toHaveText(["One", "Hello."]);
  },
);

test("why a reply failed is for the owner alone", async ({ page, embed, model, visitor }) => {
  const id = await embed();
  await visitor.arrive();
  model.fails(400, "Account 42 is closed");
  await visitor.say("Hi");
  await expect(visitor.alert).toHaveText("The chatbot could not answer. Please try again.");
  await page.goto(`/chatbots/${id}`);
  await expect(page.getByText("A visitor last got no answer")).toContainText("Account 42");
});

test("Retry asks again for a reply that failed", async ({ embed, model, visitor }) => {
  await embed({ memory: PERSISTENT });
  await visitor.arrive();
  model.fails(400, "Not now").says("Hello.");
  await visitor.say("Hi");
  await button(visitor.root, "Retry").click();
  await expect(visitor.messages).toHaveText(["Hi", "Hello."]);
  await expect(visitor.alert).toBeHidden();
  await expect(button(visitor.root, "Retry")).toBeHidden();
  await visitor.arrive();
  await expect(visitor.messages).toHaveText(["Hi", "Hello."]);
});

for (const arrives of [true, false]) {
  test(
    `a message is answered once when it is sent again, and ${arrives ? "had" : "had not"} arrived`,
    CAUSES_NETWORK_ERRORS,
    async ({ page, embed, model }) => {
      const chat = new Widget(page);
      await visit(page, `/c/${await embed({ memory: PERSISTENT })}`);
      model.says("First.").says("Second.");
      await chat.ask("Yes");
      const { held } = await hold(page, "**/api/chatbots/say");
      await chat.say("Yes");
      if (arrives) await (await held).fetch();
      await (await held).abort();
      await expect(chat.alert).toContainText("cannot be reached");
      await chat.input.press("Enter");
      await expect(chat.messages).toHaveText(["Yes", "First.", "Yes", "Second."]);
      await expect(chat.writing).toBeHidden();
      expect(model.requests).toHaveLength(2);
    },
  );
}

test("an inline chatbot stands where its tag does", async ({ page, embed, visitor }) => {
  await embed({ look: { placement: "inline" } });
  await visitor.arrive();
  await expect(page.locator("h1 ~ iframe + p")).toHaveText("Imprint");
  await expect(visitor.launcher).toHaveCount(0);
  await expect(visitor.input).toBeInViewport();
  expect(await page.evaluate(() => document.activeElement?.tagName)).toBe("BODY");
});

for (const side of ["left", "right"]) {
  test(`a chatbot opens and closes at the bottom ${side}`, async ({
    page,
    embed,
    site,
    visitor,
  }) => {
    await embed({ look: { placement: `bottom_${side}` } });
    await page.goto(site.page);
    await expect(visitor.launcher).toHaveAccessibleName("Shop helper");
    await expect(visitor.frame).not.toHaveAttribute("src");
    await visitor.arrive();
    for (const part of [visitor.launcher, visitor.frame]) {
      const { x, y, width, height } = await box(part);
      expect(side === "left" ? x : 1440 - x - width).toBe(20);
      expect(y + height).toBeGreaterThan(800);
    }
    await visitor.input.fill("Half a thought");
    await visitor.launcher.click();
    await expect(visitor.frame).toBeHidden();
    await visitor.launcher.click();
    await expect(visitor.input).toHaveValue("Half a thought");
  });
}

test("a site that is not allowed cannot frame it", async ({ browser, embed, site }) => {
  await embed({ allowed_origins: ["http://localhost:1"], look: { placement: "inline" } });
  // Outside the fixtures, since the browser's error is the point.
  const page = await browser.newPage();
  const refusal = page.waitForEvent("console", (line) => line.text().includes("frame-ancestors"));
  await page.goto(site.page);
  await refusal;
  await expect(page.frameLocator("iframe").locator(".bot")).toHaveCount(0);
  await page.close();
});

test("the tag leaves the site's globals alone", async ({ page, embed, site, visitor }) => {
  await embed();
  site.markup = `<script>var embed = "the site's";</script>${site.markup}`;
  await page.goto(site.page);
  await expect(visitor.launcher).toBeVisible();
  expect(await page.evaluate("embed")).toBe("the site's");
});

test("a chatbot's page and the editor each load only their own front end", async ({
  page,
  embed,
  editor,
}) => {
  const loaded: string[] = [];
  page.on("request", (request) => {
    const { pathname } = new URL(request.url());
    if (pathname.endsWith(".wasm")) loaded.push(pathname);
  });
  await visit(page, `/c/${await embed()}`);
  expect(loaded.splice(0)).toEqual(["/pkg/visitor_bg.wasm"]);
  await editor.open();
  expect(loaded).toEqual(["/pkg/editor_bg.wasm"]);
});
