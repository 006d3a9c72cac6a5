// Other people's chat clients, unchanged, against a chatbot.

import type { Page } from "@playwright/test";
import { DefaultChatTransport, readUIMessageStream, type UIMessage } from "ai";
import { expect, PERSISTENT, painter, test } from "../support/chatbots";

const deepChat = (server: string, bot: string, stream = true) => {
  const url = `${server}/api/deepchat`;
  const connect = { url, stream, credentials: "include", additionalBodyProps: { bot } };
  // With a font of its own it fetches none from the web.
  return `<script type="module" src="/deep-chat.js"></script>
    <deep-chat style="font-family: sans-serif" connect='${JSON.stringify(connect)}'></deep-chat>`;
};

async function type(page: Page, message: string) {
  await expect(page.locator("deep-chat").locator(".loading-button, #stop-icon")).toHaveCount(0);
  await page.locator("#text-input").fill(message);
  await page.keyboard.press("Enter");
}

test("deep-chat holds a streamed conversation from another site, which the server remembers", async ({
  embed,
  model,
  server,
  site,
  stranger,
}) => {
  site.markup = deepChat(server.url, await embed({ memory: PERSISTENT }));
  const { page } = await stranger("third-party blocked");
  const replies = page.locator(".ai-message-text");
  await page.goto(site.page);
  const reply = model.holds().write("Hello, ");
  await type(page, "I am Ada");
  await expect(replies).toHaveText(["Hello,"]);
  reply.write("**Ada**.").end();
  await expect(replies.locator("strong")).toHaveText("Ada");

  await page.reload();
  model.says("You are Ada.");
  await type(page, "Who am I?");
  await expect(replies).toHaveText(["You are Ada."]);
  expect(model.conversation()).toEqual(["I am Ada", "Hello, **Ada**.", "Who am I?"]);
});

for (const stream of [true, false]) {
  test(`deep-chat shows a picture and then a refusal, with stream ${stream}`, async ({
    api,
    embed,
    model,
    server,
    site,
    browser,
  }) => {
    const bot = await embed({ ...(await painter(api)), limits: { address_messages_a_minute: 1 } });
    site.markup = deepChat(server.url, bot, stream).replace(
      "<deep-chat",
      `$& errorMessages='{"displayServiceErrorMessages": true}'`,
    );
    // Outside the fixtures, since deep-chat logs a refusal as an error.
    const page = await browser.newPage();
    await page.goto(site.page);
    model.says("Your hat.");
    await type(page, "A red hat");
    await expect(page.getByText("Your hat.")).toBeVisible();
    await expect(page.locator("deep-chat img")).toHaveJSProperty("naturalWidth", 256);
    await type(page, "Another");
    await expect(page.locator(".error-message-text")).toContainText("too many messages");
    await page.close();
  });
}

const said = (text: string): UIMessage => ({
  id: text,
  role: "user",
  parts: [{ type: "text", text }],
});
const words = ({ parts }: UIMessage) =>
  parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** Returns the finished reply, having shown `watch` each state of it. */
async function converse(
  server: string,
  bot: string,
  messages: UIMessage[],
  watch = (_: UIMessage) => {},
) {
  const transport = new DefaultChatTransport({ api: `${server}/api/ai-sdk/chat`, body: { bot } });
  const stream = await transport.sendMessages({
    chatId: "chat",
    trigger: "submit-message",
    messageId: undefined,
    abortSignal: undefined,
    messages,
  });
  let reply: UIMessage | undefined;
  for await (reply of readUIMessageStream({ stream, terminateOnError: true })) watch(reply);
  if (!reply) throw new Error("The stream held no message.");
  return reply;
}

test("the AI SDK holds a streamed conversation", async ({ embed, model, server }) => {
  const bot = await embed();
  const held = model.holds().write("Hello, ");
  // The model ends only once the client has seen its first piece.
  const first = await converse(server.url, bot, [said("I am Ada")], (reply) => {
    if (words(reply) === "Hello, ") held.write("Ada.").end();
  });
  expect(first.parts).toContainEqual(
    expect.objectContaining({ text: "Hello, Ada.", state: "done" }),
  );

  model.says("You are Ada.");
  const second = await converse(server.url, bot, [said("I am Ada"), first, said("Who am I?")]);
  expect(words(second)).toBe("You are Ada.");
  expect(model.conversation()).toEqual(["I am Ada", "Hello, Ada.", "Who am I?"]);

  model.fails(400, "Account 42 is closed");
  await expect(converse(server.url, bot, [said("Hi")])).rejects.toThrow("could not answer");
});

test("the AI SDK reads a workflow's steps and its picture", async ({
  api,
  embed,
  images,
  model,
  server,
}) => {
  const bot = await embed({ ...(await painter(api)), look: { show_tools: true } });
  model.says("Your hat.").says("Your scarf.");
  const reply = await converse(server.url, bot, [said("A red hat")]);
  expect(words(reply)).toBe("Your hat.");
  const tools = reply.parts.filter((part) => part.type === "dynamic-tool");
  expect(tools.map(({ state }) => state)).toEqual(["output-available", "output-available"]);
  const [file] = reply.parts.filter((part) => part.type === "file");
  expect(file.mediaType).toBe("image/png");
  const picture = Buffer.from(await (await fetch(file.url)).arrayBuffer());
  expect(picture).toEqual(images.call("A red hat")?.picture);

  const next = await converse(server.url, bot, [said("A red hat"), reply, said("A scarf")]);
  expect(words(next)).toBe("Your scarf.");
});
