// Every page and dialog, in both themes, has no serious or critical finding from axe.

import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "../support/chatbots";
import { choose, PICTURE } from "../support/files";
import { connect, place, STARTER, set } from "../support/graph";
import { reload, visit } from "../support/navigation";

async function audit(page: Page, name: string) {
  // A preview is a sandbox that runs no script, so axe cannot enter it.
  const axe = new AxeBuilder({ page })
    .setLegacyMode()
    .options({ iframes: false, resultTypes: ["violations"] });
  const findings = (await axe.analyze()).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
    );
  expect.soft(findings, name).toEqual([]);
}

test("the theme is switched, painted on the canvas, and remembered", async ({
  page,
  editor,
  canvas,
}) => {
  await editor.open(STARTER);
  await expect(canvas.nodes).toHaveCount(3);
  const drawing = () =>
    canvas.root.locator("> canvas").evaluate((it: HTMLCanvasElement) => it.toDataURL());
  const dark = await drawing();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(16, 17, 21)");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await expect.poll(async () => (await drawing()) === dark).toBe(false);
  await reload(page);
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(243, 244, 247)");
});

for (const theme of ["dark", "light"] as const) {
  test.describe(`in the ${theme} theme`, () => {
    test.use({ colorScheme: theme });
    test.beforeEach(async ({ page }) => {
      test.slow();
      await visit(page, "/");
      if (theme === "light")
        await page.getByRole("button", { name: "Switch between light and dark" }).click();
    });

    test("the pages", async ({ page, api, embed, model }) => {
      await audit(page, "home, empty");
      await api.create(STARTER);
      const bot = await embed();
      const paths = ["/", "/settings", "/components", "/components/hero", "/chatbots"];
      for (const path of [...paths, `/chatbots/${bot}`, `/c/${bot}`]) {
        await visit(page, path);
        await expect(page.getByText("Loading…").first()).not.toBeInViewport();
        await audit(page, path.replace(bot, "bot"));
      }
      model.fails(400, "Not now");
      await page.getByTestId("chat-input").fill("Hello");
      await page.keyboard.press("Enter");
      await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
      await audit(page, "a visitor's failed message");

      await visit(page, "/settings");
      await page.getByRole("button", { name: "New agent" }).click();
      await audit(page, "a new agent");
    });

    test("the editor and its dialogs", async ({
      page,
      editor,
      canvas,
      chat,
      model,
      images,
      runs,
    }) => {
      await editor.open();
      await audit(page, "empty");
      await editor.open([
        ...STARTER,
        place("photo", "image", 0, 420),
        place("marks", "annotate", 320, 420),
        place("spare", "resize", 640, 420),
        connect("shot", "small"),
        connect("photo", "marks"),
        { op: "group", id: "making", title: "Making", nodes: ["idea", "shot"] },
        { op: "comment_node", id: "marks", comment: "Circle the label" },
        { op: "bypass_node", id: "spare", bypassed: true },
      ]);
      await choose(canvas.node("photo").locator(".asset"), PICTURE);
      await expect(canvas.node("photo").locator("img")).toBeVisible();
      images.refusals.set("A bottle", "Not allowed");
      await runs.start.click();
      await expect(canvas.node("shot")).toContainText("Not allowed");
      model.edits(set("idea", { text: "A jar" })).calls("run_workflow", {});
      await chat.say("Make it a jar, and run it");
      await expect(chat.root.locator(".approval")).toBeVisible();
      await canvas.select("shot");
      await audit(page, "busy");

      const press = (name: string) => () => page.getByRole("button", { name, exact: true }).click();
      const openers = {
        "Add a node": press("+ Add node"),
        Find: press("Find a node or a command"),
        "Keyboard shortcuts": press("Keyboard shortcuts"),
        Export: press("Export"),
        Idea: () => canvas.command("idea", "Edit in a large editor"),
        "Comment on Idea": () => canvas.command("idea", "Comment"),
        "Wires into Shot": () => canvas.command("shot", "Connect and order wires"),
        Marks: press("Draw on the picture"),
        "Marks results": () => canvas.preview("marks").click(),
      };
      for (const [name, open] of Object.entries(openers)) {
        await open();
        await expect(runs.dialog).toBeVisible();
        await audit(page, name);
        await page.keyboard.press("Escape");
        await expect(runs.dialog).toBeHidden();
      }

      await runs.openPanel();
      await chat.menuButton.click();
      await audit(page, "Runs and Tools");
      await press("History")();
      await canvas.header("shot").click({ button: "right" });
      await audit(page, "History and the menu");
      await press("Outline")();
      await chat.input.pressSequentially("@");
      await audit(page, "the outline and mentions");
    });
  });
}
