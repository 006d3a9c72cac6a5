// Listing and searching many workflows, over HTTP and MCP.
import { check } from "../../lib/check.ts";
import { mcpClient } from "../../lib/mcp.ts";
import { type Jobs, medianMs } from "../sizes.ts";
import { type Library, type List, list, OLDEST, PAGE, SEARCH } from "./fixture.ts";

function checkPage(page: List): void {
  check(page.workflows.length === PAGE && page.has_more, "a full page", page);
}

function checkMatch({ workflows }: List): void {
  check(workflows.map(({ name }) => name).join() === OLDEST, "one match", workflows);
}

async function mcpListMs(
  port: number,
  query: object,
  verify: (list: List) => void,
): Promise<number> {
  const call = await mcpClient(port);
  return medianMs(
    () => call("list_workflows", query),
    (said) => verify(JSON.parse(said)),
  );
}

export const http: Jobs<Library> = {
  list: ({ port }) => medianMs(() => list(port, {}), checkPage),
  search: ({ port }) => medianMs(() => list(port, { search: SEARCH }), checkMatch),
};

export const mcp: Jobs<Library> = {
  "mcp-list": ({ port }) => mcpListMs(port, {}, checkPage),
  "mcp-search": ({ port }) => mcpListMs(port, { search: SEARCH }, checkMatch),
};
