import { readFileSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { error, startOf, type Diagnostic } from "../../core/base/diagnostics.ts";
import { digestOf } from "../../core/base/digest.ts";
import { ThymusError, unlessRefused } from "../../core/base/errors.ts";
import { LIMITS } from "../../core/base/limits.ts";
import { decodeLossy } from "../../core/base/text.ts";
import { FORMAT } from "../../core/base/version.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import {
  type FileReplay,
  orNone,
  type Replay,
  replayFile,
  totalOf,
  wholeSessions,
} from "../../core/replay/files.ts";
import { isInShare, parseShard, policiesDigest, type Shard, type Share } from "../../core/replay/shards.ts";
import { listFiles, listTraceFiles, loadTraces } from "../../machine/trace-files.ts";
import { findSubagentFiles, findTranscripts } from "../../machine/transcripts.ts";
import { keepHeapsSmall } from "./two-threads.ts";

export interface TraceFiles {
  files: string[];
  errors: Diagnostic[];
}

export interface ReplayOptions {
  env: NodeJS.ProcessEnv;
  onFile?: (position: number, file: string) => void;
  /** Files that have been judged already, by position. */
  judged?: ReadonlyMap<number, FileReplay>;
}

/** Lists the files given, and the traces in the folders given, each once. */
export function gatherPaths(paths: readonly string[]): TraceFiles {
  // A long list fills the heap, and the collection that follows sets how far it may grow during the whole replay.
  keepHeapsSmall();
  const files = new Map<string, string>();
  const errors: Diagnostic[] = [];
  for (const given of paths) {
    const found = statOf(given)?.isDirectory() ? listTraceFiles(given) : [given];
    for (const file of found) if (!files.has(path.resolve(file))) files.set(path.resolve(file), file);
    if (found.length === 0) {
      errors.push(
        error(startOf(given), "no-traces", "This folder holds no traces.", "Traces are JSON or JSON Lines."),
      );
    }
  }
  return { files: [...files.values()], errors };
}

/** Lists the files of the latest sessions of every agent in this repository, with their subagents. */
export function gatherSessions(root: string, env: NodeJS.ProcessEnv, limit: number): TraceFiles {
  const sessions = findTranscripts(root, env, limit);
  return { files: sessions.flatMap((session) => [session.file, ...findSubagentFiles(session)]), errors: [] };
}

/** Replays files, holding one at a time. `read` leaves out the files that are part of another's session. */
export function replayFiles(
  set: PolicySet,
  { files, errors }: TraceFiles,
  options: ReplayOptions,
): { total: Replay; read: string[] } {
  const replays = wholeSessions(files.keys(), replayerOf(set, files, options));
  return { total: totalOf(replays, errors), read: replays.flatMap(({ position }) => files[position] ?? []) };
}

/** Judges every file of its share: only the merge can tell which are part of a session in another shard. */
export function replayShard(
  set: PolicySet,
  { files, errors }: TraceFiles,
  share: Share,
  options: ReplayOptions,
): Shard {
  const mine = [...files.keys()].filter((position) => isInShare(share, position));
  const digest = digestOf(files.map((file) => [file, statOf(file)?.size]));
  return {
    format: FORMAT,
    ...share,
    policies: policiesDigest(set),
    listing: { files: files.length, digest },
    errors,
    replays: mine.map(replayerOf(set, files, options)),
  };
}

/** Loads shards from the files given, and from the JSON files in the folders given. */
export function loadShards(paths: readonly string[]): Map<string, Shard> {
  const files = paths.flatMap((given) =>
    statOf(given)?.isDirectory() ? listFiles(given).filter((file) => file.endsWith(".json")) : [given],
  );
  return new Map(files.map((file) => [file, loadShard(file)]));
}

function loadShard(file: string): Shard {
  const stats = statOf(file);
  if (!stats?.isFile()) throw new ThymusError(`There is no file ${file}.`, "See whether its job failed.");
  if (stats.size > LIMITS.traceBytes) {
    throw new ThymusError(`${file} is too large for a shard.`, "Use more shards.");
  }
  return parseShard(file, decodeLossy(readFileSync(file)));
}

export function replayerOf(
  set: PolicySet,
  files: readonly string[],
  { env, onFile, judged }: ReplayOptions,
): (position: number) => FileReplay {
  let positions: Map<string, number> | undefined;
  const positionOf = (part: string): number | undefined =>
    (positions ??= new Map(files.map((file, position) => [path.resolve(file), position]))).get(part);
  return (position) => {
    const known = judged?.get(position);
    if (known) return known;
    const file = files[position] as string;
    onFile?.(position, file);
    const reading = loadTraces(file, env);
    const parts = reading.included.flatMap(
      (part) => positionOf(path.resolve(path.dirname(file), part)) ?? [],
    );
    return { position, parts: orNone(parts), replay: replayFile(set, file, reading) };
  };
}

/** Gives undefined for a file that cannot be reached: loading it reports why. */
const statOf = (file: string): Stats | undefined => unlessRefused(() => statSync(file));
