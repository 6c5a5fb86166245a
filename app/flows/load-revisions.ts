import type { Instant } from "../core/base/time.ts";
import type { Revision } from "../core/changes/story.ts";
import { type Files, ROOT } from "../core/records/files.ts";
import type { Repository } from "../git/repository.ts";

export interface RevisionsWanted {
  since?: Instant;
  /** The newest this many. */
  limit?: number;
  /** What to read of each tree. Default: all of `.thymus/`. */
  paths?: readonly string[];
}

/** Enough for a story. Traces and the corpus are the bulk of a tree, and GitHub's API fetches all that is named. */
export const STORY_PATHS = ["policies", "skills", "incidents"].map((folder) => `${ROOT}/${folder}`);

/** The commits that changed `.thymus/`, along first parents from `tip`, oldest first. */
export async function loadRevisions(
  repository: Repository,
  tip: string,
  { since, limit, paths = [ROOT] }: RevisionsWanted = {},
): Promise<Revision[]> {
  const commits = (await repository.log(tip, ROOT, { since, limit })).toReversed();
  const parent = commits[0] && (await repository.firstParent(commits[0].sha));
  let before: Files = parent === undefined ? new Map() : await repository.readFiles(parent, paths);
  const revisions: Revision[] = [];
  for (const commit of commits) {
    const files = await repository.readFiles(commit.sha, paths);
    revisions.push({ ...commit, before, files });
    before = files;
  }
  return revisions;
}
