/**
 * The keys by which logs, evidence and reports name a control: `policies/<id>` or `skills/<id>`, then `.next` for a
 * next version. Inherited and tried controls have prefixes of their own, so that they never replace another or are
 * replaced. The hook loads this file, so it imports only types.
 */
import type { ControlName } from "./snapshot.ts";

const NEXT = ".next";
const CENTRAL = "central/";
const TRIED = "try/";

/** Names a control from the stem of its file or folder: an id, with `.next` for a next version. */
export function controlName(kind: ControlName["kind"], stem: string): ControlName {
  const key = `${kind === "policy" ? "policies" : "skills"}/${stem.normalize("NFC")}`;
  return { kind, id: stemOf(refOf(key)), ref: refOf(key), next: isNext(key), key };
}

/** Drops a key's first folder, which leaves the stem of a project's own control. */
export const stemOf = (key: string): string => key.slice(key.indexOf("/") + 1);

/** Tells whether a key or a stem names a next version. */
export const isNext = (key: string): boolean => key.endsWith(NEXT);

/** Drops `.next`, which leaves what both versions are called. */
export const refOf = (key: string): string => (isNext(key) ? key.slice(0, -NEXT.length) : key);

/** Names the next version of a ref or an id. */
export const nextKeyOf = (ref: string): string => ref + NEXT;

/** Names a central repository's control as the projects that inherit it do. */
export const inheritedKey = (key: string): string => CENTRAL + key;

/** Tells whether the key names a central repository's control. */
export const isInherited = (key: string): boolean => key.startsWith(CENTRAL);

/** Names a control as the repository that holds it does. */
export const keyAtSource = (key: string): string => (isInherited(key) ? stemOf(key) : key);

/** Names a policy that `thymus try` enforces on one machine. */
export const triedKey = (id: string): string => TRIED + id;

/** Tells whether the key names a policy that is only being tried. */
export const isTried = (key: string): boolean => key.startsWith(TRIED);

/** Tells a skill's key from a policy's. */
export function kindOfKey(key: string): ControlName["kind"] {
  return keyAtSource(key).startsWith("skills/") ? "skill" : "policy";
}

/** Finds the key in what a user typed, which may be a path to one of the control's files. An id stays an id. */
export function keyIn(typed: string): string {
  return typed
    .normalize("NFC")
    .replace(/^(.*\/)?((?:policies|skills)\/[^/]+).*$/, "$2")
    .replace(/\.ya?ml$/, "");
}

/** Parts what a user typed into a control's id or key, and the rule that follows it after a slash. */
export function splitRule(typed: string): { name: string; rule?: string } {
  const [, name = typed, rule] =
    /^((?:central\/)?(?:policies\/|skills\/)?[^/]+)(?:\/([^/]+))?$/.exec(typed.normalize("NFC")) ?? [];
  return { name, rule };
}

/** Finds the key of a skill in an id, a key or a path into its folder. */
export function skillKeyIn(typed: string): string {
  return controlName("skill", typed.replace(/^(.*\/)?skills\//, "").replace(/\/.*/s, "")).key;
}
