// The canvas, as a person works it.

import { expect, type Locator, type Page } from "@playwright/test";
import type { Point } from "./graph";

export async function box(locator: Locator) {
  await expect(locator).toBeVisible();
  const found = await locator.boundingBox();
  if (!found) throw new Error(`${locator} has no box.`);
  return found;
}

export async function centre(locator: Locator): Promise<Point> {
  const { x, y, width, height } = await box(locator);
  return { x: x + width / 2, y: y + height / 2 };
}

export async function overlap(one: Locator, other: Locator) {
  const [a, b] = [await box(one), await box(other)];
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export const shifted = (point: Point, x: number, y: number) => ({ x: point.x + x, y: point.y + y });

export class Canvas {
  readonly root: Locator;
  readonly nodes: Locator;
  readonly selected: Locator;
  readonly notice: Locator;
  readonly zoom: Locator;
  readonly palette: Locator;
  /** A point on the screen that a fitted workflow leaves empty. */
  readonly blank = { x: 500, y: 800 };

  constructor(private readonly page: Page) {
    this.root = page.getByTestId("canvas");
    this.nodes = this.root.locator(".node");
    this.selected = this.root.locator(".node.selected");
    this.notice = this.root.getByRole("status");
    this.zoom = this.root.getByTitle("Zoom to 100%");
    this.palette = page.getByRole("dialog", { name: "Add a node" });
  }

  node(id: string) {
    return this.root.locator(`[data-node="${id}"]`);
  }

  ofKind(kind: string) {
    return this.root.locator(`[data-kind="${kind}"]`);
  }

  header(id: string) {
    return this.node(id).locator("header");
  }

  field(id: string, label: string) {
    return this.node(id).getByLabel(label, { exact: true });
  }

  port(id: string, port: `${"input" | "output"}:${string}`) {
    return this.node(id).locator(`[data-port="${port}"]`);
  }

  badge(id: string) {
    return this.header(id).locator(".badge");
  }

  preview(id: string) {
    return this.node(id).locator("button.preview");
  }

  button(name: string) {
    return this.root.getByRole("button", { name, exact: true });
  }

  async select(id: string) {
    await this.header(id).click();
    await expect(this.node(id)).toContainClass("selected");
  }

  /** Chooses from the menu of a right click on the node. */
  async command(id: string, name: string) {
    await this.node(id).locator("strong").click({ button: "right" });
    await this.root.getByRole("menuitem", { name, exact: true }).click();
  }

  /** Selects the node, and chooses from the palette of Ctrl+K. */
  async typeCommand(id: string, name: string) {
    await this.select(id);
    await this.page.keyboard.press("ControlOrMeta+k");
    await this.page.keyboard.type(name);
    await expect(this.page.getByRole("option", { selected: true, name })).toBeVisible();
    await this.page.keyboard.press("Enter");
  }

  /** Presses and moves, and leaves the button down. */
  async pull(from: Point, to: Point) {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 5 });
  }

  async drag(from: Point, to: Point) {
    await this.pull(from, to);
    await this.page.mouse.up();
  }

  async move(id: string, by: Point) {
    const from = await centre(this.header(id));
    await this.drag(from, { x: from.x + by.x, y: from.y + by.y });
  }

  async wire(from: Locator, to: Locator) {
    await this.drag(await centre(from), await centre(to));
  }
}
