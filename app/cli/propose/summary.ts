/** The last lines of a proposal, which its files would otherwise bury: the rule, and what to do next. */
import { changesBetween } from "../../core/changes/changes.ts";
import { describeChanges } from "../../core/changes/describe.ts";
import type { FixPlan } from "../../core/drafting/fix.ts";
import { constraintIdOf } from "../../core/records/constraint.ts";
import { withEdits } from "../../core/records/files.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Proposed } from "../../flows/proposals/propose-change.ts";
import type { Matter } from "../../flows/proposals/propose-fix.ts";
import { plainText } from "../../report/diagnostics.ts";

export function summariseRule({ snapshot, filed, constraint }: Matter, plan: FixPlan): string {
  const id = constraintIdOf(filed?.record.constraint_id ?? "");
  const { statement = plan.subject } = constraint ?? snapshot.constraints.get(id)?.record ?? {};
  const changes = changesBetween(snapshot, parseSnapshot(withEdits(snapshot.files, plan.controls)));
  return plainText([`Rule: ${statement}`, ...describeChanges(changes).map((line) => `  ${line}`)].join("\n"));
}

export function nextStepOf({ branch, gate, pullRequest }: Proposed): string {
  if (gate.status !== "pass") return plainText(`Next: settle what the gate found, on ${branch}`);
  return plainText(`Next: review and merge ${pullRequest?.url ?? branch}`);
}
