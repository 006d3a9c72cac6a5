import { centre } from "../support/canvas";
import { CAUSES_NETWORK_ERRORS, expect, test } from "../support/fixtures";
import { add, connect, set } from "../support/graph";
import { hydrated, reload, visit } from "../support/navigation";

const GRAPH = `idea = text(text: "A bottle on marble", title: "Idea")
shot = generate_image(prompt: idea, aspect: "16:9", title: "Shot")`;

test(
  "describe, edit by chat and by hand, and revert one turn alone",
  CAUSES_NETWORK_ERRORS,
  async ({ page, server, model, editor, canvas, chat }) => {
    const building = model.holds();
    model.says("Here is your workflow.");
    await visit(page, "/");
    await page.getByLabel("Describe a workflow").fill("A picture of a bottle");
    await page.getByRole("button", { name: "Build it" }).click();
    const workflow = await editor.opened();

    await test.step("watch it appear", async () => {
      await expect(chat.turns).toContainText(["A picture of a bottle"]);
      await expect(canvas.root.getByText("An empty canvas")).toBeVisible();
      building.call("create_workflow", { description: "A picture", graph: GRAPH }).end();
      await expect(canvas.nodes).toHaveCount(2);
      await expect(chat.thread).toContainText("Here is your workflow.");
      await expect(chat.receipts).toContainText(["3 changes"]);
    });

    await test.step("change it by chat", async () => {
      model.edits(
        set("shot", { aspect: "1:1" }),
        set("idea", { text: "A jar" }),
        add("small", "resize"),
        connect("shot", "small"),
      );
      model.says("It is square, with a thumbnail.");
      await chat.ask("Make it a square jar, with a thumbnail");
      await expect(canvas.field("shot", "Aspect")).toHaveValue("1:1");
      await expect(canvas.node("small")).toBeInViewport();
      model.edits(add("result", "output"), connect("shot", "result")).says("There is an output.");
      await chat.ask("Add an output");
    });

    await test.step("change it by hand", async () => {
      await canvas.field("idea", "Text").fill("A jar of honey");
      const before = await centre(canvas.node("shot"));
      await canvas.move("shot", { x: 0, y: -150 });
      await expect.poll(() => centre(canvas.node("shot"))).not.toEqual(before);
      await editor.saved();
    });
    const moved = (await workflow.node("shot"))?.position;

    const onlyThatTurnIsGone = async () => {
      await expect(chat.receipts.nth(1)).toContainText("Reverted");
      await expect(chat.receipts.nth(1)).toContainText("Kept the text of Idea");
      await expect(canvas.nodes).toHaveCount(3);
      await expect(canvas.field("shot", "Aspect")).toHaveValue("16:9");
      await expect(canvas.field("idea", "Text")).toHaveValue("A jar of honey");
      await expect(chat.turns).toHaveCount(3);
      expect((await workflow.node("shot"))?.position).toEqual(moved);
      expect(await workflow.wires()).toEqual([
        "idea.text > shot.prompt",
        "shot.image > result.value",
      ]);
    };
    await chat.receipts.nth(1).getByTestId("turn-revert").click();
    await test.step("after the revert", onlyThatTurnIsGone);
    await reload(page);
    await test.step("after a reload", onlyThatTurnIsGone);
    await server.restart();
    await reload(page);
    await test.step("after a restart", onlyThatTurnIsGone);

    await chat.receipts.nth(2).getByTestId("turn-revert").click();
    await expect(canvas.node("result")).toHaveCount(0);
  },
);

test.describe("with no provider", () => {
  test.use({ environment: {} });

  test("the same story works through Offline commands", async ({ page, editor, canvas, chat }) => {
    await visit(page, "/");
    await expect(page.getByRole("link", { name: "Connect a model" })).toBeVisible();
    await page.getByLabel("Describe a workflow").fill("start from the text to image template");
    await page.keyboard.press("Enter");
    await editor.opened();
    await expect(canvas.nodes).toHaveCount(3);
    await expect(chat.root.getByRole("link", { name: "Offline commands" })).toBeVisible();
    await expect(chat.root).toContainText("No AI model is connected.");

    await chat.ask("add a resize after picture with width 256");
    await expect(canvas.ofKind("resize").getByLabel("Width")).toHaveValue("256");
    await canvas.field("idea", "Text").fill("My own words");
    await chat.receipts.nth(1).getByTestId("turn-revert").click();
    await expect(chat.receipts.nth(1)).toContainText("Reverted");
    await reload(page);
    await expect(canvas.nodes).toHaveCount(3);
    await expect(canvas.field("idea", "Text")).toHaveValue("My own words");

    await chat.root.getByRole("link", { name: "Connect a model" }).click();
    await hydrated(page, "/settings");
  });

  test("the suggested question is answered from the manual", async ({ editor, chat }) => {
    await editor.open();
    await chat.button("how do I undo?").click();
    await expect(chat.turns).toContainText([/Ctrl\s*\+\s*Z/]);
  });

  test("a request that is not understood changes nothing", async ({ editor, chat }) => {
    const workflow = await editor.open();
    const turn = await chat.ask("make it more cheerful");
    await expect(turn).toContainText(/not understand/);
    await expect(turn).toContainText("No changes");
    expect(await workflow.ids()).toEqual([]);
  });
});
