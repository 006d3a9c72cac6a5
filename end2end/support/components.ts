// Components and pages, as a person works them.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { FrameLocator, Locator, Page } from "@playwright/test";
import { download, unzip } from "./files";
import { visit } from "./navigation";
import { test as base, button, expect } from "./runs";

export const RED = "rgb(255, 0, 0)";

export const RED_BUTTON = {
  id: "red_button",
  name: "Red button",
  description: "A button that is hard to miss.",
  props: [{ name: "label", type: "text", example: "Buy now" }],
  html: "<button>{{ label }}</button>",
  css: "button { padding: 12px 24px; border: 0; background: red; color: white; }",
};

export const previewIn = (within: Locator | Page) => within.getByTitle("Preview").contentFrame();

/** The component editor. */
export class Workbench {
  readonly html: Locator;
  readonly css: Locator;
  readonly props: Locator;
  readonly faults: Locator;
  readonly wrongLines: Locator;
  readonly preview: FrameLocator;
  readonly status: Locator;
  readonly alert: Locator;

  constructor(private readonly page: Page) {
    this.html = this.field("HTML");
    this.css = this.field("CSS");
    this.props = page.getByTestId("prop");
    this.faults = page.locator(".faults p");
    this.wrongLines = page.locator(".code li.bad");
    this.preview = previewIn(page);
    this.status = page.getByRole("banner").getByRole("status");
    this.alert = page.getByRole("alert");
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  button(name: string) {
    return button(this.page.locator("body"), name);
  }

  open(id: string) {
    return visit(this.page, `/components/${id}`);
  }

  async save() {
    await this.button("Save").click();
    await expect(this.status).toHaveText("Saved.");
  }

  async delete() {
    await this.button("Delete").click();
    await this.button("Really delete?").click();
  }
}

/** Downloads what the viewer shows, and opens it from disk in a new tab. */
export async function openExport(viewer: Locator, form: "one HTML file" | "as a folder") {
  const folder = test.info().outputPath(form);
  const { name, bytes } = await download(viewer.getByRole("link", { name: `Download ${form}` }));
  await mkdir(folder, { recursive: true });
  const index = join(folder, "index.html");
  await (form === "as a folder" ? unzip(bytes, folder) : writeFile(index, bytes));
  const tab = await viewer.page().context().newPage();
  await tab.goto(pathToFileURL(index).href);
  return { name, tab };
}

export const test = base.extend<{ workbench: Workbench }>({
  workbench: ({ page }, use) => use(new Workbench(page)),
});

export { expect };
