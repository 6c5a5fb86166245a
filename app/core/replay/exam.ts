/** Judging a constraint's own policies by its exam. No other policy may answer for them. */
import { excerpt } from "../base/words.ts";
import { TEST_PLACE } from "../effects/call.ts";
import { effectsOf } from "../effects/effects-of.ts";
import type { Verdict } from "../policy/verdict.ts";
import type { Config } from "../records/config.ts";
import { constraintIdOf } from "../records/constraint.ts";
import { type InlineTest, stepsOf, type TestStep } from "../records/inline-test.ts";
import type { PolicyControl, Snapshot } from "../records/snapshot.ts";
import type { Case } from "./cases.ts";
import { controlsInForce, policySetFor } from "./in-force.ts";
import { outcomeOf } from "./outcome.ts";
import { judgeTest, quoteTest, traceOfTest } from "./tests.ts";

export interface ExamAnswer extends Case {
  quote: string;
  verdict: Verdict;
  right: boolean;
}

const MAX_STEPS = 6;

/** Lists the policies that enforce a constraint, next versions in place of live ones. */
export function policiesOfConstraint(snapshot: Pick<Snapshot, "controls">, id: string): PolicyControl[] {
  return controlsInForce(snapshot).filter(({ record }) => constraintIdOf(record.constraint_id) === id);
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
    return { ...each, quote: quoteCase(each.test), verdict, right };
  });
}

/** Puts a case on one line with all that may decide it: each call, the text that it writes, and its facts. */
export function quoteCase(test: InlineTest): string {
  const steps = stepsOf(test);
  return [...(steps.length > MAX_STEPS ? ["…"] : []), ...steps.slice(-MAX_STEPS).map(quoteStep)].join(" → ");
}

function quoteStep(step: TestStep): string {
  const call = quoteTest([step]).replaceAll(` ${TEST_PLACE.workspace}/`, " ");
  if (typeof step === "string") return call;
  const { cwd, result, facts } = step;
  const given = Object.entries({ text: writtenBy(step), cwd, result, ...facts })
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([key, value]) => `${key}: ${excerpt(JSON.stringify(value), 60)}`);
  return given.length > 0 ? `${call} (${given.join(", ")})` : call;
}

/** A shell command shows its text by itself. */
function writtenBy(step: TestStep): string | undefined {
  const effects = traceOfTest([step]).trace.calls.flatMap((call) => effectsOf(call, TEST_PLACE));
  if (effects.some(({ kind }) => kind === "run")) return undefined;
  return effects.map((effect) => (effect.kind === "write" ? (effect.content?.text ?? "") : "")).join("");
}
