// A chatbot with stored threads and no limit in the way, its mock model, and its visitors.
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { exchange, HOST, post } from "../lib/http.ts";
import { nodeServer } from "../lib/node-server.ts";
import { type Server, withServer } from "../lib/process.ts";
import { ANSWER } from "../turns/script.ts";

export interface Tally {
  calls: number;
  /** Streams that are half sent and still connected. */
  open: number;
  /** Calls that lacked the visitor's previous message. */
  withoutHistory: number;
  /** How many messages the latest call had. */
  lastMessages: number;
}

export interface Bot extends Server {
  id: string;
  /** Answers with the tally from just before the command. */
  mock(command: "tally" | "hold" | "release"): Promise<Tally>;
}

export interface Visitor {
  cookie?: string;
  messagesSent: number;
}

const MOST = 1_000_000;
const LIMITS = {
  visitor_messages_a_minute: MOST,
  address_messages_a_minute: MOST,
  message_chars: 4000,
  daily_usd: 1000,
  daily_unknown_calls: MOST,
};

export function withBot<T>(use: (bot: Bot) => Promise<T>): Promise<T> {
  return withServer(nodeServer(new URL("mock-server.ts", import.meta.url)), async (mock) => {
    const env = {
      HOPWIRE_MODEL: "compatible/mock",
      HOPWIRE_MODEL_URL: `http://${HOST}:${mock.port}/v1`,
    };
    return withServer(await hopwireServer(env), async (server) => {
      const { id } = await post<{ id: string }>(server.port, "/api/chatbots/create", {
        name: "Benchmark",
        instructions: "Answer questions about the shop.",
        memory: { backend: "persistent" },
      });
      await post(server.port, "/api/chatbots/update", { id, settings: { limits: LIMITS } });
      return use({ ...server, id, mock: (command) => post(mock.port, `/${command}`, {}) });
    });
  });
}

function streamedText(stream: string): string {
  const events = stream.split("\n").filter((line) => line.startsWith("data:"));
  return events.map((line) => JSON.parse(line.slice("data:".length)).text).join("");
}

/** Sends the visitor's next message, and checks that the reply is whole. */
export async function say(
  bot: Bot,
  visitor: Visitor,
  accept: "application/json" | "text/event-stream",
): Promise<void> {
  const text = `Is the glass jar in stock? #${++visitor.messagesSent}`;
  const { headers, bytes } = await exchange(
    bot.port,
    "/api/deepchat",
    {
      "content-type": "application/json",
      accept,
      ...(visitor.cookie && { cookie: visitor.cookie }),
    },
    JSON.stringify({ bot: bot.id, messages: [{ role: "user", text }] }),
  );
  const body = String(bytes);
  const reply = accept === "text/event-stream" ? streamedText(body) : JSON.parse(body).text;
  check(reply === ANSWER, "the model's whole answer", body);
  visitor.cookie ??= headers["set-cookie"]?.map((line) => line.split(";")[0]).join("; ");
  check(visitor.cookie, "a cookie for the visitor", headers);
}
