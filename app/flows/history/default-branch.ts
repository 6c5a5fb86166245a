import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Debut } from "../../core/changes/debuts.ts";
import type { Revision } from "../../core/changes/story.ts";
import type { Evidence } from "../../core/evidence/evidence.ts";
import { screenDays } from "../../core/evidence/impossible.ts";
import { ROOT } from "../../core/records/files.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { fetchBranch } from "../../git/branches.ts";
import { openRepository } from "../../git/local-repository.ts";
import { countReadable, fetchFiles, missingFiles } from "../../git/partial-clone.ts";
import type { Remote } from "../../git/remote.ts";
import type { Repository } from "../../git/repository.ts";
import { tryGit } from "../../git/run.ts";
import { findRoot } from "../../git/working-tree.ts";
import { findDefaultBranch } from "../../machine/find-default-branch.ts";
import { loadLocalEvidence, type LocalQuery } from "../evidence/local-evidence.ts";
import { withProjects } from "../evidence/project-evidence.ts";
import { projectsInClone } from "../projects/project-reader.ts";
import { HISTORY_PATHS, loadRevisions } from "./load-revisions.ts";

export interface BranchQuery {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Use what was last fetched. */
  offline: boolean;
}

export interface DefaultBranch {
  root: string;
  repository: Repository;
  remote: Remote | undefined;
  branch: string;
  commit: string;
  snapshot: Snapshot;
  /** Its oldest commit then looks as if it brought every record. */
  isShallow: boolean;
  /** The fetch failed. */
  isUnreached: boolean;
  /** Why this may be less than the whole truth. */
  notices: string[];
}

/** Loads what is merged, with its history. Neither the working tree nor an unpushed commit plays a part. */
export async function loadDefaultBranch({ cwd, env, offline }: BranchQuery): Promise<DefaultBranch> {
  const root = await findRoot(cwd);
  const repository = openRepository(root);
  const { remote, branch, ref } = await findDefaultBranch(root, env);
  const name = remote ? `${remote.name}/${branch}` : branch;
  const notices: string[] = [];
  const isUnreached = remote !== undefined && !offline && !(await fetchBranch(root, remote, branch));
  if (isUnreached) notices.push(`${name} could not be fetched, so this is as of the last fetch.`);
  const commit = await repository.resolve(ref);
  if (commit && (await gatherFiles({ root, remote }, offline, commit, [ROOT], 1)).length > 0) {
    throw new ThymusError(
      `This partial clone lacks files of ${ROOT}/ on ${name}.`,
      "Run this once with the network, and without --offline.",
    );
  }
  const snapshot = commit ? parseSnapshot(await repository.readFiles(commit, [ROOT])) : undefined;
  if (!commit || !snapshot?.present) {
    throw new ThymusError(
      `There is no ${ROOT}/ on ${name}, so nothing is live.`,
      `Run "thymus init", and ${remote ? "merge" : "commit"} what it writes.`,
    );
  }
  const isShallow = (await tryGit(root, ["rev-parse", "--is-shallow-repository"])) === "true";
  if (isShallow)
    notices.push('This clone is shallow, so its history is cut short. Run "git fetch --unshallow".');
  return { root, repository, remote, branch, commit, snapshot, isShallow, isUnreached, notices };
}

/** Fetches, unless offline, the files that a partial clone lacks. Returns the ids of those that it still does. */
export async function gatherFiles(
  { root, remote }: Pick<DefaultBranch, "root" | "remote">,
  offline: boolean,
  ...wanted: [tip: string, paths: readonly string[], commits: number]
): Promise<string[]> {
  const missing = await missingFiles(root, ...wanted);
  if (missing.length === 0 || offline || !remote) return missing;
  return (await fetchFiles(root, remote, missing)) ? [] : missing;
}

/** Loads the latest revisions. `lacking` is the notice for a partial clone that cannot read as many as that. */
export async function loadPast(
  { offline }: BranchQuery,
  merged: DefaultBranch,
  most: number,
): Promise<{ revisions: Revision[]; lacking?: string }> {
  const { root, repository, commit } = merged;
  const missing = await gatherFiles(merged, offline, commit, HISTORY_PATHS, most + 1);
  const limit = missing.length > 0 ? Math.min(most, await countReadable(root, commit, ROOT, missing)) : most;
  const revisions = await loadRevisions(repository, commit, { limit, paths: HISTORY_PATHS });
  const lacking =
    "This partial clone lacks older records, so its history is cut short until this runs with the network.";
  return limit < most ? { revisions, lacking } : { revisions };
}

/** Loads the evidence, with a notice for whatever of it is old or was skipped. */
export async function loadEvidenceFor(
  { cwd, env, offline, now }: BranchQuery & { now: Instant },
  { root, snapshot }: DefaultBranch,
  { unpushed, debuts }: Pick<LocalQuery, "unpushed"> & { debuts?: readonly Debut[] },
): Promise<{ evidence: Evidence; notices: string[] }> {
  const { stale, ...own } = await loadLocalEvidence(cwd, env, { fetch: !offline, unpushed });
  const all = await withProjects(own, snapshot, projectsInClone(root, env, !offline));
  const evidence = screenDays(all, now, debuts);
  const notices = evidence.diagnostics.map(({ message }) => message);
  // Git's own words may name the remote's address, and a notice may be published.
  if (stale !== undefined)
    notices.unshift("The evidence could not be fetched, so it is as of the last fetch.");
  return { evidence, notices };
}
