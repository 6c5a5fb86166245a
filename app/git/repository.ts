import type { Instant } from "../core/base/time.ts";
import type { Files, TreeFile } from "../core/records/files.ts";

export interface Commit {
  sha: string;
  /** When it was committed. */
  time: Instant;
  subject: string;
  /** It was committed later than it was written. */
  rebased: boolean;
  /** It has more than one parent. */
  merges: boolean;
}

/** Which files a tree has, without their content. */
export type Listing = ReadonlyMap<string, Pick<TreeFile, "mode" | "oid">>;

/** Read access to one repository's history. Local Git and GitHub's API both provide it. */
export interface Repository {
  /** The commit that a branch, tag or id names. Undefined when there is none. */
  resolve(ref: string): Promise<string | undefined>;
  /** The files at or below `paths`. Throws rather than return part of them. */
  readFiles(commit: string, paths: readonly string[]): Promise<Files>;
  /** As `readFiles`, for a repository where content costs more than names. */
  listFiles?(commit: string, paths: readonly string[]): Promise<Listing>;
  /** As `readFiles` for each commit, where many at once cost less. */
  readSeries?(commits: readonly string[], paths: readonly string[]): Promise<Files[]>;
  /** One of `mergeBases`, which is enough to tell whether one commit descends from the other. */
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** The common ancestors that no other descends from. Branches that were merged into each other can have several. */
  mergeBases(a: string, b: string): Promise<string[]>;
  /** The paths in which `head` differs from any of its merge bases with `base`. */
  changedPaths(base: string, head: string): Promise<string[]>;
  /** The commits that changed anything at or below `path`, newest first, along first parents from `commit`. */
  log(commit: string, path: string, options?: { since?: Instant; limit?: number }): Promise<Commit[]>;
  /** The newest commit up to `until` that changed `path`, following each merge to the parent that it took `path` from. */
  lastChange(commit: string, path: string, until: Instant): Promise<string | undefined>;
  /** Undefined for a root commit, and for one that is cut off. */
  firstParent(commit: string): Promise<string | undefined>;
  /** Whether the commit has parents that were not fetched, as at the edge of a shallow clone. */
  isCutOff?(commit: string): Promise<boolean>;
}
