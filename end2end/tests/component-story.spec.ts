import type { FrameLocator, Page } from "@playwright/test";
import { expect, openExport, previewIn, RED, RED_BUTTON, test } from "../support/components";
import { visit } from "../support/navigation";
import { recordHops } from "../support/network";
import { button, drawing } from "../support/runs";

const SCENES = ["Marble", "Moss", "Sand"];
const LANDING_PAGE = `
buy = component_red_button(label: "Order yours")
top = component_hero(heading: "Spring scenes", actions: [buy])
cards = component_card(image: shot, heading: idea)
range = component_grid(heading: "The range", items: [cards])
plain = component_plain_button()
site = page(sections: [top, range, plain], heading: "Spring", description: "Three scenes")`;

test("the Component Agent makes a red button in two hops, and Revert takes it back", async ({
  page,
  model,
  editor,
  chat,
}) => {
  await editor.open();
  const hops = recordHops(page);
  await chat.pick("component_agent");
  model.calls("save_component", RED_BUTTON).says("Here is your red button.");
  await chat.ask("Create a red button code component");
  await expect(chat.receipts).toContainText("Component Red button");
  const made = previewIn(chat.receipts).locator("button");
  await expect(made).toHaveText("Buy now");
  await expect(made).toHaveCSS("background-color", RED);
  await expect(chat.receipts.getByTitle("Preview")).toBeInViewport({ ratio: 0.9 });
  expect(hops).toMatchObject([1, 2].map((hop) => ({ hop, selected_tool: "component_agent" })));

  await button(chat.receipts, "Revert").click();
  await expect(chat.receipts).toContainText("Reverted");
  await expect(chat.receipts.getByTitle("Preview")).toBeHidden();
  await visit(page, "/components");
  await expect(page.getByRole("link", { name: /button/i })).toHaveText(["Button"]);
});

test("the Page Builder's page is fed by the workflow, and opens from disk", async ({
  api,
  model,
  editor,
  canvas,
  chat,
  runs,
}) => {
  const plain = { id: "plain_button", name: "Plain button", html: "<button>Plain</button>" };
  for (const component of [RED_BUTTON, plain]) await api.post("components/save", { component });
  await editor.open(drawing(...SCENES));
  await chat.pick("page_builder");
  model.calls("create_workflow", { description: "A page", graph: LANDING_PAGE }).says("Built.");
  await chat.ask("Make a landing page with a card for each scene");
  await expect(canvas.preview("site")).toHaveText("No result yet");
  await runs.all();
  await canvas.button("Fit").click();
  await expect(previewIn(canvas.node("site")).locator("h1")).toHaveText("Spring scenes");
  await canvas.preview("site").click();

  const expectPage = async (shown: Page | FrameLocator) => {
    await expect(shown.getByRole("article")).toHaveText(SCENES);
    for (const scene of SCENES) {
      await shown.getByAltText(scene).scrollIntoViewIfNeeded();
      await expect(shown.getByAltText(scene)).toHaveJSProperty("naturalWidth", 256);
    }
    await expect(shown.getByText("Order yours")).toHaveCSS("background-color", RED);
    await expect(shown.getByText("Plain")).not.toHaveCSS("background-color", RED);
    // The grid's own rule for h2 stops at the cards in its slot.
    await expect(shown.getByText("The range")).toHaveCSS("font-size", "40px");
    await expect(shown.getByText("Moss")).toHaveCSS("font-size", "20.8px");
  };

  await test.step("preview it at three widths", async () => {
    const preview = previewIn(runs.dialog);
    const rows = () =>
      preview
        .getByRole("article")
        .evaluateAll((cards) => new Set(cards.map((card) => card.getBoundingClientRect().y)).size);
    const widths = [
      ["Phone", 390, 3],
      ["Tablet", 820, 1],
      ["Desktop", 1280, 1],
    ] as const;
    for (const [name, width, expected] of widths) {
      await button(runs.dialog, name).click();
      await expect(preview.locator("html")).toHaveJSProperty("scrollWidth", width);
      await expect.poll(rows).toBe(expected);
    }
    await expectPage(preview);
  });

  const forms = [
    ["one HTML file", "Spring.html", /^data:image\//],
    ["as a folder", "Spring.zip", /^images\//],
  ] as const;
  for (const [form, file, source] of forms) {
    await test.step(`download ${form}`, async () => {
      const { name, tab } = await openExport(runs.dialog, form);
      expect(name).toBe(file);
      await expect(tab).toHaveTitle("Spring");
      await expect(tab.locator("[name=description]")).toHaveAttribute("content", "Three scenes");
      await expect(tab.getByAltText("Moss")).toHaveAttribute("src", source);
      await expectPage(tab);
      await tab.close();
    });
  }
});

for (const template of ["Landing page", "Product page"]) {
  test(`the ${template} template shows its page after a run`, async ({
    page,
    editor,
    canvas,
    runs,
  }) => {
    await visit(page, "/");
    await page.getByRole("button", { name: new RegExp(`^${template}`) }).click();
    await editor.opened();
    await runs.all();
    await expect(canvas.preview("site")).toBeInViewport();
    await expect(previewIn(canvas.node("site")).getByRole("article").first()).toBeVisible();
  });
}
