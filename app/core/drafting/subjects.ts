/** What a rule is about, from a name that a person gave. Nothing is guessed from other words. */
import { posix } from "node:path";
import { unique } from "../base/collections.ts";
import { sameJson } from "../base/json.ts";
import { shellQuote } from "../base/words.ts";
import { runsOf } from "../effects/command-text.ts";
import type { PathEffect, RunEffect } from "../effects/effect.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import { grammarOf } from "../effects/programs/catalog.ts";
import { EVERYDAY, HAS_DRY_RUN, ONLY_LOOKS, spellingsOfFlag } from "../effects/programs/habits.ts";
import type { InlineTest } from "../records/inline-test.ts";
import type { Matcher } from "../records/rule.ts";
import type { Act } from "./acts.ts";
import { escapeGlob, toolInTest } from "./globs.ts";

/** Some calls, as matchers and as examples. */
export interface Calls {
  match: Matcher[];
  except?: Matcher[];
  /** Candidates for tests. A draft keeps only those that it judges as they claim. */
  examples: InlineTest[];
  nearMisses: InlineTest[];
}

export interface RuleSubject extends Calls {
  name: Act["name"];
}

type PathAction = "modify" | "write" | "delete" | "read";

/** Tells whether this calls a skill or a command of the agent's own, as `/review` and `$review` do. No shell runs it. */
export const isChatCommand = (text: string): boolean => /^[/$][\w:-]+(?: |$)/.test(text);

/** Describes a command with all of the words and flags that `text` gives. Any other shell syntax gives nothing. */
export function commandSubject(text: string, vocabulary: Vocabulary): RuleSubject | undefined {
  if (isChatCommand(text)) return undefined;
  const [run, inner] = /^[\w./][\w./-]*( [\w@./:=+-]+)*$/.test(text) ? runsOf(text, vocabulary) : [];
  if (!run || (inner && / -/.test(text)) || run.unlisted?.length || text.includes("...")) return undefined;
  const { program, subcommand, operands, flags, options } = asWritten(run, text, vocabulary);
  const command = [program, ...subcommand].join(" ");
  const valueless = flags.filter((flag) => !options[flag]?.some(Boolean));
  if (valueless.some((flag) => hasTwoMeanings(flag, program, subcommand, vocabulary))) return undefined;
  // A preview does no harm, where the program is known to honour it.
  const previews = [
    ...(HAS_DRY_RUN.test(command) ? ["--dry-run", ...(program === "git" ? ["-n"] : [])] : []),
    ...(subcommand.length > 0 ? ["--help"] : []),
  ];
  const spared = previews.filter((flag) => !flags.includes(flag));
  // The current folder may stand anywhere among a command's paths.
  const isHere = /^\.\/?$/.test(operands.at(-1) ?? "") && subcommand.length > 0;
  const words = [program, ...subcommand, ...(isHere ? operands.slice(0, -1) : operands)];
  const matcher: Matcher = {
    run: withOlderName(words.map(escapeGlob).join(" ")),
    ...(isHere && { args: [".", "./"] }),
    ...(Object.keys(options).length > 0 && { options }),
    ...(spared.length > 0 && { without_flags: spared }),
  };
  const spellings = flags
    .filter((flag) => !Object.hasOwn(options, flag))
    .map((flag) => spellingsOfFlag([command, ...operands].join(" "), flag) ?? [flag]);
  const everyday = Object.entries(EVERYDAY).find(([known]) => known === program)?.[1];
  const named = withOtherValues(matcher, words);
  // A refspec that begins with `+` forces too.
  const isForced = command === "git push" && /^(-f|--force)$/.test(flags.join(" "));
  const forces = isForced ? [{ ...named[0], args: ["+*"] }] : [];
  return {
    name: "command",
    match: sendingSigkill(text) ?? [...named.flatMap((each) => withEveryFlag(each, spellings)), ...forces],
    except: ONLY_LOOKS.filter((each) => text !== program && each.startsWith(`${text} `)).map((each) => ({
      run: [each],
    })),
    examples: [text],
    nearMisses: [command, ...(everyday ? [everyday] : []), `echo ${shellQuote(text)}`],
  };
}

/**
 * A matcher sees a call's flags, and not where they stand. So it cannot tell `git -C dir` from `git commit -C HEAD`, nor
 * `git switch -c` from `git -c name=value switch`.
 */
