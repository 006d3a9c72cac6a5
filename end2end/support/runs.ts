// Running, as a person does it, with an image provider at $0.04 a picture.

import type { Locator, Page } from "@playwright/test";
import { test as base, expect } from "./fixtures";
import { add, connect } from "./graph";
import { Images } from "./images";

export const IMAGE_MODEL = "openai/gpt-image-2.6-flare";

/** `idea`, a text or a list, feeds `shot`, which feeds the gallery `shots`. */
export const drawing = (...prompts: string[]) => [
  add("idea", prompts.length > 1 ? "list" : "text", {
    title: "Idea",
    settings: { text: prompts.join("\n") },
    position: { x: 0, y: 0 },
  }),
  add("shot", "generate_image", { title: "Shot", position: { x: 320, y: 0 } }),
  add("shots", "gallery", { title: "Shots", position: { x: 640, y: 0 } }),
  connect("idea", "shot.prompt"),
  connect("shot", "shots"),
];

export const button = (within: Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

export class Runs {
  readonly start: Locator;
  readonly stop: Locator;
  readonly summary: Locator;
  readonly unchanged: Locator;
  readonly panel: Locator;
  readonly rows: Locator;
  readonly dialog: Locator;

  constructor(private readonly page: Page) {
    this.start = page.getByTestId("run");
    this.stop = page.getByTestId("run-stop");
    this.summary = page.getByTestId("run-summary");
    this.unchanged = page.getByRole("status").filter({ hasText: "Nothing has changed" });
    this.panel = page.getByRole("complementary", { name: "Runs" });
    this.rows = this.panel.locator(".run");
    this.dialog = page.getByRole("dialog");
  }

  async finished() {
    await expect(this.summary).toHaveText("Up to date");
    await expect(this.start).toBeVisible();
  }

  /** Runs what is out of date, to the end. */
  async all() {
    await expect(this.summary).toContainText("out of date");
    await this.start.click();
    await this.finished();
  }

  async openPanel() {
    await this.page.getByRole("button", { name: "Runs", exact: true }).click();
  }
}

export const test = base.extend<{ images: Images; runs: Runs }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  images: async ({}, use) => {
    const images = new Images();
    await images.start();
    await use(images);
    images.stop();
  },
  environment: ({ environment, images }, use) =>
    use({ ...environment, OPENAI_API_KEY: "dummy", HOPWIRE_OPENAI_URL: images.url }),
  api: async ({ api }, use) => {
    await api.post("settings/price", { model: IMAGE_MODEL, price: { call: 0.04 } });
    await use(api);
  },
  runs: ({ page }, use) => use(new Runs(page)),
});

export { expect };
