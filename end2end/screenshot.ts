// Writes docs/editor.png: the real editor after a real run. Only the model's words are scripted.

import { join } from "node:path";
import { Workflow } from "./support/api";
import { expect, test } from "./support/fixtures";
import { set } from "./support/graph";
import { visit } from "./support/navigation";
import { Runs } from "./support/runs";

const PLACES = {
  photo: [0, 0],
  logo: [0, 250],
  products: [0, 520],
  branded: [285, 30],
  words: [285, 490],
  card: [570, 170],
  cards: [850, 250],
};

test.use({
  environment: ({ environment }, use) =>
    use({ ...environment, HOPWIRE_MODEL: "compatible/scripted" }),
});

test("the editor", async ({ page, api, model, canvas, chat }) => {
  const { id } = await api.post("workflows/create", {
    name: "Spring offers",
    template: "offer-cards",
  });
  await new Workflow(api, id).edit(
    Object.entries(PLACES).map(([id, [x, y]]) => ({ op: "move_node", id, position: { x, y } })),
  );
  await visit(page, `/w/${id}`);
  const runs = new Runs(page);
  await runs.all();

  model.says(
    "It puts your logo on the product photo, then writes the **name** and **offer** of each spreadsheet row on it. Three rows make three cards, and it costs nothing.",
  );
  await chat.ask("What does this workflow do?");
  model
    .calls("edit_workflow", {
      operations: [set("card", { size: 8 }), set("branded", { place: "top left", size: 18 })],
      explanation: "A larger headline, and the logo on the left",
    })
    .calls("run_workflow", {})
    .says(
      "The headline is larger, and the logo is now at the top left. All three cards are ready.",
    );
  await chat.ask("Make the headline easier to read, move the logo to the left, and run it");
  await runs.finished();
  await expect(chat.receipts.getByRole("button", { name: "Compare" })).toBeVisible();
  await chat.input.fill("Now export them as WebP");

  await canvas.button("Fit").click();
  await page.mouse.move(canvas.blank.x, canvas.blank.y + 90);
  await chat.input.focus();
  await expect(canvas.zoom).toHaveText(/^(8[5-9]|9\d|100)%$/);
  await page.evaluate(() => Promise.all([...document.images].map((image) => image.decode())));
  await page.screenshot({
    path: join(import.meta.dirname, "../docs/editor.png"),
    animations: "disabled",
  });
});
