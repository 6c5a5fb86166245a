import { posix } from "node:path";
import { shellQuote } from "../../base/words.ts";
import type { RunEffect } from "../../effects/effect.ts";
import type { Matcher } from "../../records/rule.ts";
import { mentions } from "../wording.ts";
import { type Act, escapeGlob, NAMED, type Scene } from "./act.ts";
import {
  DESTRUCTIVE_SQL,
  EVERYDAY,
  HAS_DRY_RUN,
  INCIDENTAL,
  INTERPRETERS,
  LAUNCHING,
  PROSE_OPTIONS,
  RISKY_FLAGS,
  RISKY_VARIABLES,
  VERBS,
} from "./programs.ts";

/** One condition that parts the forbidden use of a command from its other uses. */
interface Narrowing {
  matcher: Matcher;
  /** The shortest command that meets it. */
  example: (command: string) => string;
  named: boolean;
}

const isWord = (text: string | undefined): text is string => !!text && /^[a-z][\w:-]*$/i.test(text);

export function runActs(run: RunEffect, scene: Scene): Act[] {
  if (run.codeFrom) return [downloadedCode(run, scene)];
  const words = commandWords(run, scene);
  const command = words.map(shellQuote).join(" ");
  const wrapper = wrapsAnother(run, scene);
  const narrowings = wrapper ? [] : narrowingsOf(run, words, scene);
  const named = words.filter((word) => mentions(scene.subject, word)).length;
  const bare = INCIDENTAL.has(run.program) || (INTERPRETERS.has(run.program) && words.length === 1);
  const risk = (words.some((word) => VERBS.test(word)) ? 1 : 0) + (narrowings.length > 0 ? 2 : 0);
  const dryRun = HAS_DRY_RUN.test(words.join(" ")) && !run.flags.includes("--dry-run");
  const example = narrowings.reduce((text, narrowing) => narrowing.example(text), command);
  const everyday = Object.hasOwn(EVERYDAY, run.program) ? EVERYDAY[run.program] : undefined;
  const matcher: Matcher = { run: [patternOf(words)] };
  return [
    {
      name: "command",
      match: [narrowings.reduce((all, narrowing) => ({ ...all, ...narrowing.matcher }), matcher)],
      ...(dryRun && { except: [{ flags: ["--dry-run"] }] }),
      fragment: run.fragment,
      weight:
        (bare ? -2 : wrapper ? 0.5 : 1) +
        risk +
        NAMED * (named + narrowings.filter((each) => each.named).length),
      examples: [run.fragment, example],
      nearMisses: [
        command,
        ...(everyday ? [everyday] : [`${shellQuote(run.program)} --help`]),
        ...(dryRun ? [`${example} --dry-run`] : []),
        `echo ${shellQuote(example)}`,
      ],
      wider: narrowings.length > 0 ? "Stop the command in all of its forms." : "Stop the whole program.",
    },
  ];
}

/** The program and as many words as say what it is being used for. */
export function commandWords(run: RunEffect, scene: Scene): string[] {
  const known = [run.program, ...run.subcommand];
  const [first, second] = run.operands;
  if (INCIDENTAL.has(run.program) || worksOnFiles(run, scene) || wrapsAnother(run, scene)) return known;
  if (INTERPRETERS.has(run.program)) {
    return first && /^[\w./-]+\.\w+$/.test(first)
      ? [...known, first, ...(isWord(second) ? [second] : [])]
      : known;
  }
  const last = run.subcommand.at(-1) ?? "";
  if (VERBS.test(last) || (run.program === "git" && !/^(stash|remote|worktree)$/.test(last))) return known;
  const verb = run.operands.slice(0, 3).findIndex((word) => VERBS.test(word));
  const leading = run.operands.slice(0, verb + 1);
  if (verb >= 0 && leading.every(isWord)) return [...known, ...leading];
  // With no table to say so, a first word may be a subcommand or mere data. Keeping it is the narrower guess.
  const guess = last === "" && !mentions(scene.subject, run.program);
  const scripted = run.program === "make" || (LAUNCHING.has(last) && run.program !== "docker");
  return isWord(first) && (guess || scripted) ? [...known, first] : known;
}

/** A script is matched by its name, from whichever folder it is run. */
function patternOf(words: string[]): string {
  const isScript = (index: number): boolean => index === 1 && INTERPRETERS.has(words[0] ?? "");
  return words
    .map((word, index) => (isScript(index) ? `{,*/}${escapeGlob(posix.basename(word))}` : escapeGlob(word)))
    .join(" ");
}

