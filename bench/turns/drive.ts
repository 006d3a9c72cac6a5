// Holds timed conversations with one contender, and checks that it did all the work.
import { check } from "../lib/check.ts";
import { cpuMs } from "../lib/cpu.ts";
import { elapsedMs, type Load, repeat } from "../lib/measure.ts";
import { type Server, withServer } from "../lib/process.ts";
import { type Created, checkEdits } from "../lib/workflows.ts";
import type { Contender } from "./contenders.ts";
import { type Mock, withMock } from "./mock.ts";
import { ANSWER, MESSAGES } from "./script.ts";

export interface Result {
  /** One for each turn. */
  latenciesMs: number[];
  wallMs: number;
  cpuMs: number;
  callsWithoutHistory: number;
}

/** The load's count is of conversations, each on a workflow of its own. */
export type Drive = (load: Load) => Promise<Result>;

const UNTIMED = { atOnce: 8, seconds: 10 };

async function drive(
  contender: Contender,
  { port, pid }: Server,
  mock: Mock,
  load: Load,
): Promise<Result> {
  const workflows = await repeat({ ...UNTIMED, count: load.count }, () => contender.create(port));
  const latenciesMs: number[] = [];
  const converse = async (index: number): Promise<Created> => {
    const workflow = workflows[index] as Created;
    for (const message of MESSAGES) {
      const turn = async (): Promise<void> => {
        const answer = await contender.turn(port, workflow.id, message);
        check(answer === ANSWER, `the model's answer from ${contender.name}`, { answer });
      };
      latenciesMs.push(await elapsedMs(turn));
    }
    return workflow;
  };

  const [cpuBefore, start] = [cpuMs(pid), performance.now()];
  const used = await repeat({ ...load, count: workflows.length }, converse);
  const spent = { wallMs: performance.now() - start, cpuMs: cpuMs(pid) - cpuBefore };

  const turns = latenciesMs.length;
  const calls = await mock.takeCalls();
  const expected = `two model calls in each of ${contender.name}'s ${turns} turns`;
  check(calls.edits === turns && calls.answers === turns, expected, calls);
  for (const workflow of used) await checkEdits(port, workflow, MESSAGES.length);
  return { latenciesMs, ...spent, callsWithoutHistory: calls.withoutHistory };
}

/** Gives each contender a fresh mock, so that none inherits a warmer one. */
export function withContender<T>(
  contender: Contender,
  use: (drive: Drive) => Promise<T>,
): Promise<T> {
  return withMock(async (mock) =>
    withServer(await contender.launch(mock.url), (server) =>
      use((load) => drive(contender, server, mock, load)),
    ),
  );
}
