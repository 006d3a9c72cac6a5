// Somebody's web site. It is at localhost and Hopwire is at 127.0.0.1, so to a browser they are two sites.

import { createReadStream } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { LoopbackProvider } from "./loopback";

const DEEP_CHAT = join(import.meta.dirname, "../node_modules/deep-chat/dist/deepChat.bundle.js");

export class Site extends LoopbackProvider {
  /** What its owner has pasted into every page. */
  markup = "";

  get origin() {
    return `http://localhost:${new URL(this.url).port}`;
  }

  get page() {
    return `${this.origin}/shop/index.html`;
  }

  /** On Hopwire's site. It sets an ordinary cookie, and shows the cookies that it was sent. */
  get thirdParty() {
    return `${this.url}/cookie`;
  }

  protected answer(request: IncomingMessage, response: ServerResponse) {
    if (request.url === "/deep-chat.js") {
      response.writeHead(200, { "content-type": "text/javascript; charset=utf-8" });
      return createReadStream(DEEP_CHAT).pipe(response);
    }
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (request.url?.endsWith("/cookie")) {
      response.setHeader("set-cookie", "ordinary=1; SameSite=None; Secure");
      return response.end(`<p>Sent: ${request.headers.cookie ?? "nothing"}</p>`);
    }
    response.end(`<!doctype html><title>Shop</title><h1>Shop</h1>${this.markup}<p>Imprint</p>`);
  }
}
