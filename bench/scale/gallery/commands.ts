// Importing a large gallery with its pictures, and making it, on the command line.
import { check } from "../../lib/check.ts";
import { exported } from "../../lib/workflows.ts";
import { importMs, runMs, type WorkflowFile } from "../cli.ts";
import type { Jobs } from "../sizes.ts";
import { checkPicturesZip, type Gallery, picturesZip } from "./fixture.ts";

async function fileOf({ port, id }: Gallery, form: "json" | "zip"): Promise<WorkflowFile> {
  return { name: `cards.${form}`, bytes: await exported(port, id, form) };
}

export const jobs: Jobs<Gallery> = {
  "cli-import": async (gallery) =>
    importMs(await fileOf(gallery, "zip"), async (port, copy) => {
      check(copy.problems.length === 0, "everything to carry over", copy);
      checkPicturesZip(await picturesZip(port, copy.id), gallery.count);
    }),
  "cli-run": async (gallery) => runMs(await fileOf(gallery, "json"), gallery.count),
  "cli-run-cached": async (gallery) =>
    runMs(await fileOf(gallery, "json"), gallery.count, gallery.dataDir),
};
