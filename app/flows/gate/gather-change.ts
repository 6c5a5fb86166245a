import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { changeDigest } from "../../core/changes/digest.ts";
import { NO_HISTORY } from "../../core/changes/history.ts";
import { mergeFiles, type MergedFiles } from "../../core/changes/merge.ts";
import type { GateInput } from "../../core/gate/gate-input.ts";
import { agentFileAt } from "../../core/records/agent-files.ts";
import { changedPaths, type Files } from "../../core/records/files.ts";
import { GOVERNED_PATHS, isGoverned } from "../../core/records/layout.ts";
import { sourceNamedIn } from "../../core/records/named-source.ts";
import type { Central, Snapshot } from "../../core/records/snapshot.ts";
import type { Repository } from "../../git/repository.ts";
import { loadFixEdits, loadFixFiles } from "../history/fix-files.ts";
import { gatherSides } from "./gather-config.ts";
import { gatherEvidence, gatherTrials } from "./gather-evidence.ts";
import { gatherFollowers } from "./gather-followers.ts";
import { gatherHistory } from "./gather-history.ts";
import type { ProjectReader } from "../projects/project-reader.ts";

/** Commit ids, not branch names: a branch can move between two reads. */
export interface Commits {
  base: string;
  head: string;
}

export interface ChangeRequest extends Commits {
  now: Instant;
  evidenceRef?: string;
  projects?: ProjectReader;
  /** Finds the layer that the base's config names. It is asked only when that has `extends`. */
  central?: (base: Snapshot) => Central | undefined | Promise<Central | undefined>;
}

/** What the gate needs from Git. */
export interface Change extends Pick<
  GateInput,
  "head" | "ambiguous" | "history" | "evidence" | "trials" | "fixFiles" | "fixEdits" | "followers"
> {
  /** The base's tip. Both snapshots are empty when the head touches nothing governed. */
  base: Snapshot;
  /** The governed paths that merging would change. */
  paths: string[];
  conflicts: string[];
  digest: string;
}

export async function gatherChange(repository: Repository, request: ChangeRequest): Promise<Change> {
  const { before, files, conflicts, ambiguous, filesAt } = await gatherMerge(repository, request);
  const past = { repository, tip: request.base, filesAt, now: request.now };
  const sides = await gatherSides(past, before, files);
  const paths = changedPaths(before, files);
  // The base judges the head, so both lie beneath the base's layer, even when the head would leave it.
  const central = sourceNamedIn(sides.base) === undefined ? undefined : await request.central?.(sides.base);
  const base = { ...sides.base, central };
  const head = { ...sides.head, central };
  const fixEdits = await loadFixEdits(repository, request, before, files);
  return {
    base,
    head,
    paths,
    conflicts,
    ambiguous,
    history: base.present ? await gatherHistory(past, base, head) : NO_HISTORY,
    trials: await gatherTrials(repository, { base, head }, request.evidenceRef),
    fixFiles: await loadFixFiles(repository, request, { base, head }),
    evidence: await gatherEvidence(repository, { base, head }, request),
    followers: await gatherFollowers({ base, head }, request.projects),
    fixEdits,
    digest: changeDigest(before, files, conflicts, fixEdits),
  };
}

/** Computes a change's digest. With a reviewed commit as `head` and today's base, it says what that review approves. */
export async function gatherDigest(repository: Repository, commits: Commits): Promise<string> {
  const { before, files, conflicts } = await gatherMerge(repository, commits);
  return changeDigest(before, files, conflicts, await loadFixEdits(repository, commits, before, files));
}

type Reader = (commit: string) => Promise<Files>;

async function gatherMerge(
  repository: Repository,
  { base, head }: Commits,
): Promise<MergedFiles & { before: Files; filesAt: Reader }> {
  const [ancestor, ...others] = await repository.mergeBases(base, head);
  if (ancestor === undefined) {
    throw new ThymusError(
      "The base and the head have no commit in common.",
      'In a shallow clone, run "git fetch --unshallow". Otherwise branch from the base.',
    );
  }
  const touched = (await repository.changedPaths(base, head)).filter(isGoverned);
  // Of the agents' own files, which may be many and anywhere, only those that the change touches are read.
  const filesAt = governedReader(
    repository,
    unique(touched.flatMap((path) => agentFileAt(path)?.unit ?? [])),
  );
  if (touched.length === 0)
    return { before: new Map(), files: new Map(), conflicts: [], ambiguous: [], filesAt };
  // One at a time, so that a repository which caches content fetches what the trees share only once.
  const before = await filesAt(base);
  const rivals: Files[] = [];
  for (const each of others) rivals.push(await filesAt(each));
  return { before, filesAt, ...mergeFiles(await filesAt(ancestor), before, await filesAt(head), rivals) };
}

export function governedReader(repository: Repository, agentPaths: readonly string[] = []): Reader {
  const read = new Map<string, Promise<Files>>();
  return (commit) => {
    const files =
      read.get(commit) ?? repository.readFiles(commit, [...GOVERNED_PATHS, ...agentPaths]).then(governed);
    read.set(commit, files);
    return files;
  };
}

function governed(files: Files): Files {
  return new Map([...files].filter(([path]) => isGoverned(path)));
}
