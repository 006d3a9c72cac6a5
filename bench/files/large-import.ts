// A Node Banana file of 300 MB, nearly all of it inline pictures. The server should hold few at once.
import { createCipheriv } from "node:crypto";
import sharp from "sharp";
import type { Benchmark, Row } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { post } from "../lib/http.ts";
import { peakMb } from "../lib/memory.ts";
import { withServer } from "../lib/process.ts";
import { download, type Media } from "../lib/runs.ts";
import { type Imported, importFile } from "../lib/workflows.ts";

const BYTES = 300e6;
const RAW = { width: 1024, height: 1024, channels: 3 } as const;
const [TIME, MEMORY] = ["import-300mb-time", "import-300mb-memory"];

/** Seeded noise, so that no two are alike and each is a PNG of 3 MB. */
function picture(seed: number): Promise<Buffer> {
  const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16));
  const pixels = noise.update(Buffer.alloc(RAW.width * RAW.height * RAW.channels));
  return sharp(pixels, { raw: RAW }).png({ compressionLevel: 1 }).toBuffer();
}

/** Pairs of a prompt and a generator that has run. */
async function project(): Promise<{ file: Buffer; pairs: number }> {
  const [nodes, edges]: [object[], object[]] = [[], []];
  for (let n = 0, bytes = 0; bytes < BYTES; n++) {
    const outputImage = `data:image/png;base64,${(await picture(n)).toString("base64")}`;
    const [source, target, y] = [`prompt-${n}`, `shot-${n}`, n * 400];
    const data = { model: "nano-banana", aspectRatio: "1:1", outputImage };
    nodes.push(
      { id: source, type: "prompt", position: { x: 0, y }, data: { prompt: `Lamp ${n}` } },
      { id: target, type: "nanoBanana", position: { x: 400, y }, data },
    );
    edges.push({ source, target, sourceHandle: "text", targetHandle: "text" });
    bytes += outputImage.length;
  }
  return { file: Buffer.from(JSON.stringify({ version: 1, nodes, edges })), pairs: edges.length };
}

async function checkPictures(port: number, imported: Imported, pairs: number): Promise<void> {
  check(imported.nodes === 2 * pairs && imported.problems.length === 0, "every node", imported);
  for (let n = 0; n < pairs; n++) {
    const { rows } = await post<{ rows: { items: Media[] }[] }>(port, "/api/runs/results", {
      workflow_id: imported.id,
      node: `shot-${n}`,
    });
    const kept = rows[0]?.items[0];
    check(kept && (await download(port, kept)).equals(await picture(n)), `picture ${n}`, rows);
  }
}

export const benchmark: Benchmark = {
  rows: [TIME, MEMORY],
  async run(): Promise<Row[]> {
    const { file, pairs } = await project();
    return withServer(await hopwireServer(), async ({ port, pid }) => {
      const start = performance.now();
      const importing = importFile(port, file);
      const mb = await peakMb(pid, async () => void (await importing));
      const seconds = (performance.now() - start) / 1000;
      await checkPictures(port, await importing, pairs);
      return [
        { name: TIME, unit: "s", better: "lower", ours: seconds },
        { name: MEMORY, unit: "MB", better: "lower", ours: mb },
      ];
    });
  },
};
