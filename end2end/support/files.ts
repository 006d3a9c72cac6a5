// Files to upload, and files that were downloaded.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { crc32, deflateSync, inflateRawSync } from "node:zlib";
import type { Locator } from "@playwright/test";
import type { Point } from "./graph";

export type Upload = { name: string; mimeType: string; buffer: Buffer };

const ORANGE_SQUARE =
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mN4kGCAFTEMLQkAHuRcAQuPYMkAAAAASUVORK5CYII=";

export const PICTURE = {
  name: "square.png",
  mimeType: "image/png",
  buffer: Buffer.from(ORANGE_SQUARE, "base64"),
};
export const NOT_A_PICTURE = { ...PICTURE, buffer: Buffer.from("Plain text") };

/** Clicks something that opens the file dialog, and chooses the file there. */
export async function choose(opener: Locator, file: Upload) {
  const [chooser] = await Promise.all([opener.page().waitForEvent("filechooser"), opener.click()]);
  await chooser.setFiles(file);
}

/** Drops or pastes files. Playwright can do neither from outside the page. */
export async function hand(target: Locator, how: "drop" | "paste", files: Upload[], at?: Point) {
  const plain = files.map(({ buffer, ...rest }) => ({ ...rest, bytes: [...buffer] }));
  await target.evaluate(
    (element, { how, plain, at }) => {
      const data = new DataTransfer();
      for (const { bytes, name, mimeType } of plain) {
        data.items.add(new File([new Uint8Array(bytes)], name, { type: mimeType }));
      }
      const common = { bubbles: true, cancelable: true };
      element.dispatchEvent(
        how === "paste"
          ? new ClipboardEvent(how, { ...common, clipboardData: data })
          : new DragEvent(how, { ...common, dataTransfer: data, clientX: at?.x, clientY: at?.y }),
      );
    },
    { how, plain, at },
  );
}

export async function download(link: Locator) {
  const [file] = await Promise.all([link.page().waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

/** The files in a ZIP's central directory. */
function zipEntries(zip: Buffer) {
  const end = zip.lastIndexOf("PK\x05\x06");
  let at = zip.readUInt32LE(end + 16);
  return Array.from({ length: zip.readUInt16LE(end + 10) }, () => {
    const [name, extra, comment] = [28, 30, 32].map((field) => zip.readUInt16LE(at + field));
    const [start, header] = [at + 46, zip.readUInt32LE(at + 42)];
    const data = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    at = start + name + extra + comment;
    return { path: zip.toString("utf8", start, start + name), deflated: zip.subarray(data) };
  });
}

export function zipNames(zip: Buffer) {
  return zipEntries(zip).map(({ path }) => path);
}

export async function unzip(zip: Buffer, folder: string) {
  for (const { path, deflated } of zipEntries(zip)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), inflateRawSync(deflated));
  }
}

/** A square of one colour. */
export function plainPng(rgb: number[], side = 256) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, ...parts: Buffer[]) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([word(body.length - type.length), body, word(crc32(body))]);
  };
  const row = Buffer.from([0, ...Array(side).fill(rgb).flat()]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", word(side), word(side), Buffer.from([8, 2, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(side).fill(row)))),
    chunk("IEND"),
  ]);
}
