// One tab that shows a workflow.

import { expect, type Locator, type Page } from "@playwright/test";
import { type Api, Workflow } from "./api";
import { Canvas } from "./canvas";
import { Chat } from "./chat";
import type { Operation } from "./graph";
import { hydrated, visit } from "./navigation";

export class Editor {
  readonly canvas: Canvas;
  readonly chat: Chat;
  readonly saveState: Locator;
  readonly undo: Locator;
  readonly redo: Locator;

  constructor(
    readonly page: Page,
    private readonly api: Api,
  ) {
    this.canvas = new Canvas(page);
    this.chat = new Chat(page);
    this.saveState = page.getByTestId("save-state");
    this.undo = page.getByRole("button", { name: "Undo" });
    this.redo = page.getByRole("button", { name: "Redo" });
  }

  /** Makes a workflow and opens it. */
  async open(operations: Operation[] = []) {
    const workflow = await this.api.create(operations);
    await visit(this.page, `/w/${workflow.id}`);
    return workflow;
  }

  /** Waits for the workflow that a link or a button leads to. */
  async opened() {
    await hydrated(this.page, /\/w\/[^/]+$/);
    return new Workflow(this.api, this.page.url().split("/w/")[1]);
  }

  async secondTab() {
    const page = await this.page.context().newPage();
    await visit(page, this.page.url());
    return new Editor(page, this.api);
  }

  async saved() {
    await expect(this.saveState).toHaveText("Saved");
  }
}
