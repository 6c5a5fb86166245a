/** What makes two calls the same kind of call: what they would do, and not their text. */
import { posix } from "node:path";
import type { Place } from "../effects/call.ts";
import type { Effect, PathEffect, RunEffect } from "../effects/effect.ts";
import { checkoutOf, folderOfEffect } from "../effects/folders.ts";
import { resolvePath } from "../effects/paths.ts";
import { grammarOf } from "../effects/programs/catalog.ts";

export interface CallKind {
  /** Equal for calls of one kind. Scripts such as `test:ci` and `test:e2e` share one, and differ in `subject`. */
  key: string;
  act: "run" | "fetch" | "tool" | "add" | "change" | "delete" | "read";
  /** A command, a host, a tool, or a path from the checkout's root. A folder ends in `/`. */
  subject: string;
}

/** A kind that is refused in this many sessions gets the hook's hint, and is listed however often it also ran. */
export const SESSIONS_FOR_HINT = 3;

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** These only look, or do nothing but what their path and host effects say. */
const PLAIN_PROGRAMS =
  setOf(`cat head tail less more ls tree find fd grep rg ag wc sort uniq cut tr jq yq awk sed diff
  cmp file stat du df pwd which type echo printf true false test [ [[ cd pushd popd sleep date basename dirname realpath
  readlink nl xxd od column comm read set export exit ps mkdir rmdir touch cp mv rm ln tee mktemp curl wget env xargs rtk`);
const PLAIN_GIT =
  setOf(`add status log diff show blame grep fetch branch remote ls-files ls-tree ls-remote rev-parse
  rev-list merge-base cat-file describe shortlog show-ref for-each-ref check-ignore`);
const LOOKING = setOf("view list ls show status diff get describe help doc version");
const TASK_RUNNERS = setOf("make gmake just task rake gradle gradlew mvn mvnw");
const INTERPRETERS = setOf("sh bash zsh python node tsx ruby perl php");

/** With one of these, a command is another act than without. */
const GRAVE_FLAG =
  /^--(?:force|hard|no-verify|amend|admin|global|privileged|prod|auto-approve|dangerously-[\w-]+)$/;

/** A subject becomes part of a sentence that agents are told, so it holds no more than a name. */
const NAME = /^[\p{L}\p{N}_.@][\p{L}\p{N}_.@:+/-]{0,99}$/u;
const WORD = /^[a-z][\w:-]{0,39}$/i;

/** Lists the kinds of a call, each once. A plan, a question and a look around have none. */
export function kindsOf(effects: readonly Effect[], place: Place): CallKind[] {
  const kinds = new Map<string, CallKind>();
  for (const effect of effects) {
    for (const kind of kindsOfEffect(effect, place)) kinds.set(nameOfKind(kind), kind);
  }
  return [...kinds.values()];
}

/** Tells apart the members of a family too, which `key` does not. */
export const nameOfKind = ({ act, subject }: CallKind): string => `${act} ${subject}`;

/** Tells whether a person who stops such a call mostly means what it holds, or the moment, and not the act itself. */
export function isAboutContent({ act }: CallKind): boolean {
  return act === "add" || act === "change" || act === "read";
}

const DOING: Record<CallKind["act"], string> = {
  run: "running",
  fetch: "contacting",
  tool: "using the tool",
  add: "adding files to",
  change: "changing",
  delete: "deleting",
  read: "reading",
};

/** Words a kind, as in "running `git push`". */
export function doingOf({ act, subject }: CallKind): string {
  return `${DOING[act]} \`${subject}\``;
}

function kindOf(act: CallKind["act"], subject: string): CallKind[] {
  return NAME.test(subject) ? [{ key: `${act} ${subject}`, act, subject }] : [];
}

