// Builds, edits and reads workflows through Hopwire's HTTP API.
import { randomUUID } from "node:crypto";
import { check } from "./check.ts";
import { post, send } from "./http.ts";

/** The text node that every benchmark workflow starts with and every benchmark edit changes. */
export const IDEA = { id: "idea", kind: "text", settings: { text: "A bottle" } };

export interface Workflow {
  id: string;
  revision: number;
  nodes: { id: string; position: { x: number; y: number }; settings: Record<string, unknown> }[];
}

export type Created = Pick<Workflow, "id" | "revision">;

const PIPELINE = [
  { kind: "text", settings: { text: "A glass jar on marble, in soft morning light" } },
  { kind: "generate_text", input: "prompt", settings: { system: "Write an image prompt." } },
  { kind: "generate_image", input: "prompt", settings: { aspect: "16:9" } },
  { kind: "resize", input: "image", settings: { width: 512 } },
  { kind: "output", input: "value", settings: {} },
];

/** Wired five-node pipelines, so that checks for cycles and problems have real work to do. */
function pipelines(nodes: number): object[] {
  const id = (index: number): string => (index === 0 ? IDEA.id : `n${index}`);
  const operations: object[] = [];
  for (let row = 0, index = 0; index < nodes; row++) {
    for (const [column, { input, ...node }] of PIPELINE.slice(0, nodes - index).entries()) {
      const position = { x: column * 400, y: row * 400 };
      operations.push({ op: "add_node", id: id(index), position, ...(index === 0 ? IDEA : node) });
      if (input)
        operations.push({ op: "connect", from: id(index - 1), to: `${id(index)}.${input}` });
      index++;
    }
  }
  return operations;
}

/** Applies one batch, all of which must land, and returns the new revision. */
export async function edit(port: number, id: string, operations: object[]): Promise<number> {
  const body = { id, request_id: randomUUID(), operations };
  const reply = await post<{ revision: number; applied: number }>(
    port,
    "/api/workflows/edit",
    body,
  );
  check(reply.applied === operations.length, `${operations.length} operations applied`, reply);
  return reply.revision;
}

export async function build(port: number, operations: object[]): Promise<Created> {
  const { id } = await post<{ id: string }>(port, "/api/workflows/create", { name: "Benchmark" });
  return { id, revision: await edit(port, id, operations) };
}

export function create(port: number, nodes: number): Promise<Created> {
  return build(port, pipelines(nodes));
}

export function read(port: number, id: string): Promise<Workflow> {
  return post(port, "/api/workflows/get", { id });
}

export async function textOf(port: number, id: string, node: string): Promise<unknown> {
  return (await read(port, id)).nodes.find((other) => other.id === node)?.settings.text;
}

export function exported(port: number, id: string, form: "json" | "zip"): Promise<Buffer> {
  return send(port, `/w/${id}/export.${form}`);
}

export interface Imported {
  id: string;
  nodes: number;
  problems: string[];
}

export async function importFile(port: number, bytes: Buffer): Promise<Imported> {
  return JSON.parse(String(await send(port, "/api/workflows/import", {}, bytes)));
}

export function addNode(id: string, kind: string, settings: object = {}): object {
  return { op: "add_node", id, kind, settings };
}

export function connect(from: string, to: string): object {
  return { op: "connect", from, to };
}

/** Checks that exactly `edits` batches have landed since creation, and changed the idea. */
export async function checkEdits(port: number, created: Created, edits: number): Promise<void> {
  const now = await read(port, created.id);
  check(
    now.revision === created.revision + edits,
    `revision ${created.revision + edits}`,
    now.revision,
  );
  const text = now.nodes.find((node) => node.id === IDEA.id)?.settings.text;
  check(text && text !== IDEA.settings.text, "a new text in the idea node", now.nodes);
}
