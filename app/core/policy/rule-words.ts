/** A rule in plain words, whole, for a person who has never read a policy's file. */
import { series } from "../base/words.ts";
import { unique } from "../base/collections.ts";
import { sameJson } from "../base/json.ts";
import { leewayOf, type Matcher, type Rule } from "../records/rule.ts";
import { expandBraces } from "./glob/braces.ts";

/** Our words, and among them the policy's own text, which a renderer sets apart and escapes. */
export type Words = (string | { code: string })[];

/** An opening, such as "Denies a call that", and the alternatives that complete it. It may be whole without any. */
export interface Clause {
  opening: Words;
  alternatives: Words[];
}

type Values = Required<Matcher>;

/** Braces that stand for more than this read better as they were written. */
const MOST_SPELLED_OUT = 8;

function words(parts: TemplateStringsArray, ...inner: Words[]): Words {
  return parts.flatMap((part, index) => [part, ...(inner[index] ?? [])]);
}

const code = (text: string): Words => [{ code: text }];

function joined(items: readonly Words[], conjunction: "and" | "or"): Words {
  // A comma keeps apart phrases that hold lists of their own.
  const last = items.some((item) => item.length > 1) ? `, ${conjunction} ` : ` ${conjunction} `;
  return items.flatMap((item, index) =>
    index === 0 ? item : [index === items.length - 1 ? last : ", ", ...item],
  );
}

function spelledOut(glob: string): string[] {
  try {
    const all = expandBraces(glob);
    return all.length > MOST_SPELLED_OUT ? [glob] : all;
  } catch {
    // Too many to expand, which `validate` reports.
    return [glob];
  }
}

/** Makes the words for a list of globs. `known` has words for those that need them. */
function anyOf(known: Record<string, string> = {}): (globs: readonly string[]) => Words {
  const names = new Map(Object.entries(known));
  const nameOf = (glob: string): Words => (names.has(glob) ? [names.get(glob) ?? ""] : code(glob));
  return (globs) => joined(unique(globs.flatMap(spelledOut)).map(nameOf), "or");
}

const globs = anyOf();
const values = anyOf({ "*": "any value", "?*": "any value that is not empty", "": "nothing" });
const branches = anyOf({ $DEFAULT: "the default branch" });
const insidePaths = anyOf({ "**": "anything in the workspace", "/**": "anything" });
const paths = (given: Values["read"]): Words =>
  Array.isArray(given) ? insidePaths(given) : ["anything outside the workspace"];
const byName = (named: Record<string, string[]>): Words =>
  joined(
    Object.entries(named).map(([name, given]) => words`${code(name)} to ${values(given)}`),
    "and",
  );
const either =
  (yes: string, no: string) =>
  (holds: boolean): Words => [holds ? yes : no];

const SQL_KINDS = {
  drop: "drops a database, table or column",
  truncate: "truncates a table",
  delete_all: "deletes every row",
  update_all: "updates every row",
  write: "changes anything",
};

const LOSSES: Record<Values["loses"], string> = {
  others: "work that is not the session's own and that Git cannot bring back",
  any: "work that Git cannot bring back",
  unsaved: "work that thymus cannot save",
  nothing: "no work",
};

/** Each key as a phrase that follows "a call that", in the order in which they are said. */
const PHRASES: { [K in keyof Values]: (value: Values[K], matcher: Partial<Values>) => Words } = {
  run: (commands) => words`runs ${globs(commands)}`,
  tool: (tools) => words`uses the tool ${globs(tools)}`,
  read: (given) => words`reads ${paths(given)}`,
  write: (given) => words`writes ${paths(given)}`,
  delete: (given) => words`deletes ${paths(given)}`,
  modify: (given) => words`writes or deletes ${paths(given)}`,
  wipes: (folders) => words`deletes, empties or moves away the folder ${globs(folders)}`,
  fetch: (hosts) => words`connects to ${anyOf({ "*": "any host", "**": "any host" })(hosts)}`,
  within: (given, { read, write, delete: deleted, modify }) =>
    sameJson(given, read ?? write ?? deleted ?? modify)
      ? ["names that path itself, and not a folder above it"]
      : words`names a path at or below ${globs(given)}`,
  flags: (flags) => words`has the flag ${joined(flags.map(code), "or")}`,
  all_flags: (flags) => words`has ${joined(flags.map(code), "and")}`,
  without_flags: (flags) => words`does not have ${joined(flags.map(code), "or")}`,
  args: (operands) => words`has an argument like ${globs(operands)}`,
  only_args: (operands) =>
    operands.length > 0 ? words`has only arguments like ${globs(operands)}` : ["has no argument"],
  options: (options) => words`sets the option ${byName(options)}`,
  env: (variables) => words`sets the variable ${byName(variables)}`,
  sql: (kinds) => [
    `runs SQL that ${series(
      kinds.map((kind) => SQL_KINDS[kind]),
      "or",
    )}`,
  ],
  code_from: () => ["runs downloaded text as a program"],
  recursive: either("takes in a whole folder", "is not recursive"),
  content: (pattern) => words`holds text that matches ${code(pattern)}`,
  adds: (pattern) => words`adds text that matches ${code(pattern)}`,
  removes: (pattern) => words`removes text that matches ${code(pattern)}`,
  becomes: (pattern) => words`leaves a file that matches ${code(pattern)}`,
  commits: (given) => words`commits ${paths(given)}`,
  text: (pattern) => words`has a message that matches ${code(pattern)}`,
  piped_to: (programs) => words`pipes its output into ${globs(programs)}`,
  background: either("runs in the background", "does not run in the background"),
  reveals: either(
    "lets what it reads or prints reach the model or leave its place",
    "keeps what it reads or prints from the model, and in its place",
  ),
  exists: either("touches a path that exists already", "touches a path that does not exist yet"),
  tracked: either(
    "touches a file that is in the default branch",
    "touches a file that is not in the default branch",
  ),
  loses: (whose) => [`would destroy ${LOSSES[whose]}`],
  pushes: (given) => words`would update ${branches(given)} on the remote`,
  branch: (given) => words`is made while ${branches(given)} is checked out`,
  cwd: (given) =>
    Array.isArray(given) ? words`is made in ${globs(given)}` : ["is made outside the workspace"],
  scratch: either("happens in a temporary folder", "does not happen in a temporary folder"),
};

