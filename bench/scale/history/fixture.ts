// A workflow whose first change is a turn of the assistant, with a long history of edits after it.
import { cpSync } from "node:fs";
import { check } from "../../lib/check.ts";
import { hopwireServer } from "../../lib/hopwire.ts";
import { post } from "../../lib/http.ts";
import { type Load, median, repeat } from "../../lib/measure.ts";
import { withFolder, withServerIn } from "../../lib/process.ts";
import { edit, IDEA, read, textOf } from "../../lib/workflows.ts";
import { hopwire } from "../../turns/contenders.ts";
import { withMock } from "../../turns/mock.ts";
import { OPENING } from "../../turns/script.ts";
import type { Install } from "../backup.ts";
import type { WithFixture } from "../sizes.ts";

const NODES = 50;
const STARTS: Load = { atOnce: 1, count: 3, seconds: 20 };
/** With one, syncing each edit to disk would take most of the benchmark's time. */
const CHANGES_PER_EDIT = 10;
const FILL_SECONDS = 120;

interface Filled {
  id: string;
  turn: string;
  turnRevision: number;
  revision: number;
}

/** No server is running on its data folder. */
export type History = Filled & Install;

export interface Timeline {
  entries: { revision: number; author: string }[];
}

/** A new text and some moves, none of them of the node that the turn changed. */
export function changesOf(n: number): object[] {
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

export function list(port: number, workflow_id: string, until?: number): Promise<Timeline> {
  return post(port, "/api/history/list", { workflow_id, until });
}

export function checkTurnFirst({ entries }: Timeline): void {
  check(entries[0]?.author === "Assistant", "the turn", entries);
}

export async function checkReverted(port: number, id: string): Promise<void> {
  const text = await textOf(port, id, IDEA.id);
  check(text === IDEA.settings.text, "the first text", { text });
}

/** A turn is reverted once, so each of the starts gets a copy of the data folder. */
export function onCopies(time: (port: number, history: History) => Promise<number>) {
  return async (history: History): Promise<number> => {
    const start = async (copy: string): Promise<number> => {
      cpSync(history.dataDir, copy, { recursive: true });
      return withServerIn(copy, await hopwireServer(), ({ port }) => time(port, history));
    };
    return median(await repeat(STARTS, () => withFolder(start)));
  };
}

export const withHistory: WithFixture<History> = (changes, use) =>
  withFolder(async (dataDir) => {
    const filled = await withMock(async (mock) =>
      withServerIn(dataDir, await hopwire(NODES).launch(mock.url), ({ port }) =>
        fill(port, changes),
      ),
    );
    const checkWhole = async (port: number): Promise<void> => {
      const { revision } = await read(port, filled.id);
      check(revision === filled.revision, `revision ${filled.revision}`, revision);
      checkTurnFirst(await list(port, filled.id, filled.turnRevision));
    };
    await use({ ...filled, dataDir, checkWhole });
  });
