import { sum } from "../../base/collections.ts";
import type { Result } from "../../base/result.ts";
import { hasLapsed } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import { type ControlChange, predecessorOf } from "../../changes/changes.ts";
import { testKey, inForce, stateOf, versionsOf } from "../../records/control-state.ts";
import { isWordsAlone } from "../../records/fix-types.ts";
import type { Incident } from "../../records/incident.ts";
import { isLinked, isRuleFix } from "../../records/links.ts";
import { fixFilesOf } from "../../records/outside-fixes.ts";
import { policiesOf, type Filed, type PolicyControl } from "../../records/snapshot.ts";
import { policySetFor } from "../../replay/in-force.ts";
import { judgeIncident } from "../../replay/incidents.ts";
import { outcomeOf, stopsOf } from "../../replay/outcome.ts";
import { runPolicyTests, type TestOutcome } from "../../replay/tests.ts";
import { check, held, preexisting, noted, refused, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { judgeRefs, judgeResolvingFile } from "../proof/outside-fixes.ts";
import { asPolicy, type Claim } from "../proof/revisions.ts";
import { judgeByTrials } from "../proof/trials.ts";
import { judgeOwnTriggers } from "../skill-triggers.ts";

const OUTCOMES = { stop: "is stopped", warn: "only gets a warning", pass: "passes" } as const;

export function checkFixes(proposal: Proposal): Result {
  const { changes, proof } = proposal;
  const findings = [
    ...proof().claims.flatMap(judgeClaim),
    ...disabledFixes(proposal),
    ...judgeTests(proposal),
    ...judgeOwnTriggers(proposal),
    ...changes.incidents.flatMap(({ before, after }) => {
      if (!after) return [];
      const refs = judgeRefs({ before, after }, proposal.fixFiles);
      return claimsResolution(before?.record, after.record)
        ? [...refs, judgeResolution(before, after, proposal)]
        : [...refs, ...beyondReplay(after, before?.record.fixes.length ?? 0)];
    }),
  ];
  return check("fixes", findings, { idle: "No rule or test changes." });
}

function judgeClaim({ head, base, incident, policy, age }: Claim): Result[] {
  const id = incident.record.incident_id;
  if (head.status === "unjudged") {
    const reason = `Nothing shows that ${policy.key} fixes ${id}. ${head.reason}`;
    const problem = {
      code: "no-evidence",
      at: incident.locate("evidence"),
      reason,
      hint: 'Give its calls, as in "evidence: { calls: [git push -f] }", or record them with "thymus capture".',
    } as const;
    return age === "new" ? [unproven(problem)] : [];
  }
  const isViolation = head.expected === "stop";
  if (head.status === "right") {
    const reason = `The call in ${id} is ${isViolation ? "stopped" : "allowed"}.`;
    return age === "standing" && base.status === "right" ? [] : [held("fixed", reason, head.quote)];
  }
  // A standing fix that stops working is a matter for `preserves`.
  if (age === "standing" && base.status === "right") return [];
  const [stop] = stopsOf(head.verdict);
  const problem = {
    code: "not-fixed",
    at: policy.locate("rules"),
    reason: stop
      ? `The call in ${id} is still stopped, by rule "${stop.rule}" of ${stop.key}.`
      : `${policy.key} does not stop the call in ${id}: it ${OUTCOMES[outcomeOf(head.verdict)]}.`,
    quote: head.quote,
    hint: `Run "thymus explain" on the call to see its effects, and ${isViolation ? "match one with a deny or ask rule" : 'excuse it with "except"'}.`,
  } as const;
  return [age === "standing" ? preexisting(problem) : refused(problem)];
}

/** Replay leaves a disabled policy out, so it has no claims to judge. It must not pass for a fix on that account. */
function* disabledFixes({ base, head, changes }: Proposal): Generator<Result> {
  for (const policy of policiesOf(head)) {
    if (policy.next || inForce(stateOf(head, policy.ref))) continue;
    const previous = asPolicy(base.controls.get(policy.key));
    const ids = [...policy.record.origin.incident_ids, ...changes.incidents.map(({ id }) => id)];
    for (const id of new Set(ids)) {
      const [was, now] = [base.incidents.get(id)?.record, head.incidents.get(id)?.record];
      if (!now || now.status === "reopened" || now.status === "dismissed" || !isRuleFix(now, policy))
        continue;
      if (was && previous && isRuleFix(was, previous)) continue;
      yield refused({
        code: "not-fixed",
        at: policy.locate("rollout", "stage"),
        reason: `${policy.key} is disabled, so it does not fix ${id}.`,
        hint: "Let it enter as shadow or as a canary.",
      });
    }
  }
}

function judgeTests(proposal: Proposal): Result[] {
  const runs = proposal.changes.controls.flatMap((change) =>
    versionsOf(change.after)
      .flatMap((control) => asPolicy(control) ?? [])
      .filter(({ path }) => change.paths.includes(path))
      .map((policy) => ({ change, policy, outcomes: runPolicyTests(policy, proposal.head.config) })),
  );
  const failures = runs.flatMap(({ change, policy, outcomes }) =>
    describeFailures(
      change,
      policy,
      outcomes.filter(({ right }) => !right),
      proposal,
    ),
  );
  const passing = sum(runs.map(({ outcomes }) => outcomes.filter(({ right }) => right).length));
  return passing > 0
    ? [...failures, held("tests", `${count(passing, "test passes", "tests pass")}.`)]
    : failures;
}

function describeFailures(
  change: ControlChange,
  policy: PolicyControl,
  failed: TestOutcome[],
  { base }: Proposal,
): Result[] {
  if (failed.length === 0) return [];
  const previous = asPolicy(predecessorOf(change, policy));
  const known = (previous ? runPolicyTests(previous, base.config) : [])
    .filter(({ right }) => !right)
    .map(testKey);
  return failed.map((outcome) => {
    const rule = outcome.verdict.matches[0]?.rule;
    const problem = {
      code: "test-fails",
      at: outcome.at,
      reason: `A ${outcome.expected} test of ${policy.key} ${OUTCOMES[outcomeOf(outcome.verdict)]}${rule ? ` (rule "${rule}")` : " unhindered"}.`,
      quote: outcome.quote,
      hint: 'Correct the rule or the test. "thymus explain" shows what the call does.',
    } as const;
    return known.includes(testKey(outcome)) ? preexisting(problem) : refused(problem);
  });
}

/** Tells whether an incident is newly resolved, or stays so without a file that it may have rested on. */
export function claimsResolution(was: Incident | undefined, now: Incident): boolean {
  if (now.status !== "resolved") return false;
  return was?.status !== "resolved" || fixFilesOf(was).some((path) => !fixFilesOf(now).includes(path));
}

function beyondReplay(incident: Filed<Incident>, knownFixes: number): Result[] {
  return incident.record.fixes.flatMap(({ type, ref }, index) => {
    if (index < knownFixes || !isWordsAlone(type) || ref !== undefined) return [];
    return noted({
      code: "beyond-replay",
      at: incident.locate("fixes", index),
      reason: `Replay cannot prove the ${type} for ${incident.record.incident_id}.`,
      hint: "It needs evidence from a trial or a canary before the incident is resolved.",
    });
  });
}

/**
 * `resolved` needs an enforced control, or one that already held. A control is enforced only on evidence.
 * Where the fix is words or a model, a trial will do instead, and one that shows harm has the last word.
 * Failing those, a file outside thymus will do, on the word of the maintainer who approves.
 */
function judgeResolution(
  before: Filed<Incident> | undefined,
  incident: Filed<Incident>,
  proposal: Proposal,
): Result {
  const { head, now } = proposal;
  const { record } = incident;
  const enforced = [...head.controls.values()].filter(
    (control) =>
      !control.next &&
      control.record.rollout.stage === "enforced" &&
      !hasLapsed(control.record.expires_at, now),
  );
  const set = policySetFor(enforced, head.config);
  const { status } = judgeIncident(set, head, record);
  const byWords = enforced.some(
    (control) => isLinked(record, control) && (status === "unjudged" || !isRuleFix(record, control)),
  );
  const byTrial = status === "right" ? undefined : judgeByTrials(incident, proposal);
  if (byTrial && byTrial.status !== "inconclusive") return byTrial;
  if (status === "right" || byWords)
    return held("resolved", `What is enforced resolves ${record.incident_id}.`);
  const byFile = judgeResolvingFile({ before, after: incident }, proposal.fixFiles);
  const open = byFile?.status === "pass" ? byFile : (byTrial ?? byFile);
  if (open) return open;
  return (
    status === "wrong" && !record.fixes.some(({ type, ref }) => isWordsAlone(type) || ref)
      ? refused
      : unproven
  )({
    code: "not-resolved",
    at: incident.locate("status"),
    reason: `${record.incident_id} is marked resolved, but no enforced control is shown to fix it.`,
    hint: 'Write "status: mitigated" until its control is promoted, or name the file that fixes it with "ref". For a context rule, a skill or a model route, "thymus trial run --publish" gives evidence too.',
  });
}
