/** What `thymus test` checks: every inline test, every incident, every exam, and any cases kept apart. */
import { groupBy, unique } from "../base/collections.ts";
import { error } from "../base/diagnostics.ts";
import { type Result, result, worstStatus } from "../base/result.ts";
import { count, series } from "../base/words.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import { decidingMatch, type Verdict } from "../policy/verdict.ts";
import type { Incident } from "../records/incident.ts";
import { claimsFix, claimsRuleFix, hasRuleFix } from "../records/links.ts";
import type { Filed, Snapshot } from "../records/snapshot.ts";
import { type Case, casesOfExam, judgeCases } from "./cases.ts";
import { policiesOfConstraint, sitExam } from "./exam.ts";
import { policySetOf } from "./in-force.ts";
import { judgeIncident } from "./incidents.ts";
import { outcomeOf } from "./outcome.ts";
import { skillsResults } from "./skill-tests.ts";
import { runTests, type TestOutcome } from "./tests.ts";

export function runSuite(snapshot: Snapshot, cases?: readonly Case[]): Result {
  const set = policySetOf(snapshot);
  const children = [
    testsResult(runTests(snapshot)),
    incidentsResult([...snapshot.incidents.values()].map((filed) => incidentResult(set, snapshot, filed))),
    ...(snapshot.exams.size > 0 ? [examsResult(snapshot)] : []),
    ...skillsResults(snapshot),
    ...(cases ? [casesResult(set, cases)] : []),
  ];
  const status = worstStatus(children);
  const reason = { pass: "Everything holds.", skipped: "There is nothing to test yet." }[status as string];
  return result("test", status, reason ?? "Something is judged wrongly.", { children });
}

function whatHappens(verdict: Verdict): string {
  const match = decidingMatch(verdict);
  if (!match)
    return verdict.unknowns[0] ? `it passes, unresolved (${verdict.unknowns[0].reason})` : "it passes";
  return `${match.policy}/${match.rule} ${outcomeOf(verdict) === "warn" ? "warns of" : "stops"} it`;
}

function testsResult(outcomes: TestOutcome[]): Result {
  const tally = (some: TestOutcome[]): string => {
    const wrong = some.filter(({ right }) => !right).length;
    return wrong === 0
      ? `${count(some.length, "test")} passed.`
      : `${wrong} of ${count(some.length, "test")} failed.`;
  };
  const children = [...groupBy(outcomes, ({ control }) => control.key)].map(([key, own]) => {
    const failures = own.filter(({ right }) => !right).map(failedTest);
    return result(key, failures.length > 0 ? "fail" : "pass", `${key}: ${tally(own)}`, {
      children: failures,
    });
  });
  const reason = outcomes.length > 0 ? `Policies: ${tally(outcomes)}` : "No policy has tests.";
  return result("tests", worstStatus(children), reason, { children });
}

function failedTest({ expected, verdict, quote, at }: TestOutcome): Result {
  const reason = `Expected ${expected}, but ${whatHappens(verdict)}.`;
  const hint = 'Fix the rule or the test. "thymus explain" shows how a command is read.';
  return result(expected, "fail", reason, { quote, diagnostics: [error(at, "test-failed", reason, hint)] });
}

function incidentResult(set: PolicySet, snapshot: Snapshot, filed: Filed<Incident>): Result {
  const { record } = filed;
  const id = record.incident_id;
  if (record.status === "dismissed") return result(id, "skipped", `${id}: dismissed.`);
  const outcome = judgeIncident(set, snapshot, record);
  if (outcome.status === "unjudged") return result(id, "skipped", `${id}: ${outcome.reason}`);
  const { expected, verdict, quote } = outcome;
  if (outcome.status === "right")
    return result(id, "pass", `${id}: ${whatHappens(verdict)}, as it should.`, { quote });
  const outside = record.fixes.flatMap(({ ref }) => ref ?? []);
  if (claimsFix(record) && outside.length > 0 && !hasRuleFix(snapshot, record)) {
    return result(id, "skipped", `${id}: ${record.status} by ${series(outside)}, which replay cannot prove.`);
  }
  if (record.status === "reopened" || !(hasRuleFix(snapshot, record) || claimsRuleFix(snapshot, record))) {
    const details = { quote, warning: true, hint: `thymus propose ${id}` } as const;
    return result(id, "skipped", `${id}: ${whatHappens(verdict)}, as expected until it has a fix.`, details);
  }
  const reason = `${id}: expected ${expected}, but ${whatHappens(verdict)}.`;
  const hint = 'Correct its fix, or set its status to "reopened".';
  const diagnostics = [error(filed.locate("fixes"), "incident-failed", reason, hint)];
  return result(id, "fail", reason, { quote, diagnostics });
}

function incidentsResult(children: Result[]): Result {
  const counts = [
    [children.filter(({ status }) => status === "pass").length, "judged rightly"],
    [children.filter(({ status }) => status === "fail").length, "judged wrongly"],
    [children.filter(({ warning }) => warning).length, "awaiting a fix"],
    [children.filter(({ status, warning }) => status === "skipped" && !warning).length, "not replayed"],
  ] as const;
  const parts = counts.filter(([n]) => n > 0).map(([n, what]) => `${n} ${what}`);
  return result(
    "incidents",
    worstStatus(children),
    parts.length > 0 ? `Incidents: ${parts.join(", ")}.` : "There are no incidents.",
    { children },
  );
}

function examsResult(snapshot: Snapshot): Result {
  const children = [...snapshot.exams].map(([id, { record }]) => {
    const policies = policiesOfConstraint(snapshot, id).filter((each) => each.record.rules.length > 0);
    if (policies.length === 0) return result(id, "skipped", `${id}: it has no rule to judge yet.`);
    const answers = sitExam(policies, casesOfExam(record), snapshot.config);
    const failures = answers
      .filter(({ right }) => !right)
      .map(({ expected, verdict, quote }) =>
        result(expected, "fail", `Must ${expected}, but ${whatHappens(verdict)}:`, { quote }),
      );
    const reason = `${id}: ${answers.length - failures.length} of ${count(answers.length, "case")} judged rightly.`;
    return result(id, failures.length > 0 ? "fail" : "pass", reason, { children: failures });
  });
  return result("exams", worstStatus(children), `Exams: ${count(children.length, "constraint")}.`, {
    children,
  });
}

/** Counts only, so that the output may be shown to a policy's author. */
function casesResult(set: PolicySet, cases: readonly Case[]): Result {
  const children = unique(cases.map(({ constraintId }) => constraintId)).map((id) => {
    const { total, right } = judgeCases(set, cases, [id]);
    return result(
      id,
      right === total ? "pass" : "fail",
      `${id}: ${right} of ${count(total, "case")} judged rightly.`,
    );
  });
  return result("held_out", worstStatus(children), `Held out: ${count(cases.length, "case")}.`, { children });
}
