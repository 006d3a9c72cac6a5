// Resident memory of a process, in MB of a million bytes.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { check } from "./check.ts";

const MB_PER_KIB = 1024 / 1e6;
const HAS_PROC = process.platform === "linux";
const SAMPLE_MS = 100;

function statusMb(pid: number, field: string): number {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const kib = status.match(new RegExp(`^${field}:\\s*(\\d+)`, "m"))?.[1];
  check(kib, `${field} in the process's status`, status);
  return Number(kib) * MB_PER_KIB;
}

export function residentMb(pid: number): number {
  if (HAS_PROC) return statusMb(pid, "VmRSS");
  const kib = execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return Number(kib) * MB_PER_KIB;
}

/** The kernel's high-water mark once `work` is done or, without /proc, the highest sample. */
export async function peakMb(pid: number, work: () => Promise<void>): Promise<number> {
  if (HAS_PROC) return work().then(() => statusMb(pid, "VmHWM"));
  const samples: number[] = [];
  const timer = setInterval(() => samples.push(residentMb(pid)), SAMPLE_MS);
  await work().finally(() => clearInterval(timer));
  return Math.max(residentMb(pid), ...samples);
}
