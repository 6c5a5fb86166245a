import { startOf } from "../../base/diagnostics.ts";
import type { Result } from "../../base/result.ts";
import { dayOf, hasLapsed } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import { newBehaviour, type ControlChange } from "../../changes/changes.ts";
import { sameStanding, versionsOf } from "../../records/control-state.ts";
import { describeRollout } from "../../changes/describe.ts";
import type { RolledBack } from "../../changes/rollback.ts";
import { TOP_TIER } from "../approvals/requirements.ts";
import { check, held, noted, refused, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";

export function checkRollback(proposal: Proposal): Result {
  const { changes, rollback, base } = proposal;
  const idle = "No control changes what it does or where it applies.";
  if (rollback.proven) {
    const passed = "This is a rollback, proven from content and history.";
    return check("rollback", rollback.controls.map(describeProof), { passed, idle });
  }
  const moved = changes.controls.filter(({ before, after }) => !sameStanding(before, after));
  const findings = moved.flatMap((change) => [...faultsIn(change, proposal), wayBack(change, proposal)]);
  const [path] = moved[0]?.paths ?? [];
  if (rollback.cutOff && path) {
    const reason = `This clone is shallow, and lacks the history that would tell whether this rolls back ${rollback.cutOff.ref}.`;
    const hint = 'Run "git fetch --unshallow", or check out with "fetch-depth: 0", and run the gate again.';
    findings.push(unproven({ code: "shallow", at: startOf(path), reason, hint }));
  }
  if (rollback.because && path) {
    const reason = `This is judged as a proposal, not a rollback. ${rollback.because}`;
    const hint =
      'Get the approvals that a proposal needs. To undo only a recent change, revert it alone or run "thymus rollback".';
    findings.push(noted({ code: "not-a-rollback", at: startOf(path), reason, hint }));
  }
  const entangled = changes.files.find(({ kind }) => TOP_TIER.includes(kind));
  if (entangled && path) {
    const reason = `This also changes ${entangled.path}, so reverting it whole will not count as a rollback.`;
    const hint = 'Propose that file separately. "thymus rollback" will work either way.';
    findings.push(noted({ code: "entangled", at: startOf(entangled.path), reason, hint }));
  }
  const passed = `One person can undo it within ${count(base.config.rollback.window_days, "day")}.`;
  return check("rollback", findings, { passed, idle });
}

function describeProof({ change, how, undoes }: RolledBack): Result {
  const commit = `${undoes.sha.slice(0, 7)} of ${dayOf(undoes.time)}`;
  const what = how === "restored" ? `returns to its state before ${commit}` : `is lowered after ${commit}`;
  return held(how, `${change.ref} ${what}. Bringing it back is a new proposal.`);
}

function wayBack({ ref, before }: ControlChange, { base }: Proposal): Result {
  const versions = versionsOf(before).map(
    ({ record, kind }) => `${record.version} (${describeRollout(record.rollout, kind)})`,
  );
  const outcome = versions.length > 0 ? `returns to ${versions.join(" with next ")}` : "is removed";
  const window = count(base.config.rollback.window_days, "day");
  return held("way-back", `Revert this, or run "thymus rollback ${ref}", within ${window}: it ${outcome}.`);
}

function* faultsIn(change: ControlChange, { now }: Proposal): Generator<Result> {
  const { live } = change.before;
  if (!live) return;
  for (const control of newBehaviour(change)) {
    const replaced = [live, ...(control.next ? versionsOf(change.before) : [])].map(
      ({ record }) => record.version,
    );
    if (control.kind === "skill" && !replaced.includes(control.record.rollback_to ?? "")) {
      const stated = control.record.rollback_to;
      yield refused({
        code: "rollback-to",
        at: control.locate("rollback_to"),
        reason: `${control.key} replaces ${live.record.version}, but ${stated ? `would roll back to ${stated}` : "states no way back"}.`,
        hint: `Write "rollback_to: ${live.record.version}".`,
      });
    }
    if (hasLapsed(live.record.expires_at, now)) {
      yield noted({
        code: "expired-fallback",
        at: control.locate("version"),
        reason: `The version that ${control.key} would roll back to expired on ${live.record.expires_at}.`,
        hint: "After a rollback, nothing would be in force.",
      });
    }
  }
}
