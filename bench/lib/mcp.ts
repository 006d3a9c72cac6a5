// Calls Hopwire's tools as an outside agent does. The server keeps no session, so none is opened.
import { check } from "./check.ts";
import { post, send } from "./http.ts";

/** Returns the text of the tool's answer, which must not be an error. */
export type CallTool = (name: string, input: object) => Promise<string>;

interface Reply {
  result?: { isError: boolean; content: { text?: string }[] };
}

export async function mcpClient(port: number): Promise<CallTool> {
  const { token } = await post<{ token: string }>(port, "/api/tokens/create", { name: "Agent" });
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  let id = 0;
  return async (name, input) => {
    const call = {
      jsonrpc: "2.0",
      id: ++id,
      method: "tools/call",
      params: { name, arguments: input },
    };
    const reply: Reply = JSON.parse(
      String(await send(port, "/mcp", headers, JSON.stringify(call))),
    );
    check(reply.result && !reply.result.isError, `${name} to succeed`, reply);
    return reply.result.content.map(({ text }) => text ?? "").join("");
  };
}
