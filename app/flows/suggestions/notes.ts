/** Reads transcripts into the notes that suggestions are made from. */
import path from "node:path";
import { type Diagnostic, errorsOf } from "../../core/base/diagnostics.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { noteSession, type SessionNotes } from "../../core/suggestions/session-notes.ts";
import { loadTraces } from "../../machine/trace-files.ts";
import type { ReplayOptions, TraceFiles } from "../replay/replay.ts";
import { onTwoThreads } from "../replay/two-threads.ts";

type Options = Pick<ReplayOptions, "env" | "onFile">;

interface Noted {
  notes: SessionNotes[];
  skipped: Diagnostic[];
}

interface FileNotes extends Noted {
  /** The files whose calls are part of this one's session. */
  parts: string[];
}

export async function loadNotes(drafts: PolicySet, traces: TraceFiles, options: Options): Promise<Noted> {
  const { files, errors } = traces;
  const noteAt = noterOf(drafts, files, options);
  const work = { bundle: "dist/cli/notes-worker.js", files, positions: [...files.keys()], env: options.env };
  const known = await onTwoThreads(drafts, work, noteAt);
  const noted = new Map<string, FileNotes>();
  const parts = new Set<string>();
  for (const [position, given] of files.entries()) {
    const file = path.resolve(given);
    if (parts.has(file)) continue;
    const own = known.get(position) ?? noteAt(position);
    for (const part of own.parts) parts.add(part);
    noted.set(file, own);
  }
  const whole = [...noted].flatMap(([file, own]) => (parts.has(file) ? [] : [own]));
  return {
    notes: whole.flatMap(({ notes }) => notes),
    skipped: [...errors, ...whole.flatMap(({ skipped }) => skipped)],
  };
}

export function noterOf(
  drafts: PolicySet,
  files: readonly string[],
  { env, onFile }: Options,
): (position: number) => FileNotes {
  return (position) => {
    const file = files[position] as string;
    onFile?.(position, file);
    const { traces, diagnostics, included } = loadTraces(file, env);
    return {
      notes: traces.map((trace) => noteSession(drafts, trace, file)),
      // A copy, because a diagnostic may hold a slice of the transcript.
      skipped: structuredClone(errorsOf(diagnostics)),
      parts: included.map((part) => path.resolve(path.dirname(file), part)),
    };
  };
}
