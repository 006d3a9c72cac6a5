// A workflow with a long conversation with the assistant.
import { check } from "../../lib/check.ts";
import { post } from "../../lib/http.ts";
import { repeat } from "../../lib/measure.ts";
import { withServer } from "../../lib/process.ts";
import { checkEdits } from "../../lib/workflows.ts";
import { hopwire } from "../../turns/contenders.ts";
import { withMock } from "../../turns/mock.ts";
import type { WithFixture } from "../sizes.ts";

export const assistant = hopwire(10);

export interface Thread {
  port: number;
  id: string;
  length: number;
}

export const message = (turn: number): string => `Reword it, attempt ${turn}.`;

async function fill(port: number, length: number): Promise<Thread> {
  const workflow = await assistant.create(port);
  const { id } = workflow;
  await repeat({ atOnce: 1, count: length, seconds: 60 }, (n) =>
    assistant.turn(port, id, message(n + 1)),
  );
  const { messages } = await post<{ messages: object[] }>(port, "/api/chat/history", {
    workflow_id: id,
  });
  check(messages.length === 2 * length, `a thread of ${length} turns`, messages.length);
  await checkEdits(port, workflow, length);
  return { port, id, length };
}

export const withThread: WithFixture<Thread> = (length, use) =>
  withMock(async (mock) =>
    withServer(await assistant.launch(mock.url), async ({ port }) => use(await fill(port, length))),
  );
