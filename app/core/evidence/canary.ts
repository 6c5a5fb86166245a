/** Whether a canary has earned promotion. The gate and the monitor both ask this one function. */
import { beliefAbove, type Beta, posterior } from "../base/beta.ts";
import { sum } from "../base/collections.ts";
import { count, percent } from "../base/words.ts";
import { isMiss } from "../records/incident.ts";
import { incidentsOf } from "../records/links.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import type { Evidence, SkillOutcome, Row } from "./evidence.ts";
import { callsPerTrial, countFalseBlocks } from "./false-blocks.ts";
import { describeMatches, type MatchKinds, matchesOf } from "./matches.ts";
import { type Bar, isSurelyAbove, trialsNeeded } from "./sequential.ts";
import {
  feltBy,
  outcomeRate,
  outcomesUnder,
  type Rate,
  rateOf,
  rowsJudgedBy,
  stopsIn,
  totalsOf,
} from "./totals.ts";

export type CanaryVerdict = "promote" | "hold" | "roll_back" | "not_enough_evidence";

export interface PromotionCriterion {
  id: "false_blocks" | "recurrence" | "task_success" | "sessions" | "days";
  /** What this alone would say. One that is not known, and need not be, says `promote`. */
  verdict: CanaryVerdict;
  reason: string;
}

export interface CanaryAnalysis {
  /** The gravest of the criteria's verdicts: they are never averaged. */
  verdict: CanaryVerdict;
  /** Whole sentences. */
  reason: string;
  criteria: PromotionCriterion[];
  sessions: number;
  days: number;
  /** All that it judged, in force or not. */
  calls: number;
  matches: MatchKinds;
  /** The clones that reported them. */
  machines: number;
  /** Absent before the first call that counts towards it. */
  falseBlocks?: Rate;
  /** About how many more calls, with no further false block, would settle the rate. */
  moreCalls: number;
}

const GRAVEST_FIRST: CanaryVerdict[] = ["roll_back", "hold", "not_enough_evidence", "promote"];

/** One or two contested stops may be one person's slip. */
const FEWEST_STOPS_TO_ROLL_BACK = 3;
const FEWEST_TASKS_TO_COMPARE = 5;
/** Beliefs that tasks succeed less often in the cohort. */
const WORSE = { hold: 0.9, rollBack: 0.999 };

/** Weighs a canary's evidence, found by the control's content hash. `snapshot` supplies limits and incidents. */
export function analyseCanary(
  control: Control,
  snapshot: Pick<Snapshot, "config" | "incidents" | "controls">,
  evidence: Pick<Evidence, "rows">,
): CanaryAnalysis {
  const limits = snapshot.config.canary;
  const present = rowsJudgedBy(evidence.rows, control);
  const rows = rowsTesting(control, present);
  const { calls, stops, days, warnings } = totalsOf(rows, control);
  const { criterion, falseBlocks, moreCalls } = judgeFalseBlocks(control, snapshot.config, rows);
  const sessions = sessionsOf(control, rows);
  const success = {
    inside: outcomeRate(outcomesUnder(rows, control), "success"),
    outside: outcomeRate(outcomesWithout(control, present), "success"),
  };
  const criteria = [
    criterion,
    judgeRecurrence(control, snapshot, days[0]),
    judgeSuccess(success),
    judgeEnough("sessions", sessions.count, limits.min_sessions, sessions.which),
    judgeEnough("days", days.length, limits.min_days),
  ];
  const verdict = GRAVEST_FIRST.find((each) => criteria.some((one) => one.verdict === each)) ?? "promote";
  const reasons = criteria.filter((each) => each.verdict === verdict).map(({ reason }) => reason);
  const machines = new Set(rows.map(({ writer }) => writer)).size;
  const matches = matchesOf(stops);
  const basis = [
    ...(stopsIn(stops) > 0 ? [`${describeMatches(matches)}.`] : []),
    ...(stopsIn(stops) + warnings === 0 && hasRules(control)
      ? ["It has never matched, so nothing here shows that it stops what it should."]
      : []),
    `${count(machines, "machine")} reported.`,
  ];
  return {
    verdict,
    reason: [...reasons, ...(calls > 0 ? basis : [])].join(" "),
    criteria,
    sessions: sessions.count,
    days: days.length,
    calls,
    matches,
    machines,
    falseBlocks,
    moreCalls,
  };
}

const hasRules = (control: Control): boolean => control.kind === "policy" && control.record.rules.length > 0;

/** A skill judges only the sessions that load it. The calls of the others would flatter its rate. */
function rowsTesting(control: Control, rows: readonly Row[]): readonly Row[] {
  return control.kind === "skill" ? rows.filter(feltBy(control)) : rows;
}

function beliefOf({ count, of }: Pick<Rate, "count" | "of">): Beta {
  return posterior(count, Math.max(0, of - count));
}

/** A rule shows in shadow what it would do. Words do not, so only the sessions that were given them count. */
function sessionsOf(control: Control, rows: readonly Row[]): { count: number; which?: string } {
  if (control.kind === "skill") {
    const used = rows.flatMap((row) => row.skills).filter(({ hash }) => hash === control.hash);
    return { count: sum(used.map(({ uses }) => uses)), which: " that used it" };
  }
  if (control.record.context === undefined) return { count: sum(rows.map((row) => row.sessions)) };
  const told = rows.filter(feltBy(control));
  return { count: sum(told.map((row) => row.sessions)), which: " in its cohort" };
}

