// One more turn, and opening the editor, after a long conversation with the assistant.
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { get, post } from "../lib/http.ts";
import { type Load, repeat } from "../lib/measure.ts";
import { withServer } from "../lib/process.ts";
import { checkEdits } from "../lib/workflows.ts";
import { hopwire } from "../turns/contenders.ts";
import { withMock } from "../turns/mock.ts";
import { ANSWER } from "../turns/script.ts";
import { atTwoSizes, medianMs } from "./sizes.ts";

/** Few, since each makes the thread longer. */
const TURNS: Load = { atOnce: 1, count: 11, seconds: 5 };

const assistant = hopwire(10);

async function time(port: number, length: number): Promise<Record<"turn" | "open", number>> {
  const workflow = await assistant.create(port);
  let turns = 0;
  const turn = () => assistant.turn(port, workflow.id, `Reword it, attempt ${++turns}.`);
  await repeat({ atOnce: 1, count: length, seconds: 60 }, turn);
  const { messages } = await post<{ messages: object[] }>(port, "/api/chat/history", {
    workflow_id: workflow.id,
  });
  check(messages.length === 2 * length, `a thread of ${length} turns`, messages.length);
  const times = {
    open: await medianMs(
      () => get(port, `/w/${workflow.id}`),
      (page) => check(page.includes(`attempt ${length}.`), "the last turn in it", page.length),
    ),
    turn: await medianMs(turn, (said) => check(said === ANSWER, "the answer", { said }), TURNS),
  };
  await checkEdits(port, workflow, turns);
  return times;
}

export const benchmark: Benchmark = atTwoSizes("thread", 50, ["turn", "open"], (length) =>
  withMock(async (mock) =>
    withServer(await assistant.launch(mock.url), ({ port }) => time(port, length)),
  ),
);
