// The HTTP API, for setting a scene and for checking what the server has stored.

import { randomUUID } from "node:crypto";
import { expect } from "@playwright/test";
import type { Operation, Point, Settings } from "./graph";

type Node = {
  id: string;
  kind: string;
  title: string;
  position: Point;
  settings: Settings;
  size: Point | null;
  group: string | null;
  locked: boolean;
};
type Stored = { revision: number; nodes: Node[]; edges: { from: string; to: string }[] };

export class Api {
  constructor(private readonly url: string) {}

  async post(path: string, body: object) {
    const response = await fetch(`${this.url}/api/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = await response.text();
    expect(response.status, `${path} answered ${answer.slice(0, 300)}`).toBe(200);
    return JSON.parse(answer);
  }

  async media(asset: string) {
    return Buffer.from(await (await fetch(`${this.url}/media/${asset}`)).arrayBuffer());
  }

  async create(operations: Operation[] = [], name = "Test") {
    const { id } = await this.post("workflows/create", { name });
    const workflow = new Workflow(this, id);
    if (operations.length) await workflow.edit(operations);
    return workflow;
  }
}

export class Workflow {
  constructor(
    private readonly api: Api,
    readonly id: string,
  ) {}

  async edit(operations: Operation[]) {
    const body = { id: this.id, request_id: randomUUID(), operations };
    expect(await this.api.post("workflows/edit", body)).toMatchObject({
      applied: operations.length,
    });
  }

  get(): Promise<Stored> {
    return this.api.post("workflows/get", { id: this.id });
  }

  async node(id: string) {
    return (await this.get()).nodes.find((node) => node.id === id);
  }

  async positions() {
    return Object.fromEntries((await this.get()).nodes.map((node) => [node.id, node.position]));
  }

  async ids() {
    return (await this.get()).nodes.map((node) => node.id);
  }

  async wires() {
    return (await this.get()).edges.map(({ from, to }) => `${from} > ${to}`);
  }

  async history(): Promise<string[]> {
    const { messages } = await this.api.post("chat/history", { workflow_id: this.id });
    return messages.map(({ role, text }: Record<string, string>) => `${role}: ${text}`);
  }
}
