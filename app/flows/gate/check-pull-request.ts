/** Judges a pull request or a merge group and posts its check. The App and the Actions both come through here. */
import { isDeepStrictEqual } from "node:util";
import { hintOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import { blocks, result, worstStatus, type Result } from "../../core/base/result.ts";
import { isGateResult, onlyApprovalsBlock } from "../../core/gate/gate-result.ts";
import type { Check, CheckSubject } from "../../github/checks.ts";
import { RateLimitError } from "../../github/errors.ts";
import type { Forge } from "../../github/forge.ts";
import type { PullRequest } from "../../github/pull-requests.ts";
import { markdownCode } from "../../report/markdown-text.ts";
import { judgeCommit, judgePullRequest, UNRELATED, type GateSources } from "./judge-pull-request.ts";
import { planCheck } from "./plan-check.ts";
import { watchFacts } from "./watch-facts.ts";

export interface Checked {
  /** `unchanged`: the check already said this, so nothing was written. */
  action: "posted" | "unchanged";
  check: Check;
  result: Result;
  /** The other open pull requests that share this check. */
  siblings: number[];
  /** What kept the gate from a verdict. The check says so, and blocks. */
  failure?: unknown;
}

/** `moved`: the pull request or its base changed under every attempt, so it must be checked again. */
export type CheckOutcome = Checked | { action: "closed" | "moved" };

export interface MergeGroup {
  /** The commit that the queue built. */
  head: string;
  /** The branch that it would land on. */
  base: string;
  /** The commit that it was built on: the branch, or the entry ahead in the queue. */
  baseSha: string;
}

interface Verdict {
  pull: PullRequest;
  result: Result;
}

interface Attempt {
  /** Undefined when the facts changed before anything was written. */
  checked?: Checked;
  /** The facts changed while the check was being written, so it may have covered a fresher one. */
  overtaken?: boolean;
}

const MAX_ATTEMPTS = 3;

/**
 * Judges a pull request and posts its check. Only the number is taken from the event: all else is read afresh and
 * pinned to commits. Nothing is written before the verdict is whole, so no success is ever provisional.
 *
 * Two evaluations of one pull request can overlap, and GitHub keeps whichever check comes last. So the facts are
 * read again before a pass is written, and after any check is.
 */
export async function checkPullRequest(sources: GateSources, number: number): Promise<CheckOutcome> {
  const { forge } = sources;
  let posted: Checked | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const pull = await forge.pullRequest(number);
    if (!pull.open) return { action: "closed" };
    try {
      const { checked, overtaken } = await attemptCheck(sources, pull);
      if (overtaken) posted = checked;
      else if (checked)
        return posted?.check.sha === checked.check.sha ? { ...checked, action: "posted" } : checked;
    } catch (failure) {
      return postFailure(forge, { sha: pull.head.sha, base: pull.base }, failure);
    }
  }
  return { action: "moved" };
}

/** Catches changes that pass alone and fail together. Each was approved before the queue took it. */
export async function checkMergeGroup(sources: GateSources, group: MergeGroup): Promise<Checked> {
  const subject = { sha: group.head, base: group.base, builtOn: group.baseSha };
  try {
    return await ensureCheck(sources.forge, subject, await judgeCommit(sources, group.head, group.baseSha));
  } catch (failure) {
    return postFailure(sources.forge, subject, failure);
  }
}

