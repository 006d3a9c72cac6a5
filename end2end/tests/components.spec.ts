// The library, the component editor, and a component as a node.

import { expect, previewIn, RED, RED_BUTTON, test, Workbench } from "../support/components";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { add, connect } from "../support/graph";
import { hydrated, reload, visit } from "../support/navigation";

const WIRED = [
  add("words", "text", { settings: { text: "Order" }, position: { x: 0, y: 0 } }),
  add("buy", "component_red_button", { title: "Buy", position: { x: 320, y: 0 } }),
  add("site", "page", { position: { x: 640, y: 0 } }),
  connect("words", "buy.label"),
  connect("buy", "site.sections"),
];

test.beforeEach(({ api }) => api.post("components/save", { component: RED_BUTTON }));

test("the library previews and searches, with one's own first", async ({ page, workbench }) => {
  await visit(page, "/");
  await page.getByRole("link", { name: "Components" }).click();
  await hydrated(page, "/components");
  const cards = page.getByRole("listitem");
  await expect(cards.getByTitle("Preview")).toHaveCount(11);
  await expect(previewIn(cards.first()).locator("button")).toHaveCSS("background-color", RED);

  const search = page.getByLabel("Search components");
  await search.fill("teleporter");
  await expect(page.getByText("No component has those words.")).toBeVisible();
  await search.fill("HERO");
  await expect(cards.getByRole("link")).toHaveText(["Hero"]);
  await expect(previewIn(cards).locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await cards.click();
  await hydrated(page, "/components/hero");
  await expect(workbench.html).not.toBeEditable();
  await expect(workbench.button("Save")).toBeHidden();
});

test("a new component previews as it is typed, and is saved", async ({ page, workbench }) => {
  await visit(page, "/components");
  await page.getByRole("link", { name: "New component" }).click();
  await hydrated(page, "/new-component");
  await expect(workbench.preview.getByText("Hello")).toBeVisible();
  const backSteps = await page.evaluate(() => history.length);
  await workbench.field("Name").fill("Price tag");
  await workbench.field("Id").fill("price_tag");
  await workbench.button("Add a prop").click();
  const prop = workbench.props.last();
  await prop.getByLabel("Prop", { exact: true }).fill("ink");
  await prop.getByLabel("Type").selectOption("colour");
  await prop.getByLabel("Example").fill("#ff0000");
  await workbench.html.fill("<b>{{ label | upper }}</b>");
  await workbench.css.fill("b { color: {{ ink }} }");
  await expect(workbench.preview.getByText("HELLO")).toHaveCSS("color", RED);
  await expect(workbench.status).toHaveText("Not saved");
  expect(await page.evaluate(() => history.length)).toBe(backSteps);

  await workbench.button("Save").click();
  await hydrated(page, "/components/price_tag");
  await workbench.html.fill("<b>Only {{ label }}</b>");
  await workbench.save();
  await reload(page);
  await expect(workbench.preview.getByText("Only Hello")).toHaveCSS("color", RED);
});

test(
  "an error names its line, keeps the last preview and stops a save",
  CAUSES_NETWORK_ERRORS,
  async ({ api, workbench }) => {
    await workbench.open("red_button");
    await expect(workbench.preview.getByText("Buy now")).toBeVisible();
    await workbench.html.fill("<button>\n  {{ lable }}\n</button>");
    await expect(workbench.faults).toHaveText([/^HTML line 2: .*Did you mean "label"\?/]);
    await expect(workbench.wrongLines).toHaveText(["2"]);
    await expect(workbench.preview.getByText("Buy now")).toBeVisible();
    await workbench.button("Save").click();
    await expect(workbench.alert).toContainText("HTML line 2");
    expect((await api.post("components/get", { id: "red_button" })).html).toBe(RED_BUTTON.html);

    await workbench.html.fill("<button>{{ label }}!</button>");
    await expect(workbench.preview.getByText("Buy now!")).toBeVisible();
    await expect(workbench.faults).toHaveCount(0);
  },
);

test("an error after a block still names the line that was typed", async ({ workbench }) => {
  await workbench.open("red_button");
  await workbench.css.fill("{% if not label %}\na { color: red }\n{% endif %}\nb { color: red");
  await expect(workbench.faults).toHaveText([/^CSS line 4: /]);
});

test("a shipped component is duplicated, changed and deleted", async ({ page, api, workbench }) => {
  await workbench.open("quote");
  await page.getByRole("link", { name: "Duplicate" }).click();
  await hydrated(page, /new-component/);
  await workbench.css.fill("blockquote { color: red }");
  await workbench.button("Save").click();
  await hydrated(page, "/components/quote_copy");
  await expect(workbench.preview.getByText("Three drops")).toHaveCSS("color", RED);
  expect((await api.post("components/get", { id: "quote" })).css).not.toContain("color: red");

  await workbench.delete();
  await hydrated(page, "/components");
  await expect(page.getByRole("link", { name: "Quote" })).toHaveText(["Quote"]);
});

test(
  "deleting one that is in use says where",
  CAUSES_NETWORK_ERRORS,
  async ({ api, workbench }) => {
    await api.create(WIRED, "Spring");
    await workbench.open("red_button");
    await workbench.delete();
    await expect(workbench.alert).toHaveText(
      "Red button is used in “Spring” (Buy). Remove it there first.",
    );
  },
);

test("the palette offers a component, whose props are its fields", async ({
  page,
  editor,
  canvas,
}) => {
  await editor.open();
  await canvas.button("+ Add node").click();
  await canvas.palette.getByRole("combobox").fill("red button");
  await page.keyboard.press("Enter");
  const node = canvas.ofKind("component_red_button");
  await expect(previewIn(node).getByText("Buy now")).toHaveCSS("background-color", RED);
  await node.getByLabel("Label", { exact: true }).fill("Order");
  await expect(previewIn(node).locator("button")).toHaveText("Order");
});

test("a change in another tab puts its uses out of date", async ({
  context,
  editor,
  canvas,
  runs,
}) => {
  await editor.open(WIRED);
  await runs.all();
  const other = new Workbench(await context.newPage());
  await other.open("red_button");
  await other.html.fill("<button>{{ label }} today</button>");
  await other.save();

  for (const id of ["buy", "site"]) await expect(canvas.badge(id)).toHaveText("out of date");
  await runs.all();
  await expect(previewIn(canvas.node("site")).locator("button")).toHaveText("Order today");
});

test("removing a wired prop is a problem, and loses nothing", async ({
  context,
  api,
  editor,
  canvas,
}) => {
  const workflow = await editor.open(WIRED);
  const other = new Workbench(await context.newPage());
  await other.open("red_button");
  await other.html.fill("<button>Fixed</button>");
  await other.button("Remove prop").click();
  await other.save();
  await expect(canvas.node("buy")).toContainText('Red button no longer has "label"');
  expect(await workflow.wires()).toContain("words.text > buy.label");

  await api.post("components/save", { component: RED_BUTTON });
  await expect(canvas.node("buy")).not.toContainText("no longer has");
  await expect(previewIn(canvas.node("site")).locator("button")).toHaveText("Order");
});
