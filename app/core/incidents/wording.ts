/** What a constraint's own words say. English stems only; other languages are compared word for word. */
import { unique } from "../base/collections.ts";

const FILLER = new Set(
  (
    "a an and any are as at be by do does don dont for from if in into is it its may must never no not of on " +
    "only or our should t that the their them then this to was we with you your always agent agents ever all"
  ).split(" "),
);

function stem(word: string): string {
  if (word.length <= 3) return word;
  const bare = word.replace(/ies$/, "y").replace(/(ing|ed|es|(?<!s)s)$/, "");
  return bare.length < 3 ? word : bare.replace(/(.)\1$/, "$1").replace(/(?<=...)e$/, "");
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Returns the words that carry meaning, so that "installed" and "installs" are one. */
export function stemsOf(text: string): string[] {
  return unique(
    wordsOf(text)
      .filter((word) => !FILLER.has(word))
      .map(stem),
  );
}

/** Tells whether every word of `name` is in `text`. */
export function mentions(text: string, name: string): boolean {
  const said = new Set(stemsOf(text));
  const wanted = stemsOf(name);
  return wanted.length > 0 && wanted.every((word) => said.has(word));
}

const NEGATION =
  /^(never|not|no|t|dont|cannot|avoid|forbidden|prohibited|banned|without|instead|rather|only)$/;

/** Tells whether the text has a negation. Stems alone do not tell "Always rebase" from "Never rebase". */
export function negates(text: string): boolean {
  return wordsOf(text).some((word) => NEGATION.test(word));
}

/**
 * Tells whether some passage of `text`, not much longer than the statement, holds nearly all of its words. A request
 * to do what the statement forbids has those words too, so the passage must forbid as well.
 */
export function restates(text: string, statement: string): boolean {
  const wanted = new Set(stemsOf(statement));
  const needed = Math.max(1, Math.ceil(wanted.size * 0.75));
  const span = wordsOf(statement).length * 2 + 6;
  const lastSeen = new Map<string, number>();
  const words = wordsOf(text);
  const forbids = negates(statement);
  for (const [index, word] of words.entries()) {
    if (!wanted.has(stem(word))) continue;
    lastSeen.set(stem(word), index);
    const near = [...lastSeen.values()].filter((seen) => index - seen < span);
    if (near.length < needed) continue;
    const passage = words.slice(Math.max(0, Math.min(...near) - 6), index + 6);
    if (!forbids || passage.some((each) => NEGATION.test(each))) return true;
  }
  return false;
}

/** Returns what the text puts in backticks. */
export function codeSpans(text: string): string[] {
  return [...text.matchAll(/`([^`\n]+)`/g)].map(([, span = ""]) => span.trim()).filter(Boolean);
}

/** Tells whether the text allows the act with a person's consent, so that a rule should ask and not deny. */
export function allowsWithConsent(text: string): boolean {
  return /\b(ask|asks|asking|asked|approval|approves|consent|confirm\w*|permission(?!s)|sign-?off)\b/i.test(
    text,
  );
}

/** Tells whether the constraint is about the order of two acts. */
export function speaksOfOrder(text: string): boolean {
  return /\b(before|first|until|after|unless|without)\b/i.test(text);
}

/** Makes a record's id from a sentence: its first few words of substance. */
export function slugOf(text: string): string {
  const keep = (word: string): boolean => !FILLER.has(word) || /^(never|no|not|only)$/.test(word);
  const words = wordsOf(text.replace(/\b(do not|don['’]?t)\b/gi, "never")).filter(keep);
  return (
    words
      .slice(0, 5)
      .map((word) => [...word].slice(0, 14).join(""))
      .join("-")
      .replace(/^\p{M}+/u, "") || "constraint"
  );
}

/** Returns `wanted`, or the first of `wanted-2`, `wanted-3`… that is free. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let n = 2; isTaken(name); n++) name = `${wanted}-${n}`;
  return name;
}

const PROHIBITS = /\b(never|not|no|don['’]?t|avoid|forbidden|without|instead of|rather than|ask|approval)\b/i;

/** Leaves out what a statement recommends, as "with uv" in "Add packages with uv, never with pip". */
export function withoutRemedy(statement: string): string {
  return statement
    .split(/[,;.:]\s+|\s+(?=instead of|rather than)/i)
    .map((clause) => {
      const start = PROHIBITS.test(clause) ? -1 : clause.search(/\b(use|using|with|via|through|prefer)\b/i);
      return start < 0 ? clause : clause.slice(0, start);
    })
    .join("\n");
}
