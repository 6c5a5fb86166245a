/** CODEOWNERS by GitHub's rules, which are close to gitignore's but not the same. */
import { decodeLossy } from "../base/text.ts";
import { isRegular } from "../changes/merge.ts";
import type { Files } from "../records/files.ts";
import { CODEOWNERS_PATHS } from "../records/layout.ts";

/** GitHub ignores a file of this size or more. */
const MAX_BYTES = 3_000_000;

const OWNER = /^(?:@[\w-]+(?:\/[\w.-]+)?|[^@\s]+@[^@\s]+)$/;

const ANY_FOLDERS = Symbol("**");
const ANY_TEXT = Symbol("*");
const ANY_CHARACTER = Symbol("?");

type Token = string | typeof ANY_TEXT | typeof ANY_CHARACTER;
type Segment = Token[] | typeof ANY_FOLDERS;

export interface OwnersRule {
  line: number;
  pattern: string;
  /** As written: `@user`, `@org/team` or an e-mail address. Empty when the line clears ownership. */
  owners: string[];
  segments: Segment[];
}

export interface Codeowners {
  rules: OwnersRule[];
  /** The lines that GitHub skips. */
  invalid: { line: number; reason: string }[];
}

/** The one CODEOWNERS file that GitHub would use. The others count for nothing, even if this one is too large. */
export function codeownersOf(files: Files): Codeowners & { path?: string } {
  const path = CODEOWNERS_PATHS.find((each) => files.has(each));
  const file = path === undefined ? undefined : files.get(path);
  const text = isRegular(file) && file.size < MAX_BYTES ? decodeLossy(file.read()) : "";
  return { path, ...parseCodeowners(text) };
}

export function parseCodeowners(text: string): Codeowners {
  const parsed: Codeowners = { rules: [], invalid: [] };
  for (const [index, source] of text.split(/\r?\n/).entries()) {
    const line = index + 1;
    const [, pattern, rest = ""] = /^\s*((?:\\.|[^\s\\])+)(.*)$/.exec(source) ?? [];
    if (pattern === undefined || pattern.startsWith("#")) continue;
    const owners = rest.replace(/#.*/, "").match(/\S+/g) ?? [];
    const reason = faultIn(pattern, owners);
    if (reason) parsed.invalid.push({ line, reason });
    else parsed.rules.push({ line, pattern, owners, segments: segmentsOf(pattern) });
  }
  return parsed;
}

/** The last matching line decides alone. */
export function ownersOf({ rules }: Codeowners, path: string): string[] {
  const names = path.split("/").map((name) => [...name]);
  const rule = rules.findLast(({ segments }) => matchSequence(segments, names, ANY_FOLDERS, matchName));
  return rule?.owners ?? [];
}

function faultIn(pattern: string, owners: string[]): string | undefined {
  if (pattern.startsWith("!")) return "CODEOWNERS has no negation";
  if (pattern.startsWith("\\#")) return 'CODEOWNERS cannot escape a leading "#"';
  if (pattern.includes("***")) return "a pattern cannot have three stars in a row";
  const stranger = owners.find((owner) => !OWNER.test(owner));
  return stranger && `"${stranger}" is not @user, @org/team or an e-mail address`;
}

function segmentsOf(pattern: string): Segment[] {
  const names = pattern.split("/").filter(Boolean);
  const anchored = pattern.startsWith("/") || names.length !== 1;
  const segments = names.map((name): Segment => (name === "**" ? ANY_FOLDERS : tokensOf(name)));
  const lead: Segment[] = anchored ? [] : [ANY_FOLDERS];
  if (segments.length === 0) return [];
  if (pattern.endsWith("/") || names.at(-1) === "**") return [...lead, ...segments, [ANY_TEXT], ANY_FOLDERS];
  // Unlike gitignore, a final `*` covers direct children only.
  return names.at(-1) === "*" ? [...lead, ...segments] : [...lead, ...segments, ANY_FOLDERS];
}

function tokensOf(name: string): Token[] {
  return (name.match(/\\.|./gsu) ?? []).map((token) => {
    if (token === "*") return ANY_TEXT;
    return token === "?" ? ANY_CHARACTER : token.replace(/^\\(?=.)/su, "");
  });
}

function matchName(segment: Segment, characters: string[]): boolean {
  return (
    segment !== ANY_FOLDERS &&
    matchSequence(segment, characters, ANY_TEXT, (token, each) => token === ANY_CHARACTER || token === each)
  );
}

/** Wildcard matching that only ever retries the latest wildcard, so no pattern takes exponential time. */
function matchSequence<P, T>(
  pattern: readonly P[],
  items: readonly T[],
  wildcard: P,
  matches: (part: P, item: T) => boolean,
): boolean {
  let at = 0;
  let retry: { at: number; index: number } | undefined;
  for (let index = 0; index < items.length;) {
    const part = pattern[at];
    if (part === wildcard) retry = { at: ++at, index };
    else if (part !== undefined && matches(part, items[index] as T)) [at, index] = [at + 1, index + 1];
    else if (retry) [at, index] = [retry.at, ++retry.index];
    else return false;
  }
  return pattern.slice(at).every((part) => part === wildcard);
}
