// Reading, reverting and editing after a long history, over HTTP and MCP.
import { check } from "../../lib/check.ts";
import { get, post } from "../../lib/http.ts";
import { edit } from "../../lib/workflows.ts";
import { mcpEditMs } from "../mcp-edit.ts";
import { checkedMs, type Jobs, medianMs } from "../sizes.ts";
import {
  changesOf,
  checkReverted,
  checkTurnFirst,
  type History,
  list,
  onCopies,
} from "./fixture.ts";

/** Loading the workflow is charged to `open` alone. */
const onceOpen: typeof onCopies = (time) =>
  onCopies(async (port, history) => {
    await get(port, `/w/${history.id}`);
    return time(port, history);
  });

export const http: Jobs<History> = {
  open: onCopies((port, { id }) =>
    checkedMs(
      () => get(port, `/w/${id}`),
      (page) => check(page.includes("A jar, take"), "the turn's text in the page", page.length),
    ),
  ),
  list: onceOpen((port, { id, revision }) =>
    medianMs(
      () => list(port, id),
      ({ entries }) =>
        check(entries[0]?.revision === revision, "the newest change first", entries[0]),
    ),
  ),
  "list-oldest": onceOpen((port, { id, turnRevision }) =>
    checkedMs(() => list(port, id, turnRevision), checkTurnFirst),
  ),
  revert: onceOpen((port, { id, turn }) =>
    checkedMs(
      () => post<{ reverted: number }>(port, "/api/chat/revert", { request_id: turn }),
      (reply) => {
        check(reply.reverted === 1, "one change reverted", reply);
        return checkReverted(port, id);
      },
    ),
  ),
  edit: onceOpen((port, { id, revision }) => {
    let latest = revision;
    return medianMs(
      () => edit(port, id, changesOf(++latest)),
      (now) => check(now === latest, `revision ${latest}`, now),
    );
  }),
};

export const mcp: Jobs<History> = {
  "mcp-edit": onCopies((port, { id }) => mcpEditMs(port, id)),
};
