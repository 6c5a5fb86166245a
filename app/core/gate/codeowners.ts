/** CODEOWNERS by GitHub's rules, which are close to gitignore's but not the same. */
import { decodeLossy } from "../base/text.ts";
import { isRegular } from "../changes/merge.ts";
import { ANY, includes, type Sequence } from "../policy/glob/sequence.ts";
import type { Files } from "../records/files.ts";
import { CODEOWNERS_PATHS } from "../records/layout.ts";

/** GitHub ignores a file of this size or more. */
const MAX_BYTES = 3_000_000;

const OWNER = /^(?:@[\w-]+(?:\/[\w.-]+)?|[^@\s]+@[^@\s]+)$/;

const ANY_CHARACTER = Symbol("?");

/** The characters of a file's name, or a pattern for them. */
type Name = Sequence<string | typeof ANY_CHARACTER>;

export interface OwnersRule {
  /** As written: `@user`, `@org/team` or an e-mail address. Empty when the line clears ownership. */
  owners: string[];
  segments: Sequence<Name>;
}

export interface Codeowners {
  rules: OwnersRule[];
  /** The lines that GitHub skips. */
  invalid: { line: number; reason: string }[];
}

/** Reads the one CODEOWNERS file that GitHub would use. The others count for nothing, even if it is too large. */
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
    else parsed.rules.push({ owners, segments: parsePattern(pattern) });
  }
  return parsed;
}

/** Returns a path's owners. The last matching line decides alone. */
export function ownersOf({ rules }: Codeowners, path: string): string[] {
  const names = path.split("/").map((name) => [...name]);
  const rule = rules.findLast(({ segments }) => includes(segments, names, matchName));
  return rule?.owners ?? [];
}

function faultIn(pattern: string, owners: string[]): string | undefined {
  if (pattern.startsWith("!")) return "CODEOWNERS has no negation";
  if (pattern.startsWith("\\#")) return 'CODEOWNERS cannot escape a leading "#"';
  if (pattern.includes("***")) return "a pattern cannot have three stars in a row";
  const stranger = owners.find((owner) => !OWNER.test(owner));
  return stranger && `"${stranger}" is not @user, @org/team or an e-mail address`;
}

function parsePattern(pattern: string): Sequence<Name> {
  const names = pattern.split("/").filter(Boolean);
  const anchored = pattern.startsWith("/") || names.length !== 1;
  const segments = names.map((name): Name | typeof ANY => (name === "**" ? ANY : parseName(name)));
  const lead: Sequence<Name> = anchored ? [] : [ANY];
  if (segments.length === 0) return [];
  if (pattern.endsWith("/") || names.at(-1) === "**") return [...lead, ...segments, [ANY], ANY];
  // Unlike gitignore, a final `*` covers direct children only.
  return names.at(-1) === "*" ? [...lead, ...segments] : [...lead, ...segments, ANY];
}

function parseName(name: string): Name {
  return (name.match(/\\.|./gsu) ?? []).map((token) => {
    if (token === "*") return ANY;
    return token === "?" ? ANY_CHARACTER : token.replace(/^\\(?=.)/su, "");
  });
}

function matchName(pattern: Name, name: Name): boolean {
  return includes(pattern, name, (token, character) => token === ANY_CHARACTER || token === character);
}
