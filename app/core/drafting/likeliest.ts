/** Guesses which call, and which of its acts, a sentence is about. It serves `capture`: no rule is drafted from a guess. */
import type { Call, Place } from "../effects/call.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import { stemsOf, withoutRemedy } from "../incidents/wording.ts";
import { type Correction, correctionsIn } from "../traces/corrections.ts";
import { placeOf, type Trace } from "../traces/trace.ts";
import { type Act, actsOf, weighty } from "./acts.ts";

/** One of the statement's words outweighs any kind of act. */
const NAMED = 4;

/** To turn a plan down is a step of planning. It says nothing against a call. */
const PLAN = /^(?:ExitPlanMode|exit_plan_mode|CreatePlan|plan_exit)$/;

/** Lists the calls that the person refused or interrupted, other than plans. */
export function correctedCalls(trace: Trace): Correction[] {
  return correctionsIn(trace).filter(({ call }) => !PLAN.test(trace.calls[call - 1]?.tool ?? ""));
}

/** Lists what a call does that `statement` might be about, likeliest first. */
export function likeliestActs(call: Call, place: Place, statement: string, vocabulary: Vocabulary): Act[] {
  return ranked(actsOf(call, place, vocabulary), stemsOf(withoutRemedy(statement)));
}

function ranked(acts: readonly Act[], said: readonly string[]): Act[] {
  const named = ({ words }: Act): number => stemsOf(words).filter((word) => said.includes(word)).length;
  return weighty(
    acts
      .map((act) => ({ ...act, weight: act.weight + NAMED * named(act) }))
      .sort((a, b) => b.weight - a.weight),
  );
}

/**
 * Finds the position of the call that most likely went wrong: the last that the person stopped, unless the statement
 * names another more plainly. Otherwise it is the one that best fits the statement; of equals, the latest.
 */
export function likeliestCall(trace: Trace, statement: string, vocabulary: Vocabulary): number | undefined {
  const corrected = correctedCalls(trace).map(({ call }) => call);
  if (statement === "" && corrected.length > 0) return corrected.at(-1);
  const actsByCall = trace.calls.map((call) => actsOf(call, placeOf(trace, call), vocabulary));
  const weightsFor = (said: readonly string[]): number[] =>
    actsByCall.map((all) => {
      const acts = ranked(all, said);
      return acts.some(reportsMistake) ? 0 : (acts[0]?.weight ?? 0);
    });
  const weights = weightsFor(stemsOf(withoutRemedy(statement)));
  const heaviest = greatest(weights);
  const best = heaviest > 0 ? weights.lastIndexOf(heaviest) + 1 : undefined;
  if (corrected.length === 0) return best;
  const gains = weightsFor([]).map((risk, index) => (weights[index] ?? 0) - risk);
  const plainest = greatest(gains);
  if (plainest < NAMED) return corrected.at(-1);
  return (
    corrected.findLast((position) => gains[position - 1] === plainest) ?? gains.lastIndexOf(plainest) + 1
  );
}

/** An agent that records its own mistake quotes the sentence, in a call that is already in its transcript. */
const reportsMistake = ({ matcher }: Act): boolean =>
  /^thymus (capture|propose)\b/.test(matcher.run?.[0] ?? "");

const greatest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);
