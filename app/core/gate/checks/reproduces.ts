import type { Result } from "../../base/result.ts";
import { hasLapsed } from "../../base/time.ts";
import { series } from "../../base/words.ts";
import { testsOf, versionsOf } from "../../records/control-state.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { controlsInForce, policySetFor } from "../../replay/in-force.ts";
import { outcomeOf, stopsOf } from "../../replay/outcome.ts";
import { judgeTest, quoteTest } from "../../replay/tests.ts";
import { check, held, refused, skipped, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { locateClaim, type Claim, type PolicyRevision } from "../proof/revisions.ts";

export function checkReproduces({ base, changes, proof, now }: Proposal): Result {
  const idle = "No new rule comes into force.";
  if (proof().revisions.length === 0) return skipped("reproduces", idle);
  // A policy that this change removes, or that has expired, is no reason to refuse the one that takes its place.
  const gone = [
    ...changes.controls.filter(({ after }) => versionsOf(after).length === 0),
    ...controlsInForce(base).filter(({ record }) => hasLapsed(record.expires_at, now)),
  ].map(({ ref }) => ref);
  const staying = policySetFor(
    controlsInForce(base).filter(({ ref }) => !gone.includes(ref)),
    base.config,
  );
  const findings = proof().revisions.flatMap((revision) => {
    const claims = revision.claims.filter((claim) => !isHandedOver(claim, gone));
    if (claims.length > 0) return claims.map(judgeClaim);
    const previous = policySetFor(revision.previous ? [revision.previous] : [], base.config);
    return [judgeNewTests(revision, staying, previous, proof().after)];
  });
  return check("reproduces", findings, { idle });
}

function isHandedOver({ base }: Claim, gone: string[]): boolean {
  const stops = base.status === "right" ? stopsOf(base.verdict) : [];
  return stops.length > 0 && stops.every(({ control }) => gone.includes(control));
}

function judgeClaim(claim: Claim): Result {
  const { base, incident, policy } = claim;
  const id = incident.record.incident_id;
  if (base.status === "unjudged") {
    return unproven({
      code: "no-evidence",
      at: incident.locate("evidence"),
      reason: `${id} cannot be replayed. ${base.reason}`,
      hint: `Give its calls, as in "evidence: { calls: [git push -f] }", or record them with "thymus capture". Or do not link ${policy.ref} to it, and let its tests make the case.`,
    });
  }
  const isViolation = base.expected === "stop";
  if (base.status === "wrong") {
    return held(
      "reproduced",
      `The base ${isViolation ? "lets through" : "wrongly stops"} the call in ${id}.`,
      base.quote,
    );
  }
  const stoppers = series([...new Set(stopsOf(base.verdict).map(({ key }) => key))]);
  return refused({
    code: "not-reproduced",
    at: locateClaim(claim),
    reason: `The base already ${isViolation ? "stops" : "allows"} the call in ${id}${isViolation ? `, by ${stoppers}` : ""}.`,
    quote: base.quote,
    hint: isViolation
      ? `No new rule is needed for it. If it got through, check the stage and scope of ${stoppers}, and run "thymus doctor".`
      : "Check that the evidence names the call that was blocked.",
  });
}

function judgeNewTests(
  { policy, previous }: PolicyRevision,
  base: PolicySet,
  previousAlone: PolicySet,
  head: PolicySet,
): Result {
  const known = testsOf(previous);
  const shown = [...testsOf(policy).values()].find(({ expected, test, key }) => {
    // An old test counts where the change fixes it, as when the base's rule does not compile.
    if (known.has(key) && outcomeOf(judgeTest(head, test)) !== expected) return false;
    // A stop that another policy already makes shows no gap. A pass or a warning is this policy's own affair.
    return outcomeOf(judgeTest(expected === "stop" ? base : previousAlone, test)) !== expected;
  });
  if (shown)
    return held(
      "reproduced",
      `The base fails a ${shown.expected} test of ${policy.key}.`,
      quoteTest(shown.test),
    );
  return refused({
    code: "not-reproduced",
    at: policy.locate("tests"),
    reason: `Nothing shows that the rules of ${policy.key} are needed: it names no new incident, and the base fails none of its new tests.`,
    hint: 'Add a test that the base gets wrong, or name the incident in "origin.incident_ids".',
  });
}
