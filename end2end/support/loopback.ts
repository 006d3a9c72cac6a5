// What the fake providers and sites share: a server on a free loopback port.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export abstract class LoopbackProvider {
  url = "";
  protected readonly http = createServer((request, response) => this.answer(request, response));

  async start() {
    await once(this.http.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.http.address() as AddressInfo).port}/v1`;
  }

  stop() {
    this.http.close();
    this.http.closeAllConnections();
  }

  protected abstract answer(request: IncomingMessage, response: ServerResponse): unknown;
}
