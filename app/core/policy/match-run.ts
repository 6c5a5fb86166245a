import { entryOf, groupBy } from "../base/collections.ts";
import type { RunEffect } from "../effects/effect.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { withPassedOptions, wordingsOf } from "../effects/programs/wordings.ts";
import type { CompiledMatcher, ProgramConditions } from "./compiled.ts";
import { allOf, fieldsAmong, type FieldTests } from "./conditions.ts";
import { globsOf, isLiteralGlob, matchesAny, matchesGlob } from "./glob/glob.ts";
import { and, MAYBE, NO, or, type Truth, truthOf, YES } from "./truth.ts";

const TESTS: FieldTests<Required<ProgramConditions>, RunEffect> = {
  // First, as it is the quickest to rule a program out.
  env: (env, run) => truthOf(env.every(([name, globs]) => isSet(entryOf(run.env, name), globs))),
  run: matchCommands,
  withoutFlags: (flags, run) => truthOf(!flags.some((flag) => run.flags.includes(flag))),
  codeFrom: (source, run) => truthOf(run.codeFrom === source),
  background: (wanted, run) => truthOf((run.background ?? false) === wanted),
  pipedTo(globs, { pipedTo = [] }) {
    if (pipedTo.some((program) => program !== ELLIPSIS && matchesAny(globs, program))) return YES;
    return pipedTo.includes(ELLIPSIS) ? MAYBE : NO;
  },
  flags: (flags, run) => (flags.some((flag) => run.flags.includes(flag)) ? YES : missingFrom(run)),
  allFlags: (flags, run) => (flags.every((flag) => run.flags.includes(flag)) ? YES : missingFrom(run)),
  args: (globs, run) => (run.operands.some((operand) => matchesAny(globs, operand)) ? YES : missingFrom(run)),
  onlyArgs(globs, run) {
    const isListed = (operand: string): boolean => operand.includes(ELLIPSIS) || matchesAny(globs, operand);
    if (!run.operands.every(isListed)) return NO;
    return run.partial ? MAYBE : YES;
  },
  options: (options, run) =>
    options.every(([name, globs]) => hasOption(run, name, globs)) ? YES : missingFrom(run),
};

const fieldsOf = fieldsAmong(TESTS);
const meets = allOf(TESTS, fieldsOf);

/** Says whether a program meets all that a matcher asks of programs. */
export function matchRun(matcher: ProgramConditions, run: RunEffect): Truth {
  if (!run.passesOptions || !matcher.run) return meets(matcher, run);
  const wide = withPassedOptions(run);
  // A rule that names what the program starts, as `python manage.py` does, means the flags of that too.
  const namesStarted = (command: string[]): boolean =>
    (!matchesAny(command.slice(0, 1), run.program) || (command[run.subcommand.length + 1] ?? "*") !== "*") &&
    wordingsOf(wide).some((words) => matchWords(command, words, wide.partial) !== NO);
  if (!matcher.run.some(namesStarted)) return meets(matcher, run);
  const { args, ...others } = matcher;
  return and(meets({ args }, run), meets(others, wide));
}

/** Says whether a matcher asks anything of a program. */
export function isAboutProgram(matcher: CompiledMatcher): boolean {
  return fieldsOf(matcher).length > 0;
}

/** What is missing from a partly known command may be among the arguments that only exist at run time. */
const missingFrom = (run: RunEffect): Truth => (run.partial ? MAYBE : NO);

const causes = new WeakMap<RunEffect, Map<CompiledMatcher, Truth>>();

/** Matches the program behind another effect, and remembers the answer, as it has an effect for each operand. */
export function matchCause(matcher: CompiledMatcher, by: RunEffect | undefined): Truth {
  if (!by) return NO;
  const known = causes.get(by) ?? new Map<CompiledMatcher, Truth>();
  const truth = known.get(matcher) ?? matchRun(matcher, by);
  causes.set(by, known.set(matcher, truth));
  return truth;
}

const isSet = (value: string | undefined, globs: readonly string[]): boolean =>
  value !== undefined && matchesAny(globs, value);

function hasOption(run: RunEffect, name: string, globs: readonly string[]): boolean {
  const unlisted = run.unlisted?.filter(({ option }) => option === name).map(({ value }) => value) ?? [];
  return [...(entryOf(run.options, name) ?? []), ...unlisted].some((value) => matchesAny(globs, value));
}

type Commands = readonly (readonly string[])[];

/** Each list's commands by their program. Those whose program is a glob are under `*`. */
const byProgram = new WeakMap<Commands, Map<string, Commands>>();

function matchCommands(commands: Commands, run: RunEffect): Truth {
  let groups = byProgram.get(commands);
  if (!groups) {
    groups = groupBy(commands, (command) => (isLiteralGlob(command[0] ?? "") ? (command[0] ?? "") : "*"));
    byProgram.set(commands, groups);
  }
  let truth: Truth = NO;
  for (const words of wordingsOf(run)) {
    const program = words[0] ?? "";
    const named = program.includes(ELLIPSIS) ? commands : groups.get(program);
    truth = or(truth, or(matchAny(named, words, run), matchAny(groups.get("*"), words, run)));
  }
  return truth;
}

function matchAny(commands: Commands | undefined, words: readonly string[], { partial }: RunEffect): Truth {
  let truth: Truth = NO;
  if (commands) for (const command of commands) truth = or(truth, matchWords(command, words, partial));
  return truth;
}

function matchWords(command: readonly string[], words: readonly string[], isPartial = false): Truth {
  let index = -1;
  for (const glob of globsOf(command)) {
    const word = words[++index];
    if (word === undefined) {
      if (!isPartial) return NO;
      // A last `*` asks only that there be one more word, and the unknown argument is one.
      return index === command.length - 1 && command[index] === "*" ? YES : MAYBE;
    }
    if (!matchesGlob(glob, word)) return isPartial && word.includes(ELLIPSIS) ? MAYBE : NO;
  }
  return YES;
}
