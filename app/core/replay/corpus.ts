/** Ordinary sessions under two policy sets. One file is in memory at a time. */
import { type Diagnostic, error, startOf } from "../base/diagnostics.ts";
import { sameJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Call, Place } from "../effects/call.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Verdict } from "../policy/verdict.ts";
import { fromRoot } from "../records/layout.ts";
import type { PolicyControl, Snapshot } from "../records/snapshot.ts";
import { readAtif } from "../traces/formats/atif-read.ts";
import { placeOf, type Trace } from "../traces/trace.ts";
import { outcomeOf, quoteCall, stopsOf } from "./outcome.ts";
import { type Position, replayerFor } from "./trace.ts";

export interface CorpusChange {
  /** From the repository's root. */
  file: string;
  call: Position;
  quote: string;
  before: Verdict;
  after: Verdict;
  /** Absent for a finish. */
  made?: { call: Call; place: Place };
}

export interface CorpusComparison {
  /** The files that could be read. */
  files: number;
  calls: number;
  /** Calls of which some part cannot be resolved. */
  unknown: number;
  /** The calls that are judged differently. */
  changes: CorpusChange[];
  diagnostics: Diagnostic[];
}

export interface CorpusFile {
  file: string;
  traces: Trace[];
  diagnostics: Diagnostic[];
}

type Corpus = Pick<Snapshot, "files" | "corpus">;

export function* readCorpus({ files, corpus }: Corpus): Generator<CorpusFile> {
  for (const file of corpus) {
    const entry = files.get(file);
    if (entry && entry.size <= LIMITS.traceBytes) yield { file, ...readAtif(file, entry.read()) };
    else {
      const tooLarge = error(startOf(file), "too-large", "The file is too large to read.", "Remove it.");
      yield { file, traces: [], diagnostics: [tooLarge] };
    }
  }
}

/** What two verdicts are compared by. */
type Aspect = (verdict: Verdict) => string;

export function compareCorpus(
  before: PolicySet,
  after: PolicySet,
  snapshot: Corpus,
  aspect: Aspect = outcomeOf,
): CorpusComparison {
  const total: CorpusComparison = { files: 0, calls: 0, unknown: 0, changes: [], diagnostics: [] };
  for (const { file, traces, diagnostics } of readCorpus(snapshot)) {
    total.diagnostics.push(...diagnostics);
    if (traces.length > 0) total.files++;
    for (const trace of traces) {
      const { unknown, changes } = compareTrace(before, after, trace, aspect);
      total.calls += trace.calls.length;
      total.unknown += unknown;
      for (const change of changes) total.changes.push({ file, ...change });
    }
  }
  return total;
}

export function compareTrace(
  before: PolicySet,
  after: PolicySet,
  trace: Trace,
  aspect: Aspect = outcomeOf,
): { unknown: number; changes: Omit<CorpusChange, "file">[] } {
  const [earlier, later] = [replayerFor(before, trace), replayerFor(after, trace)];
  const wordsOf = ({ vocabulary }: PolicySet): unknown => [vocabulary?.programs, vocabulary?.tools];
  const sameEffects = sameJson(wordsOf(before), wordsOf(after));
  const changes: Omit<CorpusChange, "file">[] = [];
  let unknown = 0;
  for (const [index, call] of trace.calls.entries()) {
    const was = earlier.judge(call);
    const now = later.judge(call, sameEffects ? was.effects : undefined);
    if (now.unknowns.length > 0) unknown++;
    if (aspect(was) === aspect(now)) continue;
    const made = { call, place: placeOf(trace, call) };
    changes.push({ call: index + 1, quote: quoteCall(call), before: was, after: now, made });
  }
  if (trace.finished) {
    const finish = {
      call: "finish",
      quote: quoteCall("finish"),
      before: earlier.finish(),
      after: later.finish(),
    } as const;
    if (aspect(finish.before) !== aspect(finish.after)) changes.push(finish);
  }
  return { unknown, changes };
}

/** Tells whether a policy that stops the call lists it in `tests.right_stops`. None can vouch for another's stop. */
export function isLabelledRight(
  controls: readonly PolicyControl[],
  { file, call, after }: Pick<CorpusChange, "file" | "call" | "after">,
): boolean {
  const stopping = new Set(stopsOf(after).map(({ control }) => control));
  return controls.some(
    ({ ref, record }) =>
      stopping.has(ref) &&
      record.tests.right_stops.some((label) => fromRoot(label.file) === file && label.call === call),
  );
}
