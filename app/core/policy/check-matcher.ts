import { type Diagnostic, error, warning } from "../base/diagnostics.ts";
import { series, shellQuote } from "../base/words.ts";
import { TEST_PLACE } from "../effects/call.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { effectsOf, type Vocabulary } from "../effects/effects-of.ts";
import { grammarOf } from "../effects/programs/catalog.ts";
import { VERBS } from "../effects/programs/habits.ts";
import type { Matcher } from "../records/rule.ts";
import type { Locate, PatternProblem } from "./check-patterns.ts";
import { matchesAny, parseGlob } from "./glob/glob.ts";
import { checkValues, compileMatcher, exclusiveKeysIn } from "./matcher-keys.ts";

export const NEVER_MATCHES = "never-matches";

export function checkMatcher(matcher: Matcher, at: Locate, vocabulary?: Vocabulary): Diagnostic[] {
  const found = [
    ...checkValues(matcher, at),
    ...contradictionsIn(matcher).map((problem) => error(at(), NEVER_MATCHES, ...problem)),
  ];
  return found.length > 0 ? found : checkSpellings(matcher, at, vocabulary);
}

const NOT_ABOUT_PATHS = [
  ["pushes", "git push"],
  ["commits", "git commit"],
  ["text", "the message of a commit or a pull request"],
] as const;

function contradictionsIn(matcher: Matcher): PatternProblem[] {
  const found: PatternProblem[] = [];
  const keys = exclusiveKeysIn(matcher);
  if (keys.length > 1) {
    found.push([
      `All keys of a matcher must hold, and no effect is both ${series(keys)}.`,
      "Give each its own matcher, in a list. For write or delete, use modify.",
    ]);
  }
  if (matcher.content !== undefined && keys.some((key) => key !== "write" && key !== "modify")) {
    found.push([
      `content is about written text, and ${series(keys)} writes none.`,
      "Use it with write or tool.",
    ]);
  }
  const aboutPath = (["within", "recursive", "exists", "tracked"] as const).filter(
    (key) => matcher[key] !== undefined,
  );
  for (const key of matcher.fetch ? aboutPath : [])
    found.push([`${key} is about paths, not hosts.`, "Remove it."]);
  if (matcher.reveals !== undefined && keys.some((key) => key !== "read"))
    found.push([
      `reveals is about what is read or printed, not ${series(keys)}.`,
      "Use it with read or run.",
    ]);
  if ((matcher.adds ?? matcher.removes) && (matcher.read ?? matcher.fetch))
    found.push(["adds and removes are about a change to a file.", "Use them with write or modify."]);
  if (matcher.loses && (matcher.read ?? matcher.fetch)) {
    found.push([
      `loses is about what is destroyed, and ${series(keys)} destroys nothing.`,
      "Use it with run, write or delete.",
    ]);
  }
  for (const [key, about] of NOT_ABOUT_PATHS) {
    if (matcher[key] === undefined || keys.length + aboutPath.length === 0) continue;
    found.push([
      `${key} is about ${about}, and ${series([...keys, ...aboutPath])} is not.`,
      "Give each its own matcher, in a list.",
    ]);
  }
  if (matcher.becomes !== undefined && keys.some((key) => key !== "write" && key !== "modify"))
    found.push([`becomes is about a written file, and ${series(keys)} writes none.`, "Use it with write."]);
  const commands = matcher.commits ? (compileMatcher(matcher).run ?? []) : [];
  const isCommit = ([program = "", word = "*"]: string[]): boolean =>
    matchesAny([program], "git") && matchesAny([word], "commit");
  if (commands.length > 0 && !commands.some(isCommit))
    found.push(["commits is about git commit, and run names other commands.", "Leave run out."]);
  if (matcher.sql && keys.length + aboutPath.length > 0) {
    found.push([
      `sql is about what a client or a tool runs, and ${series([...keys, ...aboutPath])} is not.`,
      "For the text of a file, use content.",
    ]);
  }
  const isBarred = (flag: string): boolean => matcher.without_flags?.includes(flag) === true;
  if (matcher.flags?.every(isBarred) || matcher.all_flags?.some(isBarred)) {
    found.push([
      "This matcher needs a flag that without_flags rules out.",
      "Remove it from one of the lists.",
    ]);
  }
  for (const name of Object.keys(matcher.options ?? {}).filter((each) => !/^[-+]/.test(each))) {
    found.push([`The option "${name}" has no dashes.`, `Write it as it is typed, as in --${name}.`]);
  }
  return found;
}

