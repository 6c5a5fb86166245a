import { result, type Result } from "../../base/result.ts";
import { series } from "../../base/words.ts";
import { predecessorOf, type ControlChange } from "../../changes/changes.ts";
import { versionsOf } from "../../changes/control-state.ts";
import { widerPermissions, widerScope } from "../../changes/permissions.ts";
import type { SkillControl } from "../../records/snapshot.ts";
import { check, held, noted } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";

/** Naming is the point: a wider permission is for a security owner to refuse, under `approvals`. */
export function checkPermissions({ changes }: Proposal): Result {
  const findings = changes.controls.flatMap((change) =>
    versionsOf(change.after).flatMap((control) => (control.kind === "skill" ? judge(change, control) : [])),
  );
  return check("permissions", findings, { idle: "No skill is added or changed." });
}

function judge(change: ControlChange, skill: SkillControl): Result[] {
  const predecessor = predecessorOf(change, skill);
  const before = predecessor?.kind === "skill" ? predecessor.record : undefined;
  const wider = [
    ...widerPermissions(before, skill.record),
    ...(before ? widerScope(before, skill.record) : []),
  ];
  const [first] = wider;
  if (!first) return [held("no-wider", `${skill.key} gains no permission.`)];
  const { diagnostics, reason } = noted({
    code: "wider",
    at: skill.locate(...first.field),
    reason: `${skill.key} ${before ? "now " : ""}${series(wider.map(({ phrase }) => phrase))}.`,
    hint: "Check that it needs this.",
  });
  return [result("wider", "pass", reason, { diagnostics, warning: true })];
}
