// Picks benchmarks, runs them one at a time and reports. A new one is a file and a line below.
import { accessSync, constants, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Benchmark, Row } from "./lib/benchmark.ts";
import { callerPath, HOPWIRE_BIN } from "./lib/paths.ts";
import { json, table } from "./lib/report.ts";

const BENCHMARKS: { benchmark: Benchmark }[] = [
  await import("./turns/against-peers.ts"),
  await import("./turns/large-workflow.ts"),
  await import("./edits/latency.ts"),
  await import("./runs/throughput.ts"),
  await import("./runs/plan.ts"),
  await import("./runs/long-list.ts"),
  await import("./images/against-sharp.ts"),
  await import("./postgres/turns-and-edits.ts"),
  await import("./footprint/server.ts"),
  await import("./footprint/interactive.ts"),
  await import("./footprint/download.ts"),
  await import("./chatbots/crowd.ts"),
  await import("./chatbots/long-thread.ts"),
  await import("./files/large-import.ts"),
  ...(await import("./scale/subjects.ts")).benchmarks.map((benchmark) => ({ benchmark })),
  await import("./canvas/against-react-flow.ts"),
  await import("./canvas/edits.ts"),
  await import("./canvas/tidy.ts"),
];

const NAMES_SHOWN = 4;

const USAGE = `Usage: scripts/bench [--only PREFIX] [--json FILE] [--no-react-flow]

  --only PREFIX     measure only the rows whose names begin with PREFIX
  --json FILE       also write rows of {name, unit, ours, peer, ratio}
  --no-react-flow   leave out the canvas's peer, which takes most of the time

  HOPWIRE_BIN             the binary to measure, in place of target/release/hopwire
  HOPWIRE_CHROMIUM        the browser
  HOPWIRE_BENCH_POSTGRES  postgres://USER@HOST:PORT, where psql may make and drop databases;
                          adds the postgres- rows`;

async function main(): Promise<void> {
  const { values: flags } = parseArgs({
    options: {
      only: { type: "string" },
      json: { type: "string" },
      "no-react-flow": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);

  const wanted = (name: string): boolean => name.startsWith(flags.only ?? "");
  const all = BENCHMARKS.map((module) => module.benchmark);
  const chosen = all.filter((benchmark) => benchmark.rows.some(wanted));
  if (chosen.length === 0) {
    const names = all.flatMap((benchmark) => benchmark.rows).join(", ");
    throw new Error(`No row begins with "${flags.only}". The rows are: ${names}.`);
  }
  accessSync(HOPWIRE_BIN, constants.X_OK);

  const rows: Row[] = [];
  const choice = { wanted, reactFlow: !flags["no-react-flow"] };
  try {
    for (const benchmark of chosen) {
      const names = benchmark.rows.filter(wanted);
      const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
      console.error(`Measuring ${names.slice(0, NAMES_SHOWN).join(", ")}${more}`);
      rows.push(...(await benchmark.run(choice)).filter((row) => wanted(row.name)));
    }
  } finally {
    // A late failure should not cost the minutes of figures before it.
    if (rows.length > 0) {
      console.log(table(rows));
      if (flags.json) writeFileSync(callerPath(flags.json), json(rows));
    }
  }
}

try {
  await main();
} catch (error) {
  console.error(`bench: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
