// Graph text of many different texts, each wired to an output, and all with the same title.
import type { WorkflowFile } from "../cli.ts";
import type { WithFixture } from "../sizes.ts";

export interface Outputs {
  file: WorkflowFile;
  count: number;
}

const pair = (n: number): string =>
  `t${n} = text(text: "Offer ${n}")\no${n} = output(value: t${n})`;

export const withOutputs: WithFixture<Outputs> = (count, use) => {
  const text = Array.from({ length: count }, (_, n) => pair(n)).join("\n");
  return use({ file: { name: "outputs.txt", bytes: Buffer.from(text) }, count });
};
