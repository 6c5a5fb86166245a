/** The exception for one wrongly stopped effect: as wide as the kind of call that it shows to be harmless, and no wider. */
import { unique } from "../base/collections.ts";
import { shellQuote } from "../base/words.ts";
import type { Place } from "../effects/call.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { folderOfEffect } from "../effects/folders.ts";
import { spellingsOfFlag } from "../effects/programs/habits.ts";
import { matchesAny } from "../policy/glob/glob.ts";
import type { InlineTest } from "../records/inline-test.ts";
import type { Matcher } from "../records/rule.ts";
import { REDACTED } from "../redaction/secrets.ts";
import { escapeGlob, portablePath, toolInTest } from "./globs.ts";
import { withEveryFlag } from "./subjects.ts";

export interface RuleException {
  matchers: Matcher[];
  /** Ways to write the excused effect as a test, the plainest first. */
  tests: InlineTest[];
}

/** The keys that a command's words settle. A stop that turned on any other says nothing of those words. */
const OF_WORDS = new Set("run args only_args options flags all_flags without_flags cwd".split(" "));

/** Names with an extension, unlike `src/`, `.` and `*.ts`. A folder may have one too, so `loses` has the last word. */
const FILE_NAMES = ["*[!./*].[a-z]", "*[!./*].[a-z]*[a-z0-9]"];

/** Describes an exception for `effect` to a rule's `match`, of which `held` are the matchers that stopped it. */
export function exceptionFor(
  effect: Effect,
  place: Place,
  { match, held }: { match: readonly Matcher[]; held: readonly Matcher[] },
): RuleException | undefined {
  const keys = held.flatMap((matcher) => Object.keys(matcher));
  switch (effect.kind) {
    case "unknown":
      return undefined;
    case "run": {
      const named = unique(match.flatMap(({ flags = [], all_flags = [] }) => [...flags, ...all_flags]));
      const matchers =
        harmlessKind(effect, named) ??
        (keys.every((key) => OF_WORDS.has(key)) ? sameCommand(effect, place, named) : undefined);
      return matchers && { matchers, tests: testsOf(effect, place) };
    }
    case "fetch":
      return {
        matchers: [{ fetch: [escapeGlob(effect.host)] }],
        tests: [{ fetch: `https://${effect.host}/` }],
      };
    case "tool":
      // A stop that turned on the tool's arguments does not clear the tool.
      if (keys.some((key) => key !== "tool")) return undefined;
      return {
        matchers: [{ tool: [escapeGlob(effect.name)] }],
        tests: [{ tool: toolInTest(effect.name) }],
      };
    default: {
      const path = portablePath(effect.path, place);
      const glob = effect.glob ? path : escapeGlob(path);
      const content = effect.content && { content: effect.content.text };
      return {
        matchers: [{ [effect.kind]: effect.recursive ? [glob, `${glob}/**`] : [glob] }],
        tests: [{ [effect.kind]: path }, { [effect.kind]: path, ...content }, effect.fragment],
      };
    }
  }
}

const commandOf = (...words: string[]): string[] => [words.map(escapeGlob).join(" ")];

/** Keeps the rule's other flags from riding along with a call that is excused. */
function withoutOthers(named: string[], own: string[]): Matcher {
  const others = named.filter((flag) => !own.includes(flag));
  return others.length > 0 ? { without_flags: others } : {};
}

/** Knows two kinds that are harmless whatever they are given: a preview, and taking one side of files in a conflict. */
function harmlessKind(effect: RunEffect, named: string[]): Matcher[] | undefined {
  const { program, subcommand, operands, flags, discards = [] } = effect;
  const run = commandOf(program, ...subcommand);
  const preview = flags.find((flag) => flag === "--dry-run" || flag === "--help");
  if (preview) return [{ run, flags: [preview] }];
  const sides = ["--ours", "--theirs"];
  const takesSide = discards.length > 0 && flags.every((flag) => flag === "--" || sides.includes(flag));
  if (!takesSide || !flags.some((flag) => sides.includes(flag))) return undefined;
  if (!operands.every((operand) => matchesAny(FILE_NAMES, operand))) return undefined;
  const barred = [...named, "--pathspec-from-file"];
  return [
    {
      run,
      flags: sides,
      only_args: FILE_NAMES,
      loses: "nothing",
      ...withoutOthers(barred, [...flags, ...sides]),
    },
  ];
}

/** Any of the call's operands, options, variables or its folder may be what makes it harmless, so each is kept. */
function sameCommand(effect: RunEffect, place: Place, named: string[]): Matcher[] | undefined {
  const { program, subcommand, operands, flags, unlisted = [] } = effect;
  const folder = folderOfEffect(effect, place);
  if (effect.partial || folder === undefined || operands.some((each) => each.includes(REDACTED)))
    return undefined;
  const values = [
    ...Object.entries(effect.options).filter(([name]) => !effect.message || !/^(-m|--message)$/.test(name)),
    ...unlisted.map(({ option, value }) => [option, [value]] as const),
  ];
  const options = values.map(([name, given]) => [name, given.map(escapeGlob)] as const);
  const env = Object.entries(effect.env).map(([name, value]): [string, string[]] => [
    name,
    [escapeGlob(value)],
  ]);
  const cwd = portablePath(folder, place);
  const spellings = flags
    .filter((flag) => /^[-+]./.test(flag) && !Object.hasOwn(effect.options, flag))
    .map((flag) => spellingsOfFlag([program, ...subcommand].join(" "), flag) ?? [flag]);
  const addsFlag = spellings.some((group) => !group.some((flag) => named.includes(flag)));
  // With nothing of its own, the call is just what the rule was written to stop.
  if (operands.length + options.length + env.length === 0 && cwd === "." && !addsFlag) return undefined;

  const spaced = operands.findIndex((operand) => !/^\S+$/.test(operand));
  const matcher: Matcher = {
    run: commandOf(program, ...subcommand, ...(spaced < 0 ? operands : operands.slice(0, spaced))),
    only_args: unique(operands.map(escapeGlob)),
    ...(options.length > 0 && { options: Object.fromEntries(options) }),
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...(cwd !== "." && { cwd: [escapeGlob(cwd)] }),
    ...withoutOthers(named, [...flags, ...spellings.flat()]),
  };
  return withEveryFlag(matcher, spellings);
}

function testsOf(effect: RunEffect, place: Place): InlineTest[] {
  const { program, subcommand, flags, operands, fragment } = effect;
  const cwd = portablePath(folderOfEffect(effect, place) ?? place.workspace, place);
  return [fragment, [program, ...subcommand, ...flags, ...operands].map(shellQuote).join(" ")].flatMap(
    (run) => [run, { run, cwd }],
  );
}
