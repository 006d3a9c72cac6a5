// Turns rows into the table and the JSON file.
import type { Row } from "./benchmark.ts";

/** Compares with the best peer, so that a ratio above 1 is always in our favour. */
function compare({ better, ours, peers = {} }: Row): { peer: number | null; ratio: number | null } {
  const figures = Object.values(peers);
  if (figures.length === 0) return { peer: null, ratio: null };
  const peer = better === "higher" ? Math.max(...figures) : Math.min(...figures);
  return { peer, ratio: better === "higher" ? ours / peer : peer / ours };
}

function figure(value: number | null): string {
  if (value === null) return "-";
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

export function table(rows: Row[]): string {
  const lines = [["Row", "Unit", "Hopwire", "Best peer", "Ratio", "Peers"]];
  for (const row of rows) {
    const { peer, ratio } = compare(row);
    const peers = Object.entries(row.peers ?? {}).map(([name, n]) => `${name} ${figure(n)}`);
    lines.push([row.name, row.unit, ...[row.ours, peer, ratio].map(figure), peers.join(", ")]);
  }
  const pad = (cell: string, column: number): string => {
    const width = Math.max(...lines.map((line) => line[column]?.length ?? 0));
    return column >= 2 && column <= 4 ? cell.padStart(width) : cell.padEnd(width);
  };
  return lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

export function json(rows: Row[]): string {
  const out = rows.map((row) => ({
    name: row.name,
    unit: row.unit,
    ours: row.ours,
    ...compare(row),
  }));
  return `${JSON.stringify(out, null, 2)}\n`;
}