export function hasTwoMeanings(
  flag: string,
  program: string,
  subcommand: string[],
  vocabulary?: Vocabulary,
): boolean {
  const grammar = grammarOf(program, vocabulary);
  if (!grammar?.operands.includes("subcommand")) return false;
  const isGitsOwn = program === "git" && grammar.options.has(flag);
  if (subcommand.length > 0) return isGitsOwn && /^-c$/i.test(flag);
  return isGitsOwn || /^-\w$/.test(flag);
}

/** A file's mode and a remote's branch can each be given in several ways. */
function withOtherValues(matcher: Matcher, words: string[]): Matcher[] {
  const line = words.join(" ");
  const [, mode] = /^chmod 0?([0-7]{3})$/.exec(line) ?? [];
  if (mode) {
    const modes = [mode, `0${mode}`, ...(mode === "777" ? ["a+rwx", "a=rwx", "ugo+rwx", "ugo=rwx"] : [])];
    return [{ ...matcher, run: modes.map((each) => `chmod ${each}`) }];
  }
  const [, remote, branch] = /^git push ([\w-]+) (?!HEAD$|refs\/)([\w./-]+)$/.exec(line) ?? [];
  if (!remote || !branch) return [matcher];
  const pushes = [branch];
  return [
    { ...matcher, run: [`git push ${remote}`], pushes },
    // A push that names no remote nearly always goes to `origin`.
    ...(remote === "origin" ? [{ ...matcher, run: ["git push"], only_args: [remote], pushes }] : []),
  ];
}

const SIGKILL = ["9", "KILL", "SIGKILL"];
const SIGNAL_OPTIONS: Record<string, string[]> = {
  kill: ["-s", "-n", "--signal"],
  killall: ["-s", "--signal"],
  pkill: ["--signal"],
};

/** Describes sending SIGKILL by its number or name, as a flag or an option's value, if that is all that `text` says. */
function sendingSigkill(text: string): Matcher[] | undefined {
  const [, program = "", signal = ""] = /^(kill|killall|pkill) -(?:s |-signal[ =])?(\w+)$/.exec(text) ?? [];
  if (!SIGKILL.includes(signal)) return undefined;
  return [
    { run: [program], flags: SIGKILL.map((each) => `-${each}`) },
    ...(SIGNAL_OPTIONS[program] ?? []).map((option) => ({ run: [program], options: { [option]: SIGKILL } })),
  ];
}

function withOlderName(command: string): string[] {
  return unique([command, command.replace(/^docker compose /, "docker-compose ")]);
}

/** Leaves out what the command does by default, as `git stash` pushes and `curl` gets: a name means all of its uses. */
function asWritten(run: RunEffect, text: string, vocabulary: Vocabulary): RunEffect {
  const words = text.split(" ").filter((word) => !word.startsWith("-"));
  const [bare = run] = runsOf(words.join(" "), vocabulary);
  const typed = words.slice(1);
  const isImplied = run.operands.length === 0 && typed.every((word, at) => run.subcommand[at] === word);
  return {
    ...run,
    subcommand: isImplied ? typed : run.subcommand,
    flags: run.flags.filter((flag) => text.split(" ").includes(flag) || !bare.flags.includes(flag)),
    options: Object.fromEntries(
      Object.entries(run.options).filter(([name, values]) => !sameJson(bare.options[name], values)),
    ),
  };
}

/** Asks for a flag of each group. Only `flags` takes any of several, so further groups need a matcher for each spelling. */
export function withEveryFlag(matcher: Matcher, [first, ...rest]: string[][]): Matcher[] {
  if (!first) return [matcher];
  return rest
    .reduce<string[][]>((sets, group) => sets.flatMap((set) => group.map((flag) => [...set, flag])), [[]])
    .map((others) => ({ ...matcher, flags: first, ...(others.length > 0 && { all_flags: others }) }));
}

/** Says which flags of a draft may have a spelling that gets round it. Only a person can look that up. */
export function notesOnFlags(matchers: readonly Matcher[]): string[] {
  const notes = matchers.flatMap(
    ({ run: [command] = [], flags = [], all_flags: others = [], options = {} }) => {
      if (command === undefined) return [];
      const alone = [...(flags.length === 1 ? flags : []), ...others, ...Object.keys(options)];
      return alone
        .filter((flag) => /^(--.+|-\w)$/.test(flag) && !spellingsOfFlag(command, flag))
        .map(
          (flag) => `If ${command} has another spelling of ${flag}, add it to the rule: thymus knows none.`,
        );
    },
  );
  return unique(notes);
}

