/** Every key of a matcher: what it is about, what it compiles to, and how its value is checked. */
import type { Diagnostic } from "../base/diagnostics.ts";
import { canonicalProgram } from "../effects/programs/catalog.ts";
import { usualWords } from "../effects/programs/wordings.ts";
import type { Matcher } from "../records/rule.ts";
import {
  checkGlobs,
  checkRegex,
  type Locate,
  problemInBranch,
  problemInCommand,
  problemInHost,
  problemInPath,
  problemInProgram,
} from "./check-patterns.ts";
import type {
  CompiledMatcher,
  EffectConditions,
  FactConditions,
  ProgramConditions,
  Subject,
} from "./compiled.ts";
import { expandBraces } from "./glob/braces.ts";

type Values = Required<Matcher>;
type Key = keyof Values;
type Fields = Required<ProgramConditions & EffectConditions & FactConditions>;

interface Syntax<Value, Compiled> {
  compile: (value: Value) => Compiled;
  check: (value: Value, at: Locate) => Diagnostic[];
}

type KeySpec<Value> = {
  /** The kinds of effect that a matcher is about when this is the first of its keys in the table. */
  about: Subject[];
  /** A matcher has at most one such key, since one effect is of one kind. */
  exclusive?: true;
  /** The call's text cannot settle it. */
  fact?: true;
} & { [Field in keyof Fields]: { field: Field } & Syntax<Value, Fields[Field]> }[keyof Fields];

const expand = (sources: string[]): string[] => sources.flatMap(expandBraces);

const LITERAL = { compile: <Value>(value: Value): Value => value, check: () => [] };
const REGEX: Syntax<string, string> = { ...LITERAL, check: checkRegex };
const GLOBS: Syntax<string[], string[]> = { compile: expand, check: checkGlobs };
const PATHS: typeof GLOBS = { compile: expand, check: (paths, at) => checkGlobs(paths, at, problemInPath) };
const PATHS_OR_OUTSIDE: Syntax<Values["read"], Fields["paths"]> = {
  compile: (paths) => (Array.isArray(paths) ? expand(paths) : "outside"),
  check: (paths, at) => (Array.isArray(paths) ? PATHS.check(paths, at) : []),
};
const HOSTS: typeof GLOBS = {
  compile: (hosts) => expand(hosts).map((host) => host.toLowerCase()),
  check: (hosts, at) => checkGlobs(hosts, at, problemInHost),
};
const BRANCHES: typeof GLOBS = {
  compile: expand,
  check: (globs, at) => checkGlobs(globs, at, problemInBranch),
};
const COMMANDS: Syntax<string[], string[][]> = {
  compile: (commands) => expand(commands).map(wordsOf).flatMap(withOwnScript),
  check: (commands, at) => checkGlobs(commands, at, problemInCommand),
};
const PROGRAMS: typeof GLOBS = {
  compile: (programs) => expand(programs).flatMap((program) => wordsOf(program).slice(0, 1)),
  check: (programs, at) => checkGlobs(programs, at, problemInProgram),
};
const GLOBS_BY_NAME: Syntax<Record<string, string[]>, [string, string[]][]> = {
  compile: (byName) => Object.entries(byName).map(([name, globs]) => [name, expand(globs)]),
  check: (byName, at) =>
    Object.entries(byName).flatMap(([name, globs]) => checkGlobs(globs, (...field) => at(name, ...field))),
};

