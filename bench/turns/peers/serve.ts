// The HTTP side of a peer: bare node:http, and one request for a whole turn.
import { json } from "node:stream/consumers";
import { listen } from "../../lib/node-server.ts";
import { createWorkflow, getWorkflow, type Workflow } from "./editor.ts";

interface Body {
  id: string;
  message: string;
}

/** Required, because a client library given no address falls back to a real provider's. */
export function modelUrl(): string {
  const url = process.env.MODEL_URL;
  if (!url) throw new Error("MODEL_URL is not set.");
  return url;
}

export function serve(turn: (workflow: Workflow, message: string) => Promise<string>): void {
  const routes: Record<string, (body: Body) => unknown> = {
    "/api/workflows/create": createWorkflow,
    "/api/workflows/get": ({ id }) => getWorkflow(id),
    "/api/turn": async ({ id, message }) => ({ message: await turn(getWorkflow(id), message) }),
  };
  listen(async (request, response) => {
    const route = routes[request.url ?? ""];
    if (!route) return void response.writeHead(404).end();
    try {
      const reply = JSON.stringify(await route((await json(request)) as Body));
      response.setHeader("content-type", "application/json").end(reply);
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
}
