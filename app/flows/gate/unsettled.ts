import { unique } from "../../core/base/collections.ts";
import { isGitHubFailure } from "../../github/errors.ts";
import type { Forge } from "../../github/forge.ts";
import type { PullRequest } from "../../github/pull-requests.ts";
import type { Surveyed } from "../../github/survey.ts";
import { planCheck } from "./plan-check.ts";
import { UNRELATED } from "./judge-pull-request.ts";

/**
 * Finds the pull requests whose verdict may have changed: passes first, since a stale one does the most harm, then
 * those that have no verdict.
 *
 * Whether a head touches anything governed depends only on which of its commits the base lacks. A base only gains
 * commits, so that verdict holds for as long as their number does.
 */
export async function findUnsettled(forge: Forge, pulls: readonly PullRequest[]): Promise<PullRequest[]> {
  const ranked: { pull: PullRequest; rank: number }[] = [];
  for (const base of unique(pulls.map((pull) => pull.base))) {
    const onBase = pulls.filter((pull) => pull.base === base);
    const surveyed = await trySurvey(forge, base, unique(onBase.map(({ head }) => head.sha)));
    for (const pull of onBase) {
      const { sha } = pull.head;
      const { posted, commitsAhead } = surveyed?.get(sha) ?? {};
      if (commitsAhead !== undefined && posted?.says(planCheck({ sha, base }, UNRELATED, { commitsAhead })))
        continue;
      ranked.push({ pull, rank: [true, undefined, false].indexOf(posted?.passes) });
    }
  }
  return ranked.sort((a, b) => a.rank - b.rank).map(({ pull }) => pull);
}

/** The survey only saves requests, so without it every pull request is judged. */
async function trySurvey(
  forge: Forge,
  base: string,
  commits: string[],
): Promise<Map<string, Surveyed> | undefined> {
  try {
    return await forge.survey(base, commits);
  } catch (thrown) {
    if (isGitHubFailure(thrown)) return undefined;
    throw thrown;
  }
}
