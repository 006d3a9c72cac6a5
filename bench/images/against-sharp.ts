// Resizing and converting a 12-megapixel JPEG, from a file to a file: Hopwire beside sharp.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import sharp, { type Sharp } from "sharp";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { untilIdle } from "../lib/cpu.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { elapsedMs, median } from "../lib/measure.ts";
import { type Server, withFolder, withServer } from "../lib/process.ts";
import { download, type Media, run, upload } from "../lib/runs.ts";
import { addNode, build, connect } from "../lib/workflows.ts";
import { PHOTO, writePhotos } from "./photo.ts";

interface Case {
  name: string;
  /** Timed photos; one more goes first, to warm up. */
  samples: number;
  nodes: { kind: string; settings: object }[];
  pipeline(image: Sharp): Sharp;
  format: string;
  width: number;
}

interface Sample {
  ms: number;
  output: Buffer;
}

const TO_WEBP = { kind: "convert", settings: { format: "webp", quality: 85 } };
const CASES: Case[] = [
  {
    name: "image-resize-jpeg",
    samples: 7,
    nodes: [{ kind: "resize", settings: { width: 1024 } }],
    pipeline: (image) => image.resize(1024).jpeg({ quality: 92, chromaSubsampling: "4:4:4" }),
    format: "jpeg",
    width: 1024,
  },
  {
    name: "image-convert-webp",
    samples: 3,
    nodes: [TO_WEBP],
    pipeline: (image) => image.webp({ quality: 85 }),
    format: "webp",
    width: PHOTO.width,
  },
  {
    name: "image-resize-convert",
    samples: 7,
    nodes: [{ kind: "resize", settings: { width: 1600 } }, TO_WEBP],
    pipeline: (image) => image.resize(1600).webp({ quality: 85 }),
    format: "webp",
    width: 1600,
  },
];

// With glibc, sharp defaults to one thread for each image. Then it also gets a try with all cores.
const THREADS = new Map([["sharp", sharp.concurrency()]]);
if (sharp.concurrency() < availableParallelism()) {
  THREADS.set("sharp on all cores", availableParallelism());
}

async function withHopwire({ port, pid }: Server, { nodes }: Case, path: string): Promise<Sample> {
  const { asset } = await upload(port, readFileSync(path));
  const chain = [
    { kind: "image", settings: { asset } },
    ...nodes,
    { kind: "output", settings: {} },
  ];
  const { id } = await build(port, [
    ...chain.map(({ kind, settings }) => addNode(kind, kind, settings)),
    ...chain.slice(1).map(({ kind }, n) => connect(chain[n]?.kind as string, kind)),
  ]);
  await untilIdle(pid);
  const start = performance.now();
  const reply = await run<Media>(port, id);
  const ms = performance.now() - start;
  const result = reply.outputs.output?.[0];
  check(result && reply.cached === 0 && reply.ran >= nodes.length, "an uncached result", reply);
  const output = await download(port, result);
  // Whatever the server does afterwards must not take cores from sharp.
  await untilIdle(pid);
  return { ms, output };
}

async function withSharp(
  threads: number,
  { pipeline, format }: Case,
  path: string,
): Promise<Sample> {
  sharp.concurrency(threads);
  const target = `${path}.out.${format}`;
  const ms = await elapsedMs(() => pipeline(sharp(path)).toFile(target));
  return { ms, output: readFileSync(target) };
}

async function checkOutput(who: string, { format, width }: Case, output: Buffer): Promise<void> {
  const meta = await sharp(output).metadata();
  const got = `${meta.format} ${meta.width}x${meta.height}`;
  const expected = `${format} ${width}x${(width * PHOTO.height) / PHOTO.width}`;
  check(got === expected, `${expected} from ${who}`, got);
  const chroma = meta.chromaSubsampling;
  check(format !== "jpeg" || chroma === "4:4:4", `4:4:4 chroma from ${who}`, { chroma });
}

/** The contenders take turns on each photo, so that a busy moment falls on them alike. */
async function measure(server: Server, job: Case, photos: string[]): Promise<Row> {
  const times = new Map<string, number[]>();
  const bytes = new Map<string, number>();
  const record = async (who: string, { ms, output }: Sample): Promise<void> => {
    await checkOutput(who, job, output);
    times.set(who, [...(times.get(who) ?? []), ms]);
    bytes.set(who, output.length);
  };
  for (const path of photos.slice(0, job.samples + 1)) {
    await record("Hopwire", await withHopwire(server, job, path));
    for (const [who, threads] of THREADS) await record(who, await withSharp(threads, job, path));
  }
  // An encoder can buy speed with a larger file or a poorer picture, so the sizes are shown.
  const sizes = [...bytes].map(([who, size]) => `${who} ${Math.round(size / 1000)} kB`).join(", ");
  console.error(`  ${job.name}: ${sizes}`);
  const alike = Math.max(...bytes.values()) <= 1.5 * Math.min(...bytes.values());
  check(alike, "files of about the same size", sizes);
  const figure = (who: string): number => median(times.get(who)?.slice(1) ?? []);
  const peers = Object.fromEntries([...THREADS.keys()].map((who) => [who, figure(who)]));
  return { name: job.name, unit: "ms", better: "lower", ours: figure("Hopwire"), peers };
}

export const benchmark: Benchmark = {
  rows: CASES.map(({ name }) => name),
  run: () =>
    withFolder(async (folder) => {
      sharp.cache(false);
      const photos = await writePhotos(folder, 1 + Math.max(...CASES.map((job) => job.samples)));
      const rows: Row[] = [];
      for (const job of CASES) {
        rows.push(
          await withServer(await hopwireServer(), (server) => measure(server, job, photos)),
        );
      }
      return rows;
    }),
};
