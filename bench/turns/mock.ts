// The driver's handle on the mock model.
import { HOST, post } from "../lib/http.ts";
import { nodeServer } from "../lib/node-server.ts";
import { withServer } from "../lib/process.ts";

export interface Calls {
  edits: number;
  answers: number;
  /** Calls that did not hold the conversation's first message. */
  withoutHistory: number;
}

export interface Mock {
  url: string;
  /** Here the model always answers in words and never calls a tool. */
  plainUrl: string;
  /** The calls since this was last asked. */
  takeCalls(): Promise<Calls>;
}

export function withMock<T>(use: (mock: Mock) => Promise<T>): Promise<T> {
  return withServer(nodeServer(new URL("mock-server.ts", import.meta.url)), ({ port }) =>
    use({
      url: `http://${HOST}:${port}/v1`,
      plainUrl: `http://${HOST}:${port}/plain/v1`,
      takeCalls: () => post(port, "/take-calls", {}),
    }),
  );
}
