// How to start each server and take one turn with it.
import { randomUUID } from "node:crypto";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { nodeServer } from "../lib/node-server.ts";
import type { Launch } from "../lib/process.ts";
import { type Created, create } from "../lib/workflows.ts";

export interface Contender {
  name: string;
  launch(modelUrl: string): Launch | Promise<Launch>;
  /** Makes a workflow with an empty thread. */
  create(port: number): Promise<Created>;
  /** Returns the assistant's answer. */
  turn(port: number, workflowId: string, message: string): Promise<string | undefined>;
}

interface Reply {
  status: boolean;
  should_continue: boolean;
  message?: string;
}

export function hopwire(nodes: number, env: Record<string, string> = {}): Contender {
  return {
    name: "Hopwire",
    launch: (url) =>
      hopwireServer({ ...env, HOPWIRE_MODEL: "compatible/mock", HOPWIRE_MODEL_URL: url }),
    create: (port) => create(port, nodes),
    async turn(port, workflow_id, message) {
      const turn = { workflow_id, request_id: randomUUID(), selected_tool: "workflow_builder" };
      const first = await post<Reply>(port, "/api/chat/hop", { ...turn, hop: 1, message });
      check(first.status && first.should_continue, "hop 1 to continue", first);
      const second = await post<Reply>(port, "/api/chat/hop", { ...turn, hop: 2 });
      check(second.status && second.should_continue === false, "hop 2 to finish", second);
      return second.message;
    },
  };
}

function peer(name: string, script: string): Contender {
  return {
    name,
    launch: (url) => nodeServer(new URL(script, import.meta.url), { MODEL_URL: url }),
    create: (port) => post(port, "/api/workflows/create", {}),
    async turn(port, id, message) {
      return (await post<{ message: string }>(port, "/api/turn", { id, message })).message;
    },
  };
}

export const PEERS: Contender[] = [
  peer("AI SDK", "peers/ai-sdk.ts"),
  peer("LangGraph", "peers/langgraph.ts"),
];
