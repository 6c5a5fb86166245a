/** Which live trials speak for a fix that replay cannot prove. */
import type { Result } from "../../base/result.ts";
import { hasLapsed } from "../../base/time.ts";
import { evaluateTrial, type TrialEvidence } from "../../evidence/trial.ts";
import type { Incident } from "../../records/incident.ts";
import { isLinked, isRuleFix } from "../../records/links.ts";
import type { Control, Filed } from "../../records/snapshot.ts";
import { held, passedWithNote, refused, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";

/** Judges an incident's fix by its trials, if any is of the fix as it stands. Harm in one outweighs any that pass. */
export function judgeByTrials(incident: Filed<Incident>, proposal: Proposal): Result | undefined {
  const { incident_id: id } = incident.record;
  const verdicts = (proposal.trials ?? [])
    .filter((trial) => trial.incident_ids.includes(id) && isOfFix(trial, incident.record, proposal))
    .map((trial) => ({ trial, ...evaluateTrial(trial, proposal.base.config.canary.confidence) }));
  const [deciding] = ["fail", "pass", "inconclusive"].flatMap((wanted) =>
    verdicts.filter(({ status }) => status === wanted),
  );
  if (!deciding) return undefined;

  const { trial, status } = deciding;
  const among = verdicts.length > 1 ? `, one of ${verdicts.length} for this fix` : "";
  const agent = [trial.agent, trial.model].filter(Boolean).join(" with ");
  const reason = `Trial ${trial.trial_id} of ${id}, on ${agent}${among}. ${deciding.reason}`;
  if (status === "pass") {
    const control = triedControl(trial, incident.record, proposal);
    if (control?.record.rollout.stage !== "canary") return held("resolved", reason);
    return passedWithNote({
      code: "resolved-by-canary",
      at: incident.locate("status"),
      reason: `${reason} ${control.key} is still a canary, so only its cohort has the fix.`,
      hint: `Promote it: "thymus promote ${control.ref}".`,
    });
  }
  // A route has no content hash, so a harmful trial counts for as long as the incident keeps that `ref`.
  const change = "ref" in trial.fix ? 'Change the route, give it another "ref"' : "Change the fix";
  return (status === "fail" ? refused : unproven)({
    code: "not-resolved",
    at: incident.locate("status"),
    reason,
    hint: `${status === "fail" ? `${change}, and run the trial again` : "Run a larger trial, and publish it"}. Until then, write "status: mitigated".`,
  });
}

function isOfFix(trial: TrialEvidence, incident: Incident, proposal: Proposal): boolean {
  const { fix } = trial;
  return "ref" in fix
    ? incident.fixes.some(({ type, ref }) => type === "model_route_change" && ref === fix.ref)
    : triedControl(trial, incident, proposal) !== undefined;
}

function triedControl(
  { fix }: TrialEvidence,
  incident: Incident,
  { head, now }: Proposal,
): Control | undefined {
  if ("ref" in fix) return undefined;
  return [...head.controls.values()].find((control) => {
    const { rollout, expires_at } = control.record;
    const isLive =
      rollout.stage === "enforced" || (rollout.stage === "canary" && !hasLapsed(rollout.scope?.until, now));
    return (
      control.ref === fix.control &&
      control.hash === fix.content_hash &&
      isLive &&
      !hasLapsed(expires_at, now) &&
      isLinked(incident, control) &&
      !isRuleFix(incident, control)
    );
  });
}
