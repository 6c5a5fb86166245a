import { entryOf, groupBy } from "../../base/collections.ts";
import type { RunEffect, UnlistedOption } from "../effect.ts";
import {
  contentOf,
  emitFetch,
  emitPath,
  emitUnknown,
  isStdin,
  locate,
  noteFolder,
  type Origin,
} from "../emit.ts";
import { detaches, markAwaited, markDetached } from "../jobs.ts";
import {
  ELLIPSIS,
  FETCHED,
  UNKNOWN,
  derivedFrom,
  isFetched,
  isFetchedProgram,
  isKnown,
  shown,
} from "../marks.ts";
import { type Arguments, parseArguments } from "./arguments.ts";
import { canonicalProgram, grammarOf } from "./catalog.ts";
import { disclosing } from "./disclosure.ts";
import type { Use } from "./grammar.ts";
import { HANDLER_INDEX } from "./handler-index.ts";
import { HANDLER_GROUPS } from "./handlers.ts";
import type { Handler, Invocation, Launcher, Site } from "./invocation.ts";
import { unlistedRunner } from "./runners.ts";
import { noteSql } from "./sql-clients.ts";

/** Builds a launcher key by key: every program passes here, and V8 is far slower at adding keys to a spread. */
export function launcherAt(site: Site, { cwd, fragment, run }: Origin = site): Launcher {
  const { reading, env, openEnv, stdin, piped, masked, readShell } = site;
  const inherited = { reading, cwd, fragment, env, openEnv, stdin, piped, masked, readShell };
  return {
    reading,
    cwd,
    fragment,
    env,
    openEnv,
    stdin,
    piped,
    masked,
    readShell,
    run,
    start: (argv, changes) => reading.nested(() => runProgram(argv, { ...inherited, ...changes })),
    script(source, changes, positional = []) {
      if (run && isFetchedProgram(source)) run.codeFrom = "fetch";
      if (source.trim().length === 1 && !isKnown(source)) {
        emitUnknown({ reading, cwd, fragment, run }, "call", "The script is only known at run time.");
        return UNKNOWN;
      }
      return readShell(source, { ...inherited, ...changes }, positional);
    },
  };
}

/** An operand of which nothing is known is left out of a run, which moves those after it. */
function shownUnlisted({ unlisted, subcommand, operands }: Arguments): UnlistedOption[] {
  let next = 0;
  const places = [...subcommand, ...operands].map((word) => (shown(word) === ELLIPSIS ? undefined : next++));
  return unlisted.map(({ option, value, at = -1 }) => ({
    option: shown(option),
    value: shown(value),
    at: places[at],
  }));
}

function runEffect(program: string, args: string[], parsed: Arguments, site: Site): RunEffect {
  const visible = (values: string[]): string[] => values.map(shown).filter((value) => value !== ELLIPSIS);
  const options = [...groupBy(parsed.values, ({ option }) => shown(option))];
  return {
    kind: "run",
    program,
    subcommand: parsed.subcommand,
    flags: [...parsed.flags].map(shown),
    options: Object.fromEntries(
      options.map(([name, given]) => [name, visible(given.map(({ value }) => value))]),
    ),
    operands: visible(parsed.operands),
    ...(parsed.unlisted.length > 0 && { unlisted: shownUnlisted(parsed) }),
    ...(parsed.passesOptions && { passesOptions: true }),
    env: Object.fromEntries(Object.entries(site.env).map(([name, value]) => [name, shown(value)])),
    fragment: shown(site.fragment),
    ...(args.every(isKnown) ? {} : { partial: true }),
    ...(site.masked && { masked: true }),
  };
}

function begin(argv: string[], site: Site): { call: Invocation; parsed: Arguments } {
  const { reading } = site;
  const [name = "", ...args] = argv;
  reading.spend(site.stdin.length + argv.reduce((work, arg) => work + arg.length + 10, 0));
  const env = Object.entries(site.env);
  reading.spend(env.reduce((work, [key, value]) => work + key.length + value.length, site.fragment.length));
  const program = shown(
    canonicalProgram(reading.place.ignoreCase ? name.toLowerCase() : name, reading.vocabulary),
  );
  const parsed = parseArguments(program, args, reading.vocabulary);
  const run = runEffect(program, args, parsed, site);
  reading.add(run);
  if (program === "wait") markAwaited(reading);

  const cwd = parsed.values.reduce(
    (from, { use, value }) => (use === "cwd" ? locate({ reading, cwd: from }, value) : from),
    site.cwd,
  );
  noteFolder(run, { reading, cwd });
  const call: Invocation = Object.assign(launcherAt(site, { reading, cwd, fragment: run.fragment, run }), {
    run,
    args,
    operands: parsed.operands,
    separated: parsed.separator === undefined ? undefined : parsed.operands.slice(parsed.separator),
    has: (...flags: string[]) => flags.some((flag) => parsed.flags.has(flag)),
    values: (...options: string[]) =>
      parsed.values.filter(({ option }) => options.includes(option)).map(({ value }) => value),
  });
  return { call, parsed };
}

