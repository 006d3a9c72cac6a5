// Files to upload.

import type { Locator } from "@playwright/test";

const ORANGE_SQUARE =
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mN4kGCAFTEMLQkAHuRcAQuPYMkAAAAASUVORK5CYII=";

export const PICTURE = {
  name: "square.png",
  mimeType: "image/png",
  buffer: Buffer.from(ORANGE_SQUARE, "base64"),
};
export const NOT_A_PICTURE = { ...PICTURE, buffer: Buffer.from("Plain text") };

/** Clicks something that opens the file dialog, and chooses the file there. */
export async function choose(opener: Locator, file: typeof PICTURE) {
  const [chooser] = await Promise.all([opener.page().waitForEvent("filechooser"), opener.click()]);
  await chooser.setFiles(file);
}
