// Where Hopwire's pages are, and the selectors that several benchmarks need.
import type { Page } from "playwright-core";
import { HOST } from "./http.ts";
import { openMs } from "./page-timing.ts";
import { IDEA } from "./workflows.ts";

export const HYDRATED = "body[data-hydrated]";
export const EDITOR_DRAWN = `${HYDRATED} .world[style*=scale]`;
export const IDEA_FIELD = `.node[data-node="${IDEA.id}"] textarea`;

export function pageUrl(port: number, path: string): string {
  return `http://${HOST}:${port}${path}`;
}

export function editorUrl(port: number, id: string): string {
  return pageUrl(port, `/w/${id}`);
}

/** These two return the milliseconds until the page is usable. */
export function openEditor(page: Page, port: number, id: string): Promise<number> {
  return openMs(page, editorUrl(port, id), EDITOR_DRAWN);
}

export function openHome(page: Page, port: number): Promise<number> {
  return openMs(page, pageUrl(port, "/"), `${HYDRATED} .workflows`);
}
