import { type Diagnostic, warning } from "../base/diagnostics.ts";
import { SCOPE_LISTS } from "../records/fields.ts";
import type { Control } from "../records/snapshot.ts";
import { checkGlobs, type Locate } from "./check-patterns.ts";

/** Checks the rollout of a policy or a skill. */
export function checkRollout(control: Control): Diagnostic[] {
  const { stage, scope = {} } = control.record.rollout;
  const at: Locate = (...field) => control.locate("rollout", "scope", ...field);
  const found = SCOPE_LISTS.flatMap((key) => checkGlobs(scope[key], (...field) => at(key, ...field)));
  if (stage === "enforced" && (scope.percent ?? 100) < 100) {
    const message = `The stage is enforced, but only for ${scope.percent}% of sessions.`;
    found.push(warning(at("percent"), "partly-enforced", message, "Remove percent, or use stage: canary."));
  }
  if (stage !== "enforced" && control.record.rollout.waive_canary !== undefined) {
    const message = `The stage is ${stage}, so there is no canary to waive.`;
    const hint = 'Write "waive_canary" in the change that makes it enforced: it covers no later one.';
    found.push(warning(control.locate("rollout", "waive_canary"), "idle-waiver", message, hint));
  }
  return found;
}
