// Operations, and a small workflow to start from.

export type Point = { x: number; y: number };
export type Settings = Record<string, string | number>;
export type Operation = { op: string; [field: string]: unknown };

export const add = (id: string, kind: string, rest: object = {}) => ({
  op: "add_node",
  id,
  kind,
  ...rest,
});
/** A node whose title is its id with a capital. */
export const place = (id: string, kind: string, x: number, y: number, settings: Settings = {}) =>
  add(id, kind, { title: id[0].toUpperCase() + id.slice(1), position: { x, y }, settings });
export const set = (id: string, settings: Settings) => ({ op: "update_node", id, settings });
export const connect = (from: string, to: string) => ({ op: "connect", from, to });

/** `idea` feeds `shot`; `small` is not wired yet. */
export const STARTER = [
  add("idea", "text", { title: "Idea", settings: { text: "A bottle" }, position: { x: 0, y: 0 } }),
  add("shot", "generate_image", { title: "Shot", position: { x: 320, y: 0 } }),
  add("small", "resize", { title: "Small", settings: { width: 512 }, position: { x: 640, y: 0 } }),
  connect("idea", "shot.prompt"),
];
