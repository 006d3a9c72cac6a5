import { box, centre, shifted } from "../support/canvas";
import { choose, download, PICTURE } from "../support/files";
import { CAUSES_NETWORK_ERRORS } from "../support/fixtures";
import { add, connect, place, STARTER, set } from "../support/graph";
import { hydrated, reload, visit } from "../support/navigation";
import { button, drawing } from "../support/runs";
import { copyable, expect, type Person, test } from "../support/team";

test(
  "the printed link makes the first administrator, who invites a colleague",
  CAUSES_NETWORK_ERRORS,
  async ({ server, outsider }) => {
    const [ada, ben] = [await outsider("Ada"), await outsider("Ben")];

    await test.step("the first administrator", async () => {
      await ada.isSignedOut();
      await visit(ada.page, server.firstLink);
      await expect(ada.heading).toHaveText("Make the first administrator");
      await ada.field("E-mail").fill(ada.email);
      await ada.join("short");
      await expect(ada.alert).toContainText("A password has 10");
      await ada.join();
      await ada.isHome();
    });

    await ada.openAccount();
    await ada.field("E-mail").fill(ben.email);
    await ada.button("Invite").click();
    const invitation = await copyable(ada.page, "invitation");
    const row = ada.page.getByRole("listitem").filter({ hasText: ben.email });
    await expect(row).toContainText("Invited");

    await test.step("the colleague is no administrator", async () => {
      await visit(ben.page, invitation);
      await expect(ben.page.getByText(`For ${ben.email}`)).toBeVisible();
      await ben.join();
      await ben.isHome();
      await ben.openAccount();
      await expect(ben.page.getByRole("heading", { name: "People" })).toBeHidden();
      await reload(ada.page);
      await expect(row.locator("strong")).toHaveText("Ben");
    });

    await test.step("each link works once", async () => {
      const late = await outsider("Cleo");
      for (const link of [server.firstLink, invitation]) {
        await late.page.goto(link);
        await expect(late.heading).toContainText("This link has been used");
      }
    });

    await test.step("a new link sets a new password", async () => {
      await button(row, "New link").click();
      await visit(ben.page, await copyable(ada.page, "invitation"));
      await expect(ben.heading).toHaveText("Choose a new password");
      await expect(ben.field("Name")).toBeHidden();
      await ben.field("Password").fill("another long password");
      await ben.button("Continue").click();
      await ben.isHome();
    });

    await test.step("a disabled colleague is signed out", async () => {
      await button(row, "Disable").click();
      await expect(button(row, "Enable")).toBeVisible();
      await ben.isSignedOut();
    });
  },
);

test(
  "signing in takes the right password, and leads to the page that was asked for",
  CAUSES_NETWORK_ERRORS,
  async ({ ada, outsider }) => {
    const { id } = await ada.requests.create(STARTER);
    const laptop = await outsider("Ada");
    await laptop.page.goto(`/w/${id}`);
    await laptop.signIn("not her password");
    await expect(laptop.alert).toHaveText("The e-mail address or the password is wrong.");
    await laptop.signIn();
    await hydrated(laptop.page, `/w/${id}`);
    await expect(laptop.canvas.nodes).toHaveCount(3);

    await visit(ada.page, "/account");
    await ada.button("Sign out everywhere").click();
    await expect(ada.heading).toHaveText("Sign in");
    await expect(laptop.heading).toHaveText("Sign in");
    await laptop.isSignedOut();
  },
);

test(
  "a workflow is private until it is shared, and again afterwards",
  CAUSES_NETWORK_ERRORS,
  async ({ ada, colleague }) => {
    const ben = await colleague("Ben");
    const { id } = await ada.requests.create(STARTER, "Spring shots");
    const listed = ben.page.getByRole("link", { name: "Spring shots" });
    const isPrivate = async () => {
      expect((await ben.page.goto(`/w/${id}`))?.status()).toBe(404);
      await visit(ben.page, "/");
      await expect(listed).toBeHidden();
    };
    await isPrivate();

    await visit(ada.page, `/w/${id}`);
    await ada.share(ben, "Editor");
    await reload(ben.page);
    await expect(ben.button("Rename Spring shots")).toBeEnabled();
    await listed.click();
    await ben.opened();
    await expect(ben.canvas.nodes).toHaveCount(3);
    await expect(ben.button("Share")).toBeHidden();

    await ada.button("Share").click();
    await ada.sharing.getByLabel("E-mail").fill("nobody@example.com");
    await button(ada.sharing, "Share").click();
    await expect(ada.sharing.getByRole("alert")).toContainText("No one else has an account");
    await button(ada.sharing, "Remove").click();
    await expect(ada.sharing.getByRole("listitem")).toHaveCount(0);
    await test.step("his open tab loses it", () => expect(ben.canvas.nodes).toHaveCount(0));
    await isPrivate();
  },
);

