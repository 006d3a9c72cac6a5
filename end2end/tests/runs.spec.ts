import { download, hand, PICTURE } from "../support/files";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { add, connect, place, set } from "../support/graph";
import { reload } from "../support/navigation";
import { button, drawing, expect, test } from "../support/runs";

const FRUIT = drawing("apple", "pear", "plum");

test("progress shows, and goes on through a reload", async ({
  page,
  editor,
  canvas,
  images,
  runs,
}) => {
  const release = images.hold("plum");
  await editor.open(FRUIT);
  await runs.start.click();
  await expect(canvas.badge("shot")).toHaveText("2 of 3");
  await reload(page);
  await expect(canvas.badge("shot")).toHaveText("2 of 3");
  await expect(runs.stop).toBeVisible();
  release();
  await runs.finished();
  await expect(canvas.preview("shots").locator("img")).toHaveCount(3);
  expect(images.prompts()).toEqual(["apple", "pear", "plum"]);
});

test("a node that has done its part is not out of date while the run goes on", async ({
  editor,
  canvas,
  images,
  runs,
}) => {
  images.hold("apple");
  await editor.open(drawing("apple"));
  await runs.start.click();
  await expect(canvas.badge("shot")).toHaveText("running");
  await expect(canvas.badge("idea")).toHaveText("cached");
});

test("Stop drops the call in flight and keeps what was made", async ({
  editor,
  canvas,
  images,
  runs,
}) => {
  const release = images.hold("plum");
  await editor.open(FRUIT);
  await runs.start.click();
  await expect(canvas.badge("shot")).toHaveText("2 of 3");
  await runs.stop.click();
  await expect.poll(() => images.call("plum")?.abandoned).toBe(true);
  await expect(runs.summary).toContainText("about $0.04");
  release();
  await runs.all();
  expect(images.prompts(3)).toEqual(["plum"]);
  await runs.openPanel();
  await expect(runs.rows).toHaveText([/^succeeded/, /^stopped/]);
});

test("a failed item shows its cause, and is retried alone", async ({
  editor,
  canvas,
  images,
  runs,
}) => {
  images.refusals.set("pear", "No pears today.").set("plum", "No plums either.");
  await editor.open(FRUIT);
  await runs.start.click();
  await expect(canvas.badge("shot")).toHaveText("failed");
  await expect(canvas.node("shot")).toContainText("No pears today.");
  await expect(runs.start).toBeVisible();

  images.refusals.clear();
  await button(canvas.node("shot"), "See items").click();
  await button(runs.dialog, "Item 2").click();
  await expect(runs.dialog).toContainText("No pears today.");
  await button(runs.dialog, "Retry this item").click();
  const saved = await download(runs.dialog.getByRole("link", { name: "Download", exact: true }));
  expect(saved).toEqual({ name: "Shot pear.png", bytes: images.call("pear")?.picture });
  await button(runs.dialog, "Item 3").click();
  await expect(runs.dialog).toContainText("No plums either.");
  expect(images.prompts(3)).toEqual(["pear"]);
});

test("Generate again, offered by Run, goes through to the results", async ({
  editor,
  canvas,
  images,
  runs,
}) => {
  await editor.open(drawing("apple"));
  await runs.all();
  await runs.start.click();
  await expect(runs.unchanged).toBeVisible();
  expect(images.calls).toHaveLength(1);

  await button(runs.unchanged, "Generate again").click();
  await expect(canvas.node("shot")).toContainText("2 of 2");
  await runs.finished();
  expect(images.calls).toHaveLength(2);
});

test("Generate again makes a take, and an older one can be chosen", async ({
  page,
  editor,
  canvas,
  images,
  runs,
}) => {
  await editor.open(drawing("apple"));
  await runs.all();
  const shown = canvas.preview("shots").locator("img");
  const first = String(await shown.getAttribute("src"));
  await canvas.select("shot");
  await button(canvas.node("shot"), "Generate again").click();
  await expect(canvas.node("shot")).toContainText("2 of 2");
  await runs.start.click();
  await runs.finished();
  await expect(shown).not.toHaveAttribute("src", first);

  await button(canvas.node("shot"), "Earlier take").click();
  await expect(shown).toHaveAttribute("src", first);
  await reload(page);
  await expect(canvas.node("shot")).toContainText("1 of 2");
  await expect(shown).toHaveAttribute("src", first);
  expect(images.calls).toHaveLength(2);
});

test("unequal lists say so, and offer every combination", async ({ editor, canvas, runs }) => {
  await editor.open([
    add("sizes", "list", { settings: { text: "small\nlarge" } }),
    add("fruit", "list", { settings: { text: "apple\npear\nplum" } }),
    add("words", "template", { settings: { text: "@size @fruit" } }),
    connect("sizes", "words.size"),
    add("result", "output"),
    connect("fruit", "words.fruit"),
    connect("words", "result"),
  ]);
  await runs.start.click();
  await expect(canvas.node("words").locator(".problems")).toContainText(/2.*3|3.*2/);
  await button(canvas.node("words"), "Use every combination").click();
  await runs.start.click();
  await runs.finished();
  await canvas.preview("result").click();
  await expect(runs.dialog.getByRole("button", { name: /^Item/ })).toHaveCount(6);
  for (const words of ["small apple", "small plum", "large pear"]) {
    await expect(runs.dialog).toContainText(words);
  }
  await button(runs.dialog, "Close").click();
  await button(canvas.node("words"), "Pair up instead").click();
  await expect(button(canvas.node("words"), "Use every combination")).toBeVisible();
});

