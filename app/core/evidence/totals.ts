/** Sums over rows. */
import { credibleInterval, type Interval, posterior } from "../base/beta.ts";
import { sum } from "../base/collections.ts";
import type { Day } from "../base/time.ts";
import type { Control } from "../records/snapshot.ts";
import { type Judge, noStops, type SkillOutcome, type Row, type RuleCount, type Stops } from "./evidence.ts";

/** One version of a control. */
type Subject = Pick<Judge, "hash">;

export interface Totals {
  sessions: number;
  calls: number;
  /** The days on which a call was judged, oldest first. */
  days: Day[];
  warnings: number;
  /** For a control, those in shadow too. */
  stops: Stops;
  /** The stops that an agent really met. Only these can be overridden. */
  enforcedStops: number;
  overrides: number;
  outcomes: SkillOutcome[];
}

/** `count` of `of`, with a 95% credible interval. */
export interface Rate extends Interval {
  count: number;
  of: number;
}

/** Returns a rate with its interval, or undefined for "unknown" when nothing was observed. */
export function rateOf(count: number, of: number): Rate | undefined {
  if (of === 0) return undefined;
  return { count, of, ...credibleInterval(posterior(count, Math.max(0, of - count))) };
}

/** Returns a look-up of the subject among a row's controls. Neighbouring rows share that list, so it is seldom searched. */
function judgeFinder({ hash }: Subject): (row: Row) => Judge | undefined {
  let searched: Row["controls"] | undefined;
  let found: Judge | undefined;
  return ({ controls }) => {
    if (controls !== searched) [searched, found] = [controls, controls.find((each) => each.hash === hash)];
    return found;
  };
}

export function rowsJudgedBy(rows: readonly Row[], subject: Subject): Row[] {
  return rows.filter(judgeFinder(subject));
}

/** Returns a test of whether a row's sessions felt the control, rather than only being watched by it. */
export function feltBy(subject: Subject): (row: Row) => boolean {
  const judgeOf = judgeFinder(subject);
  return (row) => {
    const judge = judgeOf(row);
    return judge !== undefined && (judge.stage === "enforced" || row.cohorts.includes(judge.hash));
  };
}

/** Lists what the subject's rules matched, or else every control's, with the row of each. */
export function rulesIn(rows: readonly Row[], subject?: Subject): { row: Row; rule: RuleCount }[] {
  const found = [];
  for (const row of rows) {
    for (const rule of row.rules) if (!subject || rule.hash === subject.hash) found.push({ row, rule });
  }
  return found;
}

export function stopsIn({ right, wrong, disputed, unlabelled }: Stops): number {
  return right + wrong + disputed + unlabelled;
}

export function addStops(all: readonly Stops[]): Stops {
  const total = noStops();
  for (const stops of all) {
    for (const key of Object.keys(stops) as (keyof Stops)[])
      total[key] = (total[key] ?? 0) + (stops[key] ?? 0);
  }
  return total;
}

/** Adds up the rows for a subject, or else for all controls: a call then counts once, and only if really stopped. */
export function totalsOf(allRows: readonly Row[], subject?: Subject): Totals {
  const rows = subject ? rowsJudgedBy(allRows, subject) : allRows;
  const rules = rulesIn(rows, subject).map(({ rule }) => rule);
  const stopping = subject ? rules : rows;
  const enforced = subject ? rules.filter((rule) => rule.enforced) : rows;
  const days = new Set<Day>();
  const outcomes: SkillOutcome[] = [];
  let [sessions, calls] = [0, 0];
  for (const row of rows) {
    sessions += row.sessions;
    calls += row.calls;
    if (row.calls > 0) days.add(row.day);
    for (const outcome of row.outcomes) outcomes.push(outcome);
  }
  return {
    sessions,
    calls,
    days: [...days].sort(),
    warnings: sum(rules.map((rule) => rule.warnings)),
    stops: addStops(stopping.map((each) => each.stops)),
    enforcedStops: sum(enforced.map((each) => stopsIn(each.stops))),
    overrides: sum(stopping.map((each) => each.overrides)),
    outcomes,
  };
}

/** Lists the outcomes of the sessions that felt a policy, or that used a skill. */
export function outcomesUnder(
  rows: readonly Row[],
  { kind, hash }: Pick<Control, "kind" | "hash">,
): SkillOutcome[] {
  const groups =
    kind === "skill"
      ? rows.flatMap((row) => row.skills).filter((skill) => skill.hash === hash)
      : rows.filter(({ outcomes }) => outcomes.length > 0).filter(feltBy({ hash }));
  return groups.flatMap(({ outcomes }) => outcomes);
}

export function tasksIn(outcomes: readonly SkillOutcome[]): number {
  return sum(outcomes.map(({ tasks }) => tasks));
}

/** Returns the rate of `field` among the tasks for which someone said. */
export function outcomeRate(
  outcomes: readonly SkillOutcome[],
  field: "success" | "firstPass",
): Rate | undefined {
  const known = outcomes.filter((outcome) => outcome[field] !== undefined);
  return rateOf(tasksIn(known.filter((outcome) => outcome[field])), tasksIn(known));
}