test("two people see each other's cursors and changes, and undo only their own", async ({
  ada,
  colleague,
  model,
}) => {
  const ben = await colleague("Ben");
  const workflow = await ada.open(STARTER);
  await ada.share(ben, "Editor");
  await visit(ben.page, `/w/${workflow.id}`);

  const pointsAt = async (one: Person, other: Person, id: string) => {
    const target = await centre(one.canvas.header(id));
    await one.page.mouse.move(target.x, target.y, { steps: 10 });
    await expect(other.cursors).toHaveText([one.name]);
    const distance = async () => {
      const [tip, meant] = [await box(other.cursors), await centre(other.canvas.header(id))];
      return Math.hypot(tip.x - meant.x, tip.y - meant.y);
    };
    await expect.poll(distance).toBeLessThan(8);
  };
  await test.step("cursors point at the same node, whatever the view", async () => {
    await ben.page.mouse.move(ben.canvas.blank.x, ben.canvas.blank.y);
    await ben.page.mouse.wheel(0, 100);
    await pointsAt(ada, ben, "shot");
    await pointsAt(ben, ada, "small");
  });

  const bothShow = async (text: string, width: string) => {
    for (const { canvas } of [ada, ben]) {
      await expect(canvas.field("idea", "Text")).toHaveValue(text);
      await expect(canvas.field("small", "Width")).toHaveValue(width);
    }
  };
  await test.step("changes", async () => {
    await expect(ben.undo).toBeDisabled();
    await ada.canvas.field("idea", "Text").fill("A jar");
    await ada.canvas.select("shot");
    await bothShow("A jar", "512");
    await expect(ben.undo).toBeDisabled();
    await ben.canvas.field("small", "Width").fill("256");
    await ben.canvas.select("shot");
    await bothShow("A jar", "256");
  });

  await test.step("undo", async () => {
    await ada.undo.click();
    await bothShow("A bottle", "256");
    await ada.redo.click();
    await bothShow("A jar", "256");
    await ben.undo.click();
    await bothShow("A jar", "512");
    await expect(ben.undo).toBeDisabled();
  });

  await test.step("an assistant's edit is shared, and the conversation is not", async () => {
    model.edits(set("idea", { text: "A vase" })).says("It is a vase.");
    await ada.chat.ask("Between us, make it a vase");
    await bothShow("A vase", "512");
    await expect(ben.chat.turns).toHaveCount(0);
    await reload(ben.page);
    expect(await ben.page.content()).not.toContain("Between us");
  });

  await test.step("a cursor leaves with its person", async () => {
    await pointsAt(ben, ada, "idea");
    await ben.page.close();
    await expect(ada.cursors).toHaveCount(0);
  });
});

