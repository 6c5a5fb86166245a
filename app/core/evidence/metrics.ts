/** How well controls work, one by one and together. An absent figure is unknown: nobody supplied what it needs. */
import type { Interval } from "../base/beta.ts";
import { sum } from "../base/collections.ts";
import { addDays, dayOf } from "../base/time.ts";
import { changesTo, type ControlEvent, type StoryEvent } from "../changes/story.ts";
import { isMiss } from "../records/incident.ts";
import { incidentsOf } from "../records/links.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import type { Evidence, SkillOutcome, Row } from "./evidence.ts";
import { countFalseBlocks } from "./false-blocks.ts";
import { outcomeRate, outcomesUnder, type Rate, rateOf, tasksIn, type Totals, totalsOf } from "./totals.ts";

export interface Observations {
  snapshot: Pick<Snapshot, "incidents" | "controls">;
  evidence: Pick<Evidence, "rows">;
  /** The default branch's story, oldest first. */
  events: readonly StoryEvent[];
}

/** What was spent on all tasks, failed ones too, for each that succeeded. The interval is that of the success rate. */
export interface PerSuccess extends Interval {
  /** Those that gave both the figure and their result. */
  of: number;
}

export interface Metrics {
  totals: Totals;
  /** Incidents with a fix that came back, of all with a fix. */
  recurrence?: Rate;
  /** Contested stops, of the calls at which a stop could have been contested. */
  falseBlocks?: Rate;
  /** Recurrences that the rules let through, of those and the stops labelled right. */
  misses?: Rate;
  /** Of proposals and promotions. */
  rollbacks?: Rate;
  /** Rollbacks after which no machine went on with the undone version, of those with evidence since. */
  rollbackSuccess?: Rate;
  taskSuccess?: Rate;
  firstPassSuccess?: Rate;
  /** Of the stops that an agent really met. */
  overrides?: Rate;
  costPerSuccess?: PerSuccess;
  tokensPerSuccess?: PerSuccess;
}

/** Computes the metrics. For one control, counts are of its present version, and incidents and rollbacks of all. */
export function measure({ snapshot, evidence, events }: Observations, control?: Control): Metrics {
  const totals = totalsOf(evidence.rows, control && { hash: control.hash });
  const outcomes = control ? outcomesUnder(evidence.rows, control) : totals.outcomes;
  const fixed = incidentsOf(snapshot, control?.ref);
  const missed = fixed.flatMap(({ recurrences }) => recurrences).filter(isMiss).length;
  const changes = control
    ? changesTo(events, control.ref)
    : events.filter((each) => each.about === "control");
  const rollbacks = changes.filter(({ kind }) => kind === "rolled_back");
  const advances = changes.filter(({ kind }) => kind === "proposed" || kind === "promoted");
  const obeyed = rollbacks.flatMap((rollback) => wasObeyed(rollback, changes, evidence.rows) ?? []);
  const { rated } = countFalseBlocks(evidence.rows, control);
  return {
    totals,
    recurrence: rateOf(fixed.filter(({ recurrences }) => recurrences.length > 0).length, fixed.length),
    falseBlocks: rateOf(rated.contested, rated.calls),
    misses: rateOf(missed, missed + totals.stops.right),
    rollbacks: rateOf(rollbacks.length, Math.max(advances.length, rollbacks.length)),
    rollbackSuccess: rateOf(obeyed.filter(Boolean).length, obeyed.length),
    taskSuccess: outcomeRate(outcomes, "success"),
    firstPassSuccess: outcomeRate(outcomes, "firstPass"),
    overrides: rateOf(totals.overrides, totals.enforcedStops),
    costPerSuccess: perSuccess(outcomes, "costUsd"),
    tokensPerSuccess: perSuccess(outcomes, "tokens"),
  };
}

/** Machines have the rest of that day and the next to hear of it. Undefined with no evidence after that. */
function wasObeyed(
  rollback: ControlEvent,
  changes: readonly ControlEvent[],
  rows: readonly Row[],
): boolean | undefined {
  const { version, ref, time } = rollback;
  if (!version) return undefined;
  const again = changes
    .slice(changes.indexOf(rollback) + 1)
    .find((event) => event.ref === ref && event.kind !== "amended");
  const [from, until] = [addDays(dayOf(time), 2), again && dayOf(again.time)];
  const later = rows.filter(
    ({ day, calls }) => calls > 0 && day >= from && (until === undefined || day < until),
  );
  if (later.length === 0) return undefined;
  return !later.some((row) =>
    row.controls.some(({ hash, stage }) => hash === version.hash && stage === version.stage),
  );
}

function perSuccess(outcomes: readonly SkillOutcome[], field: "costUsd" | "tokens"): PerSuccess | undefined {
  const known = outcomes.filter((outcome) => outcome[field] !== undefined && outcome.success !== undefined);
  const success = outcomeRate(known, "success");
  if (!success || success.count === 0) return undefined;
  const tasks = tasksIn(known);
  const spent = sum(known.map((outcome) => outcome[field] ?? 0));
  const mean = spent / success.count;
  return {
    mean,
    low: Math.min(mean, spent / tasks / success.high),
    high: spent / tasks / success.low,
    of: tasks,
  };
}
