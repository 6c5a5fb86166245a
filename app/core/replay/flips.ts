import type { Decision } from "../policy/compiled.ts";
import type { Verdict } from "../policy/verdict.ts";
import { claimsRuleFix } from "../records/links.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { compareCorpus } from "./corpus.ts";
import { policySetOf } from "./in-force.ts";
import { judgeIncident } from "./incidents.ts";
import { type Expectation, outcomeOf } from "./outcome.ts";
import { runTests } from "./tests.ts";
import type { Position } from "./trace.ts";

export interface Flip {
  file: string;
  /** For a call in the corpus. */
  call?: Position;
  quote: string;
  /** `deny` and `ask` stand only where a call is stopped both times. */
  was: Expectation | Decision;
  now: Expectation | Decision;
}

/**
 * Lists what an upgrade judges differently. The older thymus is not at hand, but the gate held it to every test and
 * fixed incident, so those record its verdicts. The corpus shows what the changed policies do.
 */
export function flipsBetween(before: Snapshot, after: Snapshot): Flip[] {
  const set = policySetOf(after);
  const tests = runTests(after)
    .filter(({ right }) => !right)
    .map(({ control, quote, expected, verdict }) => ({
      file: control.path,
      quote,
      was: expected,
      now: outcomeOf(verdict),
    }));
  const incidents = [...after.incidents.values()].flatMap(({ path, record }): Flip[] => {
    const outcome = claimsRuleFix(after, record) ? judgeIncident(set, after, record) : undefined;
    if (outcome?.status !== "wrong") return [];
    return [{ file: path, quote: outcome.quote, was: outcome.expected, now: outcomeOf(outcome.verdict) }];
  });
  const { changes } = compareCorpus(policySetOf(before), set, after, ({ decision }) => decision);
  const calls = changes.map(({ file, call, quote, before: was, after: now }): Flip => {
    const wordFor = (verdict: Verdict): Flip["was"] =>
      outcomeOf(was) === outcomeOf(now) ? verdict.decision : outcomeOf(verdict);
    return { file, call, quote, was: wordFor(was), now: wordFor(now) };
  });
  return [...tests, ...incidents, ...calls];
}
