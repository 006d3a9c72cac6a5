import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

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
