import { expect, test } from "../support/fixtures";
import { STARTER } from "../support/graph";
import { reload, visit } from "../support/navigation";

test("a template opens as a workflow of one's own", async ({ page, editor, canvas }) => {
  await visit(page, "/");
  await page.getByRole("button", { name: /^Product shots/ }).click();
  const workflow = await editor.opened();
  await expect(canvas.nodes).toHaveCount(6);
  expect(await workflow.wires()).toHaveLength(5);
  await page.goBack();
  await expect(page.getByRole("listitem")).toHaveText([/Product shots.*6 nodes/]);
});

test("a workflow is renamed and duplicated", async ({ page, api, editor, canvas }) => {
  const original = await api.create(STARTER, "Bottles");
  await visit(page, "/");
  await page.getByRole("button", { name: "Rename Bottles" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Jars");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Duplicate Jars" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(2);

  await page.getByRole("link", { name: /Jars.*copy/i }).click();
  await editor.opened();
  await canvas.field("idea", "Text").fill("Only in the copy");
  await editor.saved();
  expect((await original.node("idea"))?.settings.text).toBe("A bottle");
});

test("a deleted workflow comes back by Undo, or from the trash", async ({
  page,
  api,
  editor,
  canvas,
}) => {
  await api.create(STARTER, "Bottles");
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const link = page.getByRole("link", { name: "Bottles" });
  await visit(page, "/");
  await button("Delete Bottles").click();
  await expect(link).toBeHidden();
  await button("Undo").click();
  await button("Delete Bottles").click();
  await expect(link).toBeHidden();

  await reload(page);
  await button("Trash").click();
  await button("Restore").click();
  await expect(link).toBeHidden();
  await button("Back to workflows").click();
  await link.click();
  await editor.opened();
  await expect(canvas.nodes).toHaveCount(3);
});
