/** The merges that changed what the policies decide, each reduced to what it changed. */
import { unique } from "../base/collections.ts";
import { canonicalJson } from "../base/json.ts";
import { dayOf } from "../base/time.ts";
import { excerpt } from "../base/words.ts";
import { eventsOf, type Revision } from "../changes/story.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Files } from "../records/files.ts";
import { classifyPath } from "../records/layout.ts";
import { parsePart } from "../records/parse-snapshot.ts";
import type { PolicyControl, Snapshot } from "../records/snapshot.ts";
import { controlsInForce, policySetFor } from "../replay/in-force.ts";

export interface Merge extends Pick<Revision, "sha" | "time" | "subject"> {
  /** It only took policies back, which a person does on purpose. */
  isRollback: boolean;
}

export interface Step {
  /** Absent for the state that the audited history starts from. */
  merge?: Merge;
  snapshot: Snapshot;
  /** The policies that it added, changed, disabled or removed. New vocabulary changes them all. */
  refs: string[];
  /** Those of them that are in force after it. */
  changed: PolicyControl[];
  set: PolicySet;
  /** Equal for steps that read a call alike. */
  vocabulary: string;
}

export function stepsOf(revisions: readonly Revision[], windowDays: number): Step[] {
  const [first] = revisions;
  if (!first) return [];
  const steps = [stepTo(first.before)];
  const takenBack = new Set(
    eventsOf(revisions, windowDays).flatMap((event) =>
      event.about === "control" && (event.kind === "rolled_back" || event.lowers)
        ? `${event.commit} ${event.ref}`
        : [],
    ),
  );
  for (const { sha, time, subject, files } of revisions) {
    const step = stepTo(files, steps.at(-1));
    const isRollback = step.refs.every((ref) => takenBack.has(`${sha} ${ref}`));
    if (step.refs.length > 0) steps.push({ ...step, merge: { sha, time, subject, isRollback } });
  }
  return steps;
}

/** Parses config and controls alone: the audit never judges by a past revision's incidents or corpus. */
export function controlsAt(files: Files): Snapshot {
  const kept = [...files].filter(([path]) => ["config", "control"].includes(classifyPath(path).kind));
  return parsePart(new Map(kept));
}

function stepTo(files: Files, previous?: Step): Step {
  const snapshot = controlsAt(files);
  const vocabulary = canonicalJson([snapshot.config.programs, snapshot.config.tools]);
  const hashesOf = (controls: PolicyControl[]): Map<string, string> =>
    new Map(controls.map(({ ref, hash }) => [ref, hash]));
  const controls = controlsInForce(snapshot);
  const [was, now] = [hashesOf(previous ? controlsInForce(previous.snapshot) : []), hashesOf(controls)];
  const refs = unique([...was.keys(), ...now.keys()]).filter(
    (ref) => vocabulary !== previous?.vocabulary || was.get(ref) !== now.get(ref),
  );
  const changed = controls.filter(({ ref }) => refs.includes(ref));
  return { snapshot, refs, changed, set: policySetFor(changed, snapshot.config), vocabulary };
}

export function describeMerge({ sha, time, subject, isRollback }: Merge): string {
  return `${isRollback ? "the rollback " : ""}${sha.slice(0, 8)} (${dayOf(time)}, "${excerpt(subject, 60)}")`;
}
