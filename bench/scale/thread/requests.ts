// The editor's page and one more turn after a long conversation, over HTTP and MCP.
import { check } from "../../lib/check.ts";
import { get } from "../../lib/http.ts";
import type { Load } from "../../lib/measure.ts";
import { checkEdits, read } from "../../lib/workflows.ts";
import { ANSWER } from "../../turns/script.ts";
import { mcpEditMs } from "../mcp-edit.ts";
import { type Jobs, medianMs } from "../sizes.ts";
import { assistant, message, type Thread } from "./fixture.ts";

/** Few, since each makes the thread longer. */
const TURNS: Load = { atOnce: 1, count: 11, seconds: 5 };

export const http: Jobs<Thread> = {
  open: ({ port, id, length }) =>
    medianMs(
      () => get(port, `/w/${id}`),
      (page) => check(page.includes(message(length)), "the last turn in it", page.length),
    ),
  async turn({ port, id, length }) {
    const before = await read(port, id);
    let turns = 0;
    const ms = await medianMs(
      () => assistant.turn(port, id, message(length + ++turns)),
      (said) => check(said === ANSWER, "the answer", { said }),
      TURNS,
    );
    await checkEdits(port, before, turns);
    return ms;
  },
};

export const mcp: Jobs<Thread> = {
  "mcp-edit": ({ port, id }) => mcpEditMs(port, id),
};
