// Runs workflows and moves their files through Hopwire's HTTP API.
import { check } from "./check.ts";
import { post, send } from "./http.ts";

export interface Media {
  asset: string;
}

export interface Run<Value> {
  id: string;
  status: string;
  outputs: Record<string, Value[]>;
  errors: object[];
  ran: number;
  cached: number;
}

/** Runs a whole workflow to its end, which must be a success. */
export async function run<Value>(
  port: number,
  workflow_id: string,
  options: object = {},
): Promise<Run<Value>> {
  const body = { workflow_id, wait: true, ...options };
  const reply = await post<Run<Value>>(port, "/api/runs/start", body);
  const { status, errors } = reply;
  check(status === "succeeded" && errors.length === 0, "a run to succeed", { status, errors });
  return reply;
}

export async function upload(port: number, bytes: Buffer): Promise<Media> {
  const headers = { "content-type": "application/octet-stream" };
  return JSON.parse(String(await send(port, "/api/media/upload", headers, bytes)));
}

export function download(port: number, { asset }: Media): Promise<Buffer> {
  return send(port, `/media/${asset}`);
}
