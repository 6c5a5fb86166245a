/** Judging a constraint's own policies by its exam. No other policy may answer for them. */
import type { Verdict } from "../policy/verdict.ts";
import type { Config } from "../records/config.ts";
import { parseConstraintRef } from "../records/constraint.ts";
import type { PolicyControl, Snapshot } from "../records/snapshot.ts";
import type { Case } from "./cases.ts";
import { controlsInForce, policySetFor } from "./in-force.ts";
import { outcomeOf } from "./outcome.ts";
import { judgeTest, quoteTest } from "./tests.ts";

export interface ExamAnswer extends Case {
  quote: string;
  verdict: Verdict;
  right: boolean;
}

/** Lists the policies that enforce a constraint, next versions in place of live ones. */
export function policiesOfConstraint(snapshot: Pick<Snapshot, "controls">, id: string): PolicyControl[] {
  return controlsInForce(snapshot).filter(({ record }) => parseConstraintRef(record.constraint_id).id === id);
}

/** Judges each case by these policies alone, whatever their stage. A warning does not stop. */
export function sitExam(
  policies: readonly PolicyControl[],
  cases: readonly Case[],
  config: Config,
): ExamAnswer[] {
  const set = policySetFor(policies, config);
  return cases.map((each) => {
    const verdict = judgeTest(set, each.test);
    const right = (outcomeOf(verdict) === "stop") === (each.expected === "stop");
    return { ...each, quote: quoteTest(each.test), verdict, right };
  });
}
