// Looking at, downloading and running a large gallery, over HTTP and MCP.
import { check } from "../../lib/check.ts";
import { post } from "../../lib/http.ts";
import { mcpClient } from "../../lib/mcp.ts";
import { median, repeat } from "../../lib/measure.ts";
import { exported, textOf } from "../../lib/workflows.ts";
import { setText } from "../mcp-edit.ts";
import { checkedMs, FEW, type Jobs, medianMs } from "../sizes.ts";
import {
  checkPicturesZip,
  checkResults,
  entryCount,
  type Gallery,
  picturesZip,
  results,
} from "./fixture.ts";

const NODES = ["offers", "photo", "card", "small", "result"];

interface Status {
  out_of_date: number;
  nodes: Record<string, { total: number }>;
}

export const http: Jobs<Gallery> = {
  status: ({ port, id, count }) =>
    medianMs(
      () => post<Status>(port, "/api/runs/status", { workflow_id: id, nodes: NODES }),
      (status) =>
        check(
          status.out_of_date === 0 && status.nodes.result?.total === count,
          `${count} pictures`,
          status,
        ),
    ),
  results: ({ port, id, count }) =>
    medianMs(
      () => results(port, id),
      (answer) => checkResults(answer, count),
    ),
  zip: ({ port, id, count }) =>
    medianMs(
      () => picturesZip(port, id),
      (zip) => checkPicturesZip(zip, count),
      FEW,
    ),
  export: ({ port, id, count }) =>
    medianMs(
      () => exported(port, id, "zip"),
      (zip) => check(entryCount(zip) > count, "the workflow and its pictures", entryCount(zip)),
      FEW,
    ),
};

export const mcp: Jobs<Gallery> = {
  async "mcp-results"({ port, id }) {
    const call = await mcpClient(port);
    return medianMs(
      () => call("read_results", { workflow_id: id, nodes: ["result"] }),
      (said) =>
        check(said.includes("up to date") && said.includes("Offer 9: [image]"), "the items", said),
    );
  },
  async "mcp-run-one-more"({ port, id, count }) {
    const call = await mcpClient(port);
    const offers = await textOf(port, id, "offers");
    const runOneMore = async (n: number): Promise<number> => {
      await setText(call, id, "offers", `${offers}\nLate offer ${n}`);
      return checkedMs(
        () => call("run_workflow", { workflow_id: id }),
        async (said) => {
          check(said.includes("succeeded"), "a run to succeed", said);
          checkResults(await results(port, id), count + 1);
        },
      );
    };
    return median(await repeat(FEW, runOneMore));
  },
};
