/** Turns a person's change to a control into one that the gate can accept. */
import gt from "semver/functions/gt.js";
import inc from "semver/functions/inc.js";
import { type Document, isSeq } from "yaml";
import { errorsOf } from "../base/diagnostics.ts";
import { ThymusError } from "../base/errors.ts";
import type { Day, Instant } from "../base/time.ts";
import { changesBetween } from "../changes/changes.ts";
import { nextKeyOf } from "../records/control-key.ts";
import { callKey, isEnabled, stateOf, testsOf, versionsOf } from "../records/control-state.ts";
import { describeChanges } from "../changes/describe.ts";
import { onlySoftens } from "../changes/softening.ts";
import { canaryWaiverOf } from "../changes/waiver.ts";
import type { Rollout } from "../records/fields.ts";
import { changedPaths, type Edits, type Files, type TreeFile, withEdits } from "../records/files.ts";
import { filesOfControl } from "../records/layout.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { planCanary, requireReviewable } from "./fresh-canary.ts";
import { planResolving } from "./incident-status.ts";
import { placedAt, removalOf, requireControl, rewritten, type RolloutPlan, setRollout } from "./plan.ts";

export interface Cohort {
  percent?: number;
  reviewBy?: Day;
  until?: Day;
}

/** Tells whether a person asked for anything about the cohort. */
export function setsCohort({ percent, reviewBy, until }: Cohort): boolean {
  return (percent ?? reviewBy ?? until) !== undefined;
}

export interface EditRequest {
  ref: string;
  /** The control's files as the person wants them, wherever they made the change. */
  draft: Files;
  cohort: Cohort;
  now: Instant;
}

/** Plans a change to a control, or returns undefined when the draft and the cohort change nothing. */
export function planEdit(snapshot: Snapshot, request: EditRequest): RolloutPlan | undefined {
  const { ref, draft, cohort } = request;
  if (cohort.reviewBy !== undefined) requireReviewable(snapshot.config);
  const before = requireControl(snapshot, ref);
  const asDrafted: Edits = new Map<string, TreeFile | null>([
    ...removalOf(filesOfControl(snapshot.files, ref, "both")),
    ...draft,
  ]);
  const drafted = parseSnapshot(withEdits(snapshot.files, asDrafted));
  const after = requireDraft(drafted, ref);
  const [changed, ...others] = versionsOf(after).filter(
    ({ key, hash }) => snapshot.controls.get(key)?.hash !== hash,
  );
  const isInPlace = changed && others.length === 0 && landsInPlace(before.live, changed, cohort);
  if (
    changed &&
    !changed.next &&
    !isInPlace &&
    (others.length > 0 || (before.next && isEnabled(before.next)))
  ) {
    throw new ThymusError(
      `${ref} has a next version on trial, so its live version cannot change.`,
      `Make the change in ${after.newest.path}, or promote or roll back that version first.`,
    );
  }

  if (isInPlace)
    return planOf(snapshot, ref, new Map([...asDrafted, patched(drafted, changed, before.live)]));
  if (changed && !changed.next && !setsCohort(cohort) && canaryWaiverOf({ before, after }) !== undefined) {
    const record = rewritten(drafted.files, changed, (document) => setVersion(document, changed, before));
    return planOf(snapshot, ref, new Map([...asDrafted, [changed.path, record]]));
  }
  const edits = changed
    ? newVersion(snapshot, drafted, changed, request)
    : new Map([...asDrafted, ...newCohort(drafted, after.newest, cohort)]);
  return planOf(snapshot, ref, edits);
}

/** Plans a next version that still does what the live one does, for a person to change on its branch. */
export function planScaffold(snapshot: Snapshot, ref: string, now: Instant): RolloutPlan | undefined {
  const { newest } = requireControl(snapshot, ref);
  if (newest.next || newest.record.rollout.stage !== "enforced") return undefined;
  return planOf(snapshot, ref, newVersion(snapshot, snapshot, newest, { cohort: {}, now }));
}

function landsInPlace(live: Control | undefined, control: Control, cohort: Cohort): boolean {
  if (control.next || live?.record.rollout.stage !== "enforced") return false;
  return !setsCohort(cohort) && onlySoftens(live, control);
}

function patched({ files }: Snapshot, control: Control, live = control): [string, string] {
  const { version } = live.record;
  const raise = (document: Document): void => {
    if (!gt(control.record.version, version)) document.set("version", inc(version, "patch"));
  };
  return [control.path, rewritten(files, control, raise)];
}

function requireDraft(drafted: Snapshot, ref: string): ReturnType<typeof requireControl> {
  const { live, unreadable } = stateOf(drafted, ref);
  if (live && unreadable.length === 0) return requireControl(drafted, ref);
  if (unreadable.length === 0) {
    throw new ThymusError(`The change removes ${ref}.`, `Run "thymus edit ${ref} --retire" for that.`);
  }
  const own = filesOfControl(drafted.files, ref, "both");
  throw new ThymusError(`The changed ${ref} is not valid.`, "Fix it, and run the command again.", {
    diagnostics: errorsOf(drafted.diagnostics).filter(({ file }) => own.has(file)),
  });
}

