// Watches and holds the browser's requests.

import type { Page, Route } from "@playwright/test";

export const HOPS = "**/api/chat/hop";

/** Fills with the body of each hop that the page sends. */
export function recordHops(page: Page) {
  const hops: Record<string, unknown>[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith("/api/chat/hop")) hops.push(request.postDataJSON());
  });
  return hops;
}

/** Holds the first matching request. `held` gives its route, to continue or abort. */
export async function hold(page: Page, url: string, matches = (_: Route) => true) {
  const { promise: held, resolve } = Promise.withResolvers<Route>();
  let taken = false;
  await page.route(url, (route) => {
    if (taken || !matches(route)) return route.fallback();
    taken = true;
    resolve(route);
  });
  return { held };
}

/** Holds every matching request until `release`. `held` resolves at the first. */
export async function holdAll(page: Page, url: string) {
  const [first, gate] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  await page.route(url, async (route) => {
    first.resolve();
    await gate.promise;
    await route.fallback();
  });
  return { held: first.promise, release: gate.resolve };
}

export function holdHop(page: Page, hop: number) {
  return hold(page, HOPS, (route) => route.request().postDataJSON().hop === hop);
}
