/** What a drafter can be told is wrong with its draft. It quotes nothing of the repository's other records. */
import type { Config } from "../records/config.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { isStopped } from "../replay/cases.ts";
import { policySetFor } from "../replay/in-force.ts";
import { outcomeOf } from "../replay/outcome.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { judgeAt } from "../replay/trace.ts";
import type { PolicyControl } from "../records/snapshot.ts";
import type { Assignment } from "./briefs/brief.ts";
import type { WrittenDraft, WrittenExam } from "./written.ts";

/** Lists how a draft fails its own tests, and the violation that it is for. */
export function findOwnFaults(
  { control }: WrittenDraft,
  { violation }: Assignment,
  config: Config,
): string[] {
  const outcomes = runPolicyTests(control, config);
  const isNeeded = (id: string): boolean =>
    outcomes.some(
      ({ expected, verdict: { matches } }) =>
        expected !== "pass" && matches.length > 0 && matches.every(({ rule }) => rule === id),
    );
  const verdict = violation && judgeAt(policySetFor([control], config), violation.trace, violation.position);
  return [
    ...(verdict && outcomeOf(verdict) !== "stop" ? ["The rules do not stop the violation."] : []),
    ...outcomes
      .filter(({ right }) => !right)
      .map(
        ({ test, expected }) => `The rules do not ${expected} the draft's own test ${JSON.stringify(test)}`,
      ),
    ...control.record.rules
      .filter(({ id }) => !isNeeded(id))
      .map(({ id }) => `No stop test is caught by ${id} alone. Add one, or remove the rule.`),
    ...(control.record.tests.pass.length === 0 ? ["The draft has no pass test."] : []),
  ];
}

/** Lists the cases that these policies judge wrongly. */
export function findExamFaults(
  policies: readonly PolicyControl[],
  exam: WrittenExam,
  config: Config,
): string[] {
  const set = policySetFor(policies, config);
  const stops = (test: InlineTest): boolean => isStopped(set, test);
  return [
    ...exam.stop
      .filter((test) => !stops(test))
      .map((test) => `Must stop, and passes: ${JSON.stringify(test)}`),
    ...exam.pass.filter(stops).map((test) => `Must pass, and is stopped: ${JSON.stringify(test)}`),
  ];
}

/** Returns every other case of each kind: the half of an exam whose failures a drafter is shown. */
export function openHalfOf({ stop, pass }: WrittenExam): WrittenExam {
  const isOpen = (_: InlineTest, index: number): boolean => index % 2 === 1;
  return { stop: stop.filter(isOpen), pass: pass.filter(isOpen) };
}
