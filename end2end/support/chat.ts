// The chat panel, as a person works it.

import { expect, type Locator, type Page } from "@playwright/test";

export class Chat {
  readonly root: Locator;
  readonly thread: Locator;
  readonly turns: Locator;
  readonly receipts: Locator;
  readonly alert: Locator;
  readonly input: Locator;
  readonly send: Locator;
  readonly stop: Locator;
  readonly menuButton: Locator;
  readonly menu: Locator;
  readonly pill: Locator;
  readonly selection: Locator;

  constructor(page: Page) {
    this.root = page.getByRole("complementary", { name: "Assistant" });
    this.thread = this.root.getByRole("log");
    this.turns = this.thread.getByRole("article");
    this.receipts = page.getByTestId("turn-receipt");
    this.alert = this.root.getByRole("alert");
    this.input = page.getByTestId("chat-input");
    this.send = page.getByTestId("chat-send");
    this.stop = page.getByTestId("chat-stop");
    this.menuButton = page.getByTestId("tool-menu-button");
    this.menu = page.getByRole("group", { name: "Available tools" });
    this.pill = page.getByTestId("active-tool");
    this.selection = page.getByTestId("selection-chip");
  }

  button(name: string) {
    return this.root.getByRole("button", { name, exact: true });
  }

  option(agent: string) {
    return this.menu.getByTestId(`tool-option-${agent}`);
  }

  async pick(agent: string) {
    await this.menuButton.click();
    await this.option(agent).click();
  }

  /** Starts a turn. */
  async say(message: string) {
    const before = await this.turns.count();
    await this.input.fill(message);
    await this.send.click();
    await expect(this.turns).toHaveCount(before + 1);
  }

  /** Takes a whole turn, and returns it. */
  async ask(message: string) {
    await this.say(message);
    await expect(this.send).toBeVisible();
    return this.turns.nth((await this.turns.count()) - 1);
  }
}
