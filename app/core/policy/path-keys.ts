/**
 * The index's keys for paths. Whenever a matcher's globs can hold for an effect, the two share one.
 *
 *     write:docs   a path through this name       write<src      something below this name
 *     write=a.md   a path that ends in this name  write<         anything that a wildcard or a root may hide
 *     write*.md    a name with this extension     write@thymus   a path at or below this root
 *     write^.en    a name that begins so          write=         a root itself
 *     write!       a path outside the workspace
 */
import type { Place } from "../effects/call.ts";
import type { PathEffect } from "../effects/effect.ts";
import type { CompiledMatcher, Subject } from "./compiled.ts";
import { plainEndsOf } from "./glob/glob.ts";
import { leadingNames, parsePathGlob } from "./glob/path-glob.ts";
import { everyRootOf, folded, type Root, segmentsOf } from "./glob/roots.ts";

/** Names are filed in lower case, so that one index serves the places that ignore case too. */
const CASELESS = { ignoreCase: true };
const START_LENGTH = 3;

const extensionOf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** Most calls only read, and finding the roots would cost each of them more than it saves. */
const isKeyedByRoot = (kind: Subject): boolean => kind !== "read";

/** Lists the keys of a matcher's paths. Returns undefined when it has none, or they rule out too little. */
export function triggersOfPaths({ subjects, paths, wipes, within }: CompiledMatcher): string[] | undefined {
  if (paths === "outside" && subjects.every(isKeyedByRoot))
    return subjects.flatMap((kind) => [`${kind}!`, `${kind}<`]);
  // Each list has to hold, so the keys of any one will do.
  return [paths, wipes, within?.map((folder) => `${folder}/`)]
    .filter((globs) => Array.isArray(globs))
    .map((globs) => subjects.flatMap((kind) => globs.map((glob) => triggersOfGlob(kind, glob))))
    .find((keys) => keys.every((each) => each !== undefined))
    ?.flat();
}

function triggersOfGlob(kind: Subject, source: string): string[] | undefined {
  const caseless = folded(source, CASELESS);
  const { root, up, segments } = parsePathGlob(caseless);
  const [only] = root === "anywhere" && segments.length === 1 ? segments : [];
  const { start = "", end = "" } = typeof only === "object" ? plainEndsOf(only) : {};
  if (end.includes(".")) return [`${kind}*.${extensionOf(end)}`, `${kind}<`];
  if (start.length >= START_LENGTH) return [`${kind}^${start.slice(0, START_LENGTH)}`, `${kind}<`];
  // `/Private/tmp` begins with another name where case is ignored.
  if (up > 0 || segmentsOf(folded(source, {})).length !== segmentsOf(caseless).length) return undefined;

  const names = leadingNames(segments);
  const isLiteral = names.length === segments.length;
  const last = names.pop();
  if (last !== undefined)
    return [`${kind}${isLiteral ? "=" : ":"}${last}`, `${kind}<`, ...names.map((name) => `${kind}<${name}`)];
  if (root === "anywhere" || !isKeyedByRoot(kind)) return undefined;
  if (isLiteral) return [`${kind}=`, `${kind}<`];
  return holdsMostPaths(root) ? undefined : [`${kind}@${root}`, `${kind}<`];
}

function holdsMostPaths(root: Root): boolean {
  return ["/", "home", "workspace", "checkout", "start"].includes(root);
}

/** Adds the keys of one spelling of an effect's path. */
export function addPath(keys: string[], path: string, effect: PathEffect, place: Place): void {
  const { kind, recursive } = effect;
  const segments = segmentsOf(folded(path, place));
  let name = "";
  for (const segment of segments) keys.push(`${kind}:${(name = segment.toLowerCase())}`);
  keys.push(`${kind}=${name}`, `${kind}*.${extensionOf(name)}`, `${kind}^${name.slice(0, START_LENGTH)}`);
  if (recursive) keys.push(`${kind}<${name}`);
  if (effect.glob || effect.names) keys.push(`${kind}<`);
  else if (recursive || isKeyedByRoot(kind)) addRoots(keys, segments, effect, place);
}

function addRoots(keys: string[], path: string[], effect: PathEffect, place: Place): void {
  const { kind, recursive } = effect;
  // Many commands redirect to it, and `outside` leaves it out.
  let isOutside = effect.path !== "/dev/null";
  for (const { root, base } of everyRootOf(place)) {
    let shared = 0;
    while (shared < base.length && base[shared] === path[shared]) shared++;
    if (shared === path.length && recursive) keys.push(`${kind}<`);
    if (shared < base.length) continue;
    keys.push(`${kind}@${root}`);
    if (shared === path.length) keys.push(`${kind}=`);
    if (root === "workspace") isOutside = false;
  }
  if (isOutside) keys.push(`${kind}!`);
}