/** Records the run and nothing more, for a builtin whose work the shell does itself. */
export function announce(argv: string[], site: Site): Invocation {
  return begin(argv, site).call;
}

/** Does what the table says of each value and operand. Returns the output, as far as the table tells it. */
function applyTable(
  call: Invocation,
  { values, operands, uses, traits }: Arguments,
  handled: boolean,
): string {
  const useAt = (index: number): Use => uses[index] ?? uses.at(-1) ?? "data";
  const names = values
    .filter(({ use, value }) => use === "names" && isKnown(value) && !value.startsWith("!"))
    .map(({ value }) => shown(value.slice(value.lastIndexOf("/") + 1)));
  const below = { recursive: traits.has("recursive"), names };
  let input = derivedFrom(call.stdin);
  let output: string | undefined;

  const apply = (use: Use, value: string, isOperand: boolean): void => {
    if (use === "fetch") emitFetch(call, value);
    if (use === "script") output = call.script(value);
    if (isStdin(value)) return;
    const detail = isOperand ? below : {};
    if (use === "read" || use === "edit") {
      emitPath(call, "read", value, detail);
      input = derivedFrom(input, contentOf(call, value));
    }
    if (traits.has("dry")) return;
    if (use === "fill" && value !== "") emitPath(call, "write", `${value}/${ELLIPSIS}`);
    if (use === "delete") emitPath(call, "delete", value, detail);
    if (use === "edit" || (use === "read" && isOperand && traits.has("edit")))
      emitPath(call, "write", value, detail);
    if (use === "write")
      emitPath(call, "write", value, {
        ...detail,
        truncates: traits.has("truncates") || !isOperand,
        ...(input === FETCHED && { text: input }),
      });
  };

  for (const { use, value } of values) apply(use, value, false);
  for (const [index, operand] of operands.entries()) {
    // A wrapper with a handler leaves it to say what starts.
    if (useAt(index) === "command") return handled ? input : call.start(operands.slice(index));
    apply(useAt(index), operand, true);
  }
  const searchesHere = below.recursive && uses.at(-1) === "read" && operands.length < uses.length;
  if (searchesHere && !(call.piped && traits.has("filters"))) apply("read", ".", true);
  if (traits.has("quiet")) return output ?? "";
  return output ?? (traits.has("digest") ? UNKNOWN : input);
}

function handlerFor({ program, subcommand }: RunEffect): Handler | undefined {
  const named = (name: string): Handler | undefined =>
    HANDLER_GROUPS[entryOf(HANDLER_INDEX, name) ?? -1]?.()[name];
  return named([program, ...subcommand].join(" ")) ?? named(program);
}

/** Reads one program and whatever it starts. Returns its output. */
export function runProgram(argv: string[], site: Site): string {
  const [name = ""] = argv;
  if (name === "") return "";
  if (!isKnown(name.slice(name.lastIndexOf("/") + 1))) {
    if (name.startsWith(FETCHED)) announce(argv, site).run.codeFrom = "fetch";
    emitUnknown({ ...site, fragment: shown(site.fragment) }, "run", "The program is only known at run time.");
    const { now } = site.reading.flow;
    now.output.push(now.input);
    return UNKNOWN;
  }

  const { call, parsed } = begin(argv, site);
  if (name.includes("/") && isFetched(contentOf(site, name))) call.run.codeFrom = "fetch";
  if (parsed.uses[0] === "subcommand" && !isKnown(parsed.operands[0] ?? "")) {
    emitUnknown(call, "run", "The subcommand is only known at run time.");
  }
  if (parsed.traits.has("inert")) return UNKNOWN;
  noteSql(call, parsed);
  const handler = handlerFor(call.run);
  const fallback = grammarOf(call.run.program, site.reading.vocabulary) ? undefined : unlistedRunner;
  const { effects } = site.reading;
  const { length } = effects;
  const printed = disclosing(call, parsed.traits, () => {
    const output = applyTable(call, parsed, handler !== undefined);
    return (handler ?? fallback)?.(call) ?? output;
  });
  if (detaches(call.run)) markDetached(effects.slice(length));
  return printed;
}
