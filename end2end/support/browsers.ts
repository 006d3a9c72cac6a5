// Chromium with a profile of its own, for the settings that a Playwright context does not have.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { chromium } from "@playwright/test";

const PREFERENCES = {
  allowed: { cookie_controls_mode: 0 },
  "third-party blocked": { cookie_controls_mode: 1 },
  /** This also denies pages their storage. */
  blocked: { default_content_setting_values: { cookies: 2 } },
};

/**
 * Playwright turns storage partitioning off, which leaves a frame with no storage where a real
 * browser gives it its own. This replaces its list, and keeps off what would reach the network.
 */
export const PARTITIONED_STORAGE = `--disable-features=${["AimEnabled", "HttpsUpgrades", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"]}`;

export type Cookies = keyof typeof PREFERENCES;

export async function launchWith(cookies: Cookies, folder: string) {
  await mkdir(join(folder, "Default"), { recursive: true });
  const preferences = JSON.stringify({ profile: PREFERENCES[cookies] });
  await writeFile(join(folder, "Default/Preferences"), preferences);
  // The headless shell reads no preferences, so this asks for the whole browser.
  return chromium.launchPersistentContext(folder, { channel: "chromium" });
}
