// Builds the React Flow editor for production and serves it on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import { countOf } from "../lib/browser.ts";
import { check } from "../lib/check.ts";
import { HOST } from "../lib/http.ts";
import type { Editor } from "./browser.ts";
import type { Setup } from "./peer/app.tsx";

interface File {
  type: string;
  body: string | Uint8Array;
}

async function bundle(): Promise<[string, File][]> {
  const { outputFiles } = await build({
    entryPoints: ["app.tsx", "app.css"].map((name) => join(import.meta.dirname, "peer", name)),
    outdir: "/",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"' },
  });
  return outputFiles.map(({ path, contents }) => [
    path,
    { type: path.endsWith(".css") ? "text/css" : "text/javascript", body: contents },
  ]);
}

/** The workflow comes in the page, as Hopwire's does. */
function html(setup: Setup): File {
  const body = `<!doctype html><html lang="en"><meta charset="utf-8"><title>React Flow</title>
<link rel="stylesheet" href="/app.css"><script type="module" src="/app.js"></script>
<script type="application/json" id="setup">${JSON.stringify(setup)}</script><div id="root"></div>`;
  return { type: "text/html", body };
}

function editor(url: string, { scene, onlyVisible }: Setup): Editor {
  return {
    name: onlyVisible ? "React Flow (only visible)" : "React Flow",
    url,
    // Edges come last, once the nodes have been measured.
    drawn: ".react-flow__edge",
    pane: ".react-flow",
    world: ".react-flow__viewport",
    node: ".react-flow__node",
    wheelRate: 0.002 * Math.LN2,
    async checkOpened(page) {
      const nodes = await countOf(page, ".react-flow__node");
      const wires = await countOf(page, ".react-flow__edge");
      const whole = nodes === scene.nodes.length && wires === scene.wires.length;
      check(whole, "every node and wire in React Flow", { nodes, wires });
    },
    positionOf: (page, id) =>
      page.evaluate((selector) => {
        const { e, f } = new DOMMatrix(
          document.querySelector<HTMLElement>(selector)?.style.transform,
        );
        return { x: e, y: f };
      }, `.react-flow__node[data-id="${id}"]`),
  };
}

/** `thumbnails` are by asset. `use` gets a function that puts a workflow in the editor. */
export async function withReactFlow<T>(
  thumbnails: Map<string, Buffer>,
  use: (show: (setup: Setup) => Editor) => Promise<T>,
): Promise<T> {
  const files = new Map(await bundle());
  for (const [asset, body] of thumbnails)
    files.set(`/media/${asset}`, { type: "image/jpeg", body });
  const server = createServer((request, response) => {
    const file = files.get(request.url ?? "");
    if (!file) response.writeHead(404).end();
    else
      response
        .writeHead(200, { "content-type": file.type, "cache-control": "max-age=3600" })
        .end(file.body);
  });
  await once(server.listen(0, HOST), "listening");
  try {
    return await use((setup) => {
      files.set("/", html(setup));
      return editor(`http://${HOST}:${(server.address() as AddressInfo).port}/`, setup);
    });
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
