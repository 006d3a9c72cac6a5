// A React Flow editor that follows its performance guide: memoised nodes, props that keep their
// identity, no subscription to the store, and no shadows or animations.
import {
  Background,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
} from "@xyflow/react";
import { memo } from "react";
import { createRoot } from "react-dom/client";
import type { Camera } from "../browser.ts";
import type { Kind, Scene, SceneNode } from "../scene.ts";

export interface Setup {
  scene: Scene;
  /** Hopwire's, so that both show the same nodes in the same pixels. */
  pane: { x: number; y: number; width: number; height: number };
  camera: Camera;
  onlyVisible: boolean;
}

type CardNode = Node<Pick<SceneNode, "kind" | "title" | "settings">, "card">;

interface Form {
  inputs: string[];
  output: string;
  textarea?: "text" | "system";
  fields: string[];
  /** The height of the box for a result. */
  preview?: number;
}

/** Hopwire's ports, and no more controls than its nodes have. */
const FORMS: Record<Kind, Form> = {
  text: { inputs: [], output: "text", textarea: "text", fields: [] },
  image: { inputs: [], output: "image", fields: [] },
  generate_text: {
    inputs: ["prompt", "images", "context"],
    output: "text",
    textarea: "system",
    fields: ["Fields", "Model"],
    preview: 50,
  },
  generate_image: {
    inputs: ["prompt", "images", "mask"],
    output: "image",
    fields: ["Aspect", "Model"],
    preview: 116,
  },
  text_overlay: {
    inputs: ["image", "text"],
    output: "image",
    fields: ["Text", "Place", "Size"],
    preview: 88,
  },
};

const portTop = (row: number): { top: number } => ({ top: 46 + 24 * row });

const Card = memo(({ data: { kind, title, settings } }: NodeProps<CardNode>) => {
  const { inputs, output, textarea, fields, preview } = FORMS[kind];
  return (
    <>
      <header>{title}</header>
      <p className="output">{output}</p>
      <div className="inputs">{inputs.join("\n")}</div>
      {inputs.map((input, row) => (
        <Handle
          key={input}
          id={input}
          type="target"
          position={Position.Left}
          style={portTop(row)}
        />
      ))}
      <Handle type="source" position={Position.Right} style={portTop(0)} />
      {preview && (
        <p className="preview" style={{ height: preview }}>
          No result yet
        </p>
      )}
      {settings.asset && (
        <img src={`/media/${settings.asset}`} alt="" loading="lazy" draggable={false} />
      )}
      {textarea && (
        <textarea className="nodrag" defaultValue={settings[textarea]} spellCheck={false} />
      )}
      {fields.map((field) => (
        <input key={field} className="nodrag" placeholder={field} spellCheck={false} />
      ))}
    </>
  );
});

const { scene, pane, camera, onlyVisible }: Setup = JSON.parse(
  document.getElementById("setup")?.textContent ?? "",
);
const nodes = scene.nodes.map(
  ({ id, position, ...data }): CardNode => ({ id, position, data, type: "card" }),
);
const edges = scene.wires.map(
  ({ from, to, input }, index): Edge => ({
    id: `w${index}`,
    source: from,
    target: to,
    targetHandle: input,
  }),
);

createRoot(document.getElementById("root") as HTMLElement).render(
  <div
    style={{ position: "fixed", left: pane.x, top: pane.y, width: pane.width, height: pane.height }}
  >
    <ReactFlow
      defaultNodes={nodes}
      defaultEdges={edges}
      defaultViewport={camera}
      nodeTypes={{ card: Card }}
      minZoom={0.01}
      maxZoom={2.5}
      onlyRenderVisibleElements={onlyVisible}
      forceColorMode="dark"
    >
      <Background gap={24} />
    </ReactFlow>
  </div>,
);