/** Puts a matcher in words that follow "a call that". */
function matcherInWords(matcher: Partial<Values>): Words {
  const phraseOf = <K extends keyof Values>(key: K, value?: Values[K]): Words[] =>
    value === undefined ? [] : [PHRASES[key](value, matcher)];
  const keys = Object.keys(PHRASES) as (keyof Values)[];
  return joined(
    keys.flatMap((key) => phraseOf(key, matcher[key])),
    "and",
  );
}

/** What all the alternatives have in common is said once, in the opening. */
function clause(opening: string, matchers: readonly Matcher[] = []): Clause {
  const all = matchers.map((matcher) => Object.entries(matcher));
  const isShared = ([key, value]: [string, unknown]): boolean =>
    all.every((entries) => entries.some((entry) => sameJson(entry, [key, value])));
  const shared = all[0]?.filter(isShared) ?? [];
  const own = all.map((entries) => entries.filter((entry) => !isShared(entry)));
  if (shared.length === 0 || own.some((entries) => entries.length === 0))
    return { opening: [opening], alternatives: matchers.map(matcherInWords) };
  return {
    opening: words`${[opening]} ${matcherInWords(Object.fromEntries(shared))}, and`,
    alternatives: own.map((entries) => matcherInWords(Object.fromEntries(entries))),
  };
}

const DECISIONS: Record<Rule["decision"], Record<Rule["event"], string>> = {
  deny: { call: "Denies", finish: "Does not let the agent finish" },
  ask: { call: "Asks a person before", finish: "Asks a person before the agent finishes" },
  warn: { call: "Warns the agent of", finish: "Warns the agent as it finishes" },
};

const UNKNOWNS: Record<Rule["on_unknown"], string | undefined> = {
  pass: undefined,
  ask: "when thymus cannot tell whether the call matches",
  ask_on_facts: "when the call plainly matches but a fact is unknown",
};

const REMEMBERED = { call: undefined, folder: "the same folder", session: "every such call" };

/** Puts all of a rule but its message in words, as clauses to be read in order. */
export function ruleInWords(rule: Rule): Clause[] {
  const { event, decision, match, except, schema, requires } = rule;
  const verb = DECISIONS[decision][event];
  const opening =
    event === "call"
      ? `${verb} ${match ? "a call that" : "any call"}`
      : `${verb}${match ? ", after a call that" : ""}`;
  const [unknown, { remember, locked }] = [UNKNOWNS[rule.on_unknown], leewayOf(rule)];
  return [
    clause(opening, match),
    except && clause("Except for any part of the call that", except),
    schema && {
      opening: ["Only if its arguments, or the file's new content, fail the JSON Schema"],
      alternatives: [code(JSON.stringify(schema))],
    },
    requires &&
      clause(`Unless the session has made a ${endingOf(requires.succeeded)}call that`, requires.match),
    requires?.same_path && clause("That call must have been about the same file"),
    requires?.result !== undefined && {
      opening: ["That call's output must match"],
      alternatives: [code(requires.result)],
    },
    requires?.since && clause("That must be done again after a call that", requires.since),
    unknown && clause(`It also ${decision === "warn" ? "warns" : "asks"} ${unknown}`),
    REMEMBERED[remember] && clause(`One approval covers ${REMEMBERED[remember]} for the rest of the session`),
    locked && clause("Its stops cannot be overridden"),
  ].filter((each) => typeof each === "object");
}

function endingOf(succeeded: boolean | undefined): string {
  if (succeeded === undefined) return "";
  return succeeded ? "successful " : "failed ";
}

/** Writes words as text, with the policy's own between backticks. */
export function textOfWords(all: Words): string {
  return all.map((part) => (typeof part === "string" ? part : `\`${part.code}\``)).join("");
}

/** Writes a clause as one sentence. */
export function sentenceOf({ opening, alternatives }: Clause): string {
  const rest = `${alternatives.length > 1 ? "either " : ""}${alternatives.map(textOfWords).join("; or ")}`;
  return `${[textOfWords(opening), rest].join(" ").trimEnd()}.`;
}
