// Stand-ins for a phone's photos: seeded gradients and grain, the same on every machine.
import { join } from "node:path";
import sharp from "sharp";
import { check } from "../lib/check.ts";

export const PHOTO = { width: 4000, height: 3000 };
const GRAIN = 16;

function pixels(): Uint8ClampedArray {
  const { width, height } = PHOTO;
  const data = new Uint8ClampedArray(width * height * 3);
  let seed = 1;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
      // Ripples of changing pitch leave some detail in a reduced copy, where the grain is gone.
      const light = 24 * Math.sin((x * y) / 40_000 + x / 90) + (seed / 2 ** 32 - 0.5) * GRAIN;
      data[at++] = 50 + (150 * x) / width + light;
      data[at++] = 60 + (120 * y) / height + light;
      data[at++] = 190 - (130 * (x + y)) / (width + height) + light;
    }
  }
  return data;
}

/** Each is a little brighter than the last, so that even their reduced copies differ. */
export async function writePhotos(folder: string, count: number): Promise<string[]> {
  const data = pixels();
  const paths: string[] = [];
  for (let n = 0; n < count; n++) {
    const path = join(folder, `photo-${n}.jpg`);
    const { size } = await sharp(data, { raw: { ...PHOTO, channels: 3 } })
      .linear(1, n)
      .jpeg({ quality: 92, optimiseCoding: false })
      .toFile(path);
    check(size >= 3e6 && size <= 5e6, "a photo of 3 to 5 MB", size);
    paths.push(path);
  }
  return paths;
}
