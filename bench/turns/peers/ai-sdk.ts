// The Vercel AI SDK. Stores nothing durably: threads and workflows are in memory, and a crash
// loses both.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  experimental_streamTextLowMemory,
  isStepCount,
  type ModelMessage,
  tool,
  zodSchema,
} from "ai";
import { applyEdit, EDIT_DESCRIPTION, editSchema, INSTRUCTIONS, userText } from "./editor.ts";
import { modelUrl, serve } from "./serve.ts";

const model = createOpenAICompatible({ name: "mock", baseURL: modelUrl(), includeUsage: true })(
  "mock",
);
// Wrapped once, or the SDK converts it to JSON Schema again for every model call.
const inputSchema = zodSchema(editSchema);
const threads = new Map<string, ModelMessage[]>();

serve(async (workflow, message) => {
  const messages = threads.get(workflow.id) ?? [];
  threads.set(workflow.id, messages);
  messages.push({ role: "user", content: userText(workflow, message) });

  // `streamText` without the replay buffer, which a single reader does not need.
  const result = experimental_streamTextLowMemory({
    model,
    instructions: INSTRUCTIONS,
    messages,
    tools: {
      edit_workflow: tool({
        description: EDIT_DESCRIPTION,
        inputSchema,
        execute: (edit) => applyEdit(workflow, edit),
      }),
    },
    stopWhen: isStepCount(8),
    onEnd: ({ responseMessages }) => void messages.push(...responseMessages),
  });
  let answer = "";
  for await (const text of result.textStream) answer += text;
  return answer;
});
