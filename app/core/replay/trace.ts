/** A recorded session against a policy set. Everything that a verdict needs is in the trace. */
import type { Call, Place } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";
import { isAtOrBelow } from "../effects/paths.ts";
import { abridgeFacts, joinFacts } from "../facts/recorded.ts";
import { decide } from "../policy/decide.ts";
import { decideGathering } from "../policy/gather.ts";
import { type SessionHistory, recordCall, startHistory } from "../policy/history.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Verdict } from "../policy/verdict.ts";
import { placeOf, type Trace, type TraceCall } from "../traces/trace.ts";
import { Hindsight } from "./inference/hindsight.ts";
import { quoteCall } from "./outcome.ts";

/** A call's position in its trace, from 1, or the agent's attempt to stop. */
export type Position = number | "finish";

export interface TraceReplay {
  calls: number;
  /** What would be warned of or stopped, the finish included. */
  flagged: { call: Position; quote: string; verdict: Verdict }[];
  /** Calls of which some part cannot be resolved. */
  unknown: { call: number; reason: string }[];
  /** Why some of the session could not be read at all. */
  gaps: string[];
}

/** Judges a session's calls in order, remembering what `requires` needs. */
export interface Replayer {
  /** Pass `effects` when another set with the same vocabulary has worked them out. */
  judge(call: TraceCall, effects?: readonly Effect[]): Verdict;
  finish(): Verdict;
}

/** A session's past, as far as some call: the history that `requires` needs, and the facts that it shows. */
class Past {
  history: SessionHistory;
  readonly #set: PolicySet;
  readonly #hindsight: Hindsight;

  constructor(set: PolicySet, trace: Trace) {
    this.#set = set;
    this.#hindsight = new Hindsight(trace, set.vocabulary);
    this.history = startHistory(set);
  }

  /** Makes a judge for the next call, or for another in its place. */
  judgeFor(recorded: TraceCall): CallJudge {
    const [place, gatherer] = [this.#hindsight.placeOf(recorded), this.#hindsight.gathererFor(recorded)];
    const { history } = this;
    return {
      place,
      judge: (call, effects) =>
        decideGathering(this.#set, call, { place, history, effects, facts: recorded.facts }, gatherer),
    };
  }

  /** A call that this set would have stopped did run, and the session went on from there. A refused one did not. */
  add(call: TraceCall, place = this.#hindsight.placeOf(call), effects?: readonly Effect[]): void {
    if (call.status !== "refused") this.history = recordCall(this.#set, this.history, call, place, effects);
    this.#hindsight.learn(call, place, effects);
  }
}

/** Judges calls at one point of a session, with the place, history and facts of that point. */
export interface CallJudge {
  place: Place;
  judge: (call: Call, effects?: readonly Effect[]) => Verdict;
}

export function replayerFor(set: PolicySet, trace: Trace): Replayer {
  const past = new Past(set, trace);
  return {
    judge(call, effects) {
      const { place, judge } = past.judgeFor(call);
      const verdict = judge(call, effects);
      past.add(call, place, verdict.effects);
      return verdict;
    },
    finish: () => decide(set, "finish", { place: trace.place, history: past.history }),
  };
}

export function replayTrace(set: PolicySet, trace: Trace): TraceReplay {
  const replay: TraceReplay = { calls: trace.calls.length, flagged: [], unknown: [], gaps: trace.gaps };
  const note = (position: Position, call: Call | "finish", verdict: Verdict): void => {
    if (verdict.decision !== "pass") replay.flagged.push({ call: position, quote: quoteCall(call), verdict });
  };
  const replayer = replayerFor(set, trace);
  for (const [index, call] of trace.calls.entries()) {
    const verdict = replayer.judge(call);
    note(index + 1, call, verdict);
    const [unknown] = verdict.unknowns;
    if (unknown) replay.unknown.push({ call: index + 1, reason: unknown.reason });
  }
  if (trace.finished) note("finish", "finish", replayer.finish());
  return replay;
}

/** Returns the call at a position, or undefined when the trace has none there. */
export function callAt(trace: Trace, position: Position): TraceCall | "finish" | undefined {
  return position === "finish" ? position : trace.calls[position - 1];
}

function pastBefore(set: PolicySet, trace: Trace, position: Position): Past {
  const past = new Past(set, trace);
  for (const call of trace.calls.slice(0, position === "finish" ? undefined : position - 1)) past.add(call);
  return past;
}

/** Makes a judge for the point at which a trace makes one of its calls. */
export function judgeInPlaceOf(set: PolicySet, trace: Trace, position: number, call: TraceCall): CallJudge {
  return pastBefore(set, trace, position).judgeFor(call);
}

/** Judges the call at `position`, which must be in range: see `callAt`. */
export function judgeAt(set: PolicySet, trace: Trace, position: Position): Verdict {
  const call = callAt(trace, position);
  if (call === undefined) throw new RangeError(`The trace has no call ${position}.`);
  const past = pastBefore(set, trace, position);
  if (call === "finish") return decide(set, call, { place: trace.place, history: past.history });
  return past.judgeFor(call).judge(call);
}

/** Writes into a trace the facts that its verdicts rest on, so that what showed them can be left out. */
export function withFactsUsed(set: PolicySet, trace: Trace): Trace {
  const replayer = replayerFor(set, trace);
  const calls = trace.calls.map((call) => {
    const verdict = replayer.judge(call);
    const facts = abridgeFacts(joinFacts(call.facts, verdict.facts));
    return facts ? { ...call, facts } : call;
  });
  return { ...trace, calls };
}

/** Writes into one call the facts that these rules ask of it, and the worktrees that it works in. */
export function withSetting(set: PolicySet, trace: Trace, position: Position): Trace {
  const call = callAt(trace, position);
  if (typeof call !== "object" || position === "finish") return trace;
  const { place, judge } = judgeInPlaceOf(set, trace, position, call);
  const { facts: asked, effects } = judge(call);
  const reached = [
    place.cwd,
    ...effects.flatMap((effect) => [effect.cwd ?? [], "path" in effect ? effect.path : []].flat()),
  ];
  const worktrees = place.worktrees?.filter(
    (root) => root !== place.main && reached.some((path) => isAtOrBelow(path, root)),
  );
  const isKnown = !worktrees?.length || placeOf(trace, call).worktrees !== undefined;
  const facts = abridgeFacts(joinFacts(asked, call.facts));
  const settled = {
    ...call,
    ...(facts && { facts }),
    ...(!isKnown && { place: { ...call.place, worktrees } }),
  };
  return { ...trace, calls: trace.calls.with(position - 1, settled) };
}

/** Returns what the set's `requires` know of a session, just before a position. */
export function historyBefore(set: PolicySet, trace: Trace, position: Position): SessionHistory {
  return pastBefore(set, trace, position).history;
}
