// Exporting and importing a large workflow over HTTP; reading, planning and editing it over MCP.
import { check } from "../../lib/check.ts";
import { mcpClient } from "../../lib/mcp.ts";
import { exported, importFile } from "../../lib/workflows.ts";
import { mcpEditMs } from "../mcp-edit.ts";
import { type Jobs, medianMs } from "../sizes.ts";
import type { Nodes } from "./fixture.ts";

function importMs({ port, checkCopy }: Nodes, bytes: Buffer): Promise<number> {
  return medianMs(
    () => importFile(port, bytes),
    (copy) => checkCopy(port, copy),
  );
}

async function toolMs(
  { port, id }: Nodes,
  tool: string,
  input: object,
  expected: string,
): Promise<number> {
  const call = await mcpClient(port);
  return medianMs(
    () => call(tool, { workflow_id: id, ...input }),
    (said) => check(said.includes(expected), `"${expected}"`, said),
  );
}

export const http: Jobs<Nodes> = {
  "export-json": ({ port, id, json }) =>
    medianMs(
      () => exported(port, id, "json"),
      (again) => check(again.equals(json), "the same JSON each time", again.length),
    ),
  "export-zip": ({ port, id, checkCopy }) =>
    medianMs(
      () => exported(port, id, "zip"),
      async (again) => checkCopy(port, await importFile(port, again)),
    ),
  "import-json": (nodes) => importMs(nodes, nodes.json),
  "import-zip": (nodes) => importMs(nodes, nodes.zip),
};

export const mcp: Jobs<Nodes> = {
  "mcp-read": (nodes) => toolMs(nodes, "read_workflow", {}, `Found ${nodes.count} nodes.`),
  "mcp-search": (nodes) => {
    const last = `n${nodes.count - 1}`;
    return toolMs(nodes, "read_workflow", { query: last }, `Found 1 node.\n${last} = output`);
  },
  "mcp-plan": (nodes) => toolMs(nodes, "plan_run", {}, `Would run ${nodes.count} nodes`),
  "mcp-edit": ({ port, id }) => mcpEditMs(port, id),
};
