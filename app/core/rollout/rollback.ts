/** Plans what the gate proves to be a rollback: a return to the state before the latest change, or a lower stage. */
import { ThymusError } from "../base/errors.ts";
import { dayOf, type Instant } from "../base/time.ts";
import { count, series } from "../base/words.ts";
import { stemOf } from "../records/control-key.ts";
import { isEnabled, stateIn, stateOf, versionsOf } from "../records/control-state.ts";
import { stageRank } from "../changes/coverage.ts";
import { describeRollout } from "../changes/describe.ts";
import { changesTo, eventsOf, type Revision } from "../changes/story.ts";
import { withinWindow } from "../changes/undoing.ts";
import type { Stage } from "../records/fields.ts";
import { type Edits, type Files, type TreeFile, withEdits } from "../records/files.ts";
import { filesOfControl } from "../records/layout.ts";
import { isLinked } from "../records/links.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { removalOf, requireControl, rewritten, type RolloutPlan, setRollout, titleOf } from "./plan.ts";
import { audienceOf, planCanary } from "./fresh-canary.ts";
import { planReopening } from "./incident-status.ts";

export interface Present {
  snapshot: Snapshot;
  /** The default branch's past. An older change than these is not seen. */
  revisions: readonly Revision[];
  now: Instant;
}

/** Undoes the control's latest change, whatever else has landed since. */
export function planRollback(present: Present, ref: string): RolloutPlan {
  const undoing = undoingOf(present, ref);
  if ("edits" in undoing) return finish(present.snapshot, ref, undoing.edits, undoing.sentence);
  const isGone = filesOfControl(present.snapshot.files, ref, "both").size === 0;
  throw new ThymusError(
    undoing.obstacle,
    isGone
      ? "It is removed already. To bring it back, propose it anew, as a canary."
      : `To stop enforcing it, run "thymus rollback ${ref} --to shadow". Anything else is a new proposal.`,
  );
}

/** Lowers the stage of the control's newest version, or of `only`, and changes nothing else about it. */
export function planLowering(
  { snapshot, now }: Omit<Present, "revisions">,
  ref: string,
  to: Stage,
  only?: Control,
): RolloutPlan {
  const { newest, ...state } = requireControl(snapshot, ref);
  // Once a next version is that low, it is the live one's turn.
  const control = (only ? [only] : versionsOf(state)).findLast(
    ({ record }) => stageRank(record.rollout.stage) > stageRank(to),
  );
  if (!control) {
    const message = `${titleOf(newest)} is ${describeRollout(newest.record.rollout, newest.kind)}, which is not above ${to}.`;
    throw new ThymusError(message, `To raise its stage, run "thymus promote ${ref}".`);
  }
  const was = control.record.rollout;
  const rollout =
    to === "canary" ? planCanary(was, snapshot.config, now) : { stage: to, scope: audienceOf(was.scope) };
  const record = rewritten(snapshot.files, control, (document) => setRollout(document, was, rollout));
  const sentence = `${titleOf(control)} goes from ${describeRollout(was, control.kind)} to ${describeRollout(rollout, control.kind)}.`;
  return finish(snapshot, ref, new Map([[control.path, record]]), sentence);
}

/** Takes one version out of force everywhere. Undoing the latest change may not: it may only have widened a canary. */
export function planWithdrawal(present: Present, control: Control): RolloutPlan {
  const { snapshot } = present;
  const undoing = undoingOf(present, control.ref);
  const undone = "edits" in undoing && undoing.hash === control.hash ? undoing : undefined;
  const edits = new Map(undone?.edits);
  const files = withEdits(snapshot.files, edits);
  const left = versionsOf(stateIn(files, control.ref)).filter(
    (each) => each.hash === control.hash && isEnabled(each),
  );
  for (const each of left) {
    const disabled = rewritten(files, each, (document) => document.setIn(["rollout", "stage"], "disabled"));
    edits.set(each.path, disabled);
  }
  const sentences = [undone?.sentence ?? [], left.map((each) => `${titleOf(each)} is disabled.`)].flat();
  return finish(snapshot, control.ref, edits, sentences.join("\n"));
}

function undoingOf(
  { snapshot, revisions, now }: Present,
  ref: string,
): { edits: Edits; sentence: string; hash: string | undefined } | { obstacle: string } {
  const windowDays = snapshot.config.rollback.window_days;
  const latest = changesTo(eventsOf(revisions, windowDays), ref).findLast(({ kind }) => kind !== "amended");
  const revision = revisions.find(({ sha }) => sha === latest?.commit);
  if (!latest || !revision || !withinWindow(latest.time, now, windowDays)) {
    return { obstacle: `${ref} has not changed in the last ${count(windowDays, "day")}.` };
  }
  if (latest.undoes !== undefined) return { obstacle: `The latest change to ${ref} was a rollback.` };
  const before: Files = filesOfControl(revision.before, ref, "both");
  return {
    edits: new Map<string, TreeFile | null>([
      ...removalOf(filesOfControl(snapshot.files, ref, "both")),
      ...before,
    ]),
    sentence: `This undoes ${latest.commit.slice(0, 7)} of ${dayOf(latest.time)}: ${latest.text}`,
    hash: latest.version?.hash,
  };
}

function finish(snapshot: Snapshot, ref: string, edits: Edits, sentence: string): RolloutPlan {
  const versions = versionsOf(stateOf(snapshot, ref));
  const reopening = planReopening(snapshot, edits, (incident) =>
    versions.some((control) => isLinked(incident, control)),
  );
  const reopens = reopening.ids.length > 0 ? [`This reopens ${series(reopening.ids)}.`] : [];
  return {
    name: `rollback-${stemOf(ref)}`,
    subject: `Roll back ${ref}`,
    body: [sentence, ...reopens].join("\n"),
    edits: new Map([...edits, ...reopening.edits]),
  };
}
