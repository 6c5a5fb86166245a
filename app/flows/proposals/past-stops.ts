/** What a draft would have stopped: in the corpus, which the gate replays too, and in its author's recent sessions. */
import type { FixPlan } from "../../core/drafting/fix.ts";
import { withChanges } from "../../core/drafting/with-changes.ts";
import { type ChangedCall, type CorpusImpact, corpusImpactOf } from "../../core/gate/proof/corpus-impact.ts";
import { labelOf, withLabels } from "../../core/gate/proof/right-stops.ts";
import { fileOf } from "../../core/records/files.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import type { CorpusFile } from "../../core/replay/corpus.ts";
import { loadTraces } from "../../machine/trace-files.ts";
import { findTranscripts } from "../../machine/transcripts.ts";

const RECENT_SESSIONS = 20;

export interface ReplayedSessions extends Pick<CorpusImpact, "sessions" | "calls" | "unreadable"> {
  /** The calls that only the draft stops, quoted without secrets. */
  stops: ChangedCall[];
}

export interface PastStops {
  corpus: ReplayedSessions;
  /** They are only shown: nothing of them is committed. */
  recent: ReplayedSessions;
}

export function loadPastStops(
  { root, env }: { root: string; env: NodeJS.ProcessEnv },
  snapshot: Snapshot,
  plan: FixPlan,
): PastStops {
  const head = withChanges(snapshot, plan.edits);
  const drafted = [...head.controls.values()].filter(({ path }) => plan.controls.has(path));
  const replay = (files?: Iterable<CorpusFile>): ReplayedSessions => {
    const refs = new Set(drafted.map(({ ref }) => ref));
    const { sessions, calls, unreadable, stopped } = corpusImpactOf(snapshot, head, refs, files);
    const stops = stopped.map(({ labelled, ...stop }) => ({ ...stop, quote: redactText(stop.quote) }));
    return { sessions, calls, unreadable, stops };
  };
  return { corpus: replay(), recent: replay(readRecent(root, env)) };
}

function* readRecent(root: string, env: NodeJS.ProcessEnv): Generator<CorpusFile> {
  for (const { file } of findTranscripts(root, env, RECENT_SESSIONS))
    yield { file, ...loadTraces(file, env) };
}

/** Lists stops of the corpus under `right_stops`. Only a person's answer may lead here. */
export function withRightStops(snapshot: Snapshot, plan: FixPlan, right: readonly ChangedCall[]): FixPlan {
  const { controls } = withChanges(snapshot, plan.edits);
  const labelled = [...plan.controls].map(([path, text]) => {
    const labels = right.filter(({ key }) => controls.get(key)?.path === path).map(labelOf);
    return [path, labels.length > 0 ? withLabels(fileOf(text), path, labels) : text] as const;
  });
  return { ...plan, controls: new Map(labelled), edits: new Map([...plan.edits, ...labelled]) };
}