test(
  "a viewer sees changes and results, and can make none until made an editor",
  CAUSES_NETWORK_ERRORS,
  async ({ ada, colleague, runs }) => {
    const ben = await colleague("Ben");
    const { page, canvas } = ben;
    const workflow = await ada.open(drawing("A bottle"));
    await ada.share(ben, "Viewer");
    await visit(page, "/");
    await expect(page.getByRole("button", { name: /^Rename / })).toBeDisabled();
    await visit(page, `/w/${workflow.id}`);
    await expect(page.locator(".editor")).toContainClass("viewing");

    await ada.canvas.field("idea", "Text").fill("A jar");
    await expect(canvas.field("idea", "Text")).toHaveValue("A jar");
    await runs.all();
    await expect(canvas.preview("shot").locator("img")).not.toHaveJSProperty("naturalWidth", 0);

    await test.step("neither mouse nor keyboard changes anything", async () => {
      const [stored, spot] = [await workflow.get(), await centre(canvas.header("shot"))];
      const gap = async () =>
        (await box(canvas.node("shot"))).y - (await box(canvas.node("idea"))).y;
      const before = await gap();
      await canvas.drag(spot, shifted(spot, 0, 120));
      await canvas.header("shot").click();
      await page.keyboard.press("Delete");
      await canvas.field("idea", "Text").focus();
      await page.keyboard.type("Mine");
      await canvas.header("shot").click();

      await expect(canvas.nodes).toHaveCount(3);
      await expect(canvas.field("idea", "Text")).toHaveValue("A jar");
      await expect.poll(gap).toBeCloseTo(before, 0);
      await expect(ben.chat.input).toBeHidden();
      await expect(page.getByTestId("run").and(page.locator(":enabled"))).toBeHidden();
      const edit = { id: workflow.id, request_id: "one", operations: [add("more", "text")] };
      expect((await ben.requests.send("workflows/edit", edit)).status()).toBe(403);
      expect(await workflow.get()).toEqual(stored);
    });

    await ada.button("Share").click();
    await ada.sharing.getByLabel("Role").selectOption("Editor");
    await expect(page.locator(".editor")).not.toContainClass("viewing");
    await hydrated(page);
    await canvas.field("idea", "Text").fill("A vase");
    await expect(ada.canvas.field("idea", "Text")).toHaveValue("A vase");
  },
);

test(
  "a colleague fills in a published form, and never sees the workflow",
  CAUSES_NETWORK_ERRORS,
  async ({ ada, colleague, outsider, images }) => {
    const workflow = await ada.open([
      place("idea", "text", 0, 0, { text: "A secret draft" }),
      place("photo", "image", 0, 240),
      place("shot", "generate_image", 320, 0),
      place("poster", "output", 640, 0),
      connect("idea", "shot.prompt"),
      connect("photo", "shot.images"),
      connect("shot", "poster"),
    ]);
    await ada.button("Share").click();
    await ada.sharing.getByLabel("Idea").check();
    await button(ada.sharing, "Publish").click();
    await expect(ada.sharing.getByRole("alert")).toContainText("Photo is not ready");
    await ada.sharing.getByLabel("Photo").check();
    await button(ada.sharing, "Publish").click();
    const link = await copyable(ada.page, "form-link");

    await colleague("Ben");
    const ben = await outsider("Ben");
    await ben.page.goto(link);
    await ben.signIn();
    await hydrated(ben.page, link);
    await expect(ben.heading).toHaveText("Test");
    expect(await ben.page.content()).not.toMatch(new RegExp(`A secret draft|${workflow.id}`));

    await ben.field("Idea").fill("A jar of honey");
    await ben.button("Run").click();
    await expect(ben.alert).toContainText("Photo");
    await choose(ben.page.getByText("Choose a picture"), PICTURE);
    await expect(ben.page.getByAltText("The chosen picture")).toBeVisible();
    await ben.button("Run").click();
    await expect(ben.page.getByRole("heading", { name: "Poster" })).toBeVisible();
    await expect(ben.alert).toBeHidden();
    expect(images.calls).toMatchObject([{ prompt: "A jar of honey", references: 1 }]);
    const { bytes } = await download(ben.page.getByRole("link", { name: "Download" }));
    expect(bytes).toEqual(images.calls[0].picture);
    expect((await workflow.node("idea"))?.settings.text).toBe("A secret draft");

    await button(ada.sharing, "Unpublish").click();
    await expect(ada.sharing.getByRole("status")).toContainText(["Unpublished."]);
    expect((await ben.page.goto(link))?.status()).toBe(404);
  },
);

test("an administrator can disable or demote a colleague, but not themselves", async ({
  ada,
  colleague,
}) => {
  const ben = await colleague("Ben");
  await visit(ada.page, "/account");
  const [own, other] = [ada, ben].map(({ email }) =>
    ada.page.getByRole("listitem").filter({ hasText: email }),
  );
  await expect(button(other, "Disable")).toBeVisible();
  await expect(other.getByLabel("Administrator")).toBeVisible();
  await expect(other.getByText("You", { exact: true })).toBeHidden();
  await expect(own.getByText("You", { exact: true })).toBeVisible();
  await expect(button(own, "Disable")).toBeHidden();
  await expect(own.getByLabel("Administrator")).toBeHidden();
});
