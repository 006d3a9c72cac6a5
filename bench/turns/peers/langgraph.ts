// LangGraph JS with its SQLite checkpointer (WAL, synchronous=NORMAL). Stores the thread once, when
// a turn ends. A turn under way and the workflow itself are in memory, and a crash loses them.
// package.json overrides better-sqlite3 with a version whose package holds its binaries.
import { join } from "node:path";
import { type AIMessageChunk, HumanMessage, SystemMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAICompletions } from "@langchain/openai";
import {
  applyEdit,
  EDIT_DESCRIPTION,
  editSchema,
  getWorkflow,
  INSTRUCTIONS,
  userText,
} from "./editor.ts";
import { modelUrl, serve } from "./serve.ts";

type State = typeof MessagesAnnotation.State;

const editWorkflow = tool(
  (edit, config) => applyEdit(getWorkflow(config.configurable?.thread_id), edit),
  { name: "edit_workflow", description: EDIT_DESCRIPTION, schema: editSchema },
);
const model = new ChatOpenAICompletions({
  model: "mock",
  apiKey: "unused",
  configuration: { baseURL: modelUrl() },
}).bindTools([editWorkflow]);
const instructions = new SystemMessage(INSTRUCTIONS);

// Not `invoke` with `streaming: true`, which downloads a tokenizer and recounts every prompt.
async function agent({ messages }: State): Promise<State> {
  let reply: AIMessageChunk | undefined;
  for await (const chunk of await model.stream([instructions, ...messages])) {
    reply = reply ? reply.concat(chunk) : chunk;
  }
  return { messages: reply ? [reply] : [] };
}

const graph = new StateGraph(MessagesAnnotation)
  .addNode("agent", agent)
  .addNode("tools", new ToolNode([editWorkflow]))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", toolsCondition)
  .addEdge("tools", "agent")
  .compile({
    checkpointer: SqliteSaver.fromConnString(join(process.argv[2] ?? ".", "threads.db")),
  });

serve(async (workflow, message) => {
  const { messages } = await graph.invoke(
    { messages: [new HumanMessage(userText(workflow, message))] },
    // The fastest mode; the default also writes a checkpoint after every step.
    { configurable: { thread_id: workflow.id }, durability: "exit" },
  );
  return messages.at(-1)?.text ?? "";
});
