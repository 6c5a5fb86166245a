import validRange from "semver/ranges/valid.js";
import { type Diagnostic, error, warning } from "../base/diagnostics.ts";
import type { Control } from "../records/snapshot.ts";
import { checkGlobs, type Locate } from "./check-matcher.ts";

/** For a policy or a skill. */
export function checkRollout(control: Control): Diagnostic[] {
  const { stage, scope = {} } = control.record.rollout;
  const at: Locate = (...field) => control.locate("rollout", "scope", ...field);
  const found = (["workspaces", "projects", "users", "agents", "models"] as const).flatMap((key) =>
    checkGlobs(scope[key], (...field) => at(key, ...field)),
  );
  if (scope.runtime_version !== undefined && validRange(scope.runtime_version) === null) {
    const message = `"${scope.runtime_version}" is not a range of versions.`;
    found.push(
      error(at("runtime_version"), "bad-range", message, 'Write one such as ">=0.2.0" or "^1.0.0".'),
    );
  }
  if (scope.from !== undefined && scope.until !== undefined && scope.from > scope.until) {
    const message = `This scope ends on ${scope.until}, before it begins on ${scope.from}.`;
    found.push(error(at("until"), "empty-scope", message, "Put until on or after from."));
  }
  if (stage === "enforced" && (scope.percent ?? 100) < 100) {
    const message = `The stage is enforced, but only for ${scope.percent}% of sessions.`;
    found.push(warning(at("percent"), "partly-enforced", message, "Remove percent, or use stage: canary."));
  }
  return found;
}
