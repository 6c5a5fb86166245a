/** What people made of the calls that a rule stopped, or would have stopped. */
import { count, series } from "../base/words.ts";
import type { Stops } from "./evidence.ts";

/** Each match is in exactly one of these. */
export interface MatchKinds {
  /** Labelled so, or refused at the prompt. */
  right: number;
  /** Labelled wrong, or overridden. Only these are false blocks. */
  contested: number;
  /** A denial that was shown to a person, who did not object. */
  uncontested: number;
  /** Any other: in shadow, headless, unanswered, or left unlabelled by release 0.1. */
  unseen: number;
  /** An ask to which a person said yes. It is the rule's cost, and says nothing of whether it is right. */
  approved: number;
}

export function matchesOf({
  right,
  wrong,
  disputed,
  unlabelled,
  uncontested = 0,
  approved = 0,
}: Stops): MatchKinds {
  return {
    right,
    contested: wrong + disputed,
    uncontested,
    unseen: unlabelled - uncontested - approved,
    approved,
  };
}

/** Says how many matches were of each kind, as in "7 matches: 2 right, 0 contested, 4 uncontested and 1 unseen". */
export function describeMatches({ right, contested, uncontested, unseen, approved }: MatchKinds): string {
  const kinds = Object.entries({ right, contested, uncontested, unseen }).map(([kind, n]) =>
    count(n, kind, kind),
  );
  const all = count(right + contested + uncontested + unseen + approved, "match", "matches");
  return `${all}: ${series(approved > 0 ? [...kinds, count(approved, "approved ask")] : kinds)}`;
}
