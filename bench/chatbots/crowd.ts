// The server's memory while a thousand visitors are all in the middle of a reply.
import { setTimeout as sleep } from "node:timers/promises";
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { untilIdle } from "../lib/cpu.ts";
import { poll } from "../lib/measure.ts";
import { peakMb } from "../lib/memory.ts";
import { type Bot, say, type Visitor, withBot } from "./bot.ts";

const VISITORS = 1000;
const NAME = `chatbot-${VISITORS}-streams-memory`;
const GATHER_SECONDS = 60;

async function gather(bot: Bot): Promise<void> {
  const visitors = Array.from({ length: VISITORS }, (): Visitor => ({ messagesSent: 0 }));
  await bot.mock("hold");
  const replies = Promise.all(
    visitors.map(async (visitor, index) => {
      // All in one instant would overflow the listen queue, and wait on TCP's retries.
      await sleep(index);
      await say(bot, visitor, "text/event-stream");
    }),
  );
  const release = async (): Promise<void> => {
    await poll(
      GATHER_SECONDS,
      () => bot.mock("tally"),
      ({ open }) => open === VISITORS,
    );
    await untilIdle(bot.pid);
    const tally = await bot.mock("release");
    check(
      tally.open === VISITORS && tally.calls === VISITORS,
      `${VISITORS} model streams open at once`,
      tally,
    );
  };
  await Promise.all([replies, release()]);
  const distinct = new Set(visitors.map((visitor) => visitor.cookie)).size;
  check(distinct === VISITORS, `${VISITORS} different visitors`, distinct);
}

export const benchmark: Benchmark = {
  rows: [NAME],
  run: () =>
    withBot(async (bot) => [
      { name: NAME, unit: "MB", better: "lower", ours: await peakMb(bot.pid, () => gather(bot)) },
    ]),
};
