/** Path globs in rules, against the paths of effects, which may themselves be shell globs or recursive. */
import type { Place } from "../../effects/call.ts";
import type { PathEffect } from "../../effects/effect.ts";
import { followLinks } from "../../effects/paths.ts";
import { type Glob, globIncludes, globsOf, globsOverlap, parsedOnce, parseGlob, tokensOf } from "./glob.ts";
import { folded, type Root, ROOT_PREFIXES, rootsOf, segmentsOf } from "./roots.ts";
import { ANY, includes, overlaps, type Sequence } from "./sequence.ts";

type Shape = Sequence<Glob>;

export interface PathGlob {
  /** `anywhere` is a glob that begins with two stars and a slash. `segments` is then what follows them. */
  root: Root | "anywhere";
  /** How many `..` lead the glob. */
  up: number;
  segments: Shape;
}

/** The paths that an effect touches. */
export interface Target {
  /** The path that the call names. */
  named: Glob[];
  /** That path and what it reaches below. */
  shapes: Shape[];
  /** Below `named`, only certain names are touched. */
  filtered: boolean;
  /** The same, as spelled before links were followed. */
  via?: Target;
}

function rootNamedBy(source: string): PathGlob["root"] {
  if (source.startsWith("/")) return "/";
  if (/^\*\*\/./.test(source)) return "anywhere";
  return ROOT_PREFIXES.get(source.split("/", 1)[0] ?? "") ?? "workspace";
}

export function parsePathGlob(source: string): PathGlob {
  const parts = segmentsOf(source).filter((part) => part !== ".");
  const root = rootNamedBy(source);
  if (root !== "/" && root !== "workspace") parts.shift();
  if (source.endsWith("/")) parts.push("**");
  let up = 0;
  while (parts[up] === "..") up++;
  return { root, up, segments: parts.slice(up).map((part) => (part === "**" ? ANY : parseGlob(part))) };
}

/** Parses each list of globs once as it is written, and once for places that ignore case. */
function parser(suffix: string): (sources: readonly string[], place: Place) => PathGlob[] {
  const parserFor = (ignoreCase: boolean): ((sources: readonly string[]) => PathGlob[]) =>
    parsedOnce((source) => parsePathGlob(folded(source + suffix, { ignoreCase })));
  const [exact, caseless] = [parserFor(false), parserFor(true)];
  return (sources, place) => (place.ignoreCase ? caseless : exact)(sources);
}

const pathGlobsOf = parser("");
const foldersOf = parser("/");
const targets = new WeakMap<PathEffect, Target>();

export function targetOf(effect: PathEffect, place: Place): Target {
  let target = targets.get(effect);
  if (!target) {
    target = targetAt(effect.path, effect, place);
    if (effect.via !== undefined) target.via = targetAt(effect.via, effect, place);
    targets.set(effect, target);
  }
  return target;
}

function targetAt(path: string, effect: PathEffect, place: Place): Target {
  const parts = segmentsOf(folded(path, place));
  const named = effect.glob ? parts.map(parseShellGlob) : parts;
  const names = effect.names && globsOf(effect.names.map((name) => folded(name, place)));
  const shapes: Shape[] = names?.map((name) => [...named, ANY, name]) ?? [
    effect.recursive ? [...named, ANY] : named,
  ];
  const last = named.at(-1);
  if (typeof last === "string" && names?.some((name) => globIncludes(name, last))) shapes.push(named);
  return { named, shapes, filtered: names !== undefined };
}

/** In a shell, only a dot matches the dot that leads a hidden name. */
const skipsHidden = new WeakSet<object>();

function parseShellGlob(segment: string): Glob {
  const glob = parseGlob(segment);
  if (typeof glob !== "string" && typeof glob.tokens[0] !== "string") skipsHidden.add(glob);
  return glob;
}

/** Tells whether the effect may touch a path that one of the globs matches. */
export function touches(sources: readonly string[], target: Target, place: Place): boolean {
  const shapes = target.via ? [...target.shapes, ...target.via.shapes] : target.shapes;
  return pathGlobsOf(sources, place).some((glob) => shapes.some((shape) => reaches(glob, shape, place)));
}

/** Tells whether the path that the call names is at or below one of the globs. */
export function startsWithin(sources: readonly string[], target: Target, place: Place): boolean {
  const { named, via } = target;
  return foldersOf(sources, place).some(
    (glob) => reaches(glob, named, place) || (via && reaches(glob, via.named, place)),
  );
}

/**
 * Tells whether the globs leave out nothing that the effect names. An exception needs this much: overlap is not
 * enough. It goes by the real path, so a link in an excused folder does not excuse what it leads to.
 */