/** A skill is used for one kind of task, so its other versions are a fairer match than all other work. */
function outcomesWithout({ ref, hash }: Control, rows: readonly Row[]): SkillOutcome[] {
  const otherVersions = rows
    .filter((row) => row.skills.length > 0)
    .flatMap((row) => row.skills)
    .filter((skill) => skill.ref === ref && skill.hash !== hash)
    .flatMap((skill) => skill.outcomes);
  if (otherVersions.length > 0) return otherVersions;
  const isFelt = feltBy({ hash });
  return rows.filter((row) => row.outcomes.length > 0 && !isFelt(row)).flatMap((row) => row.outcomes);
}

/** Judges the rate of false blocks alone, which is all that can count against an enforced control. */
export function judgeFalseBlocks(
  control: Control,
  { canary: limits }: Snapshot["config"],
  all: readonly Row[],
): Pick<CanaryAnalysis, "falseBlocks" | "moreCalls"> & { criterion: PromotionCriterion } {
  const bar: Bar = { limit: limits.max_false_block_rate, confidence: limits.confidence };
  const rows = rowsTesting(control, rowsJudgedBy(all, control));
  const { rated, unrated } = countFalseBlocks(rows, control);
  const { contested, calls } = rated;
  const weight = callsPerTrial(rows, control);
  const needed = Math.ceil(weight * trialsNeeded(contested / weight, calls / weight, bar));
  // Words and skills are tried by sessions, however few calls those make.
  const moreCalls = hasRules(control) ? needed : 0;
  const seen = `${count(contested, "false block")} in ${count(calls, "call")}`;
  const limit = `the limit of ${percent(bar.limit)}`;
  const judged = (verdict: CanaryVerdict, reason: string): ReturnType<typeof judgeFalseBlocks> => ({
    criterion: { id: "false_blocks", verdict, reason },
    falseBlocks: rateOf(contested, calls),
    moreCalls,
  });

  if (contested >= FEWEST_STOPS_TO_ROLL_BACK && isSurelyAbove(contested, calls, bar))
    return judged("roll_back", `${seen}: over ${limit}.`);
  if (contested > calls * bar.limit)
    return judged("hold", `${seen}: over ${limit} so far, though that may be chance.`);
  const unseen = count(unrated?.unseen ?? 0, "unseen match", "unseen matches");
  if (unrated && unrated.contested > unrated.calls * bar.limit) {
    const elsewhere = `${count(unrated.contested, "stop")} in ${count(unrated.calls, "other call")}`;
    return judged(
      "hold",
      `People contested ${elsewhere}, which is over ${limit}. Label the ${unseen} among them.`,
    );
  }
  if (needed === 0) return judged("promote", `${seen}: under ${limit}.`);
  if (moreCalls === 0) return judged("promote", `${seen}.`);
  const more = `about ${count(roundedUp(moreCalls), "more call")}${weight > 1 ? ", since its matches come in bursts" : ""}`;
  const left = unrated ? ` ${count(unrated.calls, "other call")} would count too, but for ${unseen}.` : "";
  return judged("not_enough_evidence", `${seen}: not enough evidence, ${more}.${left}`);
}

/** Rounds up to two significant figures. */
export function roundedUp(n: number): number {
  const unit = 10 ** Math.max(0, String(n).length - 2);
  return Math.ceil(n / unit) * unit;
}

/** A miss only holds: rolling back would protect less. */
function judgeRecurrence(
  control: Control,
  snapshot: Pick<Snapshot, "incidents" | "controls">,
  since: string | undefined,
): PromotionCriterion {
  const id = "recurrence";
  // The miss that a version was written to fix may share its first day. Replay proves that one, by its trace.
  const missed = incidentsOf(snapshot, control.ref).find(({ recurrences }) =>
    recurrences.some(
      (each) =>
        isMiss(each) && since !== undefined && (each.evidence ? each.date > since : each.date >= since),
    ),
  );
  return missed
    ? { id, verdict: "hold", reason: `${missed.incident_id} has recurred since this version began.` }
    : { id, verdict: "promote", reason: "No recurrence." };
}

function judgeSuccess({ inside, outside }: { inside?: Rate; outside?: Rate }): PromotionCriterion {
  const id = "task_success";
  if (!inside || !outside || Math.min(inside.of, outside.of) < FEWEST_TASKS_TO_COMPARE) {
    return { id, verdict: "promote", reason: "Its effect on task success is unknown." };
  }
  const seen = `${inside.count} of ${inside.of} tasks succeeded in the cohort, and ${outside.count} of ${outside.of} outside it`;
  // The prior alone would make a small, spotless cohort look worse than a large, spotless rest.
  const looksWorse = inside.count / inside.of < outside.count / outside.of;
  const worse = looksWorse ? beliefAbove(beliefOf(outside), beliefOf(inside)) : 0;
  if (worse >= WORSE.rollBack) return { id, verdict: "roll_back", reason: `${seen}: worse.` };
  if (worse >= WORSE.hold) return { id, verdict: "hold", reason: `${seen}: probably worse.` };
  return { id, verdict: "promote", reason: `${seen}.` };
}

function judgeEnough(id: "sessions" | "days", seen: number, needed: number, which = ""): PromotionCriterion {
  const noun = id.slice(0, -1);
  return seen >= needed
    ? { id, verdict: "promote", reason: `${count(seen, noun)}${which}.` }
    : { id, verdict: "not_enough_evidence", reason: `${seen} of ${count(needed, noun)}${which}.` };
}
