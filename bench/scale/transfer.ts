// Exporting a large workflow in both forms, and importing each again.
import type { Benchmark } from "../lib/benchmark.ts";
import { check } from "../lib/check.ts";
import { hopwireServer } from "../lib/hopwire.ts";
import { send } from "../lib/http.ts";
import { withServer } from "../lib/process.ts";
import { create, type Imported, importFile } from "../lib/workflows.ts";
import { atTwoSizes, medianMs } from "./sizes.ts";

const JOBS = ["export-json", "export-zip", "import-json", "import-zip"] as const;

async function measure(nodes: number): Promise<Record<(typeof JOBS)[number], number>> {
  return withServer(await hopwireServer(), async ({ port }) => {
    const { id } = await create(port, nodes);
    const exported = (of: string, form: string) => send(port, `/w/${of}/export.${form}`);
    const [json, zip] = [await exported(id, "json"), await exported(id, "zip")];
    check(JSON.parse(String(json)).nodes.length === nodes, `${nodes} nodes`, json.length);
    const checkCopy = async (copy: Imported): Promise<void> => {
      const isSame = (await exported(copy.id, "json")).equals(json);
      check(copy.id !== id && isSame && copy.problems.length === 0, "an exact copy", copy);
    };
    return {
      "export-json": await medianMs(
        () => exported(id, "json"),
        (again) => check(again.equals(json), "the same JSON each time", again.length),
      ),
      "export-zip": await medianMs(
        () => exported(id, "zip"),
        async (again) => checkCopy(await importFile(port, again)),
      ),
      "import-json": await medianMs(() => importFile(port, json), checkCopy),
      "import-zip": await medianMs(() => importFile(port, zip), checkCopy),
    };
  });
}

export const benchmark: Benchmark = atTwoSizes("nodes", 200, [...JOBS], measure);
