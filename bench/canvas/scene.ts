// The workflow on the canvas, as data that both Hopwire and React Flow are given.
import { IDEA } from "../lib/workflows.ts";

export interface Point {
  x: number;
  y: number;
}

export type Kind = "text" | "image" | "generate_text" | "generate_image" | "text_overlay";

export interface SceneNode {
  id: string;
  kind: Kind;
  title: string;
  position: Point;
  settings: { text?: string; system?: string; asset?: string };
}

export interface Wire {
  from: string;
  to: string;
  input: string;
}

export interface Scene {
  nodes: SceneNode[];
  wires: Wire[];
  /** The node that is dragged, near the middle. */
  subject: string;
}

interface Part {
  /** A source is an image where there are pictures, and else a text. */
  kind: Kind | "source";
  cell: [column: number, row: number];
  /** The parts that feed it, each with the input that it goes to. */
  fedBy?: Record<string, string>;
  sources?: string[];
}

/** Ten nodes and thirteen wires, repeated to fill a rectangle of about the canvas's shape. */
const BLOCK: Record<string, Part> = {
  idea: { kind: "text", cell: [0, 0] },
  product: { kind: "source", cell: [0, 1] },
  style: { kind: "source", cell: [1, 1] },
  brand: { kind: "source", cell: [2, 1] },
  brief: { kind: "generate_text", cell: [1, 0], fedBy: { idea: "prompt" }, sources: ["product"] },
  copy: {
    kind: "generate_text",
    cell: [2, 0],
    fedBy: { brief: "prompt" },
    sources: ["product", "style"],
  },
  picture: { kind: "generate_image", cell: [3, 0], fedBy: { copy: "prompt" } },
  caption: {
    kind: "generate_text",
    cell: [3, 1],
    fedBy: { copy: "prompt" },
    sources: ["style", "brand"],
  },
  card: { kind: "text_overlay", cell: [4, 0], fedBy: { picture: "image", caption: "text" } },
  post: { kind: "generate_text", cell: [4, 1], fedBy: { caption: "prompt", picture: "images" } },
};
const CELL = { x: 300, y: 420 };
const TEXT = "A glass jar on marble, in soft morning light";

/** Three nodes in ten show one of `pictures`, if any are given. */
export function scene(count: number, pictures: string[] = []): Scene {
  const blocks = count / Object.keys(BLOCK).length;
  const across = Math.round(Math.sqrt(blocks * 0.8));
  const [source, sourceInput] =
    pictures.length > 0 ? (["image", "images"] as const) : (["text", "context"] as const);
  const nodes: SceneNode[] = [];
  const wires: Wire[] = [];
  const settingsOf = (kind: Kind): SceneNode["settings"] => {
    if (kind === "image") return { asset: pictures[nodes.length % pictures.length] };
    if (kind === "generate_text") return { system: "Write one short paragraph." };
    return kind === "text" ? { text: TEXT } : {};
  };
  for (let block = 0; block < blocks; block++) {
    // The scripted model edits a node with this id.
    const id = (name: string): string => (block === 0 && name === "idea" ? IDEA.id : name + block);
    for (const [name, part] of Object.entries(BLOCK)) {
      const kind = part.kind === "source" ? source : part.kind;
      const position = {
        x: ((block % across) * 5 + part.cell[0]) * CELL.x,
        y: (Math.floor(block / across) * 2 + part.cell[1]) * CELL.y,
      };
      nodes.push({
        id: id(name),
        kind,
        title: `${name} ${block}`,
        position,
        settings: settingsOf(kind),
      });
      for (const [from, input] of Object.entries(part.fedBy ?? {}))
        wires.push({ from: id(from), to: id(name), input });
      for (const from of part.sources ?? [])
        wires.push({ from: id(from), to: id(name), input: sourceInput });
    }
  }
  const middle = Math.floor(blocks / across / 2) * across + Math.floor(across / 2);
  return { nodes, wires, subject: `copy${middle}` };
}

export function operations({ nodes, wires }: Scene): object[] {
  return [
    ...nodes.map((node) => ({ op: "add_node", ...node })),
    ...wires.map(({ from, to, input }) => ({ op: "connect", from, to: `${to}.${input}` })),
  ];
}
