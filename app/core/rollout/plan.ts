/** What the plans for a control's rollout share. They treat policies and skills alike. */
import { type Document, isMap } from "yaml";
import { unique } from "../base/collections.ts";
import { ThymusError } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { didYouMean } from "../base/suggest.ts";
import { series } from "../base/words.ts";
import { isInherited, isNext, keyIn, refOf, stemOf } from "../records/control-key.ts";
import { type ControlState, stateOf } from "../records/control-state.ts";
import type { Rollout, Scope } from "../records/fields.ts";
import { type Edits, type Files, ROOT, type TreeFile } from "../records/files.ts";
import { controlPath, isSkillRecord } from "../records/layout.ts";
import { editRecord } from "../records/render.ts";
import type { Control, Filed, Snapshot } from "../records/snapshot.ts";

export interface RolloutPlan {
  /** The branch's name, less its prefix. A number is added if it is taken. */
  name: string;
  subject: string;
  body: string;
  edits: Edits;
}

/** Finds the control that a user means by an id, a ref or a path. */
export function resolveRef(name: string, known: Iterable<string>): string {
  if (isInherited(name)) {
    throw new ThymusError(`${name} is inherited.`, "Run this in the repository that config's extends names.");
  }
  const refs = unique([...known]);
  const wanted = refOf(keyIn(name));
  const [ref, ...others] = refs.filter((each) => each === wanted || each.endsWith(`/${wanted}`));
  if (ref !== undefined && others.length === 0) return ref;
  if (ref !== undefined) {
    throw new ThymusError(`"${name}" names two controls.`, `Write ${series([ref, ...others], "or")}.`);
  }
  const candidates = wanted.includes("/") ? refs : refs.map(stemOf);
  throw new ThymusError(
    `The default branch has no control "${name}".`,
    didYouMean(wanted, candidates, '"thymus status" lists those that it has.'),
  );
}

/** Returns the next version, if `name` means it alone. What is asked of it must never fall on the live one. */
export function nextNamed(snapshot: Snapshot, name: string, ref: string): Control | undefined {
  if (!isNext(keyIn(name))) return undefined;
  const { next } = requireControl(snapshot, ref);
  if (next) return next;
  throw new ThymusError(`${ref} has no next version.`, `Write ${ref} for the live one.`);
}

export function refsOf({ controls, unreadable }: Snapshot): string[] {
  return [...controls.values(), ...unreadable].map(({ ref }) => ref);
}

/** Returns a control's versions, and the newest of them: the one that is on its way in. */
export function requireControl(snapshot: Snapshot, ref: string): ControlState & { newest: Control } {
  const state = stateOf(snapshot, ref);
  const newest = state.next ?? state.live;
  if (newest && state.unreadable.length === 0) return { ...state, newest };
  throw new ThymusError(`${ref} cannot be read.`, 'Fix it, and check with "thymus validate".', {
    diagnostics: snapshot.diagnostics.filter(({ file }) =>
      state.unreadable.some(({ path }) => path === file),
    ),
  });
}

export function removalOf(files: Files): [string, null][] {
  return [...files.keys()].map((path) => [path, null]);
}

/** Returns one version's files as they would stand under another key, with `record` as the text of its record. */
export function placedAt(key: string, control: Control, record: string): [string, string | TreeFile][] {
  const path = key === control.key ? control.path : controlPath({ kind: control.kind, key });
  const others = control.kind === "skill" ? [...control.files] : [];
  return [
    ...others
      .filter(([inner]) => !isSkillRecord(inner))
      .map(([inner, file]): [string, TreeFile] => [`${ROOT}/${key}/${inner}`, file]),
    [path, record],
  ];
}

export function rewritten(
  files: Files,
  { path }: Filed<unknown>,
  edit: (document: Document) => void,
): string {
  return editRecord(files.get(path) as TreeFile, edit, path);
}

/** Changes only the keys that differ, so that the comments on the others stay. */
export function setRollout(document: Document, was: Rollout, rollout: Rollout): void {
  const { stage, scope = {} } = rollout;
  if (!isMap(document.get("rollout", true))) document.set("rollout", document.createNode({}));
  document.setIn(["rollout", "stage"], stage);
  for (const key of ["review_by", "waive_canary"] as const) {
    if (rollout[key] === undefined) document.deleteIn(["rollout", key]);
    else if (rollout[key] !== was[key]) document.setIn(["rollout", key], rollout[key]);
  }
  const wanted = Object.entries(scope).filter(([, value]) => value !== undefined);
  if (wanted.length === 0) return void document.deleteIn(["rollout", "scope"]);
  if (!isMap(document.getIn(["rollout", "scope"], true))) {
    document.setIn(["rollout", "scope"], document.createNode({}, { flow: true }));
  }
  for (const key of Object.keys(was.scope ?? {}) as (keyof Scope)[]) {
    if (scope[key] === undefined) document.deleteIn(["rollout", "scope", key]);
  }
  for (const [key, value] of wanted) {
    if (!sameJson(was.scope?.[key as keyof Scope], value)) document.setIn(["rollout", "scope", key], value);
  }
}

export function titleOf({ key, record }: Control): string {
  return `${key} ${record.version}`;
}
