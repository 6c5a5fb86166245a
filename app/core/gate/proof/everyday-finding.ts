/** The part of `preserves` that needs no corpus: a change may not stop ordinary work wholesale. */
import { startOf } from "../../base/diagnostics.ts";
import type { Result } from "../../base/result.ts";
import { count } from "../../base/words.ts";
import { CONFIG_PATH } from "../../records/layout.ts";
import { everydaySession } from "../../replay/everyday.ts";
import { held, noted, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { corpusImpactOf } from "./corpus-impact.ts";

const REFUSED_SHARE = 1 / 4;

export function judgeEverydayCalls({ base, head, affected, corpusImpact }: Proposal): Result {
  const sessions = [{ file: "", traces: [everydaySession()], diagnostics: [] }];
  const { calls, stopped } = corpusImpactOf(base, head, affected, sessions);
  const reason = `Of ${count(calls, "everyday call")} that thymus ships, ${stopped.length || "none"} would be newly stopped.`;
  const [first] = stopped;
  if (!first || stopped.length < calls * REFUSED_SHARE) return held("everyday", reason, first?.quote);
  const problem = {
    code: "everyday",
    at: head.controls.get(first.key)?.locate("rules") ?? startOf(CONFIG_PATH),
    reason: `${reason} Rule "${first.rule}" of ${first.key} stops ordinary work.`,
    quote: first.quote,
  } as const;
  // A corpus has the last word only where it shows these stops, and their author has answered for each.
  const past = corpusImpact().stopped;
  const isMeant = past.some(({ key }) => key === first.key) && past.every(({ labelled }) => labelled);
  return isMeant
    ? noted({ ...problem, hint: "Its stops in the corpus are labelled right. Check that they are." })
    : refused({
        ...problem,
        hint: 'Narrow the rule. If it is meant to be this wide, first merge a corpus made by "thymus replay --save-corpus", and list each of its stops there under "tests.right_stops".',
      });
}
