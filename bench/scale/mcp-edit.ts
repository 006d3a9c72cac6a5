// A one-field edit over MCP, in any workflow that has the idea node.
import { check } from "../lib/check.ts";
import { type CallTool, mcpClient } from "../lib/mcp.ts";
import { checkEdits, IDEA, read } from "../lib/workflows.ts";
import { medianMs } from "./sizes.ts";

export function setText(
  call: CallTool,
  workflow_id: string,
  id: string,
  value: string,
): Promise<string> {
  const operations = [{ op: "update_node", id, settings: [{ name: "text", value }] }];
  return call("edit_workflow", { workflow_id, operations, explanation: "Reword it." });
}

export async function mcpEditMs(port: number, id: string): Promise<number> {
  const [call, before] = [await mcpClient(port), await read(port, id)];
  let edits = 0;
  const ms = await medianMs(
    () => setText(call, id, IDEA.id, `A vase, take ${++edits}`),
    (said) => check(said.includes("making 1 change"), "one change", said),
  );
  await checkEdits(port, before, edits);
  return ms;
}
