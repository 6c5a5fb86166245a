/** From a pattern on a command's text to a matcher on what it runs. Every word of the pattern must find a place in it. */
import { entryOf } from "../../base/collections.ts";
import { shellQuote } from "../../base/words.ts";
import { hasTwoMeanings } from "../../drafting/subjects.ts";
import { TEST_PLACE } from "../../effects/call.ts";
import { effectsOfCommand } from "../../effects/command-text.ts";
import type { Effect, PathEffect, RunEffect } from "../../effects/effect.ts";
import type { Matcher } from "../../records/rule.ts";
import { type Translation, type Untranslatable, untranslatable } from "./native-rule.ts";
import { translatePaths } from "./paths.ts";

type Outcome = Translation | Untranslatable;

const ANY_WORD = "example";
const IN_HOME = /^(?:~|\$HOME)(?=[/*]|$)/;
const WHOLE_HOME = /^(?:~|\$HOME)\/?\*?$/;
const SHELL_SYNTAX = /[;&|<>()`'"\\?[\]{}]|\$(?!HOME\b)|^\w+=/;
const FLAG_NAME = /^\*?(?:--[\w-]+=?|-\w)/;
const FORCES = ["--force", "--force-with-lease", "--force-if-includes"];

const OF_TEXT = untranslatable("It is about a command's text, and a policy is about what a command does.");

const isFlag = (word: string): boolean => /^\*?-./.test(word);
const sampleOf = (word: string): string =>
  word.replace(/(?<=[^~]\/)\*+$/, ANY_WORD).replaceAll("*", "") || ANY_WORD;

export function translateCommand(pattern: string): Outcome {
  const mentioned = /^\*((?:~|\$HOME)\/[\w./-]+)\*?$/.exec(pattern)?.[1];
  if (mentioned)
    return translateMention(mentioned.replace(IN_HOME, "~") + (pattern.endsWith("*") ? "*" : ""));
  const [, source, sink] = /^([^|]+?)[ *]*\|[ *]*([\w.-]+)[ *]*$/.exec(pattern) ?? [];
  if (source && sink) return translatePipe(source, sink);
  if (SHELL_SYNTAX.test(pattern) || pattern.startsWith("*")) return OF_TEXT;
  return translateWords(pattern.trim().split(/\s+/), pattern.endsWith("*"));
}

function translateMention(glob: string): Translation {
  const globs = [glob, `${glob}/**`];
  const [read, modify] = [translatePaths("read", globs).calls, translatePaths("modify", globs).calls];
  return {
    kind: "calls",
    calls: { ...read, match: [...read.match, ...modify.match] },
    differs: ["The draft stops any call that reads or changes the path, and no command that only names it."],
  };
}

function translatePipe(source: string, sink: string): Outcome {
  const first = translateCommand(`${source} *`);
  if (first.kind !== "calls") return first;
  const [example] = first.calls.examples;
  if (typeof example !== "string") return OF_TEXT;
  return {
    kind: "calls",
    calls: {
      match: first.calls.match.map((matcher) => ({ ...matcher, piped_to: [sink] })),
      examples: [`${example} ${ANY_WORD} | ${sink}`],
      nearMisses: [`${example} ${ANY_WORD}`],
    },
    differs: [
      ...first.differs,
      "An agent that splits a pipeline before it matches never applies this. The draft does.",
    ],
  };
}

function translateWords(given: string[], isOpen: boolean): Outcome {
  const [program = "", ...rest] = given;
  const sample = (given.at(-1) === "*" ? given.slice(0, -1) : given).map(sampleOf).join(" ");
  // An option at the end may need a value, and a program such as `sudo` a command.
  const longer = given.map(sampleOf).join(" ");
  const effects = effectsOfCommand(longer);
  const run = effects.find((effect) => effect.kind === "run");
  if (!run) return untranslatable("thymus takes this for the shell's own syntax, and not for a program.");

  const name = program.includes("*") ? program.replace(/^.*\//, "") : run.program;
  const parts = sortWords(rest, run, effects);
  if (!parts) return OF_TEXT;
  const { leading, conditions } = parts;
  // After a wildcard, a flag is meant wherever it stands.
  const placed = rest.slice(0, rest.includes("*") ? rest.indexOf("*") : undefined).filter(isFlag);
  const unclear = placed.find((flag) => hasTwoMeanings(sampleOf(flag), name, leading));
  if (unclear && !conditions.options && !conditions.args && (leading.length === 0 || !isFlag(rest[0] ?? "")))
    return untranslatable(`\`${sampleOf(unclear)}\` means something else in another place of the command.`);
  const command = [name, ...leading].join(" ");
  const match = { run: [command], ...conditions };
  const hasFlags = rest.some(isFlag);
  const isBare = Object.keys(conditions).length === 0;
  return {
    kind: "calls",
    calls: {
      match: [match],
      ...(!isOpen && isBare && { except: [{ run: [`${command} *`] }] }),
      examples: [sample, longer],
      nearMisses: [
        `echo ${shellQuote(sample)}`,
        ...(isBare ? [] : [[name, ...leading].map(sampleOf).join(" ")]),
      ],
    },
    differs: [
      ...(name === program ? [] : [`The draft covers every spelling and path of \`${name}\`.`]),
      ...(hasFlags ? ["The draft finds the options in any order and place."] : []),
      ...parts.differs,
      ...(isOpen ? [] : [`The draft also stops it with further ${isBare ? "options" : "arguments"}.`]),
      ...(/^(?:pnpm|yarn|bun)$/.test(name) && leading[0] === "run"
        ? [`The draft also stops a script that \`${name}\` starts without \`run\`.`]
        : []),
    ],
  };
}

interface SortedWords {
  /** Those that follow the program in `run`. */
  leading: string[];
  conditions: Matcher;
  differs: string[];
}

/** Sorts the words after the program as thymus has read them. Undefined if a matcher cannot hold them all. */
function sortWords(
  words: readonly string[],
  run: RunEffect,
  effects: readonly Effect[],
): SortedWords | undefined {
  const flags = flagConditions(words.filter(isFlag), run);
  if (!flags) return undefined;
  const sorted: SortedWords = { leading: [], ...flags };
  const { conditions, differs } = sorted;
  let isAfterGap = false;
  for (const [index, word] of words.entries()) {
    const value = isFlag(word) ? word.replace(FLAG_NAME, "") : word;
    const option = optionTaking(value, isFlag(word) ? word : words[index - 1], run);
    if (word === "*") isAfterGap ||= option === undefined;
    else if (option !== undefined && /[^*]/.test(value))
      conditions.options = { ...conditions.options, [option]: [value] };
    else if (isFlag(word)) continue;
    else if (IN_HOME.test(word)) {
      const path = pathCondition(word, effects);
      if (!path || index < words.findLastIndex((each) => each !== "*" && !isFlag(each))) return undefined;
      Object.assign(conditions, path);
      differs.push("The draft goes by the path, however it is written.");
    } else if (!isAfterGap) sorted.leading.push(word);
    else if (conditions.args) return undefined;
    else {
      conditions.args = [word];
      differs.push(`The draft finds \`${word}\` as any operand.`);
    }
  }
  return sorted;
}

/** Finds the option whose value this is, if `flag` names it, alone or at the end of a cluster. */
function optionTaking(value: string, flag: string | undefined, { options }: RunEffect): string | undefined {
  if (flag === undefined || !isFlag(flag)) return undefined;
  const names = [sampleOf(FLAG_NAME.exec(flag)?.[0] ?? "").replace(/=$/, ""), flag, `-${flag.slice(-1)}`];
  return names.find((name) => entryOf(options, name)?.includes(sampleOf(value)));
}

function flagConditions(words: readonly string[], run: RunEffect): Omit<SortedWords, "leading"> | undefined {
  if (words.length === 0) return { conditions: {}, differs: [] };
  const isRead = (word: string): boolean =>
    /^\*?-[^*]*[^*-]\*?$/.test(word) && run.flags.some((flag) => sampleOf(word).startsWith(flag));
  if (!words.every(isRead)) return undefined;
  const open = words.find((word) => /^\*?--[\w-]+\*$/.test(word));
  if (
    run.program === "git" &&
    words.length === 1 &&
    open?.endsWith("--force*") &&
    run.subcommand[0] === "push"
  )
    return { conditions: { flags: FORCES }, differs: [] };
  return {
    conditions: run.flags.length > 1 ? { all_flags: run.flags.toSorted() } : { flags: run.flags },
    differs: open ? [`It leaves out longer options that begin with \`${sampleOf(open)}\`.`] : [],
  };
}

/** The shell has expanded `~` by the time that a policy sees an operand, and a workspace is mostly below it. */
function pathCondition(word: string, effects: readonly Effect[]): Matcher | undefined {
  const touched = effects.find(
    (effect): effect is PathEffect => "path" in effect && effect.path.startsWith(TEST_PLACE.home),
  );
  if (!touched) return undefined;
  if (WHOLE_HOME.test(word)) return touched.kind === "delete" ? { wipes: ["~"] } : undefined;
  const glob = word.replace(IN_HOME, "~");
  const globs = glob.endsWith("*") ? [`${glob}/**`] : [glob];
  return { [touched.kind]: globs, within: globs };
}
