import type { Instant } from "../core/base/time.ts";
import type { Files, TreeFile } from "../core/records/files.ts";

export interface Commit {
  sha: string;
  /** When it was committed. */
  time: Instant;
  subject: string;
  /** It was committed later than it was written. */
  rebased: boolean;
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
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** The commits that changed anything at or below `path`, newest first, along first parents from `commit`. */
  log(commit: string, path: string, options?: { since?: Instant; limit?: number }): Promise<Commit[]>;
  /** Undefined for a root commit. */
  firstParent(commit: string): Promise<string | undefined>;
}
