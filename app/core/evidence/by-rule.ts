/** One version's matches, rule by rule and day by day. */
import { groupBy, sum } from "../base/collections.ts";
import type { Day } from "../base/time.ts";
import type { Control } from "../records/snapshot.ts";
import type { Row, Stops } from "./evidence.ts";
import { matchesOf } from "./matches.ts";
import { addStops } from "./totals.ts";

export interface RuleDay {
  rule: string;
  day: Day;
  stops: Stops;
  warnings: number;
}

/** Adds up a version's matches for each rule and day that has any, newest first. */
export function countsByRule(rows: readonly Row[], { hash }: Pick<Control, "hash">): RuleDay[] {
  const all = rows.flatMap(({ day, rules }) =>
    rules
      .filter((each) => each.hash === hash)
      .map(({ rule, stops, warnings }) => ({ rule, day, stops, warnings })),
  );
  return [...groupBy(all, ({ day, rule }) => `${day} ${rule}`).values()]
    .map((group) => ({ ...(group[0] as RuleDay), ...addRuleDays(group) }))
    .sort((a, b) => b.day.localeCompare(a.day) || a.rule.localeCompare(b.rule));
}

export function addRuleDays(days: readonly RuleDay[]): Pick<RuleDay, "stops" | "warnings"> {
  return {
    stops: addStops(days.map(({ stops }) => stops)),
    warnings: sum(days.map(({ warnings }) => warnings)),
  };
}

/** Finds the rule whose stops people contested most, if they contested any. `of` counts those of every rule. */
export function misfiringRule(
  days: readonly RuleDay[],
): { rule: string; contested: number; of: number } | undefined {
  const rules = [...groupBy(days, ({ rule }) => rule)].map(([rule, own]) => ({
    rule,
    contested: matchesOf(addRuleDays(own).stops).contested,
  }));
  const [worst] = rules.toSorted((a, b) => b.contested - a.contested);
  return worst?.contested ? { ...worst, of: sum(rules.map(({ contested }) => contested)) } : undefined;
}
