/** All that suggestions need of one session, as small plain data, so that one transcript is held at a time. */
import { excerpt } from "../base/words.ts";
import type { Effect } from "../effects/effect.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Verdict } from "../policy/verdict.ts";
import { redactText } from "../redaction/secrets.ts";
import { quoteCall, stopsOf } from "../replay/outcome.ts";
import { replayerFor } from "../replay/trace.ts";
import { correctionsIn, isSpeech } from "../traces/corrections.ts";
import { placeOf, type Trace, type TraceCall } from "../traces/trace.ts";
import { type CallKind, commandOf, kindsOf, nameOfKind } from "./kinds.ts";
import { asksForOrder, names, objectionsIn, openingsOf, remarkOf, tellingWords } from "./remarks.ts";
import type { Quote } from "./suggestion.ts";

/** A step that the person asked for ahead of a call, and that the agent then took. */
export interface Prerequisite {
  /** The word that the person and the command have in common. */
  word: string;
  command: string;
}

export interface NotedCorrection extends Quote {
  session: string;
  /** The same in each transcript that holds a copy of the call, as that of a resumed session does. */
  identity: string;
  time: number;
  kinds: CallKind[];
  first: Prerequisite[];
}

export interface SessionNotes {
  /** Shared by a session and its subagents. */
  session: string;
  corrections: NotedCorrection[];
  /** The kinds of calls that ran, by `nameOfKind`. */
  ran: Set<string>;
  /** The ids of the suggestions whose drafts would have stopped a call or the finish. */
  broke: Set<string>;
}

/** How many calls after a correction are looked at for the step that it asked for. */
const STEPS_AHEAD = 3;
/** A shorter id is a counter, which other sessions use for other calls. */
const UNIQUE_ID_LENGTH = 20;

/** Notes a session. `drafts` holds the drafts of what people have written down, each under its suggestion's id. */
export function noteSession(drafts: PolicySet, trace: Trace, file: string): SessionNotes {
  const session = detached(trace.sessionId ?? file);
  const [ran, broke] = [new Set<string>(), new Set<string>()];
  const noteBreaks = (verdict: Verdict): void => {
    for (const { policy } of stopsOf(verdict)) broke.add(policy);
  };
  const replayer = replayerFor(drafts, trace);
  const effects: (readonly Effect[])[] = [];
  const kinds = trace.calls.map((call) => {
    const verdict = replayer.judge(call);
    noteBreaks(verdict);
    effects.push(verdict.effects);
    const own = kindsOf(verdict.effects, placeOf(trace, call));
    for (const name of call.status === "executed" ? own.map(nameOfKind) : [])
      if (!ran.has(name)) ran.add(detached(name));
    return own;
  });
  if (trace.finished) noteBreaks(replayer.finish());

  const stopped = correctionsIn(trace)
    .filter(({ late }) => !late)
    .map(({ call, kind, words }): Moment => ({ call, how: kind, words, kinds: kinds[call - 1] ?? [] }));
  const objected = objectionsTo(trace, kinds).filter(
    ({ words }) => !stopped.some((each) => each.words === words),
  );
  const corrections = [...stopped, ...objected]
    .filter((moment) => moment.kinds.length > 0)
    .map(({ call: position, how, words, kinds }): NotedCorrection => {
      const call = trace.calls[position - 1] as TraceCall;
      const remark = words ? remarkOf(redactText(excerpt(words, 1000))) : undefined;
      const where = `${file}, call ${position}`;
      return {
        session,
        identity: call.id && call.id.length >= UNIQUE_ID_LENGTH ? `${call.id} ${call.time}` : where,
        time: call.time ?? 0,
        where,
        how,
        call: redactText(quoteCall(call)),
        words: remark,
        kinds: kinds.filter(({ subject }) => redactText(subject) === subject),
        first: prerequisitesOf(remark ?? "", effects.slice(position, position + STEPS_AHEAD).flat()),
      };
    });
  return { session, corrections: structuredClone(corrections), ran, broke };
}

interface Moment extends Pick<Quote, "how" | "words"> {
  call: number;
  kinds: CallKind[];
}

/** Finds the calls that ran, and that the person's next message both objects to and names. */
function objectionsTo({ calls, messages }: Trace, kinds: readonly CallKind[][]): Moment[] {
  const spoken = messages.filter(isSpeech);
  return spoken.flatMap(({ text, afterCalls }, index): Moment[] => {
    const objections = objectionsIn(openingsOf(remarkOf(text))).join("\n");
    if (!objections) return [];
    for (let call = afterCalls; call > (spoken[index - 1]?.afterCalls ?? 0); call--) {
      if (calls[call - 1]?.status !== "executed") continue;
      const named = kinds[call - 1]?.filter((kind) => kind.act !== "read" && names(objections, kind)) ?? [];
      if (named.length > 0) return [{ call, how: "objected", words: text, kinds: named }];
    }
    return [];
  });
}

function prerequisitesOf(remark: string, following: readonly Effect[]): Prerequisite[] {
  if (!asksForOrder(remark)) return [];
  const said = tellingWords(remark);
  return following.flatMap((effect) => {
    if (effect.kind !== "run") return [];
    const [program = "", ...rest] = commandOf(effect);
    const command = [program, ...rest].join(" ");
    const own = tellingWords([...(rest.length > 0 ? rest : [program]), ...effect.flags].join(" "));
    return /^[\w .:/@-]+$/.test(command)
      ? own.filter((word) => said.includes(word)).map((word) => ({ word, command }))
      : [];
  });
}

/** A copy, because a slice of a string keeps the whole transcript alive. */
const detached = (text: string): string => Buffer.from(text).toString();
