import { groupBy, unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { sameJson, stringsIn } from "../base/json.ts";
import { plainLine } from "../base/words.ts";
import type { Place } from "../effects/call.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import { placeOf, type Trace, type TraceCall } from "../traces/trace.ts";
import { defined } from "../traces/values.ts";
import { leastOf } from "./least.ts";
import { withPseudonyms } from "./pseudonyms.ts";
import { Scrubber, type Known } from "./scrub.ts";
import { redactText } from "./secrets.ts";
import type { Keep } from "./trim-command.ts";
import { trimInput } from "./trim.ts";

/** The most replays spent on finding the least text that keeps the verdicts. Past it, more is kept. */
const MAX_REPLAYS = 400;

type Position = number | "finish";
type Verdicts = ReadonlyMap<Position, string>;

/** What a trace is evidence of. */
export interface Focus {
  position: Position;
  /** Describes what else the evidence must show, of a trace that ends at that call. */
  grounds?: (trace: Trace) => string;
  /** The positions of earlier calls that stay whatever the verdict. */
  pinned?: readonly number[];
  /** Keep all that the call writes. */
  keepText?: boolean;
}

export interface RedactOptions extends Known {
  /** The verdicts that must survive, as comparable text by position. Calls that pass may be left out. */
  judge: (trace: Trace) => Verdicts;
  /** Without one, the trace is a sample for rules not yet written: it keeps every call, and no free text. */
  focus?: Focus;
  /** For a sample, whose other words get pseudonyms. */
  pushed?: PushedText;
}

/** The text that is public already. */
export interface PushedText {
  /** Gives the lines of the files that a call writes, without their indents. */
  lines: (call: TraceCall, place: Place) => ReadonlySet<string>;
  /** Takes a word in lower case. */
  isWord: (word: string) => boolean;
  /** What the project says of its own programs. */
  vocabulary?: Vocabulary;
}

export interface Redaction {
  trace: Trace;
  /** Where the call in focus stands among those that are kept. */
  position?: Position;
  /** Where in the session the verdict rested on something that cannot be kept. */
  changed: Position[];
  removed: {
    messages: number;
    otherCalls: number;
    outputs: number;
    /** Calls that lost prose or written text. */
    trimmedCalls: number;
    /** The kind of each distinct secret. */
    secrets: string[];
    accounts: boolean;
  };
}

/** What is left out of a call unless a verdict needs it: a piece of its arguments, or some of its output. */
type Detail = { index: number } & ({ piece: string } | { output: string });

/** Cuts a trace to the least that gives the same verdicts. It keeps no prompt, reasoning, secret or account name. */
export function redactTrace(whole: Trace, options: RedactOptions): Redaction {
  const { focus, pushed } = options;
  const judge = (trace: Trace): Verdicts => {
    const verdicts = options.judge(trace);
    return focus ? new Map([[focus.position, verdicts.get(endOf(trace, focus)) ?? ""]]) : verdicts;
  };
  const shownBy = (trace: Trace): string => JSON.stringify([[...judge(trace)], focus?.grounds?.(trace)]);

  const original = focus ? neededCalls(whole, focus, shownBy) : whole;
  const scrubber = new Scrubber(whole, { ...options, addresses: !focus });
  const scrubbed = scrubbedTrace(original, scrubber);
  const keeps = original.calls.map((call, index): Keep => {
    if (focus && endOf(original, focus) === index + 1)
      return (kind) => kind === "wording" || (kind === "written" && focus.keepText === true);
    const lines = pushed?.lines(call, placeOf(original, call));
    return (kind, text) => kind === "written" && lines?.has(text.trim()) === true;
  });
  const lean = {
    ...scrubbed,
    calls: scrubbed.calls.map((call, index) => ({ ...call, input: trimInput(call, keeps[index] as Keep) })),
  };

  const withDetails = (details: Detail[]): Trace => {
    const calls = lean.calls.map((call) => ({ ...call }));
    for (const [index, own] of groupBy(details, (detail) => detail.index)) {
      const call = calls[index] as TraceCall;
      const pieces = new Set(own.flatMap((detail) => ("piece" in detail ? detail.piece : [])));
      const outputs = own.flatMap((detail) => ("output" in detail ? detail.output : []));
      const keep: Keep = (kind, text) => pieces.has(text) || (keeps[index] as Keep)(kind, text);
      if (pieces.size > 0) call.input = trimInput(scrubbed.calls[index] as TraceCall, keep);
      if (outputs.length > 0) call.result = outputs.join("").replace(/\n$/, "");
    }
    return { ...lean, calls };
  };

  let trace: Trace = lean;
  if (shownBy(lean) !== shownBy(original)) {
    const outputs = outputsOf(original, new Scrubber(whole, { ...options, addresses: !focus }));
    const details = [...(focus ? piecesOf(scrubbed) : []), ...outputs];
    trace = withDetails(leastDetails(details, (kept) => shownBy(withDetails(kept))));
  }

  const countCalls = (test: (before: TraceCall, after: TraceCall | undefined) => boolean): number =>
    original.calls.filter((call, index) => test(call, trace.calls[index])).length;
  const removed = {
    messages: whole.messages.length,
    otherCalls: whole.calls.length - original.calls.length,
    outputs: countCalls((before, after) => before.result !== undefined && after?.result === undefined),
    trimmedCalls: scrubbed.calls.filter(({ input }, index) => !sameJson(input, trace.calls[index]?.input))
      .length,
    secrets: [...scrubber.secrets.values()],
    accounts: scrubber.renamed,
  };
  if (pushed) trace = withPseudonyms(trace, pushed.isWord, pushed.vocabulary);
  const position = focus && endOf(trace, focus);
  return { trace, position, changed: differences(judge(original), judge(trace)), removed };
}

/** Redacts what a person says of a session, as one plain line. It keeps the names that they chose to write, but their home folder's. */
export function redactSentence(sentence: string, trace: Trace): string {
  return new Scrubber(trace, {}).withoutSecrets(plainLine(sentence).replaceAll(`${trace.place.home}/`, "~/"));
}

function endOf({ calls }: Trace, { position }: Focus): Position {
  return position === "finish" ? position : calls.length;
}

/** Leaves the call in focus, and the fewest earlier ones that show the same. */
function neededCalls(whole: Trace, focus: Focus, shownBy: (trace: Trace) => string): Trace {
  const { position, pinned = [] } = focus;
  const { outcome, finished, ...session } = whole;
  const upTo = whole.calls.slice(0, position === "finish" ? undefined : position);
  const stay = upTo.filter((_, index) => index + 1 === position || pinned.includes(index + 1));
  // Sessions that differ only in what is left out must still be told apart.
  const sessionId =
    whole.sessionId ??
    digestOf(upTo.map(({ tool, time, input }) => [tool, time, redactText(JSON.stringify(input))])).slice(-12);
  const traceWith = (others: TraceCall[]): Trace => {
    const kept = new Set([...stay, ...others]);
    const calls = upTo.filter((call) => kept.has(call));
    return {
      ...session,
      ...(position === "finish" && { finished }),
      sessionId,
      calls,
      messages: [],
      compactions: [],
    };
  };
  const others = upTo.filter((call) => !stay.includes(call));
  const wanted = shownBy(traceWith(others));
  return traceWith(leastOf(others, (kept) => shownBy(traceWith(kept)) === wanted));
}

function scrubbedTrace(trace: Trace, scrubber: Scrubber): Trace {
  const used = variablesIn(trace);
  const calls = trace.calls.map(({ result, branch, input, place, ...call }): TraceCall =>
    defined({
      ...scrubber.value(call),
      input: scrubber.value(input, true),
      place: place && scrubber.value(withVariables(place, used)),
    }),
  );
  const rest = scrubber.value({ ...trace, place: withVariables(trace.place, used), calls: [], messages: [] });
  return { ...rest, calls };
}

function variablesIn(trace: Trace): Set<string> {
  const text = trace.calls.flatMap(({ input }) => stringsIn(input)).join("\n");
  return new Set(Array.from(text.matchAll(/\$\{?(\w+)/g), ([, name = ""]) => name));
}

/** Of the environment, only the variables that the calls name or that tell programs where to work. */
function withVariables<T extends Partial<Place>>(place: T, used: Set<string>): T {
  if (!place.env) return place;
  const kept = Object.entries(place.env).filter(
    ([name]) => used.has(name) || /(DIR|_HOME|_WORK_TREE)$/.test(name),
  );
  return { ...place, env: Object.fromEntries(kept) };
}

function piecesOf({ calls }: Trace): Detail[] {
  return calls.flatMap((call, index) => {
    const pieces: string[] = [];
    // Some pieces show only once others are cut, and some only while they are kept.
    for (const kept of [true, false]) trimInput(call, (_, text) => pieces.push(text) > 0 && kept);
    return unique(pieces).map((piece) => ({ index, piece }));
  });
}

function outputsOf({ calls }: Trace, scrubber: Scrubber): Detail[] {
  return calls.flatMap(({ result }, index) =>
    result === undefined ? [] : { index, output: scrubber.text(result) },
  );
}

/** Finds the least that shows what all the details do. Output is cut to nothing, or else to lines and then to words. */
function leastDetails(details: Detail[], shownWith: (kept: Detail[]) => string): Detail[] {
  const best = shownWith(details);
  let replays = 0;
  const suffices = (kept: Detail[]): boolean => replays++ < MAX_REPLAYS && shownWith(kept) === best;
  const needed = withBlankOutputs(leastOf(details, suffices), suffices);
  return [/(?<=\n)/, /(?<=\s)(?=\S)/].reduce((kept, boundary) => {
    const parts = kept.flatMap((detail): Detail[] =>
      "output" in detail ? detail.output.split(boundary).map((output) => ({ ...detail, output })) : [detail],
    );
    return leastOf(parts, suffices);
  }, needed);
}

/** Often all that a rule needs to know is that the output did not match. */
function withBlankOutputs(details: Detail[], suffices: (kept: Detail[]) => boolean): Detail[] {
  return details.reduce((kept, detail, at) => {
    if (!("output" in detail)) return kept;
    const blanked = kept.with(at, { ...detail, output: "" });
    return suffices(blanked) ? blanked : kept;
  }, details);
}

function differences(a: Verdicts, b: Verdicts): Position[] {
  return unique([...a.keys(), ...b.keys()]).filter((position) => a.get(position) !== b.get(position));
}
