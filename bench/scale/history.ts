// A workflow whose first change is a turn of the assistant, with a long history of edits after it.
import { cpSync } from "node:fs";
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { get, post } from "../lib/http.ts";
import { type Load, median, repeat } from "../lib/measure.ts";
import { withFolder, withServerIn } from "../lib/process.ts";
import { edit, IDEA, read } from "../lib/workflows.ts";
import { hopwire } from "../turns/contenders.ts";
import { withMock } from "../turns/mock.ts";
import { OPENING } from "../turns/script.ts";
import { atTwoSizes, checkedMs, medianMs } from "./sizes.ts";

const JOBS = ["open", "list", "list-oldest", "revert", "edit"] as const;
const NODES = 50;
const STARTS: Load = { atOnce: 1, count: 3, seconds: 20 };
/** With one, syncing each edit to disk would take most of the benchmark's time. */
const CHANGES_PER_EDIT = 10;
const FILL_SECONDS = 120;

type Times = Record<(typeof JOBS)[number], number>;

interface Filled {
  id: string;
  turn: string;
  turnRevision: number;
  revision: number;
}

interface Timeline {
  entries: { revision: number; author: string }[];
}

/** A new text and some moves, none of them of the node that the turn changed. */
function changesOf(n: number): object[] {
  const moves = Array.from({ length: CHANGES_PER_EDIT - 1 }, (_, index) => ({
    op: "move_node",
    id: `n${index + 1}`,
    position: { x: n, y: -1 - index },
  }));
  return [{ op: "update_node", id: "n5", settings: { text: `A glass jar, take ${n}` } }, ...moves];
}

async function fill(port: number, changes: number): Promise<Filled> {
  const assistant = hopwire(NODES);
  const created = await assistant.create(port);
  const { id } = created;
  await assistant.turn(port, id, OPENING);
  const edits = changes / CHANGES_PER_EDIT;
  await repeat({ atOnce: 4, count: edits, seconds: FILL_SECONDS }, (n) =>
    edit(port, id, changesOf(n)),
  );
  const [turnRevision, { revision }] = [created.revision + 1, await read(port, id)];
  check(revision === turnRevision + edits, `${edits} edits after the turn`, revision);
  const chat = await post<{ messages: { request_id: string }[] }>(port, "/api/chat/history", {
    workflow_id: id,
  });
  return { id, turn: chat.messages[0]?.request_id ?? "", turnRevision, revision };
}

async function time(port: number, { id, turn, turnRevision, revision }: Filled): Promise<Times> {
  // The revert adds a revision before the edits do.
  let latest = revision + 1;
  const list = (until?: number) =>
    post<Timeline>(port, "/api/history/list", { workflow_id: id, until });
  return {
    open: await checkedMs(
      () => get(port, `/w/${id}`),
      (page) => check(page.includes("A jar, take"), "the turn's text in the page", page.length),
    ),
    list: await medianMs(list, ({ entries }) =>
      check(entries[0]?.revision === revision, "the newest change first", entries[0]),
    ),
    "list-oldest": await checkedMs(
      () => list(turnRevision),
      ({ entries }) => check(entries[0]?.author === "Assistant", "the turn", entries),
    ),
    revert: await checkedMs(
      () => post<{ reverted: number }>(port, "/api/chat/revert", { request_id: turn }),
      async (reply) => {
        const text = (await read(port, id)).nodes.find((node) => node.id === IDEA.id)?.settings
          .text;
        check(reply.reverted === 1 && text === IDEA.settings.text, "the first text", [reply, text]);
      },
    ),
    edit: await medianMs(
      () => edit(port, id, changesOf(++latest)),
      (now) => check(now === latest, `revision ${latest}`, now),
    ),
  };
}

/** A turn is reverted once, so each start gets a copy of the data folder. */
function measure(changes: number): Promise<Times> {
  return withFolder(async (original) => {
    const filled = await withMock(async (mock) =>
      withServerIn(original, await hopwire(NODES).launch(mock.url), ({ port }) =>
        fill(port, changes),
      ),
    );
    const starts = await repeat(STARTS, () =>
      withFolder(async (copy) => {
        cpSync(original, copy, { recursive: true });
        return withServerIn(copy, await hopwireServer(), ({ port }) => time(port, filled));
      }),
    );
    const medians = JOBS.map((job) => [job, median(starts.map((times) => times[job]))]);
    return Object.fromEntries(medians) as Times;
  });
}

export const benchmark: Benchmark = atTwoSizes("history", 10_000, [...JOBS], measure);
