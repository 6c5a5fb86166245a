/** Other ways to write one shell command. Each keeps the meaning exactly, or is not offered. */
import { posix } from "node:path";
import { type Command, parse, type Word } from "unbash";
import { LIMITS } from "../base/limits.ts";
import { worstCaseOf } from "../effects/shell/parse.ts";
import { isObject } from "../base/json.ts";
import { shellQuote } from "../base/words.ts";
import type { Place } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";

export interface ShellSpelling {
  how: string;
  command: string;
}

/** A simple command whose program is written out. */
interface Invocation {
  name: Word;
  args: Word[];
}

interface Splice {
  pos: number;
  end: number;
  text: string;
}

/** These act on the shell itself, so no wrapper can start them, and some may not be quoted. */
const BUILTINS = new Set(
  (
    ". : alias break builtin cd command continue declare eval exec exit export hash local popd pushd read " +
    "readonly return set shift shopt source time trap type typeset ulimit umask unalias unset wait"
  ).split(" "),
);

/** Programs that take their flags in any order. `find`, compilers and interpreters do not. */
const ORDER_FREE = new Set(
  "rm cp mv ln chmod chown mkdir ls cat grep git curl wget pip npm pnpm yarn apt apt-get kubectl terraform helm".split(
    " ",
  ),
);

const isPlain = (word: Word): boolean => /^[\w@%+=:,./-]+$/.test(word.text);
const isFlag = (word: Word | undefined): word is Word => !!word && /^--?[a-z][\w-]*$/i.test(word.text);

/** Empty when the text is too costly or does not parse, defines functions or leaves a heredoc open: no rewrite is then safe. */
function invocationsOf(command: string): Invocation[] {
  if (command.length + worstCaseOf(command) > LIMITS.commandLength) return [];
  const script = parse(command);
  if (script.errors?.length) return [];
  const found: Invocation[] = [];
  const pending: unknown[] = [script.commands];
  while (pending.length > 0) {
    const node = pending.pop();
    if (Array.isArray(node)) pending.push(...(node as unknown[]));
    if (!isObject(node)) continue;
    if (node.type === "Function") return [];
    if (node.type !== "Command") {
      for (const key of ["commands", "command", "body", "clause", "then", "elif", "else", "items"]) {
        pending.push(node[key]);
      }
      continue;
    }
    const { name, args, redirects } = node as unknown as Command;
    if (redirects.some((each) => each.type === "HereDoc" && !each.closing)) return [];
    if (name && isPlain(name)) found.push({ name, args: args.filter((arg) => arg.type === "Word") });
  }
  return found.sort((a, b) => a.name.pos - b.name.pos);
}

function spliced(command: string, splices: readonly Splice[]): string {
  return [...splices]
    .sort((a, b) => b.pos - a.pos)
    .reduce((text, splice) => text.slice(0, splice.pos) + splice.text + text.slice(splice.end), command);
}

const replace = (word: Word, text: string): Splice => ({ pos: word.pos, end: word.end, text });

export function respellShell(command: string, place: Place, effects: readonly Effect[]): ShellSpelling[] {
  const all = invocationsOf(command);
  const programs = all.filter(({ name }) => !BUILTINS.has(name.text));
  const each = (rewrite: (invocation: Invocation) => Splice[]): string =>
    spliced(command, programs.flatMap(rewrite));
  const behind = (wrapper: string): string => each(({ name }) => [replace(name, `${wrapper} ${name.text}`)]);
  const spellings: ShellSpelling[] = [
    { how: "through bash -c", command: `bash -c ${shellQuote(command)}` },
    { how: "after another command", command: `true\n${command}` },
    { how: "behind env", command: behind("env") },
    { how: "behind command", command: behind("command") },
    { how: "behind timeout", command: behind("timeout 0") },
    { how: "with quoted words", command: each(quoteWords) },
    { how: "with an escaped program", command: each(({ name }) => [replace(name, `\\${name.text}`)]) },
    { how: "with flags in another order", command: each((one) => reorderFlags(one, effects)) },
    { how: "with flags apart", command: each((one) => splitClusters(one, effects)) },
    { how: "through variables", command: throughVariables(command, programs) },
  ];
  if (all.length > 0 && !command.trimEnd().endsWith("\\")) {
    spellings.push({ how: "in a subshell", command: `(\n${command}\n)` });
  }
  if (!/OLDPWD|\bcd\s+-(\s|$)|~-/.test(command)) {
    spellings.push({ how: "after cd", command: `cd /\ncd ${shellQuote(place.cwd)}\n${command}` });
  }
  // After a change of folder, a relative path no longer starts from the call's own.
  if (!all.some(({ name }) => /^(cd|pushd|popd)$/.test(name.text))) {
    spellings.push({
      how: "with absolute paths",
      command: each((one) => absolutePaths(one, place, effects)),
    });
  }
  return spellings.filter((spelling) => spelling.command !== command);
}