async function attemptCheck(sources: GateSources, pull: PullRequest): Promise<Attempt> {
  const { forge } = sources;
  const baseSha = await forge.branchTip(pull.base);
  if (baseSha === undefined) {
    throw new ThymusError(
      `The base branch ${pull.base} is gone.`,
      "Choose another base for the pull request.",
    );
  }

  const watch = watchFacts(forge);
  const verdicts = await judgeAllOnCommit({ ...sources, forge: watch.forge }, pull, baseSha);
  if (!verdicts) return {};
  const status = worstStatus(verdicts.map((verdict) => verdict.result));
  const worst = verdicts.find((verdict) => verdict.result.status === status);
  if (!worst) return {};

  const { sha } = pull.head;
  const details =
    worst.result === UNRELATED
      ? { commitsAhead: await forge.commitsAhead(baseSha, sha) }
      : { note: noteOn(verdicts, worst), pull: worst.pull.number };
  const check = planCheck({ sha, base: pull.base }, worst.result, details);
  const siblings = verdicts.map((verdict) => verdict.pull.number).filter((other) => other !== pull.number);
  const checked = { check, result: worst.result, siblings };
  if (await isPosted(forge, check)) return { checked: { action: "unchanged", ...checked } };

  let sharing = verdicts.map((verdict) => verdict.pull);
  const judged = sharing.map(({ number }) => number);
  const baseHolds = async (): Promise<boolean> => (await forge.branchTip(pull.base)) === baseSha;
  const factsHold = async (): Promise<boolean> => {
    if (worst.result === UNRELATED) return true;
    sharing = await listSharing(forge, pull);
    return (
      isDeepStrictEqual(
        sharing.map(({ number }) => number),
        judged,
      ) && watch.holdFor(sharing)
    );
  };

  if (!(await baseHolds()) || (check.conclusion === "success" && !(await factsHold()))) return {};
  await forge.checks.post(check);
  // Only with a new verdict, so that a request that somebody withdrew does not return with every sweep.
  for (const verdict of verdicts) await requestReviews(forge, verdict);

  const overtaken = !(await factsHold()) || !(await baseHolds());
  // This pull request has left the commit, and the check with it, to others.
  const [heir] = sharing.some(({ number }) => number === pull.number) ? [] : sharing;
  if (heir) await checkPullRequest(sources, heir.number);
  return { checked: { action: "posted", ...checked }, overtaken };
}

/**
 * A check belongs to a commit, so it answers for every open pull request with that head and base.
 * In order of number, so that each of them leads to the same check. Undefined when `pull` has moved on.
 */
async function judgeAllOnCommit(
  sources: GateSources,
  pull: PullRequest,
  baseSha: string,
): Promise<Verdict[] | undefined> {
  const own = await judgePullRequest(sources, pull, baseSha);
  // That is true of the two commits, whichever pull requests have them now or later.
  if (own === UNRELATED) return [{ pull, result: own }];

  const sharing = await listSharing(sources.forge, pull);
  if (!sharing.some(({ number }) => number === pull.number)) return undefined;

  const verdicts: Verdict[] = [];
  for (const each of sharing) {
    const judged = each.number === pull.number ? own : await judgePullRequest(sources, each, baseSha);
    verdicts.push({ pull: each, result: judged });
  }
  return verdicts;
}

/** Lists the open pull requests that now have the head and the base that `pull` had, in order of number. */
async function listSharing(forge: Forge, pull: PullRequest): Promise<PullRequest[]> {
  const open = await forge.openPullRequests(pull.base);
  return open.filter(({ head }) => head.sha === pull.head.sha).sort((a, b) => a.number - b.number);
}

function noteOn(verdicts: readonly Verdict[], { pull, result }: Verdict): string {
  const numbers = verdicts.map((verdict) => `#${verdict.pull.number}`).join(", ");
  const notes: string[] = [];
  if (verdicts.length > 1 && blocks(result.status)) {
    notes.push(`This commit heads ${numbers}, and each must pass. This is the verdict on #${pull.number}.`);
  }
  if (pull.stack?.below) {
    notes.push(
      `This is judged against ${markdownCode(pull.base)}, together with the layers below it in its stack.`,
    );
  }
  // Leaving draft thus changes the check, which is when reviews are requested.
  if (pull.draft && onlyApprovalsBlock(result)) notes.push("Reviewers are asked once this draft is ready.");
  return notes.map((note) => `> ${note}\n\n`).join("");
}

async function requestReviews(forge: Forge, { pull, result }: Verdict): Promise<void> {
  // Nobody's time is asked for a draft, or for a change that must still be corrected.
  if (pull.draft || !isGateResult(result) || !onlyApprovalsBlock(result)) return;
  await forge.ensureReviewRequests(pull, [...result.reviewers.users, ...result.reviewers.teams]);
}

async function isPosted(forge: Forge, check: Check): Promise<boolean> {
  return (await forge.checks.latest(check))?.says(check) === true;
}

async function ensureCheck(forge: Forge, subject: CheckSubject, tree: Result): Promise<Checked> {
  const check = planCheck(subject, tree);
  const posted = await isPosted(forge, check);
  if (!posted) await forge.checks.post(check);
  return { action: posted ? "unchanged" : "posted", check, result: tree, siblings: [] };
}

/** An earlier pass must not outlive the gate's ability to confirm it. */
async function postFailure(forge: Forge, subject: CheckSubject, failure: unknown): Promise<Checked> {
  // One more request would only prolong the limit.
  if (failure instanceof RateLimitError) throw failure;
  const hint = hintOf(failure);
  const tree = result("gate", "error", messageOf(failure), { hint });
  return { ...(await ensureCheck(forge, subject, tree)), failure };
}
