// One exchange on a very long thread and on a short one. The model is sent as much of each.
import { setTimeout as sleep } from "node:timers/promises";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { elapsedMs, type Load, median, repeat } from "../lib/measure.ts";
import { type Bot, say, type Visitor, withBot } from "./bot.ts";

/** In messages. Both are more than the model is sent. */
const LENGTHS = [60, 10_000];
const SENT_TO_MODEL = 40;
const FILL_SECONDS = 180;
const RATE_WINDOW_MS = 60_000;
const WARM_UP: Load = { atOnce: 1, count: 5, seconds: 2 };
const TIMED: Load = { atOnce: 1, count: 100, seconds: 10 };

const nameOf = (messages: number): string => `chatbot-exchange-${messages}-messages`;

async function fill(bot: Bot, messages: number): Promise<Visitor> {
  const visitor: Visitor = { messagesSent: 0 };
  const load = { atOnce: 1, count: messages / 2, seconds: FILL_SECONDS };
  await repeat(load, () => say(bot, visitor, "application/json"));
  check(
    visitor.messagesSent === load.count,
    `${load.count} exchanges in ${FILL_SECONDS} s`,
    visitor.messagesSent,
  );
  return visitor;
}

async function measure(bot: Bot): Promise<Row[]> {
  const visitors: Visitor[] = [];
  for (const messages of LENGTHS) visitors.push(await fill(bot, messages));
  // The rate limit counts a visitor's last minute, which would pass for a cost of the thread.
  await sleep(RATE_WINDOW_MS);

  const round = async (index: number): Promise<number[]> => {
    const times: number[] = [];
    const sent = new Set<number>();
    // Each goes first in turn.
    for (const which of index % 2 === 0 ? [0, 1] : [1, 0]) {
      times[which] = await elapsedMs(() =>
        say(bot, visitors[which] as Visitor, "application/json"),
      );
      sent.add((await bot.mock("tally")).lastMessages);
    }
    const isAlike = sent.size === 1 && Math.min(...sent) >= SENT_TO_MODEL;
    check(isAlike, "as many messages to the model from both threads", [...sent]);
    return times;
  };
  await repeat(WARM_UP, round);
  const rounds = await repeat(TIMED, round);

  const tally = await bot.mock("tally");
  const exchanges = visitors.reduce((sum, visitor) => sum + visitor.messagesSent, 0);
  check(
    tally.calls === exchanges && tally.withoutHistory === 0,
    `${exchanges} model calls that each continue a thread`,
    tally,
  );
  return LENGTHS.map((messages, which) => ({
    name: nameOf(messages),
    unit: "ms",
    better: "lower",
    ours: median(rounds.map((times) => times[which] as number)),
  }));
}

export const benchmark: Benchmark = { rows: LENGTHS.map(nameOf), run: () => withBot(measure) };
