/** How a person's word that a stop of the corpus is right is written into its policy. */
import { ROOT, type TreeFile } from "../../records/files.ts";
import type { Tests } from "../../records/inline-test.ts";
import { appendTo, editRecord } from "../../records/render.ts";
import type { ChangedCall } from "./corpus-impact.ts";

type Label = Tests["right_stops"][number];

export const labelOf = ({ file, call }: ChangedCall): Label => ({ file: file.slice(ROOT.length + 1), call });

/** Writes a stop as a person would type it under `tests.right_stops`. */
export function describeLabel(stop: ChangedCall): string {
  const { file, call } = labelOf(stop);
  return `{ file: ${file}, call: ${call} }`;
}

/** Returns a policy's text with these labels added. */
export function withLabels(policy: TreeFile, path: string, labels: readonly Label[]): string {
  return editRecord(policy, (document) => appendTo(document, ["tests", "right_stops"], ...labels), path);
}
