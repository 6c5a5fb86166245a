import type { PullRequestFacts } from "../core/gate/pull-request.ts";
import { loadAllowanceLeft } from "./allowance.ts";
import { loadAbout, loadBranchTip, loadDefaultBranchName } from "./api-repository.ts";
import { type CentralAnswer, loadCentralFiles, type Neighbour, openNeighbour } from "./central.ts";
import type { Checks } from "./checks.ts";
import type { Api } from "./client.ts";
import { openComparisons, type Comparisons } from "./comparisons.ts";
import type { ObjectCache } from "./object-cache.ts";
import { loadPullRequestFacts, type FactsWanted } from "./pull-request-facts.ts";
import {
  ensurePullRequest,
  ensureReviewRequests,
  loadOpenPullRequests,
  loadPullRequest,
  type EnsuredPullRequest,
  type PullRequestDraft,
  type PullRequest,
} from "./pull-requests.ts";
import { surveyCommits, type Surveyed } from "./survey.ts";

/** What thymus needs of GitHub beyond Git, for one repository. Nothing that can change is remembered. */
export interface Forge extends Pick<Comparisons, "changedPaths" | "commitsAhead"> {
  /** `owner/name`. */
  project: string;
  /** The records of another repository, which `extends` names. */
  central(source: string): Promise<CentralAnswer>;
  /** Another repository that config names. Undefined when it is on another host. */
  neighbour(project: string): Neighbour | undefined;
  defaultBranch(): Promise<string>;
  isPrivate(): Promise<boolean>;
  branchTip(branch: string): Promise<string | undefined>;
  pullRequest(number: number): Promise<PullRequest>;
  openPullRequests(base?: string): Promise<PullRequest[]>;
  facts(pull: PullRequest, wanted: FactsWanted): Promise<PullRequestFacts>;
  checks: Checks;
  survey(base: string, commits: readonly string[]): Promise<Map<string, Surveyed>>;
  /** The share of this hour's requests that is left, from 0 to 1. */
  allowanceLeft(): Promise<number>;
  ensureReviewRequests(pull: PullRequest, reviewers: readonly string[]): Promise<string[]>;
  ensurePullRequest(proposal: PullRequestDraft): Promise<EnsuredPullRequest>;
}

export function openForge(api: Api, cache: ObjectCache, checks: Checks): Forge {
  const comparisons = openComparisons(api, cache);
  return {
    project: `${api.name.owner}/${api.name.repo}`,
    central: (source) => loadCentralFiles(api, cache, source),
    neighbour: (project) => openNeighbour(api, cache, project),
    defaultBranch: () => loadDefaultBranchName(api),
    isPrivate: async () => (await loadAbout(api)).isPrivate,
    branchTip: (branch) => loadBranchTip(api, branch),
    changedPaths: (base, head) => comparisons.changedPaths(base, head),
    commitsAhead: (base, head) => comparisons.commitsAhead(base, head),
    pullRequest: (number) => loadPullRequest(api, number),
    openPullRequests: (base) => loadOpenPullRequests(api, base),
    facts: (pull, wanted) => loadPullRequestFacts(api, comparisons, pull, wanted),
    checks,
    survey: (base, commits) => surveyCommits(api, checks, base, commits),
    allowanceLeft: () => loadAllowanceLeft(api),
    ensureReviewRequests: (pull, reviewers) => ensureReviewRequests(api, pull, reviewers),
    ensurePullRequest: (proposal) => ensurePullRequest(api, proposal),
  };
}
