// A server with many workflows.
import { check } from "../../lib/check.ts";
import { hopwireServer } from "../../lib/hopwire.ts";
import { post } from "../../lib/http.ts";
import { repeat } from "../../lib/measure.ts";
import { withServer } from "../../lib/process.ts";
import type { Install } from "../backup.ts";
import type { WithFixture } from "../sizes.ts";

export const PAGE = 60;
export const OLDEST = "Autumn lanterns";
/** Matches only the oldest workflow. */
export const SEARCH = "LANTERN";

export interface Library extends Install {
  port: number;
}

export interface List {
  workflows: { name: string }[];
  has_more: boolean;
}

export function list(port: number, query: object): Promise<List> {
  return post(port, "/api/workflows/list", query);
}

export const withLibrary: WithFixture<Library> = async (count, use) =>
  withServer(await hopwireServer(), async ({ port, dataDir }) => {
    const create = (name: string) =>
      post(port, "/api/workflows/create", { name, template: "product-shots" });
    await create(OLDEST);
    await repeat({ atOnce: 16, count: count - 1, seconds: 60 }, (n) => create(`Campaign ${n}`));
    const checkWhole = async (port: number): Promise<void> => {
      const last = await list(port, { offset: count - 1 });
      check(last.workflows.length === 1, `${count} workflows`, last);
    };
    await checkWhole(port);
    await use({ port, dataDir, checkWhole });
  });
