/** Replay of many files. One file's outcome is small plain data, so files can be judged anywhere and merged. */
import { sum } from "../base/collections.ts";
import { errorsOf, type Diagnostic } from "../base/diagnostics.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import { decidingMatch, isStop, type Match } from "../policy/verdict.ts";
import type { Reading } from "../traces/source.ts";
import type { TraceCall } from "../traces/trace.ts";
import { replayTrace } from "./trace.ts";

/** A call that a policy would stop or warn about, under the rule that decides it. */
export interface Flag extends Pick<Match, "policy" | "rule" | "decision" | "message"> {
  file: string;
  /** Which of the file's traces, from 1. Absent when it has only one. */
  trace?: number;
  call: number | "finish";
  quote: string;
  /** What became of the call in the session. */
  status?: TraceCall["status"];
}

export interface Replay {
  traces: number;
  calls: number;
  /** Calls that could not be fully resolved, and stretches of a trace that could not be read, counted by reason. */
  unknown: [reason: string, count: number][];
  stops: Flag[];
  warnings: Flag[];
  errors: Diagnostic[];
}

export function replayFile(set: PolicySet, file: string, { traces, diagnostics }: Reading): Replay {
  const replays = traces.map((trace, index): Replay => {
    const { calls, flagged, unknown, gaps } = replayTrace(set, trace);
    const flags = flagged.flatMap(({ call, quote, verdict }): Flag[] => {
      const match = decidingMatch(verdict);
      if (!match) return [];
      const { policy, rule, decision, message } = match;
      const status = call === "finish" ? undefined : trace.calls[call - 1]?.status;
      const which = traces.length > 1 ? index + 1 : undefined;
      return [{ file, trace: which, call, policy, rule, decision, message, quote: detached(quote), status }];
    });
    return {
      traces: 1,
      calls,
      unknown: [...unknown.map(({ reason }) => reason), ...gaps].map((reason) => [detached(reason), 1]),
      stops: flags.filter(({ decision }) => isStop(decision)),
      warnings: flags.filter(({ decision }) => !isStop(decision)),
      errors: [],
    };
  });
  return { ...mergeReplays(replays), errors: errorsOf(diagnostics) };
}

export function mergeReplays(replays: readonly Replay[]): Replay {
  const unknown = new Map<string, number>();
  for (const [reason, count] of replays.flatMap((replay) => replay.unknown)) {
    unknown.set(reason, (unknown.get(reason) ?? 0) + count);
  }
  return {
    traces: sum(replays.map(({ traces }) => traces)),
    calls: sum(replays.map(({ calls }) => calls)),
    unknown: [...unknown],
    stops: replays.flatMap(({ stops }) => stops),
    warnings: replays.flatMap(({ warnings }) => warnings),
    errors: replays.flatMap(({ errors }) => errors),
  };
}

export function countUnknown({ unknown }: Replay): number {
  return sum(unknown.map(([, count]) => count));
}

/** A slice of a string keeps the whole alive, and the whole may be a very long command. */
function detached(text: string): string {
  return Buffer.from(text).toString();
}
