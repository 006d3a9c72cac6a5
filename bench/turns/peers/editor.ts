// The application that both peers serve: workflows in memory and the tool that edits them.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { IDEA } from "../../lib/workflows.ts";

const id = z.string();
const title = z.string().optional();
const settings = z.record(z.string(), z.unknown()).optional();
const position = z.object({ x: z.number(), y: z.number() });

const operation = z.discriminatedUnion("op", [
  z.object({ op: z.literal("add_node"), id, kind: z.string(), title, settings }),
  z.object({ op: z.literal("update_node"), id, title, settings }),
  z.object({ op: z.literal("move_node"), id, position }),
  z.object({ op: z.literal("connect"), from: id, to: id }),
  z.object({ op: z.literal("disconnect"), from: id, to: id }),
  z.object({ op: z.literal("remove_node"), id }),
]);

export const INSTRUCTIONS =
  "You edit the user's workflow with edit_workflow, then say what changed.";
export const EDIT_DESCRIPTION = "Applies a batch of operations to the workflow.";
export const editSchema = z.object({ operations: z.array(operation), explanation: z.string() });
export type Edit = z.infer<typeof editSchema>;

export interface Workflow {
  id: string;
  revision: number;
  nodes: { id: string; kind: string; settings: Record<string, unknown> }[];
}

const workflows = new Map<string, Workflow>();

export function createWorkflow(): Workflow {
  const workflow = { id: randomUUID(), revision: 0, nodes: [structuredClone(IDEA)] };
  workflows.set(workflow.id, workflow);
  return workflow;
}

export function getWorkflow(id: string): Workflow {
  const workflow = workflows.get(id);
  if (!workflow) throw new Error(`There is no workflow ${id}.`);
  return workflow;
}

/** Carries out only `update_node`, the one operation that the mock sends. */
export function applyEdit(workflow: Workflow, { operations }: Edit): string {
  for (const operation of operations) {
    if (operation.op !== "update_node") throw new Error(`${operation.op} is not supported.`);
    const node = workflow.nodes.find(({ id }) => id === operation.id);
    if (!node) throw new Error(`There is no node ${operation.id}.`);
    Object.assign(node.settings, operation.settings);
  }
  return `Applied ${operations.length}; now at revision ${++workflow.revision}.`;
}

export function userText(workflow: Workflow, message: string): string {
  return `Workflow: ${JSON.stringify(workflow.nodes)}\n\n${message}`;
}
