// Exporting a workflow, and importing Hopwire's files and Node Banana's.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { Api, Workflow } from "../support/api";
import type { Editor } from "../support/editor";
import { choose, download, hand, plainPng, type Upload, unzip } from "../support/files";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { add, connect, STARTER } from "../support/graph";
import { visit } from "../support/navigation";
import { hold } from "../support/network";
import { Server } from "../support/server";

const SCHEMA = await readFile(join(import.meta.dirname, "../../docs/workflow.schema.json"), "utf8");
const validate = new Ajv2020({ strict: true, allErrors: true }).compile(JSON.parse(SCHEMA));
const PHOTO = plainPng([200, 60, 20], 16);
const RESULT = plainPng([20, 60, 200], 16);

function schemaErrors(json: unknown) {
  validate(json);
  return (validate.errors ?? []).map(({ instancePath, keyword }) => `${instancePath} ${keyword}`);
}

function file(name: string, content: string | Buffer): Upload {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

function inline(png: Buffer) {
  return `data:image/png;base64,${png.toString("base64")}`;
}

/** A Node Banana workflow: a photo and a prompt into a generator that has run, and an unknown node. */
function lamps(photo: object = { image: inline(PHOTO) }, result: object = {}) {
  const node = (id: string, type: string, x: number, y: number, data: object) => ({
    id,
    type,
    position: { x, y },
    data,
  });
  const edge = (source: string, target: string, handle: string) => ({
    source,
    target,
    sourceHandle: handle,
    targetHandle: handle,
  });
  return JSON.stringify({
    version: 1,
    name: "Lamps",
    nodes: [
      node("photo", "imageInput", 0, 0, photo),
      node("wish", "prompt", 0, 400, { prompt: "A brass lamp", customTitle: "Wish" }),
      node("shot", "nanoBanana", 400, 100, { model: "nano-banana", aspectRatio: "1:1", ...result }),
      node("model", "generate3d", 800, 100, { polygons: 4000 }),
    ],
    edges: [
      edge("photo", "shot", "image"),
      edge("wish", "shot", "text"),
      edge("shot", "model", "image"),
    ],
  });
}

function importDialog(page: Page) {
  return page.getByRole("dialog", { name: "Import" });
}

async function importAtHome(page: Page, upload: Upload) {
  await visit(page, "/");
  await choose(page.getByText("Import", { exact: true }), upload);
}

async function openImported(editor: Editor) {
  const link = importDialog(editor.page).getByRole("link", { name: "Open it" });
  const path = await link.getAttribute("href");
  await link.click();
  await editor.page.waitForURL(`**${path}`);
  return editor.opened();
}

async function exported(page: Page, which: "One file, with media" | "Readable JSON") {
  await page.getByRole("button", { name: "Export", exact: true }).click();
  const dialog = page.getByRole("dialog", { name: "Export" });
  return download(dialog.getByRole("link", { name: which }));
}

async function names(api: Api) {
  const { workflows } = await api.post("workflows/list", {});
  return workflows.map(({ name }: { name: string }) => name).sort();
}

/** A workflow that uses every field of the format but `results`. */
async function everyField(api: Api, url: string) {
  const props = [{ name: "tone", type: "choice", options: ["calm", "loud"], example: "calm" }];
  await api.post("components/save", {
    component: { id: "tag", name: "Tag", props, html: "<b>{{ tone }}</b>" },
  });
  const upload = await fetch(`${url}/api/media/upload`, { method: "POST", body: PHOTO });
  const { asset } = await upload.json();
  return [
    add("idée", "text", { title: "Idée 💡", settings: { text: 'A "jar"\non marble' } }),
    add("photo", "image", { settings: { asset } }),
    add("copy", "generate_text"),
    add("small", "resize", { settings: { width: 8 } }),
    add("tag", "component_tag"),
    connect("idée", "copy.prompt"),
    connect("photo", "small"),
    { op: "group", id: "inputs", title: "Inputs", nodes: ["idée", "photo"] },
    { op: "resize_node", id: "copy", size: { x: 400.5, y: 300 } },
    { op: "comment_node", id: "copy", comment: "Keep it short" },
    { op: "bypass_node", id: "tag", bypassed: true },
    { op: "update_node", id: "small", locked: true },
  ];
}

test("the JSON export fits the schema, and imports again exactly", async ({
  page,
  server,
  api,
  editor,
}) => {
  const original = await editor.open(await everyField(api, server.url));
  const { name, bytes } = await exported(page, "Readable JSON");
  const json = JSON.parse(String(bytes));
  expect(name).toBe("Test.hopwire.json");
  expect(schemaErrors(json)).toEqual([]);
  expect(Object.keys(json)).toEqual(["format", "version", "name", "nodes", "edges", "components"]);
  const wrong = { ...json, version: 2, nodes: [{ ...json.nodes[0], colour: "red" }] };
  expect(schemaErrors(wrong)).toEqual(["/version const", "/nodes/0 additionalProperties"]);

  await importAtHome(page, file(name, bytes));
  await expect(importDialog(page)).toContainText("Everything carried over.");
  const copy = await openImported(editor);
  expect(copy.id).not.toBe(original.id);
  expect((await copy.get()).nodes).toEqual((await original.get()).nodes);
  expect(String((await exported(page, "Readable JSON")).bytes)).toBe(String(bytes));
});

test("the ZIP fits the schema, and brings its media and results to another server", async ({
  page,
  server,
  environment,
  api,
  model,
  editor,
}, info) => {
  const original = await editor.open(await everyField(api, server.url));
  model.says("Made for marble");
  await api.post("runs/start", { workflow_id: original.id, wait: true, approved_unknown_calls: 1 });
  const { name, bytes } = await exported(page, "One file, with media");
  await unzip(bytes, info.outputPath());
  const json = JSON.parse(await readFile(info.outputPath("workflow.json"), "utf8"));
  expect(name).toBe("Test.hopwire.zip");
  expect(schemaErrors(json)).toEqual([]);
  expect(Object.keys(json.results)).toEqual(["copy", "small"]);

  const other = new Server(environment);
  try {
    await other.start();
    await visit(page, other.url);
    await hand(page.getByRole("main"), "drop", [file(name, bytes)]);
    await expect(importDialog(page)).toContainText("Everything carried over.");
    const { id } = await openImported(editor);
    await expect(editor.canvas.node("copy")).toContainText("Made for marble");
    const there = new Api(other.url);
    const copy = new Workflow(there, id);
    expect((await copy.get()).nodes).toEqual((await original.get()).nodes);
    expect(await there.media(String((await copy.node("photo"))?.settings.asset))).toEqual(PHOTO);
    const plan = await there.post("runs/plan", { workflow_id: id });
    expect(plan.cached.sort()).toEqual(["copy", "small"]);
    expect(plan.estimate_usd).toBe(0);
  } finally {
    await page.close();
    await other.dispose();
  }
});

test("a Node Banana file dropped on the home page opens as it was", async ({
  page,
  api,
  editor,
  canvas,
}) => {
  await visit(page, "/");
  const json = lamps(undefined, { outputImage: inline(RESULT) });
  await hand(page.getByRole("main"), "drop", [file("lamps.json", json)]);
  await expect(importDialog(page)).toContainText("Imported 4 nodes and 3 wires");
  await expect(page.locator('a[href^="/w/"]', { hasText: "Lamps" })).toBeVisible();

  const workflow = await openImported(editor);
  await expect(canvas.header("wish")).toContainText("Wish");
  await expect(canvas.field("wish", "Text")).toHaveValue("A brass lamp");
  await expect(canvas.preview("shot").locator("img")).toBeVisible();
  expect(await workflow.node("shot")).toMatchObject({
    position: { x: 400, y: 100 },
    settings: { model: "gemini/gemini-2.5-flash-image" },
  });
  expect(await api.media(String((await workflow.node("photo"))?.settings.asset))).toEqual(PHOTO);
});

test("a file dropped on a canvas with unsaved work replaces nothing", async ({
  page,
  api,
  editor,
  canvas,
}) => {
  const mine = await editor.open(STARTER);
  const { held } = await hold(page, "**/api/workflows/edit");
  await canvas.field("idea", "Text").fill("Not saved yet");
  const save = await held;
  await hand(canvas.root, "drop", [file("lamps.json", lamps())], canvas.blank);
  await expect(importDialog(page)).toContainText("as a new workflow");
  await expect(page).toHaveURL(`/w/${mine.id}`);
  await expect(canvas.nodes).toHaveCount(3);
  await expect(canvas.field("idea", "Text")).toHaveValue("Not saved yet");
  expect((await mine.node("idea"))?.settings.text).toBe("A bottle");

  await save.continue();
  await editor.saved();
  const imported = await openImported(editor);
  await expect(canvas.field("wish", "Text")).toHaveValue("A brass lamp");
  expect(await imported.ids()).toEqual(["photo", "wish", "shot", "model"]);
  expect(await mine.ids()).toEqual(["idea", "shot", "small"]);
  expect((await mine.node("idea"))?.settings.text).toBe("Not saved yet");
  expect(await names(api)).toEqual(["Lamps", "Test"]);
});

test("a project folder comes with its inputs and generations", async ({
  page,
  api,
  editor,
}, info) => {
  const folder = info.outputPath("Lamps");
  for (const [path, content] of Object.entries({
    "Lamps.json": lamps({ image: null, imageRef: "given" }, { outputImageRef: "made" }),
    "inputs/given.png": PHOTO,
    "generations/made.png": RESULT,
  })) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  await visit(page, "/");
  const picker = page.waitForEvent("filechooser");
  await page.getByText("Import a folder").click();
  await (await picker).setFiles(folder);

  const workflow = await openImported(editor);
  const { rows } = await api.post("runs/results", { workflow_id: workflow.id, node: "shot" });
  expect(await api.media(rows[0].items[0].asset)).toEqual(RESULT);
  expect(await api.media(String((await workflow.node("photo"))?.settings.asset))).toEqual(PHOTO);
});

test("an unknown type is reported, and stays as a placeholder", async ({
  page,
  editor,
  canvas,
}) => {
  await importAtHome(page, file("lamps.json", lamps()));
  await expect(importDialog(page).getByRole("listitem")).toHaveText([
    /model is a generate3d node, which Hopwire lacks/,
  ]);
  const workflow = await openImported(editor);
  await expect(canvas.ofKind("placeholder")).toBeInViewport();
  await expect(canvas.header("model")).toContainText("generate3d");
  await expect(canvas.field("model", "Data")).toHaveValue(/"polygons": 4000/);
  await expect(canvas.port("model", "input:image")).toBeVisible();
  expect(await workflow.wires()).toContain("shot.image > model.image");
});

test("a bar shows how much of a large file has been sent", async ({ page, context }) => {
  await visit(page, "/");
  const network = await context.newCDPSession(page);
  const limitUploads = (uploadThroughput: number) =>
    network.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await network.send("Network.enable");
  await limitUploads(200_000);
  const large = file("lamps.json", lamps() + " ".repeat(4_000_000));
  await choose(page.getByText("Import", { exact: true }), large);

  const bar = importDialog(page).getByRole("progressbar");
  const share = async () => Number(await bar.getAttribute("value"));
  await expect(bar).toBeVisible();
  await expect.poll(share).toBeGreaterThan(0);
  await expect.poll(share).toBeGreaterThan(await share());
  await limitUploads(-1);
  await expect(importDialog(page)).toContainText("Imported 4 nodes");
  await expect(bar).toBeHidden();
});

for (const [what, content, message] of [
  [
    "broken JSON gets its line and column",
    '{\n  "nodes": [],\n  "edges": [oops]\n}',
    /not valid JSON.* line 3 column 13\b/,
  ],
  [
    "another tool's file is named",
    '{"last_node_id": 1, "nodes": [{"id": 1, "type": "KSampler"}], "links": []}',
    /ComfyUI, which is not supported/,
  ],
] as const) {
  test(what, CAUSES_NETWORK_ERRORS, async ({ page, api }) => {
    await importAtHome(page, file("workflow.json", content));
    await expect(importDialog(page).getByRole("alert")).toHaveText(message);
    expect(await names(api)).toEqual([]);
  });
}
