/** Whether a change to one control undoes that control's latest change. Titles and labels play no part. */
import { sameJson } from "../base/json.ts";
import { dayOf, daysBetween, type Instant } from "../base/time.ts";
import { count } from "../base/words.ts";
import { sameFile } from "../records/files.ts";
import { isSkillRecord } from "../records/layout.ts";
import type { Control } from "../records/snapshot.ts";
import type { ControlChange } from "./changes.ts";
import { SLOTS, stateIn, termsOf, testsOf, versionsOf, type ControlState } from "../records/control-state.ts";
import { narrowedKeys, stageRank } from "./coverage.ts";
import type { ControlHistory, PastChange } from "./history.ts";

export type Undoing =
  | { is: "restored" | "lowered"; undoes: PastChange }
  /** `because` is set when the change looks like a rollback and its author will want to know why it is none. */
  | { is: "no"; because?: string }
  /** An older change decides it. */
  | { is: "undecided" };

export function withinWindow(changed: Instant, now: Instant, windowDays: number): boolean {
  return daysBetween(dayOf(changed), dayOf(now)) <= windowDays;
}

/** Returns how many days of history hold a rollback, its undoing and the change that it undid, each a window apart. */
export function historyDays(windowDays: number): number {
  return 4 * (windowDays + 1);
}

export function evaluateUndoing(
  { ref, before, after }: Omit<ControlChange, "paths">,
  history: ControlHistory,
  now: Instant,
  windowDays: number,
): Undoing {
  const [latest, ...older] = history.changes;
  if (!latest && !history.complete) return { is: "undecided" };
  const lowers = returnsTo(before, after, before);
  if (!latest || !withinWindow(latest.time, now, windowDays)) {
    const ago = `more than ${count(windowDays, "day")} ago`;
    const because =
      history.obscured === "merge"
        ? `${ref} came with a merge of commits made ${ago}, so it may have been in force since then.`
        : `${ref} last changed ${ago}.`;
    return withdraws({ before, after }) ? { is: "no", because } : { is: "no" };
  }
  const past = stateIn(latest.before, ref);
  if (!lowers && !returnsTo(past, after, before)) return { is: "no" };

  // Otherwise any small change, which one maintainer approves, would let one maintainer switch off an old control.
  const recent = history.changes.filter(({ time }) => withinWindow(time, now, windowDays));
  const settled = loweredVersions(before, after).find((control) =>
    recent.every((change) => stoodAsHigh(control, stateIn(change.before, ref))),
  );
  if (settled) {
    if (!history.complete && recent.length === history.changes.length) return { is: "undecided" };
    return {
      is: "no",
      because: `${settled.key} has been ${settled.record.rollout.stage === "canary" ? "a canary" : settled.record.rollout.stage} for more than ${count(windowDays, "day")}.`,
    };
  }
  if (lowers) return { is: "lowered", undoes: latest };

  // The same question, asked of the latest change. It recurses because reverting a re-proposal is a rollback again.
  const latestChange = { ref, before: past, after: before };
  const earlier = evaluateUndoing(latestChange, { ...history, changes: older }, latest.time, windowDays);
  if (earlier.is === "undecided") return earlier;
  return earlier.is === "no"
    ? { is: "restored", undoes: latest }
    : { is: "no", because: `The latest change to ${ref} was a rollback, and undoing one is a new proposal.` };
}

/** Returns the versions of `before` that `after` keeps, at a lower stage. */
export function loweredVersions(before: ControlState, after: ControlState): Control[] {
  return SLOTS.flatMap((slot) => {
    const [was, now] = [before[slot], after[slot]];
    if (!was || was.hash !== now?.hash) return [];
    return stageRank(now.record.rollout.stage) < stageRank(was.record.rollout.stage) ? [was] : [];
  });
}

/** Tells whether the change only lowers a stage, or takes a version away, as most rollbacks do. */
export function withdraws({ before, after }: Pick<ControlChange, "before" | "after">): boolean {
  const left = versionsOf(after).length + after.unreadable.length;
  return returnsTo(before, after, before) || left < versionsOf(before).length;
}

/**
 * The control was at this stage or above already, whatever its words, scope and expiry were. A next version with other
 * content is another trial, since lowering it leaves the live one in force.
 */
function stoodAsHigh(control: Control, earlier: ControlState): boolean {
  const was = earlier[control.next ? "next" : "live"];
  // What could not be read was enforced by its last good version.
  if (!was) return earlier.unreadable.some(({ key }) => key === control.key);
  if (control.next && was.hash !== control.hash) return false;
  return stageRank(was.record.rollout.stage) >= stageRank(control.record.rollout.stage);
}

/** `proposed` is `target`, perhaps at a lower stage, with nothing that neither it nor `current` has. */
function returnsTo(target: ControlState, proposed: ControlState, current: ControlState): boolean {
  if (target.unreadable.length + proposed.unreadable.length > 0) return false;
  return SLOTS.every((slot) => {
    const [was, now] = [target[slot], proposed[slot]];
    if (!was || !now) return was === now;
    const sources = [was, current[slot] ?? was] as const;
    return (
      sameJson(termsOf(was), termsOf(now)) &&
      isSameOrLower(was, now) &&
      addsNoField(now, sources) &&
      addsNoFile(now, sources) &&
      keepsTests(now, sources)
    );
  });
}

function isSameOrLower(
  { record: { rollout: was } }: Control,
  { record: { rollout: now } }: Control,
): boolean {
  if (stageRank(now.stage) >= stageRank(was.stage)) return sameJson(was, now);
  return now.stage !== "canary" || narrowedKeys(now.scope, was.scope).length === 0;
}

type Sources = readonly [Control, Control];

function addsNoField(control: Control, sources: Sources): boolean {
  const fieldsOf = (each: Control): Record<string, unknown> =>
    each.kind === "policy"
      ? { ...each.record, rollout: null, tests: each.record.tests.right_stops }
      : { ...each.record, rollout: null };
  const [fields, ...known] = [fieldsOf(control), ...sources.map(fieldsOf)];
  return Object.keys(Object.assign({}, fields, ...known) as object).every((key) =>
    known.some((source) => sameJson(source[key], fields[key])),
  );
}

/** A skill's hash leaves out its test files. */
function addsNoFile(control: Control, sources: Sources): boolean {
  if (control.kind !== "skill") return true;
  const known = sources.flatMap((source) => (source.kind === "skill" ? [source.files] : []));
  return [control.files, ...known]
    .flatMap((files) => [...files.keys()])
    .filter((path) => !isSkillRecord(path))
    .every((path) => known.some((files) => sameFile(files.get(path), control.files.get(path))));
}

/** Tests added since the change may stay or go. Those from before it stay. */
function keepsTests(control: Control, [target, current]: Sources): boolean {
  const [has, known, currently] = [testsOf(control), testsOf(target, current), testsOf(current)];
  return (
    [...has.keys()].every((key) => known.has(key)) &&
    [...testsOf(target).keys()].every((key) => has.has(key) || !currently.has(key))
  );
}