/** Finds what belongs to a shell, or to an agent's own permission rules. */
function foreignSyntaxIn(command: string): PatternProblem | undefined {
  const [, variable] = /^([A-Za-z_]\w*)=/.exec(command) ?? [];
  if (variable) return [`${variable} is a variable, and run begins with a program.`, "Match it with env."];
  const [, inner] = /^(?:Bash|Shell)\((.*?)(?::\*| \*)?\)$/.exec(command) ?? [];
  if (inner) return [`"${command}" is an agent's own syntax.`, `Write "${inner}". Any words may follow it.`];
  return /(^|\s)["']/.test(command)
    ? [`"${command}" has quotes, and words are matched without them.`, "Leave them out, or use args."]
    : undefined;
}

/** These hand what follows `--` to a script or to tests, and there a flag is an operand. */
const HANDS_ON = /^(npm|pnpm|yarn|bun|cargo|dotnet|kubectl|turbo)$/;

/** Says why a word under `args` is no operand of these runs, each of which ends in it. */
function misplaced(arg: string, runs: RunEffect[]): PatternProblem | undefined {
  const [run] = runs;
  if (!run) return undefined;
  if (/^-./.test(arg) && !runs.some(({ program }) => HANDS_ON.test(program)))
    return [`${arg} is a flag, and args matches operands.`, `Write flags: [${arg}].`];
  const command = [run.program, ...run.subcommand].join(" ");
  const isSubcommand = run.subcommand.length > 0 && (grammarOf(command) !== undefined || VERBS.test(arg));
  return isSubcommand && !arg.startsWith("-")
    ? [`${arg} is a subcommand, and args matches the operands after one.`, `Write run: ${command}.`]
    : undefined;
}

/** Reads the rule's own words as a command, to catch spellings that thymus would have normalised away. */
function checkSpellings(matcher: Matcher, at: Locate, vocabulary: Vocabulary | undefined): Diagnostic[] {
  const found: Diagnostic[] = [];
  const effectsFor = (tool: string, command: string): Effect[] =>
    effectsOf({ tool, input: { command } }, TEST_PLACE, vocabulary);
  const runsOf = (words: string[]): RunEffect[] =>
    effectsFor("shell", words.map(shellQuote).join(" ")).filter((effect) => effect.kind === "run");
  const isPlain = (word: string): boolean => parseGlob(word) === word;

  const commands = (compileMatcher(matcher).run ?? []).filter((words) => words.every(isPlain));
  const never = (key: string, [message, hint]: PatternProblem): void =>
    void found.push(warning(at(key), NEVER_MATCHES, message, hint));
  for (const command of matcher.run ?? []) {
    const problem = foreignSyntaxIn(command);
    if (problem) never("run", problem);
  }
  for (const arg of commands.length > 0 ? (matcher.args ?? []).filter(isPlain) : []) {
    const runs = commands.flatMap((words) => runsOf([...words, arg]).slice(0, 1));
    const problem = runs.some((run) => run.operands.includes(arg)) ? undefined : misplaced(arg, runs);
    if (problem) never("args", problem);
  }
  for (const key of ["flags", "all_flags", "without_flags"] as const) {
    for (const flag of matcher[key] ?? []) {
      const readings = commands.map((words) => runsOf([...words, flag, "value"])[0]?.flags ?? [flag]);
      const [parts] = readings;
      if (!parts?.length || readings.some((flags) => flags.includes(flag))) continue;
      const message = `thymus reads ${flag} as ${series(parts)}, so this spelling never matches.`;
      const hint = flag.includes("=")
        ? "Match the value with options."
        : `Write ${parts.length > 1 ? "all_flags" : key}: [${parts.join(", ")}].`;
      found.push(warning(at(key), NEVER_MATCHES, message, hint));
    }
  }
  for (const name of (matcher.tool ?? []).filter(isPlain)) {
    const neutral = effectsFor(name, "").find((effect) => effect.kind === "tool")?.name ?? name;
    if (neutral === name) continue;
    const message = `"${name}" is one agent's name for this tool, so the rule misses other agents.`;
    found.push(warning(at("tool"), "vendor-tool-name", message, `Write "${neutral}".`));
  }
  return found;
}
