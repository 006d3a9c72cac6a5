import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { set } from "../support/graph";
import { reload, visit } from "../support/navigation";
import { drawing } from "../support/runs";
import { test as base, copyable, expect, PRICE } from "../support/team";

const GRAPH = `idea = text(text: "A bottle", title: "Idea")
shot = generate_image(prompt: idea, title: "Shot")
poster = output(value: shot, title: "Poster")`;

/** An outside agent, on the official client. */
class Agent {
  readonly client = new Client({ name: "test", version: "1.0.0" });

  async tools() {
    return (await this.client.listTools()).tools.map(({ name }) => name);
  }

  async attempt(name: string, args: Record<string, unknown>) {
    const result = (await this.client.callTool({ name, arguments: args })) as CallToolResult;
    const text = result.content.flatMap((part) => (part.type === "text" ? part.text : []));
    return { ...result, text: text.join("\n") };
  }

  async call(name: string, args: Record<string, unknown>) {
    const result = await this.attempt(name, args);
    expect(result.isError, `${name} answered ${result.text}`).toBeFalsy();
    return result;
  }
}

const test = base.extend<{ connect: (token?: string) => Promise<Agent> }>({
  connect: async ({ server }, use) => {
    const agents: Agent[] = [];
    await use(async (token) => {
      const agent = new Agent();
      agents.push(agent);
      const requestInit = token ? { headers: { authorization: `Bearer ${token}` } } : {};
      const url = new URL("/mcp", server.url);
      await agent.client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
      return agent;
    });
    for (const { client } of agents) await client.close();
  },
});

const toJar = (workflow_id: string) => ({
  workflow_id,
  operations: [set("idea", { text: "A jar" })],
  explanation: "A jar suits it better.",
});

test.describe("without accounts", () => {
  test.use({ accounts: false });
  test.beforeEach(({ api }) => api.post("settings/price", PRICE));

  test("an agent builds and runs a workflow while a person watches, and reverts its edit", async ({
    page,
    server,
    connect,
    canvas,
    chat,
    runs,
    images,
  }) => {
    const agent = await connect(await server.command("token", "create", "--name", "Scout"));
    expect(await agent.tools()).toEqual(
      expect.arrayContaining(["new_workflow", "create_workflow", "edit_workflow", "run_workflow"]),
    );
    const { workflow_id } = JSON.parse((await agent.call("new_workflow", { name: "Ad" })).text);
    expect((await agent.call("list_workflows", {})).text).toContain(workflow_id);
    await visit(page, `/w/${workflow_id}`);

    await test.step("build", async () => {
      await agent.call("create_workflow", { workflow_id, description: "A poster", graph: GRAPH });
      await expect(canvas.nodes).toHaveCount(3);
      await expect(chat.turns).toContainText(["Scout, over MCP"]);
      await expect(chat.receipts).toContainText(["5 changes"]);
    });

    await test.step("run", async () => {
      expect((await agent.call("plan_run", { workflow_id })).text).toContain("$0.04");
      await agent.call("run_workflow", { workflow_id });
      expect(images.prompts()).toEqual(["A bottle"]);
      await runs.finished();
      await expect(canvas.preview("shot").locator("img")).toBeVisible();
      const { content } = await agent.call("read_results", { workflow_id, look: true });
      expect(content.map(({ type }) => type)).toEqual(["text", "image"]);
    });

    await test.step("edit, and revert", async () => {
      await agent.call("edit_workflow", toJar(workflow_id));
      await expect(canvas.field("idea", "Text")).toHaveValue("A jar");
      await expect(chat.receipts).toContainText(["5 changes", "1 change"]);
      await chat.receipts.nth(1).getByTestId("turn-revert").click();
      await expect(canvas.field("idea", "Text")).toHaveValue("A bottle");
      expect((await agent.call("read_workflow", { workflow_id })).text).toContain("A bottle");
      await reload(page);
      await expect(chat.receipts).toContainText(["5 changes", "Reverted"]);
    });
  });

  test("a token is needed, and its scopes and its cap hold", async ({
    server,
    connect,
    api,
    images,
  }) => {
    await expect(connect()).rejects.toMatchObject({ code: 401 });
    await expect(connect("hw_unknown")).rejects.toMatchObject({ code: 401 });
    const workflow = await api.create(drawing("A bottle"));
    const workflow_id = workflow.id;

    const reader = await connect(await server.command("token", "create", "--scopes", "read"));
    expect(await reader.tools()).not.toContain("edit_workflow");
    await reader.call("read_workflow", { workflow_id });
    expect((await reader.attempt("edit_workflow", toJar(workflow_id))).isError).toBe(true);
    expect((await reader.attempt("run_workflow", { workflow_id })).isError).toBe(true);
    expect((await workflow.node("idea"))?.settings.text).toBe("A bottle");

    const thrifty = await connect(await server.command("token", "create", "--daily-cap", "0.05"));
    await thrifty.call("run_workflow", { workflow_id });
    await thrifty.call("edit_workflow", toJar(workflow_id));
    expect((await thrifty.attempt("run_workflow", { workflow_id })).text).toContain("cap");
    expect(images.prompts()).toEqual(["A bottle"]);
  });
});

test("a token from the account page acts as its person, until it is revoked", async ({
  ada,
  colleague,
  connect,
}) => {
  const ben = await colleague("Ben");
  const [hers, his] = [await ada.requests.create(), await ben.requests.create(drawing("A bottle"))];
  await visit(ben.page, "/account");
  await ben.field("Token name").fill("Scout");
  await ben.button("Create token").click();
  const agent = await connect(await copyable(ben.page, "new-token"));

  await agent.call("edit_workflow", toJar(his.id));
  expect((await his.node("idea"))?.settings.text).toBe("A jar");
  expect((await agent.call("list_workflows", {})).text).not.toContain(hers.id);
  expect((await agent.attempt("read_workflow", { workflow_id: hers.id })).isError).toBe(true);

  await ben.button("Revoke").click();
  await ben.button("Really revoke?").click();
  await expect(ben.page.getByText("Revoked.")).toBeVisible();
  await expect(agent.tools()).rejects.toMatchObject({ code: 401 });
});
