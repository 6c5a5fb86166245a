/** What a change claims about its rules, with the verdicts of the base and of the head on each claim. */
import { groupBy } from "../../base/collections.ts";
import type { Location } from "../../base/diagnostics.ts";
import { canonicalJson, sameJson } from "../../base/json.ts";
import type { Changes, ControlChange } from "../../changes/changes.ts";
import { inForce, isEnabled, stateOf, versionsOf } from "../../records/control-state.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { constraintIdOf } from "../../records/constraint.ts";
import type { Incident } from "../../records/incident.ts";
import { claimsFix, isRuleFix } from "../../records/links.ts";
import { type Rule, withoutLeeway } from "../../records/rule.ts";
import type { Control, Filed, PolicyControl, Snapshot } from "../../records/snapshot.ts";
import { withEnforcedCentral, controlsInForce, policySetOf } from "../../replay/in-force.ts";
import { judgeIncident, type IncidentOutcome } from "../../replay/incidents.ts";

/** That a policy fixes an incident. */
export interface Claim {
  policy: PolicyControl;
  incident: Filed<Incident>;
  /** `new`: this change first makes it. `renewed`: it closes the incident or adds a fix. `standing`: the base made it. */
  age: "new" | "renewed" | "standing";
  base: IncidentOutcome;
  head: IncidentOutcome;
}

/** A policy whose rules come into force with this change. */
export interface PolicyRevision {
  policy: PolicyControl;
  /** The version that the base has in force. */
  previous?: PolicyControl;
  /** The incidents that it is for. Without any, its new tests must make the case. */
  claims: Claim[];
}

export interface Proof {
  before: PolicySet;
  after: PolicySet;
  revisions: PolicyRevision[];
  /** Every claim that the change touches, whether or not the rules change. */
  claims: Claim[];
}

export function proofOf(base: Snapshot, head: Snapshot, changes: Changes): Proof {
  const [before, after] = [policySetOf(withEnforcedCentral(base)), policySetOf(withEnforcedCentral(head))];
  const touched = new Set([
    ...changes.controls.map(({ ref }) => ref),
    ...changes.incidents.map(({ id }) => id),
  ]);
  const incidents = [...head.incidents.values()].filter(({ record }) => record.status !== "dismissed");
  const changed = incidents.filter(({ record }) => touched.has(record.incident_id));
  const claims = controlsInForce(head).flatMap((policy) =>
    (touched.has(policy.ref) ? incidents : changed)
      .filter(({ record }) => isRuleFix(record, policy))
      .map((incident): Claim => ({
        policy,
        incident,
        age: ageOf(incident.record, policy, base),
        base: judgeIncident(before, head, incident.record),
        head: judgeIncident(after, head, incident.record),
      })),
  );
  const claimsByRef = groupBy(claims, ({ policy }) => policy.ref);
  const revisions = changes.controls.flatMap((change): PolicyRevision[] => {
    const [previous, policy] = [asPolicy(inForce(change.before)), asPolicy(inForce(change.after))];
    if (!policy || !bringsRules(change, policy, previous)) return [];
    const mine = (claimsByRef.get(change.ref) ?? []).filter(
      (claim) => claim.age === "new" || isRepaired(claim),
    );
    return [{ policy, previous, claims: mine }];
  });
  return { before, after, revisions, claims };
}

export function asPolicy(control: Control | undefined): PolicyControl | undefined {
  return control?.kind === "policy" ? control : undefined;
}

/** Lists the constraints whose cases judge a policy. It cannot leave them behind by naming another than it did, or than its incident does. */
export function constraintsOf({ policy, previous, claims }: PolicyRevision): string[] {
  return [policy, previous, ...claims.map(({ incident }) => incident)]
    .flatMap((filed) => filed?.record.constraint_id ?? [])
    .map(constraintIdOf);
}

export function isRepaired({ base, head }: Claim): boolean {
  return base.status === "wrong" && head.status === "right";
}

/** Returns where the claim is written: in the incident's `fixes`, or else in the policy's `origin`. */
export function locateClaim({ incident, policy }: Claim): Location {
  const fix = incident.record.fixes.findLastIndex(({ control }) => control === policy.ref);
  if (fix >= 0) return incident.locate("fixes", fix, "control");
  return policy.locate(
    "origin",
    "incident_ids",
    policy.record.origin.incident_ids.indexOf(incident.record.incident_id),
  );
}

/** What replay can tell of a rule. It cannot see names, messages or leeway, nor tell `deny` from `ask`. */
function substanceOf(rule: Rule): string {
  const { id: _id, message: _message, decision, ...rest } = withoutLeeway(rule);
  return canonicalJson({ ...rest, stops: decision !== "warn" });
}

/** Only taking rules away, or going back from a next version to the live one, leaves nothing to prove. */
function bringsRules({ before }: ControlChange, policy: PolicyControl, previous?: PolicyControl): boolean {
  if (versionsOf(before).some((control) => isEnabled(control) && control.hash === policy.hash)) return false;
  const known = previous?.record.rules.map(substanceOf) ?? [];
  return policy.record.rules.some((rule) => !known.includes(substanceOf(rule)));
}

export function hasSameRules(a: PolicyControl | undefined, b: PolicyControl | undefined): boolean {
  return sameJson(a?.record.rules.map(substanceOf) ?? [], b?.record.rules.map(substanceOf) ?? []);
}

function ageOf(incident: Incident, policy: PolicyControl, base: Snapshot): Claim["age"] {
  const was = base.incidents.get(incident.incident_id)?.record;
  const enabled = versionsOf(stateOf(base, policy.ref)).filter(isEnabled);
  const made = was && enabled.some((control) => isRuleFix(was, control));
  // An incident that comes back after a rollback names the fix that failed. It does not claim that it works.
  const restored = !was && incident.status === "reopened" && enabled.some(({ hash }) => hash === policy.hash);
  if (restored) return "standing";
  if (!made) return "new";
  const closes = claimsFix(incident) && was.status !== incident.status;
  return closes || incident.fixes.length > was.fixes.length ? "renewed" : "standing";
}
