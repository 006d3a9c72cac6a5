// A workflow that has run, with many different pictures in its gallery.
import { check } from "../../lib/check.ts";
import { hopwireServer } from "../../lib/hopwire.ts";
import { post, send } from "../../lib/http.ts";
import { withServer } from "../../lib/process.ts";
import { type Media, run } from "../../lib/runs.ts";
import { build } from "../../lib/workflows.ts";
import { cards } from "../../runs/cards.ts";
import type { Install } from "../backup.ts";
import type { WithFixture } from "../sizes.ts";

export interface Gallery extends Install {
  port: number;
  id: string;
  count: number;
}

interface Results {
  rows: { items: Media[] }[];
}

export function results(port: number, workflow_id: string): Promise<Results> {
  return post(port, "/api/runs/results", { workflow_id, node: "result" });
}

export function checkResults({ rows }: Results, count: number): void {
  const { size } = new Set(rows.flatMap(({ items }) => items.map(({ asset }) => asset)));
  check(size === count, `${count} pictures`, size);
}

export function picturesZip(port: number, id: string): Promise<Buffer> {
  return send(port, `/w/${id}/results.zip?node=result`);
}

/** From the record that ends a ZIP. */
export function entryCount(zip: Buffer): number {
  return zip.readUInt16LE(zip.lastIndexOf("PK\x05\x06") + 10);
}

export function checkPicturesZip(zip: Buffer, count: number): void {
  check(entryCount(zip) === count, `${count} pictures`, entryCount(zip));
}

export const withGallery: WithFixture<Gallery> = async (count, use) =>
  withServer(await hopwireServer(), async ({ port, dataDir }) => {
    const { id } = await build(port, cards(count));
    await run(port, id);
    const checkWhole = async (port: number) => checkPicturesZip(await picturesZip(port, id), count);
    await use({ port, dataDir, id, count, checkWhole });
  });
