// A workflow of many wired nodes, and its exports.
import { check } from "../../lib/check.ts";
import { hopwireServer } from "../../lib/hopwire.ts";
import { withServer } from "../../lib/process.ts";
import { create, exported, type Imported } from "../../lib/workflows.ts";
import type { WithFixture } from "../sizes.ts";

export interface Nodes {
  port: number;
  id: string;
  count: number;
  json: Buffer;
  zip: Buffer;
  checkCopy(port: number, copy: Pick<Imported, "id" | "problems">): Promise<void>;
}

export const withNodes: WithFixture<Nodes> = async (count, use) =>
  withServer(await hopwireServer(), async ({ port }) => {
    const { id } = await create(port, count);
    const [json, zip] = [await exported(port, id, "json"), await exported(port, id, "zip")];
    check(JSON.parse(String(json)).nodes.length === count, `${count} nodes`, json.length);
    const checkCopy: Nodes["checkCopy"] = async (port, copy) => {
      const isSame = (await exported(port, copy.id, "json")).equals(json);
      check(copy.id !== id && isSame && copy.problems.length === 0, "an exact copy", copy);
    };
    await use({ port, id, count, json, zip, checkCopy });
  });