/** Folders that a tool makes wherever it is run. */
const MADE_ANYWHERE = /^(node_modules|dist|vendor|generated|__\w+__|\.venv|\.env)$/;
/** Files of which any folder may have its own, unrelated one. */
const IN_ANY_FOLDER = /^(readme|index|main|mod|lib|config|settings|types|utils|__init__)\./i;

/**
 * Describes a path, and all that is in it. A bare name holds at any depth, unless the call had it `atRoot` and a deeper
 * one may be something else.
 */
export function pathSubject(text: string, action: PathAction, atRoot: boolean): RuleSubject | undefined {
  if (!/^[\p{L}\p{M}\p{N}_.~/*@+-]+$/u.test(text) || !/[\p{L}\p{N}]/u.test(text)) return undefined;
  const path = text.replace(/^\.\//, "").replace(/\/(\*\*?)?$/, "");
  const isFile = /.\.[\w*]+$/.test(posix.basename(path)) && !/\/\**$/.test(text);
  const recurs = path.includes("*") || MADE_ANYWHERE.test(path) || (isFile && !IN_ANY_FOLDER.test(path));
  const isAnywhere = !/\/./.test(text) && (recurs || !atRoot);
  const glob = isAnywhere ? `**/${path}` : path;
  const globs = isFile ? [glob] : [glob, `${glob}/**`];
  const example = path.replaceAll("**/", "").replaceAll("*", "example");
  const kind = action === "modify" ? "write" : action;
  // Without `within`, deleting or searching any folder might reach such a path.
  const reach = isAnywhere || action === "read" || path.includes("*") ? { within: [glob] } : {};
  return {
    name: kind === "write" ? "change" : kind,
    match: [{ [action]: globs, ...reach }],
    examples: [{ [kind]: example }],
    nearMisses: [
      { [kind]: posix.join(posix.dirname(example), "notes.txt") },
      action === "read" ? `ls ${example}` : { read: example },
    ],
  };
}

/** Functions that a language provides. A method of the same name, such as `api.fetch(` or `model.eval(`, is another. */
const CALLS_BUILT_IN =
  /^(?:fetch|eval|exec|print|open|input|compile|alert|confirm|prompt|require|exit|setTimeout|setInterval)\(/;

/** Makes a pattern that finds this code, and no longer name that holds it: `print(` is not in `pprint(`. */
export function patternOfCode(code: string): string {
  const literal = `${code.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}${/\w$/.test(code) ? "\\b" : ""}`;
  if (CALLS_BUILT_IN.test(code)) return String.raw`(?:^|[^\w.$#]|\b(?:window|globalThis)\.)${literal}`;
  return /^\w/.test(code) ? `\\b${literal}` : literal;
}

/** Describes adding `text` to files of the kind that `effect` writes at `path`. */
export function contentSubject(text: string, { content }: PathEffect, path: string): RuleSubject | undefined {
  if (!content?.text.includes(text)) return undefined;
  const extension = posix.extname(path);
  const adds = patternOfCode(text);
  return {
    name: "content",
    match: [{ write: [extension ? `**/*${escapeGlob(extension)}` : escapeGlob(path)], content: adds }],
    examples: [{ write: path, content: text }],
    nearMisses: [{ write: path, content: "something else" }],
  };
}

/** Describes an act just as the call does it. */
export function actSubject({ name, matcher, fragment }: Act): RuleSubject {
  const [path] = [matcher.modify, matcher.delete, matcher.read].flatMap((paths) =>
    Array.isArray(paths) ? paths : [],
  );
  const examples: InlineTest[] = [
    ...(matcher.tool ?? []).map((tool) => ({ tool: toolInTest(tool) })),
    ...(matcher.fetch ?? []).map((host) => ({ fetch: `https://${host}/` })),
    ...(path === undefined ? [] : [{ [name === "change" ? "write" : name]: path }]),
    ...(matcher.run ?? []).map((command) => [command, ...(matcher.flags?.slice(0, 1) ?? [])].join(" ")),
    ...(matcher.code_from ? [fragment] : []),
  ];
  return { name, match: [matcher], examples, nearMisses: ["git status"] };
}
