// Chatbots, as an owner sets them up and as a visitor works them.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContext, FrameLocator, Locator, Page } from "@playwright/test";
import type { Api } from "./api";
import { type Cookies, launchWith, PARTITIONED_STORAGE } from "./browsers";
import { recordErrors } from "./fixtures";
import { add, connect } from "./graph";
import { hydrated } from "./navigation";
import { test as base, button, expect } from "./runs";
import { Site } from "./site";

export const PERSISTENT = { backend: "persistent" };

/** Answers with a text and a picture. */
export const PAINTER = [
  add("visitor", "chat_input", { settings: { text: "A test" } }),
  add("words", "generate_text", { title: "Words" }),
  add("picture", "generate_image", { title: "Picture" }),
  add("reply", "chat_reply"),
  connect("visitor.message", "words.prompt"),
  connect("visitor.message", "picture.prompt"),
  connect("words", "reply"),
  connect("picture", "reply"),
];

export class Widget {
  readonly root: Locator;
  readonly messages: Locator;
  readonly replies: Locator;
  readonly writing: Locator;
  readonly alert: Locator;
  readonly input: Locator;
  readonly clear: Locator;

  constructor(within: Page | FrameLocator) {
    this.root = within.locator(".bot");
    this.messages = this.root.locator(".said, .reply");
    this.replies = this.root.getByRole("article");
    this.writing = this.root.getByText("Writing…");
    this.alert = this.root.getByRole("alert");
    this.input = this.root.getByTestId("chat-input");
    this.clear = button(this.root, "Clear History");
  }

  async say(message: string) {
    await this.input.fill(message);
    await this.root.getByTestId("chat-send").click();
  }

  /** Waits for the whole reply. */
  async ask(message: string) {
    const before = await this.replies.count();
    await this.say(message);
    await expect(this.replies).toHaveCount(before + 1);
    await expect(this.writing).toBeHidden();
  }
}

/** A tab on the site, with the chatbot in its frame. */
export class Visitor extends Widget {
  readonly frame: Locator;
  readonly launcher: Locator;

  constructor(
    readonly page: Page,
    private readonly site: Site,
  ) {
    super(page.frameLocator("iframe"));
    this.frame = page.locator("iframe");
    this.launcher = page.locator("button[aria-expanded]");
  }

  /** Loads the site afresh and opens the chat. Returns the frame's markup before any script ran. */
  async arrive() {
    const served = this.page.waitForResponse(/\/c\/[^/]+\?site=/);
    await this.page.goto(this.site.page);
    if (await this.launcher.count()) await this.launcher.click();
    const html = await (await served).text();
    await hydrated(this.page.frameLocator("iframe"));
    return html.replace(/<script.*?<\/script>/gs, "");
  }

  /** Whether a frame of Hopwire's site gets back an ordinary cookie that it set. */
  async keepsThirdPartyCookies() {
    const tab = await this.page.context().newPage();
    await tab.goto(`${this.site.origin}/`);
    let sent = "";
    for (const _ of ["set", "read"]) {
      await tab.setContent(`<iframe src="${this.site.thirdParty}"></iframe>`);
      sent = await tab.frameLocator("iframe").getByText("Sent:").innerText();
    }
    await tab.close();
    return sent.includes("ordinary=1");
  }
}

type Fixtures = {
  site: Site;
  /** Makes a chatbot with these settings, puts its tag on the site, and returns its id. */
  embed: (settings?: object) => Promise<string>;
  visitor: Visitor;
  /** A visitor in a browser of their own. */
  stranger: (cookies?: Cookies) => Promise<Visitor>;
};

export async function painter(api: Api) {
  return { workflow_id: (await api.create(PAINTER)).id };
}

export const test = base.extend<Fixtures>({
  launchOptions: ({ launchOptions }, use) =>
    use({ ...launchOptions, args: [...(launchOptions.args ?? []), PARTITIONED_STORAGE] }),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  site: async ({}, use) => {
    const site = new Site();
    await site.start();
    await use(site);
    site.stop();
  },
  embed: ({ api, server, site }, use) =>
    use(async (settings = {}) => {
      const { id } = await api.post("chatbots/create", {
        name: "Shop helper",
        allowed_origins: [site.origin],
      });
      await api.post("chatbots/update", { id, settings });
      site.markup = `<script src="${server.url}/c/${id}/embed.js" async></script>`;
      return id;
    }),
  visitor: ({ page, site }, use) => use(new Visitor(page, site)),
  stranger: async ({ browser, site }, use, { tags }) => {
    const profiles = await mkdtemp(join(tmpdir(), "hopwire-profiles-"));
    const opened: { context: BrowserContext; errors: string[] }[] = [];
    await use(async (cookies) => {
      const context = await (cookies
        ? launchWith(cookies, join(profiles, String(opened.length)))
        : browser.newContext());
      opened.push({ context, errors: recordErrors(context, tags) });
      return new Visitor(await context.newPage(), site);
    });
    for (const { context } of opened) await context.close();
    await rm(profiles, { recursive: true, maxRetries: 5 });
    expect(
      opened.flatMap(({ errors }) => errors),
      "errors in the other browsers",
    ).toEqual([]);
  },
});

export { expect };
