import { RE2JS } from "re2js";
import { overLimit } from "./over-limit.ts";

const MAX_CACHED = 500;

/** Characters times the size of the compiled expression, which bounds the work of one search. */
const MAX_WORK = 50_000_000;

const TOO_LONG = "the text is too long for a rule's regular expression";

/** A new state of the automaton is sorted and stored, which costs about as much as this many characters. */
const WORK_PER_STATE = 8;

const compiled = new Map<string, RE2JS>();

/** Tells whether the pattern occurs in the text. `^` and `$` match at each line, as in grep. */
export function search(pattern: string, text: string): boolean {
  return find(compileRegex(`(?m)${pattern}`), linesFor(pattern, text));
}

/** Makes CRLF a plain line end, unless the pattern is about carriage returns. */
function linesFor(pattern: string, text: string): string {
  return /\r|\\(r|x0d|x\{0*d\}|015)/i.test(pattern) ? text : text.replaceAll("\r\n", "\n");
}

/** Counts the matches of a pattern, as `search` finds them. */
export function countMatches(pattern: string, written: string): number {
  const text = linesFor(pattern, written);
  const expression = compileRegex(`(?m)${pattern}`);
  if (!find(expression, text)) return 0;
  if (!isCheap(expression, text)) throw overLimit(TOO_LONG);
  const matcher = expression.matcher(text);
  let found = 0;
  // At worst, each search reads the rest of the text.
  while (matcher.find()) {
    if (++found * text.length > 100 * MAX_WORK)
      throw overLimit("a rule's regular expression has too many matches");
  }
  return found;
}

/** Compiles a pattern, with a cache. Throws on bad syntax, look-around and back-references included. */
export function compileRegex(pattern: string): RE2JS {
  let expression = compiled.get(pattern);
  if (!expression) {
    if (compiled.size >= MAX_CACHED) compiled.clear();
    compiled.set(pattern, (expression = RE2JS.compile(pattern)));
  }
  return expression;
}

const isCheap = (expression: RE2JS, text: string): boolean =>
  text.length * expression.programSize() <= MAX_WORK;

/** Tells whether the expression occurs in the text, within a bound on the work. */
export function find(expression: RE2JS, text: string): boolean {
  return (isCheap(expression, text) ? expression : metered(expression)).test(text);
}

/**
 * Copies an expression so that it counts its real work. On ordinary text the automaton has few states, and a character
 * costs one step. The copy has no states from earlier searches, so the same text always gets the same answer.
 */
function metered(expression: RE2JS): RE2JS {
  const copy = RE2JS.compile(expression.pattern());
  const engine = copy.re2();
  const { dfa } = engine;
  const makeState = dfa.makeState.bind(dfa);
  let work = 0;
  dfa.makeState = (...given: Parameters<typeof makeState>): unknown => {
    if ((work += WORK_PER_STATE * copy.programSize()) > MAX_WORK) throw overLimit(TOO_LONG);
    return makeState(...given);
  };
  // The slow way, taken when the automaton outgrows its memory.
  engine.doExecuteNFA = () => {
    throw overLimit(TOO_LONG);
  };
  return copy;
}
