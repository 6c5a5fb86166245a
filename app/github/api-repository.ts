import type { Repository } from "../git/repository.ts";
import { loadFiles } from "./blobs.ts";
import type { Api } from "./client.ts";
import { openComparisons } from "./comparisons.ts";
import { ask, unless } from "./errors.ts";
import { openHistory } from "./history.ts";
import type { ObjectCache } from "./object-cache.ts";
import { openTrees, type ListFiles } from "./trees.ts";

const COMMIT_ID = /^[0-9a-f]{40}$/;

export interface ApiRepository extends Repository {
  listFiles: ListFiles;
}

/** Opens a repository through GitHub's API: nothing is cloned, and nothing in it is run. */
export function openApiRepository(api: Api, cache: ObjectCache): ApiRepository {
  const trees = openTrees(api, cache);
  const history = openHistory(api, cache);
  const comparisons = openComparisons(api, cache);

  async function resolve(ref: string): Promise<string | undefined> {
    if (COMMIT_ID.test(ref)) return history.findCommit(ref);
    return (await loadBranchTip(api, ref.replace(/^refs\/heads\//, ""))) ?? history.findCommit(ref);
  }

  /** A name moves, so it must never become a key of the cache. */
  const pin = async (ref: string): Promise<string> =>
    COMMIT_ID.test(ref) ? ref : ((await resolve(ref)) ?? ref);
  const listFiles: ListFiles = async (commit, paths) => trees.list(await pin(commit), paths);

  return {
    resolve,
    listFiles,
    readFiles: async (commit, paths) => loadFiles(api, cache, await listFiles(commit, paths)),
    mergeBase: async (a, b) => comparisons.mergeBase(await pin(a), await pin(b)),
    mergeBases: async (a, b) => comparisons.mergeBases(await pin(a), await pin(b)),
    async changedPaths(from, to) {
      const [base, head] = [await pin(from), await pin(to)];
      const listed = await comparisons.changedPaths(base, head);
      if (listed) return listed;
      const ancestors = await comparisons.mergeBases(base, head);
      return (await Promise.all(ancestors.map((each) => trees.differences(each, head)))).flat();
    },
    lastChange: async (commit, path, until) => history.lastChange(await pin(commit), path, until),
    log: async (commit, path, options) => history.log(await pin(commit), path, options),
    firstParent: async (commit) => history.firstParent(await pin(commit)),
  };
}

export async function loadDefaultBranchName(api: Api): Promise<string> {
  return (await loadAbout(api)).defaultBranch;
}

/** An enterprise's internal repository counts as private. */
export async function loadAbout({
  octokit,
  name: { owner, repo },
}: Api): Promise<{ defaultBranch: string; isPrivate: boolean }> {
  const { data } = await ask(`read ${owner}/${repo}`, "metadata: read", () =>
    octokit.rest.repos.get({ owner, repo }),
  );
  return { defaultBranch: data.default_branch, isPrivate: data.private };
}

/** Finds the commit that a branch is at. A tag of the same name is never taken for the branch. */
export async function loadBranchTip({ octokit, name }: Api, branch: string): Promise<string | undefined> {
  const request = ask(`find the branch ${branch}`, "contents: read", () =>
    octokit.rest.git.getRef({ ...name, ref: `heads/${branch}` }),
  );
  return (await unless([404, 409], request))?.data.object.sha;
}
