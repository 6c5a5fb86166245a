import { startOf } from "../../base/diagnostics.ts";
import { sameJson } from "../../base/json.ts";
import { blocks, result, type Result } from "../../base/result.ts";
import { hasLapsed } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import { type ControlChange, promotesNext } from "../../changes/changes.ts";
import { inForce, stateOf, testsOf } from "../../records/control-state.ts";
import { droppedTests, isWithdrawn } from "../../changes/loosening.ts";
import { type Incident, isCaptured } from "../../records/incident.ts";
import { CONFIG_PATH } from "../../records/layout.ts";
import { claimsFix, hasFix } from "../../records/links.ts";
import { policiesOf } from "../../records/snapshot.ts";
import { policySetFor } from "../../replay/in-force.ts";
import { judgeIncident } from "../../replay/incidents.ts";
import { outcomeOf, stopsOf } from "../../replay/outcome.ts";
import { judgeTest, quoteTest } from "../../replay/tests.ts";
import { check, held, noted, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { describeCorpus } from "../proof/corpus-finding.ts";
import { judgeEverydayCalls } from "../proof/everyday-finding.ts";
import { asPolicy } from "../proof/revisions.ts";
import { judgeOthersTriggers } from "../skill-triggers.ts";

export function checkPreserves(proposal: Proposal): Result {
  const { affected } = proposal;
  const idle = "No rule changes or goes.";
  const prompts = judgeOthersTriggers(proposal);
  if (affected?.size === 0) return check("preserves", prompts, { idle });
  const [incidents, tests] = [judgeIncidents(proposal), judgeTests(proposal)];
  const corpus = describeCorpus(proposal);
  const everyday = judgeEverydayCalls(proposal);
  const kept =
    incidents.kept + tests.kept > 0
      ? `Past verdicts hold: ${count(incidents.kept, "incident")}, and ${count(tests.kept, "test")} of what changes.`
      : "No past incident or test is at stake.";
  const findings = [...incidents.findings, ...tests.findings, ...prompts, corpus, everyday];
  if (!findings.some(({ status }) => blocks(status))) findings.unshift(held("kept", kept));
  const budget =
    corpus.status === "pass"
      ? "New stops are within budget."
      : `There is no corpus to replay. ${everyday.reason}`;
  return check("preserves", findings, { passed: `${kept} ${budget}`, idle });
}

interface Tally {
  kept: number;
  findings: Result[];
}

function judgeIncidents({ base, head, proof, now }: Proposal): Tally {
  const tally: Tally = { kept: 0, findings: [] };
  for (const [id, incident] of base.incidents) {
    const { record } = incident;
    if (record.status === "dismissed") continue;
    const outcome = judgeIncident(proof().after, base, record);
    if (outcome.status === "right") tally.kept++;
    if (outcome.status !== "wrong") continue;
    const was = judgeIncident(proof().before, base, record);
    if (was.status !== "right") continue;

    const current = head.incidents.get(id);
    if (!current || isGivenUp(record, current.record)) {
      const reason = `${id} loses its verdict, and this change says so. It counts as loosening.`;
      tally.findings.push(result("given-up", "skipped", reason, { quote: outcome.quote, warning: true }));
      continue;
    }
    const [stop] = stopsOf(outcome.verdict);
    const holders = stopsOf(was.verdict).flatMap(({ key }) => base.controls.get(key) ?? []);
    const culprit = stop ? head.controls.get(stop.key) : holders[0] && inForce(stateOf(head, holders[0].ref));
    const isReopened = record.status === "reopened";
    const problem = {
      code: "incident-returns",
      at: culprit?.locate("rules") ?? current.locate("status"),
      reason: stop
        ? `The false block ${id} would happen again, by rule "${stop.rule}" of ${stop.key}.`
        : `The call in ${id} would no longer be stopped.`,
      quote: outcome.quote,
      hint: `Keep that verdict. If the loss is meant, dismiss${isReopened ? "" : " or reopen"} the incident in this change.`,
    } as const;
    // A violation that is reopened already claims no fix, so its policy may go.
    const wasFixed = !!stop || claimsFix(record) || (!isReopened && hasFix(base, record));
    const hadLapsed = holders.length > 0 && holders.every((each) => hasLapsed(each.record.expires_at, now));
    tally.findings.push(wasFixed && !hadLapsed ? refused(problem) : noted(problem));
  }
  return tally;
}

/** The change itself withdraws what the incident asked for, where a security owner will see it. */
function isGivenUp(was: Incident, now: Incident): boolean {
  const callOf = ({ evidence }: Incident): unknown =>
    isCaptured(evidence) ? [evidence.trace, evidence.call] : [evidence?.calls];
  return (
    now.status === "dismissed" ||
    isWithdrawn(was, now) ||
    now.kind !== was.kind ||
    !sameJson(callOf(was), callOf(now))
  );
}

function judgeTests({ base, head, affected, changes }: Proposal): Tally {
  const tally: Tally = { kept: 0, findings: [] };
  for (const ref of affected ?? new Set(policiesOf(base).map((policy) => policy.ref))) {
    const change: ControlChange = { ref, before: stateOf(base, ref), after: stateOf(head, ref), paths: [] };
    const [previous, policy] = [asPolicy(inForce(change.before)), asPolicy(inForce(change.after))];
    const dropped = droppedTests(change);
    if (dropped.length > 0 && policy) {
      const reason = `${count(dropped.length, "test")} of ${ref} removed or flipped. That counts as loosening.`;
      tally.findings.push(result("given-up", "skipped", reason, { warning: true }));
    }
    if (!previous || !policy) continue;
    const [before, after] = [policySetFor([previous], base.config), policySetFor([policy], head.config)];
    // A next version answers for the live one's tests too, since it replaces it in its cohort.
    const inherits = policy.next || promotesNext(change);
    for (const { key, expected, test } of testsOf(
      change.before.live,
      inherits ? change.before.next : undefined,
    ).values()) {
      if (dropped.some((each) => each.key === key)) continue;
      const outcome = outcomeOf(judgeTest(after, test));
      if (outcome === expected) tally.kept++;
      else if (outcomeOf(judgeTest(before, test)) === expected) {
        const edited = changes.controls.some((each) => each.ref === ref);
        tally.findings.push(
          refused({
            code: "test-flips",
            at: edited ? policy.locate("rules") : startOf(CONFIG_PATH),
            reason: `A past ${expected} test of ${ref} would now get "${outcome}".`,
            quote: quoteTest(test),
            hint: `Keep that verdict. If the change is meant, list the call under "tests.${outcome}" of ${policy.key}.`,
          }),
        );
      }
    }
  }
  return tally;
}