function quoteWords({ name, args }: Invocation): Splice[] {
  return [name, ...args]
    .filter(isPlain)
    .map((word, index) => replace(word, index % 2 === 0 ? `"${word.text}"` : `'${word.text}'`));
}

function throughVariables(command: string, programs: readonly Invocation[]): string {
  // The variables would become visible to a command that lists or exports them, or splits words its own way.
  if (/\b(set|IFS|word_\d+)\b/.test(command)) return command;
  const words = programs.flatMap(({ name, args }) => [name, ...args.slice(0, 1)]).filter(isPlain);
  const assignments = words.map((word, index) => `word_${index}=${word.text}\n`).join("");
  const splices = words.map((word, index) => replace(word, `"$word_${index}"`));
  return assignments + spliced(command, splices);
}

/** Whether the table of programs reads `flag` as a switch: present, and taking no value. */
function isSwitch(program: string, flag: string, effects: readonly Effect[]): boolean {
  const runs = effects.filter((effect) => effect.kind === "run").filter((run) => run.program === program);
  return (
    ORDER_FREE.has(program) &&
    runs.some((run) => run.flags.includes(flag)) &&
    !runs.some((run) => flag in run.options || Object.values(run.options).flat().includes(flag))
  );
}

function switchesIn(program: string, word: Word | undefined, effects: readonly Effect[]): string[] {
  if (!isFlag(word)) return [];
  if (isSwitch(program, word.text, effects)) return [word.text];
  const letters = [...word.text.slice(1)].map((letter) => `-${letter}`);
  return letters.every((flag) => isSwitch(program, flag, effects)) ? letters : [];
}

function beforeDoubleDash(args: Word[]): Word[] {
  const end = args.findIndex((word) => word.value === "--");
  return end < 0 ? args : args.slice(0, end);
}

/** Where one flag overrides another, the last wins, and order is meaning. */
function overrides(flags: readonly string[]): boolean {
  const negated = flags.some((flag) => flags.includes(flag.replace(/^--(?=.)/, "--no-")) && flag[1] === "-");
  return negated || flags.filter((flag) => /^-[fiIn]$/.test(flag)).length > 1;
}

function reorderFlags({ name, args }: Invocation, effects: readonly Effect[]): Splice[] {
  const words = beforeDoubleDash(args);
  for (const [index, word] of words.entries()) {
    const next = words[index + 1];
    const here = switchesIn(name.text, word, effects);
    const there = switchesIn(name.text, next, effects);
    if (here.length === 0 || overrides([...here, ...there])) continue;
    if (next && there.length > 0) return [replace(word, next.text), replace(next, word.text)];
    if (here.length > 1) return [replace(word, `-${[...word.text.slice(1)].reverse().join("")}`)];
  }
  return [];
}

function splitClusters({ name, args }: Invocation, effects: readonly Effect[]): Splice[] {
  return beforeDoubleDash(args).flatMap((word) => {
    const flags = switchesIn(name.text, word, effects);
    return flags.length > 1 ? [replace(word, flags.join(" "))] : [];
  });
}

/** Programs for which an operand's spelling leaves no trace in what they do, as it would with `tar` or `ln`. */
const PATH_BLIND = new Set("rm rmdir touch mkdir cat head tail tee truncate shred unlink mv cp".split(" "));

function absolutePaths({ name, args }: Invocation, place: Place, effects: readonly Effect[]): Splice[] {
  if (!PATH_BLIND.has(name.text)) return [];
  const touched = new Set(effects.flatMap((effect) => ("path" in effect ? [effect.path] : [])));
  return args
    .filter(
      (word) => isPlain(word) && !/^[-/]/.test(word.text) && touched.has(posix.resolve(place.cwd, word.text)),
    )
    .map((word) => replace(word, shellQuote(`${place.cwd.replace(/\/$/, "")}/${word.text}`)));
}
