// Each provider's dialect, against a mock that someone else wrote from the same documents.

import { LLMock } from "@copilotkit/aimock";
import { test as base, expect } from "../support/fixtures";
import { add } from "../support/graph";

const PROVIDERS = [
  { model: "openai/gpt-mock", base: "/v1", key: "OPENAI_API_KEY", path: "/v1/responses" },
  { model: "anthropic/claude-mock", base: "/v1", key: "ANTHROPIC_API_KEY", path: "/v1/messages" },
  {
    model: "gemini/gemini-mock",
    base: "/v1beta",
    key: "GEMINI_API_KEY",
    path: ":streamGenerateContent",
  },
  { model: "ollama/llama-mock", base: "", key: "HOPWIRE_OLLAMA_KEY", path: "/api/chat" },
  {
    model: "openrouter/maker/mock",
    base: "/api/v1",
    key: "OPENROUTER_API_KEY",
    path: "/chat/completions",
  },
  {
    model: "compatible/mock",
    base: "/v1/",
    key: "HOPWIRE_COMPATIBLE_KEY",
    path: "/v1/chat/completions",
  },
];
const MESSAGE = "Add a text node";
const SETTINGS = { text: 'A "quoted" café' };
const ANSWER = "I added a text node, in more words than one chunk holds.";

const test = base.extend<{ aimock: LLMock }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  aimock: async ({}, use) => {
    const aimock = new LLMock({ host: "127.0.0.1", port: 0 });
    const edit = {
      operations: [add("idea", "text", { settings: SETTINGS })],
      explanation: "Adds it.",
    };
    aimock.on(
      { userMessage: MESSAGE, hasToolResult: false },
      { toolCalls: [{ name: "edit_workflow", arguments: edit }] },
    );
    aimock.on({ hasToolResult: true }, { content: ANSWER });
    await aimock.start();
    await use(aimock);
    await aimock.stop();
  },
});

for (const { model, base, key, path } of PROVIDERS) {
  test.describe(model, () => {
    test.use({
      environment: ({ aimock }, use) =>
        use({ HOPWIRE_MODEL: model, HOPWIRE_MODEL_URL: aimock.url + base, [key]: "dummy" }),
    });

    test("a tool call and an answer take two hops", async ({ api, aimock }) => {
      const workflow = await api.create();
      const turn = {
        workflow_id: workflow.id,
        request_id: "turn",
        selected_tool: "workflow_builder",
      };
      const first = await api.post("chat/hop", { ...turn, hop: 1, message: MESSAGE });
      expect(first, first.message).toMatchObject({ status: true, should_continue: true });
      const second = await api.post("chat/hop", { ...turn, hop: 2 });
      expect(second).toMatchObject({ status: true, should_continue: false, message: ANSWER });
      expect((await workflow.node("idea"))?.settings).toEqual(SETTINGS);
      expect(aimock.getRequests().map((request) => request.path)).toEqual([
        expect.stringContaining(path),
        expect.stringContaining(path),
      ]);
    });
  });
}