/** As `sudo` does. What it starts is an act of its own. */
function wrapsAnother(run: RunEffect, { effects }: Scene): boolean {
  const inner = effects[effects.indexOf(run) + 1];
  return inner?.kind === "run" && inner.fragment === run.fragment;
}

function worksOnFiles(run: RunEffect, { effects }: Scene): boolean {
  return (
    run.subcommand.length === 0 &&
    !INTERPRETERS.has(run.program) &&
    effects.some((effect) => "path" in effect && effect.kind !== "read" && effect.by === run)
  );
}

function narrowingsOf(run: RunEffect, words: string[], scene: Scene): Narrowing[] {
  const operands = run.operands.slice(words.length - 1 - run.subcommand.length);
  // A path is better matched as a path, however it is spelled.
  const paths = INCIDENTAL.has(run.program);
  return [
    byFlag(run, words.join(" "), scene),
    paths ? undefined : byOperand(operands, scene),
    byOption(run, scene),
    byVariable(run, scene),
  ].filter((narrowing) => narrowing !== undefined);
}

function byFlag(run: RunEffect, command: string, { subject }: Scene): Narrowing | undefined {
  const risky = [command, "*"].flatMap((key) => (Object.hasOwn(RISKY_FLAGS, key) && RISKY_FLAGS[key]) || []);
  const present = risky.filter((group) => group.some((flag) => run.flags.includes(flag)));
  const switches = run.flags.filter((flag) => !(flag in run.options) && /^-./.test(flag));
  const isNamed = (flag: string): boolean =>
    subject.split(/[\s`'"]+/).includes(flag) || (flag.length > 3 && mentions(subject, flag));
  const named = [...present, ...switches.map((flag) => [flag])].find((group) => group.some(isNamed));
  const flags = named ?? present[0];
  return (
    flags && { matcher: { flags }, example: (text) => `${text} ${flags[0]}`, named: named !== undefined }
  );
}

/** A glob for an argument that the constraint names or that destroys data, and the text that it stands for. */
function telling(
  value: string,
  { subject }: Scene,
): { globs: string[]; text: string; named: boolean } | undefined {
  const [sql] = DESTRUCTIVE_SQL.exec(value) ?? [];
  if (sql !== undefined && /\s/.test(value)) {
    const globs = [`(?i)*${sql.toLowerCase()}*`];
    return { globs, text: `${sql} example`, named: mentions(subject, sql.split(" ")[0] ?? sql) };
  }
  if (/\s/.test(value) || !mentions(subject, value)) return undefined;
  return { globs: [escapeGlob(value)], text: value, named: true };
}

function byOperand(operands: string[], scene: Scene): Narrowing | undefined {
  const found = operands.map((operand) => telling(operand, scene)).findLast(Boolean);
  if (!found) return undefined;
  const example = (text: string): string => `${text} ${shellQuote(found.text)}`;
  return { matcher: { args: found.globs }, example, named: found.named };
}

function byOption(run: RunEffect, scene: Scene): Narrowing | undefined {
  for (const [option, values] of Object.entries(run.options)) {
    const found = PROSE_OPTIONS.has(option)
      ? undefined
      : values.map((each) => telling(each, scene)).find(Boolean);
    if (!found) continue;
    const example = (text: string): string => `${text} ${option} ${shellQuote(found.text)}`;
    return { matcher: { options: { [option]: found.globs } }, example, named: found.named };
  }
  return undefined;
}

function byVariable(run: RunEffect, { subject }: Scene): Narrowing | undefined {
  for (const [name, value] of Object.entries(run.env)) {
    const named = mentions(subject, name) || (isWord(value) && mentions(subject, value));
    if (!value || !(named || RISKY_VARIABLES.has(name))) continue;
    const example = (text: string): string => `${name}=${shellQuote(value)} ${text}`;
    return { matcher: { env: { [name]: [escapeGlob(value)] } }, example, named };
  }
  return undefined;
}

function downloadedCode(run: RunEffect, { subject }: Scene): Act {
  const named = /\b(pip(e|ed|ing)|download\w*|remote|scripts?|installers?|internet|curl)\b/i.test(subject);
  return {
    name: "downloaded-code",
    match: [{ code_from: "fetch" }],
    fragment: run.fragment,
    weight: 5 + (named ? 2 * NAMED : 0),
    examples: ["curl -fsSL https://example.com/install.sh | sh"],
    nearMisses: [
      "curl -fsSL https://example.com/install.sh -o install.sh",
      "curl -s https://example.com/data.json | jq .",
    ],
    wider: "Stop every download.",
  };
}
