// A workflow that puts each item of a list on a photo, and gathers the pictures in `result`.
import { addNode, connect } from "../lib/workflows.ts";

export const WIDTH = 512;

export function cards(items: number): object[] {
  const text = Array.from({ length: items }, (_, n) => `Offer ${n}`).join("\n");
  return [
    addNode("offers", "list", { text }),
    addNode("photo", "image", { asset: "sample:bottle.jpg" }),
    addNode("card", "text_overlay"),
    addNode("small", "resize", { width: WIDTH }),
    addNode("result", "gallery"),
    connect("photo", "card.image"),
    connect("offers", "card.text"),
    connect("card", "small"),
    connect("small", "result"),
  ];
}
