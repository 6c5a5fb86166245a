import type { Result } from "../../base/result.ts";
import { series } from "../../base/words.ts";
import { sameJson } from "../../base/json.ts";
import { verdictOf } from "../../policy/verdict.ts";
import type { Config } from "../../records/config.ts";
import { constraintIdOf } from "../../records/constraint.ts";
import type { Rule } from "../../records/rule.ts";
import type { PolicyControl, Snapshot } from "../../records/snapshot.ts";
import { casesOfExam } from "../../replay/cases.ts";
import { sitExam } from "../../replay/exam.ts";
import { controlsInForce, policySetFor } from "../../replay/in-force.ts";
import { judgeIncident } from "../../replay/incidents.ts";
import { stopsOf } from "../../replay/outcome.ts";
import { runPolicyTests } from "../../replay/tests.ts";
import { check, held, preexisting, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { isRepaired, locateClaim, type PolicyRevision } from "../proof/revisions.ts";

export function checkAttribution(proposal: Proposal): Result {
  const findings = proposal
    .proof()
    .revisions.flatMap((revision) => [...judgeCause(revision, proposal), ...judgeRules(revision, proposal)]);
  return check("attribution", findings, { idle: "No new rule comes into force." });
}

/** Undo this policy's change alone: the head must then get the call wrong. */
function judgeCause({ policy, previous, claims }: PolicyRevision, { head }: Proposal): Result[] {
  const repaired = claims.filter(isRepaired);
  if (repaired.length === 0) return [];
  const others = controlsInForce(head).filter(({ ref }) => ref !== policy.ref);
  const undone = policySetFor(previous ? [...others, previous] : others, head.config);
  return repaired.flatMap((claim) => {
    const id = claim.incident.record.incident_id;
    const outcome = judgeIncident(undone, head, claim.incident.record);
    if (outcome.status !== "right")
      return held("cause", `Without the change to ${policy.key}, ${id} happens again.`);
    // An older incident of this policy that another one now happens to fix is nobody's false claim.
    if (claim.age === "standing") return [];
    const causes =
      series([...new Set(stopsOf(outcome.verdict).map(({ key }) => key))]) || "another part of this change";
    return refused({
      code: "not-the-cause",
      at: locateClaim(claim),
      reason: `${id} is fixed even without the change to ${policy.key}, by ${causes}.`,
      quote: outcome.quote,
      hint: "Name the control that makes the difference, or propose the two separately.",
    });
  });
}

/** Lists the rules that rightly stop a case of the constraint's exam, where the approver sees them at work. */
function examinedRules(policy: PolicyControl, { exams, config }: Snapshot): string[] {
  const exam = exams.get(constraintIdOf(policy.record.constraint_id));
  return sitExam([policy], exam ? casesOfExam(exam.record) : [], config)
    .filter(({ right }) => right)
    .flatMap(({ verdict }) => stopsOf(verdict).map(({ rule }) => rule));
}

function judgeRules({ policy, previous }: PolicyRevision, { base, head }: Proposal): Result[] {
  const examined = examinedRules(policy, head);
  const idle = unneededRules(policy, head.config).filter(({ id }) => !examined.includes(id));
  if (idle.length === 0) return [held("rules", `Each rule of ${policy.key} is needed by a test.`)];
  const known = previous ? unneededRules(previous, base.config) : [];
  return idle.map((rule) => {
    const problem = {
      code: "untested-rule",
      at: policy.locate("rules", policy.record.rules.indexOf(rule)),
      reason: `No test of ${policy.key} needs rule "${rule.id}".`,
      hint: `Under "tests.${rule.decision === "warn" ? "warn" : "stop"}", add a call that only this rule catches. Or remove the rule.`,
    } as const;
    return known.some((each) => sameJson(each, rule)) ? preexisting(problem) : refused(problem);
  });
}

/** Rules judge independently, so a test's verdict without a rule is that of its other matches. */
function unneededRules(policy: PolicyControl, config: Config): Rule[] {
  const verdicts = runPolicyTests(policy, config).flatMap(({ expected, verdict }) =>
    expected === "pass" ? [] : [verdict],
  );
  return policy.record.rules.filter(({ id }) =>
    verdicts.every(
      ({ decision, matches }) =>
        verdictOf(
          matches.filter(({ rule }) => rule !== id),
          [],
        ).decision === decision,
    ),
  );
}
