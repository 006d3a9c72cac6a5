// Hopwire's editor, as the driver sees it.
import { check } from "../lib/check.ts";
import { EDITOR_DRAWN, editorUrl } from "../lib/pages.ts";
import { read } from "../lib/workflows.ts";
import { cameraOf, type Editor, paneOf } from "./browser.ts";
import type { Scene } from "./scene.ts";

export function hopwireEditor(port: number, id: string, scene: Scene): Editor {
  const editor: Editor = {
    name: "Hopwire",
    url: editorUrl(port, id),
    drawn: EDITOR_DRAWN,
    pane: "[data-testid=canvas]",
    world: ".world",
    node: ".node[data-node]",
    wheelRate: 0.0015,
    // Painted nodes cannot be counted, but only a page that has them all can fit them.
    async checkOpened(page) {
      const [camera, pane] = [await cameraOf(page, editor), await paneOf(page, editor)];
      const right =
        camera.x + camera.zoom * Math.max(...scene.nodes.map((node) => node.position.x));
      const bottom =
        camera.y + camera.zoom * Math.max(...scene.nodes.map((node) => node.position.y));
      const inView = camera.x >= 0 && camera.y >= 0 && right < pane.width && bottom < pane.height;
      const fills = right > pane.width / 2 && bottom > pane.height / 2;
      check(inView && fills, "the whole workflow fitted to the canvas", { camera, pane });
    },
    async positionOf(_page, wanted) {
      const node = (await read(port, id)).nodes.find((node) => node.id === wanted);
      check(node, "a node with this id", wanted);
      return node.position;
    },
  };
  return editor;
}
