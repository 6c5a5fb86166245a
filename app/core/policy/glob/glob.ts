/** Globs on plain text: `*`, `?`, `[a-z]`, `[!a]`, backslash escapes and a leading `(?i)`. Linear in the text. */
import { ANY, includes, overlaps, type Sequence } from "./sequence.ts";

interface CharacterSet {
  ranges: [number, number][];
  negated: boolean;
}

type Character = string | CharacterSet;

export interface Wildcard {
  tokens: Sequence<Character>;
  ignoreCase: boolean;
  test(text: string): boolean;
}

/** A glob with no wildcard in it is just its text. */
export type Glob = string | Wildcard;

const IGNORE_CASE = "(?i)";

const TOKEN = /\\(.)|\[([!^]?)(\]?(?:[^\]\\]|\\.)*)\]|(.)/gsu;
const RANGE = /\\?(.)(?:-\\?(.))?/gsu;

/** Tells whether a glob matches only its own text. */
export const isLiteralGlob = (source: string): boolean => !/[*?[\\]/.test(source);

/** Parses a glob. Braces are not syntax here: `expandBraces` has dealt with them. */
export function parseGlob(source: string): Glob {
  if (isLiteralGlob(source)) return source;
  if (!/[?[\\]/.test(source)) return starsOnly(source);
  const ignoreCase = source.startsWith(IGNORE_CASE);
  const tokens = tokenize(ignoreCase ? source.slice(IGNORE_CASE.length) : source);
  if (!ignoreCase && tokens.every((token) => typeof token === "string")) return tokens.join("");
  let expression: RegExp | undefined;
  return { tokens, ignoreCase, test: (text) => (expression ??= toRegExp(tokens, ignoreCase)).test(text) };
}

/** The usual kind. The hook runs each glob about once, so compiling an expression would cost more than the match. */
function starsOnly(source: string): Wildcard {
  const [first = "", ...middle] = source.split("*");
  const last = middle.pop() ?? "";
  let tokens: Sequence<Character> | undefined;
  return {
    get tokens() {
      return (tokens ??= tokenize(source));
    },
    ignoreCase: false,
    test(text) {
      if (!text.startsWith(first) || !text.endsWith(last)) return false;
      let from = first.length;
      for (const piece of middle) {
        const at = text.indexOf(piece, from);
        if (at === -1) return false;
        from = at + piece.length;
      }
      return from <= text.length - last.length;
    },
  };
}

function tokenize(source: string): Sequence<Character> {
  const tokens: (Character | typeof ANY)[] = [];
  for (const [whole, escaped, negation, members, plain] of source.matchAll(TOKEN)) {
    if (members) tokens.push({ ranges: rangesOf(members), negated: negation !== "" });
    else if (plain === "?") tokens.push({ ranges: [], negated: true });
    else if (plain !== "*") tokens.push(...(escaped ?? whole));
    else if (tokens.at(-1) !== ANY) tokens.push(ANY);
  }
  return tokens;
}

function rangesOf(members: string): [number, number][] {
  return [...members.matchAll(RANGE)]
    .map(([, from = "", to = from]): [number, number] => [pointOf(from), pointOf(to)])
    .filter(([from, to]) => from <= to);
}

const pointOf = (character: string): number => character.codePointAt(0) ?? 0;

/**
 * The text between two stars is best taken at its first occurrence. A look-ahead and a back-reference say so to the
 * engine, which then never backtracks into an earlier star.
 */
function toRegExp(tokens: Sequence<Character>, ignoreCase: boolean): RegExp {
  const [first, ...rest] = tokens.map(sourceOf).join("").split("*");
  const last = rest.pop();
  const middle = rest.map((piece, index) => `(?=(.*?${piece}))\\${index + 1}`).join("");
  const afterStar = last ? `.*?${last}$` : "";
  const end = last === undefined ? "$" : afterStar;
  return new RegExp(`^${first}${middle}${end}`, ignoreCase ? "isu" : "su");
}

function sourceOf(token: Character | typeof ANY): string {
  const escape = (point: number): string => `\\u{${point.toString(16)}}`;
  if (token === ANY) return "*";
  if (typeof token === "string") return escape(pointOf(token));
  const ranges = token.ranges.map(([from, to]) => `${escape(from)}-${escape(to)}`);
  return `[${token.negated ? "^" : ""}${ranges.join("")}]`;
}

export function matchesGlob(glob: Glob, text: string): boolean {
  return typeof glob === "string" ? glob === text : glob.test(text);
}

/** Parses each list of sources once, for as long as the list itself lives. */
export function parsedOnce<T>(parse: (source: string) => T): (sources: readonly string[]) => T[] {
  const cache = new WeakMap<readonly string[], T[]>();
  return (sources) => {
    let parsed = cache.get(sources);
    if (!parsed) cache.set(sources, (parsed = sources.map(parse)));
    return parsed;
  };
}

export const globsOf = parsedOnce(parseGlob);

export function matchesAny(sources: readonly string[], text: string): boolean {
  return globsOf(sources).some((glob) => matchesGlob(glob, text));
}

/** Tells whether some text matches both. */
export function globsOverlap(a: Glob, b: Glob): boolean {
  if (typeof b === "string") return matchesGlob(a, b);
  if (typeof a === "string") return b.test(a);
  return overlaps(a.tokens, b.tokens, (ofA, ofB) => charactersMeet(ofA, ofB, a.ignoreCase || b.ignoreCase));
}

/** Tells whether `outer` matches all that `inner` does. It may miss an inclusion, but never reports a false one. */
export function globIncludes(outer: Glob, inner: Glob): boolean {
  if (typeof inner === "string") return matchesGlob(outer, inner);
  if (typeof outer === "string") return false;
  return includes(outer.tokens, inner.tokens, (want, have) =>
    typeof have === "string"
      ? charactersMeet(want, have, outer.ignoreCase)
      : typeof want !== "string" && want.negated && want.ranges.length === 0,
  );
}

function charactersMeet(a: Character, b: Character, ignoreCase: boolean): boolean {
  if (typeof b !== "string") return typeof a !== "string" || charactersMeet(b, a, ignoreCase);
  if (ignoreCase) return [b.toLowerCase(), b.toUpperCase()].some((each) => charactersMeet(a, each, false));
  if (typeof a === "string") return a === b;
  const point = pointOf(b);
  return a.ranges.some(([from, to]) => from <= point && point <= to) !== a.negated;
}

export function tokensOf(glob: Glob): Sequence<Character> {
  return typeof glob === "string" ? [...glob] : glob.tokens;
}

/** Returns the text that everything the glob matches begins with, and ends with. */
export function plainEndsOf(glob: Glob): { start: string; end: string } {
  if (typeof glob === "string") return { start: glob, end: glob };
  if (glob.ignoreCase) return { start: "", end: "" };
  const { tokens } = glob;
  const isWild = (token: unknown): boolean => typeof token !== "string";
  const text = (from: number, to?: number): string => (tokens.slice(from, to) as string[]).join("");
  return { start: text(0, tokens.findIndex(isWild)), end: text(tokens.findLastIndex(isWild) + 1) };
}