test("@ offers the canvas's texts and wires the chosen one", async ({ page, editor, canvas }) => {
  const workflow = await editor.open([
    add("brand", "text", { title: "Brand", settings: { text: "Acme" }, position: { x: 0, y: 0 } }),
    add("mood", "text", { title: "Mood", settings: { text: "calm" }, position: { x: 0, y: 200 } }),
    add("words", "template", { position: { x: 320, y: 0 } }),
  ]);
  const field = canvas.node("words").getByRole("textbox");
  const options = page.getByRole("listbox", { name: "Variables" }).getByRole("option");
  await field.pressSequentially("me@");
  await expect(options).toHaveCount(0);
  await field.pressSequentially(" @");
  await expect(options).toHaveText([/^@brand/i, /^@mood/i]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await field.pressSequentially(" @b");
  await expect(options).toHaveCount(1);
  await options.click();
  await expect(field).toHaveValue("me@ @mood @brand");
  await editor.saved();
  expect((await workflow.wires()).sort()).toEqual([
    "brand.text > words.brand",
    "mood.text > words.mood",
  ]);
});

test("a review step passes on only what is ticked", async ({ page, editor, canvas, runs }) => {
  await editor.open([
    ...FRUIT.slice(0, -1),
    add("check", "review", { title: "Check", position: { x: 640, y: 330 } }),
    connect("shot", "check"),
    connect("check", "shots"),
  ]);
  await runs.start.click();
  await expect(runs.dialog.getByRole("checkbox", { checked: true })).toHaveCount(3);
  await reload(page);
  await button(runs.dialog, "Close").click();
  await page.getByRole("button", { name: "Review", exact: true }).click();
  await runs.dialog.getByLabel("pear").uncheck();
  await button(runs.dialog, "Continue with 2").click();
  await runs.finished();
  await expect(canvas.preview("shots").locator("img")).toHaveCount(2);
  await runs.start.click();
  await expect(runs.unchanged).toBeVisible();
});

test("equal items in a review are one candidate, and are counted each", async ({
  editor,
  canvas,
  images,
  runs,
}) => {
  await editor.open([
    place("words", "list", 0, 0, { text: "same\nsame\nother" }),
    place("check", "review", 320, 0),
    place("shot", "generate_image", 640, 0),
    connect("words", "check"),
    connect("check", "shot.prompt"),
  ]);
  await runs.start.click();
  await expect(runs.dialog.getByRole("checkbox")).toHaveCount(2);
  await expect(button(runs.dialog, "Continue with 3")).toBeVisible();
  await runs.dialog.getByLabel("2 equal items").uncheck();
  await button(runs.dialog, "Continue with 1").click();
  await runs.finished();
  await expect(canvas.preview("check")).toHaveText("other");
  expect(images.prompts()).toEqual(["other"]);
});

test("the Runs panel lists time, cost and errors", async ({ editor, images, runs }) => {
  images.refusals.set("pear", "No pears today.");
  await editor.open(FRUIT);
  await runs.openPanel();
  await expect(runs.panel).toContainText("No runs yet.");
  await runs.start.click();
  await expect(runs.rows).toHaveText([
    /^failed.*\d m?s · .*\$0\.08.*Shot, item 2: .*No pears today/,
  ]);
  images.refusals.clear();
  await runs.all();
  await expect(runs.rows).toHaveText([/^succeeded.*\$0\.04/, /^failed/]);
  await runs.panel.getByText("Spending by day").click();
  await expect(runs.panel.locator("details")).toContainText("$0.12");
});

test("Run up to here leaves the rest alone", async ({ editor, canvas, images, runs }) => {
  const workflow = await editor.open([
    ...drawing("apple"),
    add("other", "generate_image", { settings: { aspect: "1:1" }, position: { x: 320, y: 380 } }),
    connect("idea", "other.prompt"),
  ]);
  await canvas.select("shot");
  await canvas.button("Run up to here").click();
  await expect(canvas.badge("shot")).toHaveText("cached");
  await expect(runs.start).toBeVisible();
  await expect(canvas.badge("other")).toHaveText("out of date");
  expect(images.calls).toHaveLength(1);

  await workflow.edit([set("idea", { text: "pear" })]);
  await expect(canvas.preview("shot")).toContainClass("stale");
});

test("a pasted image becomes a node", async ({ editor, canvas }) => {
  await editor.open();
  await hand(canvas.root, "paste", [PICTURE]);
  await expect(canvas.ofKind("image").locator("img")).toHaveJSProperty("naturalWidth", 8);
  await editor.undo.click();
  await expect(canvas.nodes).toHaveCount(0);
});

test(
  "an unsupported file is named, and the others still land",
  CAUSES_NETWORK_ERRORS,
  async ({ editor, canvas }) => {
    const buffer = Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic");
    const photo = { name: "IMG_0042.heic", mimeType: "image/heic", buffer };
    await editor.open();
    await hand(canvas.root, "drop", [photo, PICTURE], { x: 300, y: 300 });
    await expect(canvas.nodes).toHaveText([/square/]);
    await expect(canvas.notice).toContainText("HEIC");
    await expect(canvas.notice).toContainText(photo.name);
  },
);
