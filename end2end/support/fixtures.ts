// Each test gets a server and a scripted model of its own, and fails on any error in the browser.

import { type BrowserContext, test as base, expect } from "@playwright/test";
import { Api } from "./api";
import type { Canvas } from "./canvas";
import type { Chat } from "./chat";
import { Editor } from "./editor";
import { Model } from "./model";
import { type Environment, Server } from "./server";

const NETWORK_ERROR = /^Failed to load resource|^WebSocket connection to .* failed/;
const REFUSAL = /sandboxed|Content Security Policy/;

/** For the details of a test that makes requests fail on purpose. */
export const CAUSES_NETWORK_ERRORS = { tag: "@network-errors" };
/** For the details of a test in which the browser is meant to refuse what a frame tries. */
export const CAUSES_REFUSALS = { tag: "@refusals" };

/** Fills with the errors that a test with these tags does not expect. */
export function recordErrors(context: BrowserContext, tags: string[]) {
  const errors: string[] = [];
  const isExpected = (text: string) =>
    (tags.includes(CAUSES_NETWORK_ERRORS.tag) && NETWORK_ERROR.test(text)) ||
    (tags.includes(CAUSES_REFUSALS.tag) && REFUSAL.test(text));
  context.on("weberror", (error) => errors.push(String(error.error().stack)));
  context.on("console", (message) => {
    if (message.type() === "error" && !isExpected(message.text()))
      errors.push(`${message.text()} ${message.location().url}`);
  });
  return errors;
}

type Fixtures = {
  model: Model;
  /** The server's variables. `test.use({ environment: {} })` leaves it with no provider. */
  environment: Environment;
  /** Whether people sign in. */
  accounts: boolean;
  server: Server;
  api: Api;
  editor: Editor;
  canvas: Canvas;
  chat: Chat;
};

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  model: async ({}, use) => {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
    expect(model.unscripted, "model calls that the test did not expect").toBe(0);
  },
  environment: ({ model }, use) =>
    use({ HOPWIRE_MODEL: "compatible/mock", HOPWIRE_MODEL_URL: model.url }),
  accounts: [false, { option: true }],
  server: async ({ environment, accounts }, use) => {
    const server = new Server(environment);
    try {
      await (accounts ? server.startWithAccounts() : server.start());
      await use(server);
    } finally {
      await server.dispose();
    }
  },
  baseURL: ({ server }, use) => use(server.url),
  context: async ({ context }, use, { tags }) => {
    const errors = recordErrors(context, tags);
    await use(context);
    expect(errors, "errors in the browser").toEqual([]);
  },
  api: ({ server }, use) => use(new Api(server.url)),
  editor: ({ page, api }, use) => use(new Editor(page, api)),
  canvas: ({ editor }, use) => use(editor.canvas),
  chat: ({ editor }, use) => use(editor.chat),
});

export { expect };
