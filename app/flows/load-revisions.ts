import type { Instant } from "../core/base/time.ts";
import type { Revision } from "../core/changes/story.ts";
import { type Files, ROOT } from "../core/records/files.ts";
import type { Repository } from "../git/repository.ts";
import { landingsOf } from "./landings.ts";

export interface RevisionsWanted {
  since?: Instant;
  /** The newest this many. */
  limit?: number;
  /** What to read of each tree. Default: all of `.thymus/`. */
  paths?: readonly string[];
}

/** Enough for a story. Traces and the corpus are the bulk of a tree, and GitHub's API fetches all that is named. */
export const STORY_PATHS = ["policies", "skills", "incidents"].map((folder) => `${ROOT}/${folder}`);

/** What landed in `.thymus/`, along first parents from `tip`, oldest first. */
export async function loadRevisions(
  repository: Repository,
  tip: string,
  { since, limit, paths = [ROOT] }: RevisionsWanted = {},
): Promise<Revision[]> {
  const landings = landingsOf(await repository.log(tip, ROOT, { since, limit })).toReversed();
  const parent = landings[0] && (await repository.firstParent(landings[0].commits[0]));
  let before: Files = parent === undefined ? new Map() : await repository.readFiles(parent, paths);
  const revisions: Revision[] = [];
  for (const { sha, time, subject } of landings) {
    const files = await repository.readFiles(sha, paths);
    revisions.push({ sha, time, subject, before, files });
    before = files;
  }
  return revisions;
}
