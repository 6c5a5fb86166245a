/** Counts that no machine can have made. Anyone who can push can write evidence, and clocks go wrong. */
import { sum, unique } from "../base/collections.ts";
import { type Diagnostic, startOf, warning } from "../base/diagnostics.ts";
import { type Day, dayOf, type Instant } from "../base/time.ts";
import { count, excerpt, series } from "../base/words.ts";
import type { Debut } from "../changes/debuts.ts";
import { type Evidence, EVIDENCE_BRANCH, type Row, type RuleCount } from "./evidence.ts";
import { matchesOf } from "./matches.ts";
import { stopsIn, tasksIn } from "./totals.ts";

/** Over a hundred a second, all day. */
const MOST_CALLS = 10_000_000;
/** How far two clocks that are both right may differ. */
const SKEW_MS = 3_600_000;

function skipping(where: string, rows: readonly Row[], why: string): Diagnostic {
  const days = rows.map(({ day }) => day).sort();
  const span = unique([days[0], days.at(-1)]).join(" to ");
  const by = excerpt(series(unique(rows.flatMap(({ writer }) => writer ?? []))), 100);
  return warning(
    startOf(where),
    "impossible-counts",
    `${count(rows.length, "row of evidence is", "rows of evidence are")} skipped (${span}${by && `, by ${by}`}): ${why}.`,
    `Check that machine's clock, or remove the rows from the branch ${EVIDENCE_BRANCH}.`,
  );
}

/** Leaves out the rows of one file whose figures contradict each other. */
export function screenSums(rows: Row[], path: string): { possible: Row[]; warnings: Diagnostic[] } {
  const impossible = rows.filter(faultOf);
  const [first] = impossible;
  if (!first) return { possible: rows, warnings: [] };
  return {
    possible: rows.filter((row) => !faultOf(row)),
    warnings: [skipping(path, impossible, `${faultOf(first)} cannot be`)],
  };
}

function faultOf(row: Row): string | undefined {
  const { calls, sessions, rules, skills } = row;
  const uses = sum(skills.map((skill) => skill.uses));
  if (Math.max(calls, uses, tasksIn(row.outcomes)) > MOST_CALLS)
    return "so much work on one machine in a day";
  // A session is counted at its first call, or when it loads a skill.
  if (row.controls.length > 0 && sessions > calls + uses)
    return `${count(sessions, "session")} in ${count(calls, "call")}`;
  const matchesBy = ({ hash }: RuleCount): number =>
    sum(rules.map((rule) => (rule.hash === hash ? stopsIn(rule.stops) + rule.warnings : 0)));
  const most = rules.reduce((greatest, rule) => Math.max(greatest, matchesBy(rule)), stopsIn(row.stops));
  if (most > calls) return `${count(most, "match", "matches")} in ${count(calls, "call")}`;
  const isOverAnswered = [row, ...rules].some(
    ({ stops, overrides }) => overrides > stopsIn(stops) || matchesOf(stops).unseen < 0,
  );
  return isOverAnswered ? "more answers than stops" : undefined;
}

/** Leaves out the rows of days that have not come, and what rows say of a version before it was merged. */
export function screenDays(evidence: Evidence, now: Instant, debuts: readonly Debut[] = []): Evidence {
  const today = dayOf(now + SKEW_MS);
  const future = evidence.rows.filter(({ day }) => day > today);
  const warnings = future.length > 0 ? [skipping(EVIDENCE_BRANCH, future, "that day has not come")] : [];
  let rows = evidence.rows.filter(({ day }) => day <= today);
  for (const { ref, hash, time } of debuts) {
    const first: Day = dayOf(time - SKEW_MS);
    const isIt = (each: Pick<Debut, "ref" | "hash">): boolean => each.ref === ref && each.hash === hash;
    const namesIt = new Map<Row["controls"], boolean>();
    const isEarly = ({ day, controls }: Row): boolean => {
      if (day >= first) return false;
      if (!namesIt.has(controls)) namesIt.set(controls, controls.some(isIt));
      return namesIt.get(controls) === true;
    };
    const early = rows.filter(isEarly);
    if (early.length === 0) continue;
    warnings.push(
      skipping(EVIDENCE_BRANCH, early, `this version of ${ref} was not merged until ${dayOf(time)}`),
    );
    const others = <T extends Pick<Debut, "ref" | "hash">>(all: readonly T[]): T[] =>
      all.filter((each) => !isIt(each));
    rows = rows.map((row) =>
      isEarly(row)
        ? { ...row, controls: others(row.controls), rules: others(row.rules), skills: others(row.skills) }
        : row,
    );
  }
  return { ...evidence, rows, diagnostics: [...evidence.diagnostics, ...warnings] };
}
