import { statSync } from "node:fs";
import path from "node:path";
import { error, startOf, type Diagnostic } from "../core/base/diagnostics.ts";
import type { PolicySet } from "../core/policy/policy-set.ts";
import { mergeReplays, replayFile, type Replay } from "../core/replay/files.ts";
import { listTraceFiles, loadTraces } from "../machine/trace-files.ts";
import { findSubagentFiles, findTranscripts } from "../machine/transcripts.ts";

export interface TraceFiles {
  files: string[];
  errors: Diagnostic[];
}

export interface FileReplay {
  file: string;
  replay: Replay;
}

/** Files as given, and the traces in folders. Each file once. */
export function gatherPaths(paths: readonly string[]): TraceFiles {
  const files = new Map<string, string>();
  const errors: Diagnostic[] = [];
  for (const given of paths) {
    const found = isFolder(given) ? listTraceFiles(given) : [given];
    for (const file of found) if (!files.has(path.resolve(file))) files.set(path.resolve(file), file);
    if (found.length === 0) {
      errors.push(
        error(startOf(given), "no-traces", "This folder holds no traces.", "Traces are JSON or JSON Lines."),
      );
    }
  }
  return { files: [...files.values()], errors };
}

/** The latest sessions of every agent in this repository, with their subagents. */
export function gatherSessions(root: string, env: NodeJS.ProcessEnv, limit: number): TraceFiles {
  const sessions = findTranscripts(root, env, limit);
  return { files: sessions.flatMap((session) => [session.file, ...findSubagentFiles(session)]), errors: [] };
}

/** Holds one file at a time. A file that is part of another's session is counted there and not on its own. */
export function replayFiles(
  set: PolicySet,
  files: readonly string[],
  { env, onFile }: { env: NodeJS.ProcessEnv; onFile?: (done: number, file: string) => void },
): FileReplay[] {
  const parts = new Set<string>();
  const replays: FileReplay[] = [];
  for (const [done, file] of files.entries()) {
    if (parts.has(path.resolve(file))) continue;
    onFile?.(done, file);
    const reading = loadTraces(file, env);
    for (const part of reading.included) parts.add(path.resolve(path.dirname(file), part));
    replays.push({ file, replay: replayFile(set, file, reading) });
  }
  return replays.filter(({ file }) => !parts.has(path.resolve(file)));
}

export function totalOf(replays: readonly FileReplay[], errors: readonly Diagnostic[]): Replay {
  const total = mergeReplays(replays.map(({ replay }) => replay));
  return { ...total, errors: [...errors, ...total.errors] };
}

function isFolder(given: string): boolean {
  try {
    return statSync(given).isDirectory();
  } catch {
    // Loading it as a file reports why.
    return false;
  }
}
