/** The rate of false blocks. Its numerator and its denominator are always of the same calls. */
import { sum } from "../base/collections.ts";
import type { Judge, Row, Stops } from "./evidence.ts";
import { type MatchKinds, matchesOf } from "./matches.ts";
import { addStops, feltBy, rowsJudgedBy, rulesIn, stopsIn } from "./totals.ts";

export interface Pool extends Pick<MatchKinds, "contested" | "unseen"> {
  calls: number;
}

export interface FalseBlocks {
  /** The calls at which a wrong stop could have been contested. */
  rated: Pool;
  /** The other calls, while a match among them is unseen. */
  unrated?: Pool;
}

/**
 * Counts a version's false blocks, or else those of all real stops. A call counts where the rule was in force and a
 * person was there. The others count together or not at all: to keep only their clean days would flatter any rule.
 */
export function countFalseBlocks(rows: readonly Row[], subject?: Pick<Judge, "hash">): FalseBlocks {
  const isFelt = subject ? feltBy(subject) : () => true;
  const watched: Row[] = [];
  const others: Row[] = [];
  for (const row of subject ? rowsJudgedBy(rows, subject) : rows) {
    (row.attended && isFelt(row) ? watched : others).push(row);
  }
  const poolOf = (part: Row[]): Pool => {
    const counts = subject ? rulesIn(part, subject).map(({ rule }) => rule) : part;
    const { contested, unseen } = matchesOf(addStops(counts.map(({ stops }) => stops)));
    return { calls: sum(part.map(({ calls }) => calls)), contested, unseen };
  };
  const [rated, rest] = [poolOf(watched), poolOf(others)];
  if (rest.unseen > 0) return { rated, unrated: rest };
  return {
    rated: { ...rated, calls: rated.calls + rest.calls, contested: rated.contested + rest.contested },
  };
}

/** One agent that loops for a day must not put a promotion off for ever. */
const MOST_CALLS_PER_TRIAL = 4;

/**
 * Returns how many calls make one trial, since calls that go wrong together prove less by going right. That is half the
 * mean burst of doubtful matches: a whole one would keep right rules waiting for months. Bursts of geometric size with
 * mean b make the counts of rows vary 2b - 1 times as much as their mean.
 */
export function callsPerTrial(rows: readonly Row[], subject: Pick<Judge, "hash">): number {
  const doubtful = (stops: Stops): number => stopsIn(stops) - stops.right - (stops.approved ?? 0);
  const counts = new Map<Row, number>();
  for (const { row, rule } of rulesIn(rows, subject))
    counts.set(row, (counts.get(row) ?? 0) + doubtful(rule.stops));
  const [total, calls] = [sum(counts.values()), sum(rows.map((row) => row.calls))];
  if (total === 0 || calls === 0) return 1;
  const dispersion =
    sum(rows.map((row) => ((counts.get(row) ?? 0) - (row.calls * total) / calls) ** 2)) / total;
  const burst = (dispersion + 1) / 2;
  return Math.min(MOST_CALLS_PER_TRIAL, Math.max(1, burst / 2));
}
