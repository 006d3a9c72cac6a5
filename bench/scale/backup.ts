// `hopwire backup` and `hopwire restore`, of any fixture.
import { join } from "node:path";
import { hopwireCommand, hopwireServer } from "../lib/hopwire.ts";
import { elapsedMs, median, repeat } from "../lib/measure.ts";
import { withFolder, withServerIn } from "../lib/process.ts";
import { FEW, type Jobs } from "./sizes.ts";

export interface Install {
  dataDir: string;
  /** Checks that the server on this port has all of the fixture. */
  checkWhole(port: number): Promise<void>;
}

type Step = "backup" | "restore";

/** Only a restore that serves everything again shows that a backup was whole. */
function roundTrip({ dataDir, checkWhole }: Install): Promise<Record<Step, number>> {
  return withFolder(async (folder) => {
    const [file, restored] = [join(folder, "backup.zip"), join(folder, "restored")];
    const backup = await elapsedMs(() => hopwireCommand(dataDir, "backup", file));
    const restore = await elapsedMs(() => hopwireCommand(restored, "restore", file));
    await withServerIn(restored, await hopwireServer(), ({ port }) => checkWhole(port));
    return { backup, restore };
  });
}

async function medianOf(step: Step, install: Install): Promise<number> {
  return median(await repeat(FEW, async () => (await roundTrip(install))[step]));
}

export const backupJobs = {
  "cli-backup": (install) => medianOf("backup", install),
  "cli-restore": (install) => medianOf("restore", install),
} satisfies Jobs<Install>;