function kindsOfEffect(effect: Effect, place: Place): CallKind[] {
  switch (effect.kind) {
    case "run":
      return isGitAdd(effect) ? stagedBy(effect, place) : kindOfRun(effect);
    case "fetch":
      return kindOf("fetch", effect.host);
    case "tool":
      return effect.name.includes("/") ? kindOf("tool", effect.name) : [];
    case "unknown":
      return [];
    default:
      return kindsOfPath(effect, place);
  }
}

const isGitAdd = ({ program, subcommand }: RunEffect): boolean =>
  program === "git" && subcommand[0] === "add";

/** Names what a program is asked to do: `git push`, `npm run build`, `python manage.py`. */
export function commandOf({ program, subcommand, operands: [first = ""] }: RunEffect): string[] {
  const takesWord =
    subcommand.at(-1) === "run" ||
    (subcommand.length === 0 && (TASK_RUNNERS.has(program) || !grammarOf(program)));
  const isNamed = INTERPRETERS.has(program) ? NAME.test(first) : takesWord && WORD.test(first);
  return [program, ...subcommand, ...(isNamed ? [first] : [])];
}

function kindOfRun(run: RunEffect): CallKind[] {
  const { program, subcommand } = run;
  if (PLAIN_PROGRAMS.has(program) || (program === "git" && PLAIN_GIT.has(subcommand[0] ?? ""))) return [];
  const isWrapper = grammarOf([program, ...subcommand].join(" "))?.operands.includes("command");
  if (isWrapper && program !== "sudo") return [];
  const words = commandOf(run);
  if (words.length === 1 ? INTERPRETERS.has(program) : LOOKING.has(words.at(-1) ?? "")) return [];
  if (!words.every((word) => NAME.test(word))) return [];
  const flag = run.flags.map((each) => longFormOf(each, run)).find((each) => GRAVE_FLAG.test(each));
  const subject = [...words, ...(flag ? [flag] : [])].join(" ");
  return [{ key: `run ${subject.replace(/:[\w:-]+/, "")}`, act: "run", subject }];
}

/** The short forms of grave flags, by the commands that have them. */
const SHORT_FLAGS: [command: RegExp, short: string, long: string][] = [
  [/^git (?:push|clean|checkout|switch|rm|tag)\b/, "-f", "--force"],
  [/^git commit\b/, "-n", "--no-verify"],
  [/^(?:npm|pnpm|bun|yarn)\b/, "-g", "--global"],
];

function longFormOf(flag: string, { program, subcommand }: RunEffect): string {
  const known = SHORT_FLAGS.find(
    ([command, short]) => short === flag && command.test(`${program} ${subcommand.join(" ")}`),
  );
  return known?.[2] ?? flag;
}

function inCheckout(path: string, place: Place): string | undefined {
  const root = checkoutOf(path, place);
  return root === undefined || root === path ? undefined : path.slice(root.length + 1);
}

function addedBeside(file: string): CallKind[] {
  return file.includes("/") ? kindOf("add", `${posix.dirname(file)}/`) : kindOf("change", file);
}

function stagedBy(run: RunEffect, place: Place): CallKind[] {
  const cwd = folderOfEffect(run, place);
  if (cwd === undefined) return [];
  return run.operands.flatMap((operand) => {
    const path = inCheckout(resolvePath(cwd, operand), place);
    if (path === undefined) return [];
    return operand.endsWith("/") ? kindOf("add", `${path}/`) : addedBeside(path);
  });
}

function kindsOfPath(effect: PathEffect, place: Place): CallKind[] {
  const { kind, by } = effect;
  // What another program does to files is told by its command.
  if (effect.glob || (by && !PLAIN_PROGRAMS.has(by.program))) return [];
  const path = inCheckout(effect.path, place);
  if (path === undefined) return [];
  if (kind === "read") return effect.recursive ? [] : kindOf("read", path);
  if (kind === "delete") return effect.moved ? [] : kindOf("delete", path);
  if (by?.program === "mkdir") return kindOf("add", `${path}/`);
  return [...kindOf("change", path), ...(effect.content?.whole ? addedBeside(path) : [])];
}
