// Each provider's dialect, against a mock that someone else wrote from the same documents.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { LLMock } from "@copilotkit/aimock";
import type { Api } from "../support/api";
import { PICTURE } from "../support/files";
import { test as base, expect } from "../support/fixtures";
import { add, connect } from "../support/graph";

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

const PROMPT = "An orange square";
const ENCODED = PICTURE.buffer.toString("base64");

/** Runs a Generate image node, and returns the file that it made. */
async function generate(api: Api, withReference: boolean) {
  const reference = [
    add("photo", "image", { settings: { asset: "sample:bottle.jpg" } }),
    connect("photo", "shot.images"),
  ];
  const workflow = await api.create([
    add("idea", "text", { settings: { text: PROMPT } }),
    add("shot", "generate_image"),
    add("result", "output"),
    connect("idea", "shot.prompt"),
    connect("shot", "result"),
    ...(withReference ? reference : []),
  ]);
  const run = await api.post("runs/start", { workflow_id: workflow.id, wait: true });
  expect(run).toMatchObject({ status: "succeeded", errors: [] });
  return api.media(run.outputs.result[0].asset);
}

test.describe("OpenAI images", () => {
  test.use({
    environment: ({ aimock }, use) =>
      use({ OPENAI_API_KEY: "dummy", HOPWIRE_OPENAI_URL: `${aimock.url}/v1` }),
  });

  for (const endpoint of ["generations", "edits"]) {
    test(`a picture comes from ${endpoint}`, async ({ api, aimock }) => {
      aimock.onImage(PROMPT, { image: { b64Json: ENCODED } });
      expect(await generate(api, endpoint === "edits")).toEqual(PICTURE.buffer);
      expect(aimock.getRequests().map(({ path }) => path)).toEqual([`/v1/images/${endpoint}`]);
    });
  }
});

test.describe("fal's queue", () => {
  test.use({
    // aimock tells fal's hosts apart by a header, which this relay adds.
    environment: async ({ aimock }, use) => {
      const relay = createServer((request, response) => {
        const headers = { ...request.headers, "x-fal-target-host": "queue.fal.run" };
        const options = { method: request.method, headers };
        request.pipe(
          forward(`${aimock.url}/fal${request.url}`, options, (answer) =>
            answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
          ),
        );
      });
      await once(relay.listen(0, "127.0.0.1"), "listening");
      const { port } = relay.address() as AddressInfo;
      await use({ FAL_KEY: "dummy", HOPWIRE_FAL_URL: `http://127.0.0.1:${port}` });
      relay.close();
    },
  });

  test("a job is submitted, polled and fetched at the configured address", async ({
    api,
    aimock,
  }) => {
    aimock.onFalQueue(/flux-2/, { images: [{ url: `data:image/png;base64,${ENCODED}` }] });
    expect(await generate(api, false)).toEqual(PICTURE.buffer);
    expect(aimock.getRequests().map(({ path }) => path)).toEqual([
      "/fal/fal-ai/flux-2",
      expect.stringMatching(/\/requests\/[^/]+\/status$/),
      expect.stringMatching(/\/requests\/[^/]+$/),
    ]);
  });
});
