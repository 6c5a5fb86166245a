/** Asks GitHub how a default branch's governed commits got there. */
import { ThymusError } from "../../core/base/errors.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import {
  arrivalsOf,
  detoursIn,
  type GovernedCommit,
  pushesByCommit,
  RECENT_DAYS,
  type RecentArrivals,
  type Remembered,
  unreviewedIn,
} from "../../core/gate/passage.ts";
import { listFirstParents, listGovernedCommits } from "../../git/governed-history.ts";
import type { GitPlace } from "../../git/run.ts";
import type { Api } from "../../github/client.ts";
import { parseRemoteUrl } from "../../github/remote-url.ts";
import type { BranchQuery, DefaultBranch } from "./default-branch.ts";

export interface BranchTip {
  place: GitPlace;
  branch: string;
  commit: string;
}

/** An old date on a commit proves nothing, so this many are asked about whatever their dates. */
const ALWAYS_ASKED = 25;

/** Connects to the GitHub repository at `url`, or says why not. */
export async function reachGitHub(
  { cwd, env, offline }: BranchQuery,
  url: string | undefined,
): Promise<Api | string> {
  if (url === undefined) return "There is no remote.";
  if (offline) return "GitHub was not asked.";
  const { connectToRemote } = await import("../../github/connect.ts");
  return orWhyNot(connectToRemote(cwd, url, env));
}

/** Loads what GitHub remembers of these commits, and of force-pushes from `since` on, or says why it cannot. */
export function loadRemembered(
  api: Api,
  tip: BranchTip,
  commits: readonly GovernedCommit[],
  since: Instant,
): Promise<Remembered | string> {
  const load = async (): Promise<Remembered> => {
    const { loadMergedPulls } = await import("../../github/merged-pulls.ts");
    const { loadPushes } = await import("../../github/pushes.ts");
    const { place, branch, commit } = tip;
    const pulls = await loadMergedPulls(
      api,
      branch,
      commits.map(({ sha }) => sha),
    );
    const rewrites = await loadPushes(api, branch, "force_push", since);
    const isPushed = ({ sha, adopts }: GovernedCommit): boolean =>
      !adopts && pulls.get(sha)?.every(({ base }) => base !== branch) === true;
    if (!commits.some(isPushed)) return { pulls, pushes: new Map(), rewrites, detours: [] };
    const [pushes, line] = [
      await loadPushes(api, branch, "push", since),
      await listFirstParents(place, commit),
    ];
    const brought = pushesByCommit(line, [...pushes, ...rewrites]);
    return { pulls, pushes: brought, rewrites, detours: detoursIn(line, pushes) };
  };
  return orWhyNot(load());
}

/** Loads the recent arrivals, or says why they cannot be known. A repository with no host has no gate to go round. */
export async function loadRecentArrivals(
  query: BranchQuery & { now: Instant },
  { root, remote, branch, commit, isUnreached }: DefaultBranch,
): Promise<RecentArrivals | string | undefined> {
  if (!remote || !parseRemoteUrl(remote.url)) return undefined;
  // Asking all the same would only add the wait for its retries.
  if (isUnreached) return "The remote could not be reached.";
  const api = await reachGitHub(query, remote.url);
  if (typeof api === "string") return api;
  const since = query.now - RECENT_DAYS * DAY_MS;
  const all = await listGovernedCommits(root, commit);
  const firstRecent = all.findIndex(({ time }) => time >= since);
  const from = Math.min(firstRecent < 0 ? all.length : firstRecent, all.length - ALWAYS_ASKED);
  const asked = all.slice(Math.max(from, 0));
  const remembered = await loadRemembered(api, { place: root, branch, commit }, asked, since);
  if (typeof remembered === "string") return remembered;
  const arrivals = arrivalsOf(all, branch, remembered, query.now);
  const unreviewed = unreviewedIn(arrivals, branch, remembered).filter(({ time }) => time >= since);
  const untold = arrivals.filter(({ gate, pull, time }) => !gate && pull !== undefined && time >= since);
  return { unreviewed, untold, arrivals };
}

async function orWhyNot<T>(answer: Promise<T>): Promise<T | string> {
  try {
    return await answer;
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return `${thrown.message} ${thrown.hint}`;
  }
}