/** From the keys that say most about the kind of effect to those that say least. */
const MATCHER_KEYS: { [K in Key]: KeySpec<Values[K]> } = {
  read: { about: ["read"], exclusive: true, field: "paths", ...PATHS_OR_OUTSIDE },
  write: { about: ["write"], exclusive: true, field: "paths", ...PATHS_OR_OUTSIDE },
  delete: { about: ["delete"], exclusive: true, field: "paths", ...PATHS_OR_OUTSIDE },
  modify: { about: ["write", "delete"], exclusive: true, field: "paths", ...PATHS_OR_OUTSIDE },
  wipes: { about: ["delete"], exclusive: true, field: "wipes", ...PATHS },
  fetch: { about: ["fetch"], exclusive: true, field: "hosts", ...HOSTS },
  within: { about: ["read", "write", "delete"], field: "within", ...PATHS },
  content: { about: ["write"], field: "content", ...REGEX },
  adds: { about: ["write"], fact: true, field: "adds", ...REGEX },
  removes: { about: ["write", "delete"], fact: true, field: "removes", ...REGEX },
  becomes: { about: ["write"], fact: true, field: "becomes", ...REGEX },
  recursive: { about: ["read", "write", "delete"], field: "recursive", ...LITERAL },
  exists: { about: ["read", "write", "delete"], fact: true, field: "exists", ...LITERAL },
  tracked: { about: ["read", "write", "delete"], fact: true, field: "tracked", ...LITERAL },
  loses: { about: ["run", "write", "delete"], fact: true, field: "loses", ...LITERAL },
  pushes: { about: ["run"], fact: true, field: "pushes", ...BRANCHES },
  run: { about: ["run"], field: "run", ...COMMANDS },
  args: { about: ["run"], field: "args", ...GLOBS },
  only_args: { about: ["run"], field: "onlyArgs", ...GLOBS },
  options: { about: ["run"], field: "options", ...GLOBS_BY_NAME },
  env: { about: ["run"], field: "env", ...GLOBS_BY_NAME },
  flags: { about: ["run"], field: "flags", ...LITERAL },
  all_flags: { about: ["run"], field: "allFlags", ...LITERAL },
  without_flags: { about: ["run"], field: "withoutFlags", ...LITERAL },
  code_from: { about: ["run"], field: "codeFrom", ...LITERAL },
  piped_to: { about: ["run"], field: "pipedTo", ...PROGRAMS },
  background: { about: ["run"], field: "background", ...LITERAL },
  commits: { about: ["run", "tool"], fact: true, field: "commits", ...PATHS },
  text: { about: ["run", "tool"], fact: true, field: "text", ...REGEX },
  sql: { about: ["tool", "run"], field: "sql", ...LITERAL },
  reveals: { about: ["read"], field: "reveals", ...LITERAL },
  tool: { about: ["tool"], field: "tools", ...GLOBS },
  cwd: { about: ["tool", "run"], field: "cwd", ...PATHS_OR_OUTSIDE },
  scratch: { about: ["run", "read", "write", "delete"], field: "scratch", ...LITERAL },
  branch: { about: ["tool", "run"], fact: true, field: "branch", ...BRANCHES },
};

/** Turns a matcher into the form that the hook reads. */
export function compileMatcher(matcher: Matcher): CompiledMatcher {
  const fields = mapKeys(
    matcher,
    (key, value) => [MATCHER_KEYS[key].field, MATCHER_KEYS[key].compile(value)] as const,
  );
  const needsFacts = factKeysIn(matcher).length > 0;
  return { subjects: subjectsOf(matcher), ...(needsFacts && { needsFacts }), ...Object.fromEntries(fields) };
}

/** Finds the globs and regular expressions of a matcher that cannot be used. */
export function checkValues(matcher: Matcher, at: Locate): Diagnostic[] {
  return mapKeys(matcher, (key, value) =>
    MATCHER_KEYS[key].check(value, (...field) => at(key, ...field)),
  ).flat();
}

/** Lists the keys of a matcher that rule each other out. */
export function exclusiveKeysIn(matcher: Matcher): Key[] {
  return mapKeys(matcher, (key) => key).filter((key) => MATCHER_KEYS[key].exclusive);
}

/** Lists the keys of a matcher that need a fact. */
export function factKeysIn(matcher: Matcher): Key[] {
  return mapKeys(matcher, (key) => key).filter((key) => MATCHER_KEYS[key].fact);
}

function subjectsOf(matcher: Matcher): Subject[] {
  if (exclusiveKeysIn(matcher).length > 1) return [];
  const [first = "tool", second] = mapKeys(matcher, (key) => key);
  // Beside a tool, with no path or program, `content` is about the tool's arguments.
  return MATCHER_KEYS[first === "content" && second === "tool" ? second : first].about;
}

/** Visits the keys that a matcher has, in the table's order. */
function mapKeys<T>(matcher: Partial<Values>, visit: <K extends Key>(key: K, value: Values[K]) => T): T[] {
  return (Object.keys(MATCHER_KEYS) as Key[]).flatMap((key) => {
    const value = matcher[key];
    return value === undefined ? [] : [visit(key, value)];
  });
}

/** `python manage.py` also means `./manage.py`. */
function withOwnScript(words: string[]): string[][] {
  const [program, script = ""] = words;
  return program === "python" && /^[\w-]+\.py$/.test(script) ? [words, words.slice(1)] : [words];
}

function wordsOf(command: string): string[] {
  const [program = "", ...words] = command.trim().split(/\s+/);
  return usualWords([/[*?[]/.test(program) ? program : canonicalProgram(program), ...words]);
}
