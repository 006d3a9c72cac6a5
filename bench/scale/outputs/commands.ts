// Running a workflow of many outputs on the command line.
import { runMs } from "../cli.ts";
import type { Jobs } from "../sizes.ts";
import type { Outputs } from "./fixture.ts";

export const jobs: Jobs<Outputs> = {
  "cli-run": ({ file, count }) => runMs(file, count),
};
