/**
 * Finds each "never do this" and "use this, not that" in a line of instructions, whatever else the line says. That is
 * enough for a suggestion, which a person picks. `drafting/plain-ban.ts` must account for every word.
 */
import { sameJson } from "../../base/json.ts";
import { withoutLauncher } from "../../drafting/launcher.ts";
import { usesFor } from "../../drafting/purpose.ts";
import { mayHaveShorthand } from "../../drafting/shorthand.ts";
import { type Calls, commandSubject, isChatCommand } from "../../drafting/subjects.ts";
import { runsOf } from "../../effects/command-text.ts";
import { grammarOf } from "../../effects/programs/catalog.ts";
import { codeSpans } from "../../incidents/wording.ts";
import { DEFAULT_CONFIG } from "../../records/config.ts";
import { commandCalls, contentCalls, type PathAct, pathCalls } from "../calls.ts";
import { anyOfCalls, draftAgainst } from "../suggestion.ts";
import { GIT_HABITS } from "./git-habits.ts";
import { isPath, isPlainlyProgram, isProgram, objectsIn, type Strictness, reachOf } from "./objects.ts";
import { hasProviso } from "./proviso.ts";
import type { Enforcement, InstructionScope } from "./scope.ts";
import type { Statement } from "./statements.ts";

const NEVER =
  /(?:^|[:;,—–] ?| - |\b(?:so|and|but) )(?:please |(?:you|agents?) )?(?:never|do not|don['’]?t|(?:must|should) (?:not|never)|avoid) (?:(?:ever|try to|attempt to|manually|directly) )*/gi;
const ASK_FIRST = /(?:^|[:;] )(?:always )?ask (?:\w+ ){0,3}?before (?:you )?/gi;
const RATHER =
  /(?:^|[:;] )(?:always )?use (?:`[^`]+`|[\w-]+)(?: for [\w ]{1,30}?)?,? \(?(?:instead of|rather than|(?:and )?not|never) /gi;

/** Only as an order has them: "never touches" describes something. */
const VERBS: [RegExp, PathAct | "run" | "use"][] = [
  [/^(?:(?:hand-)?edit|modify|chang|touch|alter|updat|overwrit)(?:e|ing)?$/i, "modify"],
  [/^(?:delet|remov)(?:e|ing)$/i, "delete"],
  [/^(?:read|open)(?:ing)?$/i, "read"],
  [/^(?:commit(?:ting)?|check in)$/i, "commits"],
  [/^(?:creat(?:e|ing)|put)$/i, "write"],
  [/^(?:run(?:ning)?|execute|start|invoke)$/i, "run"],
  [/^(?:us|call|pass|add|leav|writ)(?:e|ing)?$/i, "use"],
];
const VERB = /^(check in|[a-z-]+)(?: (?:or|and) ([a-z-]+))? /i;

const PARTICIPLES: Record<string, string> = {
  edited: "edit",
  modified: "edit",
  changed: "edit",
  committed: "commit",
  deleted: "delete",
  run: "run",
  used: "use",
};
const SUBJECT =
  "^(?:(?:the|files in|everything in|files named) )?((?:`[^`]+`(?:,? and |, )?)+)(?: (?:files?|folders?|director(?:y|ies)))?";
const PASSIVE = new RegExp(
  `${SUBJECT} (?:must|should) (?:not|never) be (?:manually )?(${Object.keys(PARTICIPLES).join("|")})\\b`,
  "i",
);
const BY_PRONOUN = new RegExp(
  `${SUBJECT} (?:is|are) [^;,—–]{1,80}[;,—– -]+(?:so )?(?:never|do not|don['’]t) (?:manually )?(edit|modify|commit)(?: (?:it|them))?`,
  "i",
);
/** A note on a path, as in a map of the project. After "from" or "by", the path is the source of what is meant. */
const ASIDE =
  /(?:^(`[^`]+`)(?::| [-–—])[^`()]{0,80}?(?:[ (]|\([^`()]{0,40}[,;] )|(?<!\b(?:from|by|via|of|with|using|see|and|or|in) )(`[^`]+`) \((?:[^`()]{0,40}[,;—–-] )?)(?:never|do not|don['’]t) (?:manually |hand-)?(edit|modify|commit)(?: (?:it|them|manually|directly|by hand))*(?:\)|[.!]?$)/i;

/** Rewrites the other ways of forbidding as "never", a verb and its objects. */
function asOrder(text: string): string {
  const [, first, beside, act] = ASIDE.exec(text) ?? [];
  if (act) return `Never ${act} ${first ?? beside}`;
  return text
    .replace(/^no (?=`)/i, "Never use ")
    .replace(
      PASSIVE,
      (_, objects: string, verb: string) => `Never ${PARTICIPLES[verb.toLowerCase()]} ${objects}`,
    )
    .replace(BY_PRONOUN, (whole, objects: string, verb: string, at: number, all: string) =>
      /^ `/.test(all.slice(at + whole.length)) ? whole : `Never ${verb} ${objects}`,
    )
    .replace(/^leave (.{1,80}?) (?:alone|untouched)/i, "Never edit $1");
}

const ADVISES = /^(?:(?:always|only|please|just) )*(?:use|run|prefer|prefix|call|invoke)\b|\binstead\b/i;

/** Finds the prohibitions of a sentence. Gives nothing if one would take judgement. */
export function readBans(statement: Statement, scope: InstructionScope): Enforcement | undefined {
  const text = asOrder(statement.text);
  const advised = [text, ...[statement.previous, statement.next].filter((each) => ADVISES.test(each))].join(
    " ",
  );
  const after = (opening: RegExp, verb = ""): Clause[] =>
    [...text.matchAll(opening)].map((match) => ({
      ...clauseAt(text, match.index + match[0].length, verb),
      advised,
    }));
  const bans = [
    ...after(NEVER).map((clause) => banIn(clause, scope)),
    ...after(RATHER, "use ")
      .map((clause) => banIn(clause, scope))
      .filter((ban) => !ban || !isSample(ban)),
    ...after(ASK_FIRST).map((clause) => banIn(clause, scope, "consent")),
  ].filter((ban) => ban !== undefined);
  if (bans.length === 0) return undefined;
  // Two openings may find the same ban.
  const all = bans
    .flatMap(({ calls }) => calls)
    .filter((calls, at, found) => found.findIndex((other) => sameJson(calls, other)) === at);
  if (!all.every((calls) => calls !== undefined) || bans.some(({ reach }) => reach === "placed")) return {};
  const asks = bans.some(({ reach }) => reach === "consent") || hasProviso(statement);
  const names = bans.flatMap(({ objects }) => objects);
  // Beside a ban in words, such as "never force push", code most often spells out what is banned.
  const beside = names.length > 0 ? codeSpans(advised).filter((span) => !names.includes(span)) : [];
  return { draft: draftAgainst(anyOfCalls(all), asks ? "ask" : "deny"), ban: { names, beside } };
}

/** What follows "never", and what the rest of its sentence says. */
interface Clause {
  words: string;
  /** Its sentence, with any advice that stands next to that. */
  advised: string;
  /** It has no verb of its own, and takes the one before it along with whatever that was said for. */
  borrows: boolean;
  /** The sentence's other words, if they say what a tool is used for. */
  purpose?: string;
}

const PURPOSE =
  /\b(?:use|prefer|run)\b[^.;:—–]*? (?:for|to) (?!(?:this|the) (?:repo|project))\w|(?:^|[:;] )to \w|(?:^|[:;] )(?!never|do not|don['’]?t)\w[\w ]* (?:with|via|using|through) /i;

function clauseAt(text: string, at: number, verb: string): Omit<Clause, "advised"> {
  const rest = text.slice(at);
  const words = verb + rest.replace(/^with /, "use ");
  // A remedy may follow the ban, as in "Never use curl; use gh for GitHub".
  const others = `${text.slice(0, at)}; ${/[;:—–,(] ?((?:use|prefer) .*)/i.exec(rest)?.[1] ?? ""}`;
  const prose = others.replace(/`[^`]+`/g, "it");
  return {
    words,
    borrows: verb !== "" || (/^(?:with |`)/.test(rest) && /(?:,|\band) never $/i.test(text.slice(0, at))),
    purpose: PURPOSE.test(prose) ? prose : undefined,
  };
}

/** "Use `a[i]`, not `a.get(i)`" shows a style by an example. No rule is about those very names. */
function isSample({ objects, calls }: Ban): boolean {
  return calls.includes(undefined) && objects.some((object) => / |[([]\w/.test(object));
}

interface Ban {
  objects: string[];
  /** Undefined for an object that a rule could stop, but that only a drafter can word. */
  calls: (Calls | undefined)[];
  reach: Strictness;
}

function banIn(clause: Clause, scope: InstructionScope, least: Strictness = "plain"): Ban | undefined {
  const ban = habitIn(clause.words) ?? namedIn(clause, scope);
  if (!ban || ban.reach === "qualified") return undefined;
  return least === "consent" && ban.reach === "plain" ? { ...ban, reach: least } : ban;
}

function habitIn(clause: string): Ban | undefined {
  for (const [pattern, callsOf] of GIT_HABITS) {
    const match = pattern.exec(clause);
    const reach = match && reachOf(clause.slice(match[0].length));
    if (match && reach && reach !== "qualified") return { objects: [], calls: [callsOf(match)], reach };
  }
  return undefined;
}

function namedIn(
  { words: clause, advised, borrows, purpose }: Clause,
  scope: InstructionScope,
): Ban | undefined {
  const [said = "", ...words] = VERB.exec(clause) ?? [];
  const verbs = words.flatMap((word) => VERBS.find(([pattern]) => pattern.test(word ?? ""))?.[1] ?? []);
  // "Avoid" needs no verb.
  const { objects, rest } = objectsIn(verbs.length > 0 ? clause.slice(said.length) : clause);
  if (objects.length === 0 || (verbs.length === 0 && !clause.startsWith("`"))) return undefined;
  const calls = (verbs.length > 0 ? verbs : (["use"] as const)).flatMap((verb) =>
    objects.map((object) => {
      const launched = withoutLauncher(object, advised.replace(object, "it"));
      const whole = callsOf(launched === object ? verb : "run", launched, scope);
      // A whole program has many uses. A narrower ban with a verb of its own stands by itself.
      const isLimited = borrows || (/^(?:run|use)$/.test(verb) && isProgram(object) && !object.includes(" "));
      if (!whole || purpose === undefined || !isLimited) return whole;
      const uses = usesFor(purpose, object);
      return uses && anyOfCalls(uses.flatMap((use) => callsOf(verb, use, scope) ?? []));
    }),
  );
  const isRun = calls.some((each) => each?.match.some(({ run }) => run));
  // A bare command may be one with no arguments, or one with no wrapper.
  if (isRun && /\bbare\b/i.test(clause.slice(0, clause.length - rest.length))) return undefined;
  if (isRun && mayHaveShorthand(objects)) return { objects, calls: [undefined], reach: reachOf(rest) };
  return calls.includes(null)
    ? undefined
    : { objects, calls: calls.map((each) => each ?? undefined), reach: reachOf(rest) };
}

const COMMAND = /^[\w./][\w./:=@ -]*$/;
const SILENCER = /^(?:\/\/ ?)?(?:eslint-disable[\w-]*|@ts-[\w-]+)$|^# ?(?:noqa|type: ignore)$/;
const SCRIPT = /^[a-z]+(?::[a-z][\w-]*)+$/;

/** Gives null where the object is nothing that this verb could be enforced on. */
function callsOf(
  verb: PathAct | "run" | "use",
  given: string,
  scope: InstructionScope,
): Calls | undefined | null {
  if (verb !== "run" && verb !== "use") {
    return isPath(given) ? pathCalls(verb, globOf(given, scope)) : null;
  }
  if (isChatCommand(given)) return null;
  if (SILENCER.test(given)) return contentCalls(given.replace(/^\/\/ ?/, ""), scope.files);
  const object = withProgram(given.replace(/(?: (?:<[^<>]+>|\.\.\.|…))+$/, ""));
  const [program = ""] = object.split(" ");
  // A flag alone could be any program's.
  if (object.startsWith("-")) return undefined;
  if (SCRIPT.test(object)) {
    return inFolder(
      anyOfCalls(["npm", "pnpm", "yarn", "bun"].map((runner) => commandCalls(`${runner} run ${object}`))),
      scope,
    );
  }
  if (verb === "run" || isCommand(object, program)) {
    const isScript = /\.(?:py|js|ts|rb)$/.test(program);
    const calls = COMMAND.test(object) && !isScript ? callsOfCommand(object) : undefined;
    return calls && inFolder(calls, scope);
  }
  const isCode = /^[@#]?[\w$]+(?:(?:\.|::|-)[\w$]+)*(?:\(\)?|!)$|^@[\w-]+$|^console\.\w+$/.test(object);
  if (isCode) return contentCalls(object, scope.files);
  // Any other word, such as `camelCase`, stands for a kind of thing.
  return !isPath(object) && /^(?:any|var|eval|unsafe|goto)$|[.([]/.test(object) ? undefined : null;
}

/** The drafter says what a command's name means. It does not word a flag's target, as in `rm -rf /`. */
function callsOfCommand(command: string): Calls | undefined {
  const [run] = runsOf(command);
  if (/ -\S+ [^-]/.test(command) && run?.operands.length) return commandCalls(command);
  const subject = commandSubject(command, DEFAULT_CONFIG);
  return subject && anyOfCalls([subject]);
}

/** People leave out Git's name: `push --force`. */
function withProgram(command: string): string {
  const [word = "", next = ""] = command.split(" ");
  return next.startsWith("-") && !isProgram(word) && grammarOf(`git ${word}`) ? `git ${command}` : command;
}

function isCommand(object: string, program: string): boolean {
  if (program.startsWith("./") || / --?[a-z]/.test(object)) return true;
  return object === program ? isPlainlyProgram(program) : isProgram(program);
}

/** A bare name may be anywhere below the instructions' folder. A last name with no extension may be a folder. */
function globOf(given: string, { folder }: InstructionScope): string {
  const path = given.replace(/^\.?\//, "").replace(/\/\*$/, "/");
  const whole = /\/$|\*$|[^/]\.\w+$|(?:^|\/)\.(?:env|\w+(?:rc|ignore)|DS_Store)$/.test(path)
    ? path
    : `${path}/`;
  if (path.startsWith("~")) return whole;
  return /^[^/]+$/.test(given) && whole === path ? `${folder}**/${path}` : folder + whole;
}

function inFolder(calls: Calls, { folder }: InstructionScope): Calls {
  if (!folder) return calls;
  const commands = calls.examples.filter((test) => typeof test === "string");
  return {
    ...calls,
    match: calls.match.map((matcher) => ({ ...matcher, cwd: [`${folder}**`] })),
    examples: commands.map((run) => ({ run, cwd: folder })),
    nearMisses: [...calls.nearMisses, ...commands.slice(0, 1)],
  };
}
