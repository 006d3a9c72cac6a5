import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const MS_PER_TICK = 10;

/** User and system CPU time that a process has used, over all its threads. */
export function cpuMs(pid: number): number {
  if (process.platform === "linux") {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command's name may hold spaces, so count fields from its closing bracket.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
  }
  const clock = execFileSync("ps", ["-o", "time=", "-p", String(pid)], { encoding: "utf8" });
  return clock.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}

/** Waits, for two seconds at most, until a process has finished its background work. */
export async function untilIdle(pid: number): Promise<void> {
  for (let tries = 0; tries < 50; tries++) {
    const before = cpuMs(pid);
    await sleep(4 * MS_PER_TICK);
    if (cpuMs(pid) === before) return;
  }
}
