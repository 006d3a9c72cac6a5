// Importing a large workflow on the command line.
import { importMs } from "../cli.ts";
import type { Jobs } from "../sizes.ts";
import type { Nodes } from "./fixture.ts";

export const jobs: Jobs<Nodes> = {
  "cli-import": ({ json, checkCopy }) => importMs({ name: "nodes.json", bytes: json }, checkCopy),
};
