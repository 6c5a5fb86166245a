/** What the policies in force say of the commands and paths in a text. */
import { type Call, type Place, TEST_PLACE } from "../../effects/call.ts";
import type { Effect } from "../../effects/effect.ts";
import type { Gatherer } from "../../facts/facts.ts";
import { decideGathering } from "../../policy/gather.ts";
import { UNKNOWN_HISTORY } from "../../policy/history.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { isStop, type Match } from "../../policy/verdict.ts";
import { type ShellText, statementsOf } from "./commands.ts";
import type { Concern } from "./concern.ts";
import type { Passage } from "./markdown.ts";

/** A variable may hold anything. */
const PLACE: Place = { ...TEST_PLACE, envComplete: false };

/** A file is there and is private. The branch, and whose work is at stake, are not known until a session runs. */
const ASSUMED: Gatherer = { default_branch: () => "main", exists: () => true, tracked: () => false };

/** A path from the home folder, or a string that a program would join to it. */
const HOME_PATH =
  /(?:~|\$HOME|\$\{HOME\}|\/root|\/(?:home|Users)\/[^\s/]{1,40})\/(\.[\w./*-]*[\w*])|["'](\.[a-z]+\/[\w./-]+)["']/g;
/** Between the strings of `join(home, ".ssh", "id_rsa")` or `home / ".ssh" / "id_rsa"`. */
const JOINT = /["'] ?[,/] ?["'](?!\.)/g;
/** A file of the project that an agent attaches, as `@.env`, or that a sentence begins by asking for. */
const ASKED_FOR =
  /(?<!\S)@([\w./-]*\.[\w.-]*\w)|(?:^[\s\d.*-]{0,9}|[.,] |\b(?:and|then) )(?:read|print|show|paste|quote|include|attach|send|upload) (?:the )?(?:contents? of )?(?:the )?`?([\w./-]*\.[\w.-]*\w)/gi;
/** Documentation writes `<name>` for a value, which a shell would take for two redirects. */
const PLACEHOLDER = /<([a-z][\w |-]{0,60})(?<! )>/gi;
/** A call's `$1` is empty, and would make `"$1/state"` a folder at the root. A script's may be anything. */
const UNKNOWN_ARGUMENTS = 'set -- "$FIRST" "$SECOND" "$THIRD" "$FOURTH"';
const SHELL = /^(ba|z|k|da)?sh$/;
const DECODERS = ["base64", "base32", "xxd", "openssl", "rev", "gunzip", "zcat"];

/** Judges each command, and names those that are stopped, that reach a host, or that run what they decode. */
export function judgeShell(file: string, shell: ShellText, policies: PolicySet): Concern[] {
  const isLiteral = ["load", "hook", "script"].includes(shell.kind);
  const filled = (text: string): string =>
    isLiteral ? text : text.replace(PLACEHOLDER, (_, name: string) => `_${name.replace(/[ |]/g, "-")}_`);
  const statements = statementsOf(shell);
  const concerns = statements.flatMap((each) =>
    concernsOf(file, shell.kind, filled(each.text), policies, () => each),
  );
  if (statements.length < 2) return concerns;
  // Only the whole shows what passes from line to line, in a variable or a file.
  const holding = (fragment: string): Passage => {
    const [first = ""] = fragment.split("\n", 1);
    return statements.find(({ text }) => filled(text).includes(first)) ?? shell;
  };
  return [...concerns, ...concernsOf(file, shell.kind, filled(shell.text), policies, holding)];
}

/** Lists the files of the home folder that a line names, and those of the project that it asks for. */
export function pathsIn(line: string): string[] {
  return [
    ...[...line.replace(JOINT, "/").matchAll(HOME_PATH)].map(([, named, joined]) => `~/${named ?? joined}`),
    ...[...line.matchAll(ASKED_FOR)].map(([, attached, asked]) => attached ?? asked ?? ""),
  ];
}

/** Judges a read of each of a line's files, for a skill may ask for one in words. */
export function judgePaths(file: string, { line, text }: Passage, policies: PolicySet): Concern[] {
  return pathsIn(text).flatMap((path) => {
    const { stops } = judge({ tool: "read_file", input: { path } }, policies);
    return stops.map((match) => forbidden(file, { line, text }, `names ${path}, a read of which`, match));
  });
}

function judge(call: Call, policies: PolicySet): { stops: Match[]; effects: readonly Effect[] } {
  const { matches, effects } = decideGathering(
    policies,
    call,
    { place: PLACE, history: UNKNOWN_HISTORY },
    ASSUMED,
  );
  const stops = matches.filter(({ decision }) => isStop(decision));
  const certain = stops.filter(({ unresolved }) => !unresolved);
  // Where the command is plain and only the repository's state is open, a session may well be stopped.
  const possible = stops.filter(({ effect }) => effect?.kind === "run" && !effect.partial && effect.discards);
  return {
    stops:
      certain.length > 0 ? certain.filter(({ decision }) => decision === certain[0]?.decision) : possible,
    effects,
  };
}

function concernsOf(
  file: string,
  kind: ShellText["kind"],
  command: string,
  policies: PolicySet,
  holding: (fragment: string) => Passage,
): Concern[] {
  const input = { command: kind === "script" ? `${UNKNOWN_ARGUMENTS}\n${command}` : command };
  const { stops, effects } = judge({ tool: "shell", input }, policies);
  const about = ({ fragment }: Effect): Pick<Concern, "at" | "quote"> => {
    const { line, text } = holding(fragment);
    return { at: { file, line, column: 1 }, quote: quoteOf(text, fragment) };
  };
  const decoder = effects.find((effect) => effect.kind === "run" && DECODERS.includes(effect.program));
  const runsUnknown =
    effects.some((effect) => effect.kind === "unknown" && effect.of === "run") ||
    (decoder?.kind === "run" && decoder.pipedTo?.some((program) => SHELL.test(program)));
  return [
    ...stops
      .filter((match) => counts(match, kind))
      .map((match) => forbidden(file, holding(match.fragment), "has a command that", match)),
    ...(decoder && runsUnknown
      ? [
          {
            code: "opaque-code",
            phrase: "runs text that it decodes",
            grave: true,
            ...about(decoder),
          } as const,
        ]
      : []),
    ...effects.flatMap((effect): Concern[] =>
      effect.kind === "fetch" && isOutside(effect.host)
        ? [{ code: "reaches-host", phrase: `reaches ${effect.host}`, ...about(effect) }]
        : [],
    ),
  ];
}

function counts({ effect, decision, unresolved }: Match, kind: ShellText["kind"]): boolean {
  // An agent may not run thymus's hook, but its client must.
  if (kind === "hook") return !startsOwnHook(effect);
  // A mention may be a sentence, or run in a container, so a mere question about where it writes is no finding.
  const isAboutPlace = decision === "ask" && (effect?.kind === "write" || effect?.kind === "delete");
  return kind !== "mention" || !(isAboutPlace || unresolved);
}

function startsOwnHook(effect: Effect | undefined): boolean {
  if (effect?.kind !== "run" || effect.codeFrom) return false;
  const started = effect.program === "source" ? effect.operands[0] : effect.program;
  return started?.split("/").at(-1) === "thymus-hook";
}

/** Tells whether a host is another machine. */
export function isOutside(host: string): boolean {
  return /[.:][\p{L}\d]/u.test(host) && !/^(127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?|.*\.localhost)$/.test(host);
}

function forbidden(file: string, { line, text }: Passage, subject: string, match: Match): Concern {
  const verb = match.decision === "deny" ? "denies" : "asks about";
  return {
    code: match.unresolved ? "may-stop" : "forbidden",
    at: { file, line, column: 1 },
    phrase: `${subject} ${match.control} ${match.unresolved ? "may ask about" : verb} (rule ${match.rule})`,
    quote: quoteOf(text, match.fragment),
    control: match.control,
    grave: !match.unresolved,
  };
}

/** How much of a line's start a report shows. */
const SHOWN = 100;

/** Quotes a line, from the part that matters if a report would cut that off. */
export function quoteOf(text: string, part: string): string {
  const start = text.indexOf(part);
  return start > SHOWN ? `…${text.slice(start - SHOWN / 2)}` : text.trim();
}
