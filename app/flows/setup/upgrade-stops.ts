/** The past calls that new starters stop. The gate allows an upgrade no more of them than any other change. */
import { groupBy } from "../../core/base/collections.ts";
import { stopBudget } from "../../core/gate/proof/corpus-finding.ts";
import { type ChangedCall, corpusImpactOf } from "../../core/gate/proof/corpus-impact.ts";
import { labelOf, withLabels } from "../../core/gate/proof/right-stops.ts";
import { type Files, type TreeFile, withEdits } from "../../core/records/files.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";

export type AskRightStops = (stops: readonly ChangedCall[]) => Promise<ChangedCall[]>;

interface Settled {
  files: Files;
  /** The new stops that nobody has called right, if the gate would refuse so many. */
  refused: ChangedCall[];
}

/** Asks which new stops are right, where the gate would refuse them and there is a person to ask. */
export async function settleNewStops(before: Snapshot, files: Files, ask?: AskRightStops): Promise<Settled> {
  const after = parseSnapshot(files);
  const { stopped, calls } = corpusImpactOf(before, after, undefined);
  const overBudget = (stops: ChangedCall[]): ChangedCall[] =>
    stops.length > stopBudget(before.config.replay, calls) ? stops : [];
  const open = overBudget(stopped.filter(({ labelled }) => !labelled));
  const right = (await ask?.(open)) ?? [];
  const labelled = [...groupBy(right, ({ key }) => after.controls.get(key)?.path ?? "")].map(
    ([path, stops]) => [path, withLabels(files.get(path) as TreeFile, path, stops.map(labelOf))] as const,
  );
  return {
    files: withEdits(files, new Map(labelled)),
    refused: overBudget(open.filter((stop) => !right.includes(stop))),
  };
}
