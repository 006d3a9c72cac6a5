import { centre } from "../support/canvas";
import { download, hand, PICTURE, plainPng, zipNames } from "../support/files";
import { add, connect } from "../support/graph";
import { visit } from "../support/navigation";
import { expect, test } from "../support/runs";

const PHOTO = { ...PICTURE, name: "Bottle.png", buffer: plainPng([200, 120, 40]) };
const SHEET = {
  name: "Spring.csv",
  mimeType: "text/csv",
  buffer: Buffer.from("\ufeffname;scene\r\nSerum;marble\r\nCrème;moss\r\n"),
};

test("from a photo and a spreadsheet to a ZIP, and one changed prompt runs alone", async ({
  page,
  editor,
  canvas,
  images,
  model,
  runs,
}) => {
  const workflow = await editor.open();
  const idOf = async (kind: string) => String(await canvas.ofKind(kind).getAttribute("data-node"));
  const pull = async (from: string, port: string, to: [number, number], label: string) => {
    const start = await centre(canvas.port(await idOf(from), `output:${port}`));
    await canvas.drag(start, { x: to[0], y: to[1] });
    await canvas.palette.getByRole("combobox").fill(label);
    await page.keyboard.press("Enter");
  };

  await test.step("drop the files", async () => {
    await hand(canvas.root, "drop", [PHOTO], { x: 20, y: 130 });
    await expect(canvas.ofKind("image")).toContainText("Bottle");
    await hand(canvas.root, "drop", [SHEET], { x: 20, y: 450 });
    await expect(canvas.ofKind("table").locator(".port")).toHaveText(["name", "scene"]);
  });

  const prompt = canvas.ofKind("template").first().getByRole("textbox");
  await test.step("build the rest", async () => {
    await page.mouse.dblclick(280, 450);
    await canvas.palette.getByRole("combobox").fill("Template");
    await page.keyboard.press("Enter");
    await prompt.pressSequentially("On @sc");
    await page.keyboard.press("Enter");
    await pull("template", "text", [550, 170], "Generate image");
    await canvas.wire(
      canvas.port(await idOf("image"), "output:image"),
      canvas.port(await idOf("generate_image"), "input:images"),
    );
    await pull("generate_image", "image", [820, 170], "Gallery");
    await expect.poll(() => workflow.wires()).toHaveLength(4);
    await expect(runs.summary).toContainText("about $0.08");
  });

  await test.step("add a branch that the prompt does not feed", async () => {
    await workflow.edit([
      add("copy", "generate_text", { position: { x: 560, y: 520 } }),
      add("captions", "output", { title: "Captions", position: { x: 820, y: 560 } }),
      connect(`${await idOf("table")}.name`, "copy.prompt"),
      connect("copy", "captions"),
    ]);
    await expect(runs.summary).toContainText("about $0.08, plus 2 calls of unknown price");
  });

  await test.step("run and download", async () => {
    model.says("A caption.").says("Another caption.");
    await runs.all();
    expect(images.prompts()).toEqual(["On marble", "On moss"]);
    expect(images.calls.map((call) => call.references)).toEqual([1, 1]);
    await expect(canvas.ofKind("gallery").locator("img")).toHaveCount(2);

    await runs.openPanel();
    const zip = await download(runs.panel.getByRole("link", { name: "Download all" }));
    expect(zip.name).toBe("Test.zip");
    expect(zipNames(zip.bytes).sort()).toEqual([
      "Captions/01 Serum.txt",
      "Captions/02 Crème.txt",
      "Gallery/01 Serum.png",
      "Gallery/02 Crème.png",
    ]);
    await runs.panel.getByRole("button", { name: "Close runs" }).click();
  });

  await test.step("change one prompt", async () => {
    await prompt.fill("On @scene at dusk");
    await expect(runs.summary).toHaveText("3 of 7 nodes out of date · about $0.08");
    await expect(canvas.badge(await idOf("generate_image"))).toHaveText("out of date");
    await expect(canvas.badge("copy")).toHaveText("cached");
    await runs.all();
    expect(images.prompts(2)).toEqual(["On marble at dusk", "On moss at dusk"]);
    expect(model.requests).toHaveLength(2);
  });

  await test.step("change it back for nothing", async () => {
    await prompt.fill("On @scene");
    await editor.saved();
    await runs.start.click();
    await expect(runs.unchanged).toBeVisible();
    expect(images.calls).toHaveLength(4);
  });
});

test.describe("with no provider", () => {
  test.use({ environment: {} });

  for (const name of ["Social sizes", "Offer cards", "Scene mockups", "Photo touch-up"]) {
    test(`the ${name} template runs as it is`, async ({ page, editor, runs }) => {
      await visit(page, "/");
      await page.getByRole("button", { name: new RegExp(`^${name}`) }).click();
      await editor.opened();
      await expect(runs.summary).toContainText("free");
      await runs.all();
      await runs.openPanel();
      await expect(runs.rows).toHaveText([/^succeeded.*\$0\.00/]);
      const zip = await download(runs.rows.getByRole("link", { name: "ZIP" }));
      expect(zipNames(zip.bytes)).not.toEqual([]);
    });
  }

  test("a template that needs a model says what to set up", async ({
    page,
    editor,
    canvas,
    runs,
  }) => {
    await visit(page, "/");
    await page.getByRole("button", { name: /^Text to image/ }).click();
    await editor.opened();
    await runs.start.click();
    await expect(canvas.ofKind("generate_image")).toContainText("Settings");
    await expect(canvas.notice).toContainText("Settings");
    await expect(runs.summary).not.toContainText("free");
  });
});
