// `hopwire import` and `hopwire run`, on any workflow file.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "../lib/check.ts";
import { hopwireCommand, hopwireServer } from "../lib/hopwire.ts";
import { median, repeat } from "../lib/measure.ts";
import { withFolder, withServerIn } from "../lib/process.ts";
import type { Imported } from "../lib/workflows.ts";
import { checkedMs, FEW } from "./sizes.ts";

export interface WorkflowFile {
  name: string;
  bytes: Buffer;
}

/** The median of `time`, which each time gets the file in a new folder. */
async function medianInFolders(
  { name, bytes }: WorkflowFile,
  time: (path: string, folder: string) => Promise<number>,
): Promise<number> {
  const once = (folder: string): Promise<number> => {
    writeFileSync(join(folder, name), bytes);
    return time(join(folder, name), folder);
  };
  return median(await repeat(FEW, () => withFolder(once)));
}

/** Into an empty data folder, so that no file is there already. */
export function importMs(
  file: WorkflowFile,
  checkCopy: (port: number, copy: Imported) => Promise<void>,
): Promise<number> {
  return medianInFolders(file, (path, folder) => {
    const dataDir = join(folder, "data");
    return checkedMs(
      () => hopwireCommand(dataDir, "import", path, "--json"),
      async (printed) =>
        withServerIn(dataDir, await hopwireServer(), ({ port }) =>
          checkCopy(port, JSON.parse(printed)),
        ),
    );
  });
}

/** The run must write `count` different files. Without `cachedIn`, its data folder is empty. */
export function runMs(file: WorkflowFile, count: number, cachedIn?: string): Promise<number> {
  return medianInFolders(file, (path, folder) =>
    checkedMs(
      () =>
        hopwireCommand(cachedIn ?? join(folder, "data"), "run", path, "--out", join(folder, "out")),
      (printed) => {
        const paths = printed.trim().split("\n");
        const { size } = new Set(paths.map((result) => readFileSync(result, "latin1")));
        check(size === count, `${count} different results`, size);
      },
    ),
  );
}