function newVersion(
  snapshot: Snapshot,
  drafted: Snapshot,
  control: Control,
  { cohort, now }: Pick<EditRequest, "cohort" | "now">,
): Edits {
  const before = requireControl(snapshot, control.ref);
  const { live } = before;
  const beside = control.next || live?.record.rollout.stage === "enforced";
  const key = beside ? nextKeyOf(control.ref) : control.ref;
  const was = control.record.rollout;
  const staged =
    was.stage === "enforced" || was.stage === "canary" ? planCanary(was, snapshot.config, now) : was;
  // An end that came with this very change is meant. An older one belonged to the older version's trial.
  const isEndNew = was.stage === "canary" && was.scope?.until !== before.newest.record.rollout.scope?.until;
  const until = cohort.until ?? (isEndNew ? was.scope?.until : undefined);
  const record = rewritten(drafted.files, control, (document) => {
    setVersion(document, control, before);
    setRollout(document, was, withCohort(control, staged, { ...cohort, until }));
  });
  return new Map([
    ...removalOf(filesOfControl(snapshot.files, key)),
    ...(control.next ? filesOfControl(drafted.files, control.ref) : []),
    ...(beside && !control.next && live ? withoutDroppedTests(snapshot, live, control) : []),
    ...placedAt(key, control, record),
  ]);
}

/** Numbers new behaviour above what there is, and seals a skill again. */
function setVersion(
  document: Document,
  control: Control,
  { live, newest }: ReturnType<typeof requireControl>,
): void {
  const highest = newest.record.version;
  if (!gt(control.record.version, highest)) document.set("version", inc(highest, "minor"));
  if (control.kind !== "skill") return;
  document.set("content_hash", control.hash);
  document.set("rollback_to", live?.record.version);
}

function newCohort({ files }: Snapshot, control: Control, cohort: Cohort): [string, string][] {
  const was = control.record.rollout;
  const rollout = withCohort(control, was, cohort);
  if (rollout === was) return [];
  return [[control.path, rewritten(files, control, (document) => setRollout(document, was, rollout))]];
}

function withCohort({ ref }: Control, rollout: Rollout, cohort: Cohort): Rollout {
  if (!setsCohort(cohort)) return rollout;
  if (rollout.stage !== "canary") {
    throw new ThymusError(
      `${ref} is ${rollout.stage}, and only a canary has a cohort.`,
      'Change its stage with "thymus promote" or "thymus rollback --to canary".',
    );
  }
  const { scope = {} } = rollout;
  const { percent = scope.percent, reviewBy } = cohort;
  // A day for review takes the place of an end.
  const until = cohort.until ?? (reviewBy === undefined ? scope.until : undefined);
  return { ...rollout, review_by: reviewBy ?? rollout.review_by, scope: { ...scope, percent, until } };
}

/** The live version's tests also bind its successor, so one that the person deleted with its rule goes from both. */
function withoutDroppedTests({ files, config }: Snapshot, live: Control, next: Control): [string, string][] {
  if (live.kind !== "policy" || next.kind !== "policy") return [];
  const kept = new Set([...testsOf(next).values()].map(({ call }) => call));
  const underNext = runPolicyTests({ ...next, record: { ...next.record, tests: live.record.tests } }, config);
  const dropped = underNext.filter(({ right, test }) => !right && !kept.has(callKey(test)));
  if (dropped.length === 0) return [];
  const remove = (document: Document): void => {
    for (const { expected, test } of dropped.toReversed()) {
      const list: unknown = document.getIn(["tests", expected], true);
      if (isSeq(list)) list.delete(live.record.tests[expected].indexOf(test));
      else document.deleteIn(["tests", expected]);
    }
  };
  return [[live.path, rewritten(files, live, remove)]];
}

function planOf(snapshot: Snapshot, ref: string, edits: Edits): RolloutPlan | undefined {
  const head = parseSnapshot(withEdits(snapshot.files, edits));
  if (changedPaths(snapshot.files, head.files).length === 0) return undefined;
  const [before, after] = [requireControl(snapshot, ref), requireControl(head, ref)];
  const [was, now] = [before.newest, after.newest];
  // No promotion will follow to resolve them.
  const isWaived = canaryWaiverOf({ before, after }) !== undefined;
  const resolving = isWaived ? planResolving(snapshot, edits, now).edits : [];
  const all = new Map([...edits, ...resolving]);
  const result = resolving.length > 0 ? parseSnapshot(withEdits(snapshot.files, all)) : head;
  const { version } = now.record;
  return {
    name: `edit-${now.id}`,
    subject: version === was.record.version ? `Edit ${ref}` : `Change ${ref} to ${version}`,
    body: describeChanges(changesBetween(snapshot, result)).join("\n"),
    edits: all,
  };
}
