// What a prop's value and a component's own markup can and cannot do.

import type { IncomingMessage, ServerResponse } from "node:http";
import { test as base, expect, openExport, previewIn } from "../support/components";
import { CAUSES_REFUSALS } from "../support/fixtures";
import { add, connect } from "../support/graph";
import { LoopbackProvider } from "../support/loopback";
import { reload, visit } from "../support/navigation";
import { button } from "../support/runs";

/** A server that no preview should reach. */
class Outside extends LoopbackProvider {
  readonly paths: string[] = [];
  connections = 0;

  constructor() {
    super();
    this.http.on("connection", () => this.connections++);
  }

  protected answer(request: IncomingMessage, response: ServerResponse) {
    this.paths.push(String(request.url));
    // No content, so that a page which is sent here stays as it is.
    response.writeHead(204).end();
  }
}

const test = base.extend<{ outside: Outside }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  outside: async ({}, use) => {
    const outside = new Outside();
    await outside.start();
    await use(outside);
    outside.stop();
  },
});

const onPage = (settings = {}) => [
  add("part", "component_probe", { settings, position: { x: 0, y: 0 } }),
  add("site", "page", { position: { x: 320, y: 0 } }),
  connect("part", "site.sections"),
];

test("hostile values stay text, in the preview and in the exported page", async ({
  api,
  editor,
  canvas,
  runs,
  outside,
}) => {
  const words = `"'></title></style><script>document.title = 1</script><img src=${outside.url}/tag>`;
  const settings = {
    words,
    body: `**Bold** ${words} [run](javascript:alert(1))`,
    link: " JaVaScRiPt:alert(1)",
    font: `x; background: url(${outside.url}/css) } p { display: none } </style>`,
  };
  const types = { words: "text", body: "rich_text", link: "link", font: "text" };
  const component = {
    id: "probe",
    name: "Probe",
    props: Object.entries(types).map(([name, type]) => ({ name, type })),
    html: `<p title="{{ words }}" style="font-family: {{ font }}">{{ words }}</p>
      <a href="{{ link }}">Go</a><section>{{ body }}</section>`,
    css: "a { font-family: {{ font }} }",
  };
  await api.post("components/save", { component });
  await editor.open([
    ...onPage(settings),
    { op: "update_node", id: "site", settings: { heading: words } },
  ]);
  await canvas.preview("site").click();
  const { tab } = await openExport(runs.dialog, "one HTML file");

  for (const shown of [previewIn(runs.dialog), tab]) {
    await expect(shown.getByTitle(words)).toHaveText(words);
    await expect(shown.getByTitle(words)).toBeVisible();
    await expect(shown.locator("section")).toContainText(words);
    await expect(shown.locator("section strong")).toHaveText("Bold");
    await expect(shown.getByRole("link", { name: "Go" })).toHaveAttribute("href", "#");
    await expect(shown.locator("script, img, [href*=javascript i]")).toHaveCount(0);
    for (const styled of [shown.getByTitle(words), shown.getByRole("link", { name: "Go" })]) {
      await expect(styled).toHaveCSS("background-image", "none");
    }
  }
  await expect(tab).toHaveTitle(words);
  expect(outside.paths).toEqual([]);
});

/** Each asks for `url`, at once or when "Go" is clicked. */
const ATTEMPTS: Record<string, (url: string) => string> = {
  script: (url) => `<script>fetch("${url}", { mode: "no-cors" })</script>`,
  "remote image": (url) => `<img src="${url}" alt="">`,
  "remote background": (url) => `<p style="background: url(${url})">Words</p>`,
  "style sheet": (url) => `<link rel="stylesheet" href="${url}">`,
  frame: (url) => `<iframe src="${url}"></iframe>`,
  link: (url) => `<a href="${url}">Go</a>`,
  "link to its own frame": (url) => `<a href="${url}" target="_self">Go</a>`,
  "link to the whole tab": (url) => `<a href="${url}" target="_top">Go</a>`,
  form: (url) => `<form action="${url}" method="post" target="_self"><button>Go</button></form>`,
  "meta refresh": (url) => `<meta http-equiv="refresh" content="0; url=${url}">`,
};

for (const [name, markup] of Object.entries(ATTEMPTS)) {
  test(
    `a ${name} in a preview reaches nothing`,
    CAUSES_REFUSALS,
    async ({ page, context, server, api, editor, canvas, runs, outside }) => {
      const save = (url: string) =>
        api.post("components/save", {
          component: { id: "probe", name: "Probe", html: `<h1>Shown</h1>${markup(url)}` },
        });
      const answered: string[] = [];
      context.on("response", (response) => answered.push(response.url()));
      await save(outside.url);
      const workflow = await editor.open(onPage());
      const app = `${server.url}/healthz`;

      for (const url of [app, `${outside.url}/probe`]) {
        await save(url);
        await reload(page);
        await canvas.preview("site").click();
        // Playwright misses what it clicks in a frame that is shrunk.
        await button(runs.dialog, "Phone").click();
        const preview = previewIn(runs.dialog);
        await expect(preview.getByText("Shown")).toBeVisible();
        if (markup(url).includes("Go")) await preview.getByText("Go").click({ noWaitAfter: true });
        // There is no event for a request that is never made.
        await page.waitForTimeout(500);
      }
      expect(answered).not.toContain(app);
      expect(outside.paths).toEqual([]);
      expect(outside.connections, "connections, even with no request").toBe(0);
      expect(context.pages().map((tab) => tab.url())).toEqual([`${server.url}/w/${workflow.id}`]);

      await test.step("the same markup does reach it from an exported page", async () => {
        const { tab } = await openExport(runs.dialog, "one HTML file");
        if (markup("").includes("Go")) await tab.getByText("Go").click({ noWaitAfter: true });
        await expect.poll(() => outside.paths).toContain("/v1/probe");
      });
    },
  );
}

test(
  "a script in a preview cannot touch the editor",
  CAUSES_REFUSALS,
  async ({ page, workbench }) => {
    await visit(page, "/new-component");
    const code = `document.body.append('Ran'); parent.document.title = 'Taken'`;
    await workbench.html.fill(`<script>${code}</script><button onclick="${code}">Go</button>`);
    await workbench.button("Phone").click();
    await workbench.preview.getByText("Go").click();
    await expect(workbench.preview.locator("body")).toHaveText("Go", { useInnerText: true });
    await expect(page).not.toHaveTitle("Taken");
    expect(await workbench.preview.locator("body").evaluate(() => window.origin)).toBe("null");
  },
);