export function covers(sources: readonly string[], target: Target, place: Place): boolean {
  const covered = (shape: Shape): boolean =>
    pathGlobsOf(sources, place).some((glob) =>
      glob.root === "anywhere"
        ? includes([ANY, ...glob.segments], shape, globIncludes)
        : someAnchoring(
            glob,
            glob.root,
            place,
            (whole) =>
              includes(whole, shape, globIncludes) ||
              (place.links !== undefined && includes(throughLinks(whole, place), shape, globIncludes)),
          ),
    );
  return covered(target.named) || (target.filtered && target.shapes.every(covered));
}

/** Tells whether a delete takes one of these folders whole: the folder, one above it, or `*` in either. */
export function wipes(sources: readonly string[], target: Target, place: Place): boolean {
  const named = target.named.slice(0, target.named.findLastIndex((segment) => !isEveryName(segment)) + 1);
  if (target.filtered) {
    const below = target.shapes.filter((shape) => shape.length > target.named.length);
    return pathGlobsOf(sources, place).some((glob) => below.some((shape) => reaches(glob, shape, place)));
  }
  // Only a recursive delete gets at what is in the folders below.
  const isDeep = target.shapes.some((shape) => shape.at(-1) === ANY);
  const takes = (whole: Shape): boolean =>
    (isDeep ? named.length <= whole.length : named.length === whole.length) &&
    overlaps(whole.slice(0, target.named.length), target.named.slice(0, whole.length), segmentsMeet);
  return pathGlobsOf(sources, place).some((glob) =>
    glob.root === "anywhere"
      ? overlaps([ANY, ...glob.segments], named, (wanted, segment) => spells(segment, wanted))
      : someAnchoring(glob, glob.root, place, takes),
  );
}

function isEveryName(segment: Glob): boolean {
  return typeof segment !== "string" && segment.tokens.every((token) => token === ANY);
}

/** A folder that the glob itself names may be a link. */
function throughLinks(shape: Shape, place: Place): Shape {
  const names = leadingNames(shape);
  const links = Object.entries(place.links ?? {}).map(([link, real]) => [folded(link, place), real] as const);
  const real = followLinks(`/${names.join("/")}`, Object.fromEntries(links), false);
  return [...segmentsOf(folded(real, place)), ...shape.slice(names.length)];
}

/** Returns the segments before the first wildcard. */
export function leadingNames(shape: Shape): string[] {
  const names: string[] = [];
  for (const segment of shape) {
    if (typeof segment !== "string") break;
    names.push(segment);
  }
  return names;
}

function reaches(glob: PathGlob, shape: Shape, place: Place): boolean {
  if (glob.root !== "anywhere") {
    return rootsOf(glob.root, place).some(
      (base) => !partsFrom(glob, base, shape) && overlaps(anchored(glob, base), shape, segmentsMeet),
    );
  }
  // A name that may be anywhere is below every folder and behind most wildcards, so the call has to spell it.
  const first = glob.segments[0];
  if (first === undefined || first === ANY) return overlaps([ANY, ...glob.segments], shape, segmentsMeet);
  return shape.some(
    (segment, index) =>
      segment !== ANY &&
      spells(segment, first) &&
      overlaps(glob.segments.slice(1), shape.slice(index + 1), segmentsMeet),
  );
}

function someAnchoring(glob: PathGlob, root: Root, place: Place, test: (whole: Shape) => boolean): boolean {
  return rootsOf(root, place).some((base) => test(anchored(glob, base)));
}

function anchored({ up, segments }: PathGlob, base: Shape): Shape {
  return [...(up > 0 ? base.slice(0, -up) : base), ...segments];
}

/** Tells whether a name differs before the first wildcard, which rules out most globs without building their shape. */
function partsFrom({ up, segments }: PathGlob, base: Shape, shape: Shape): boolean {
  const depth = Math.max(base.length - up, 0);
  for (let at = 0; ; at++) {
    const wanted = at < depth ? base[at] : segments[at - depth];
    if (typeof wanted !== "string" || typeof shape[at] !== "string") return false;
    if (wanted !== shape[at]) return true;
  }
}

function segmentsMeet(wanted: Glob, segment: Glob): boolean {
  if (typeof segment !== "string" && skipsHidden.has(segment) && tokensOf(wanted)[0] === ".") return false;
  return globsOverlap(wanted, segment);
}

/** `.env*`, `*.env` and `.en?` spell `.env`. `*`, `.*` and `*env*` would match it too, but are aimed at something else. */
function spells(segment: Glob, name: Glob): boolean {
  if (globIncludes(name, segment)) return true;
  if (typeof segment === "string" || !globsOverlap(name, segment)) return false;
  const needed = tokensOf(name).filter((token) => token !== ANY);
  const given = segment.tokens.filter((token) => token !== ANY);
  const letters = given.filter((token) => typeof token === "string").length;
  const isAimed = given.length >= needed.length || segment.tokens[0] !== ANY;
  return isAimed && letters * 2 > needed.length && globIncludes(segment, needed.map(someCharacter).join(""));
}

const someCharacter = (token: unknown): string => (typeof token === "string" ? token : "_");
