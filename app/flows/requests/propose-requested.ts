/** Opens the pull request that a person asked for, in such a way that they count as its author. */
import { digestOf } from "../../core/base/digest.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { blocks, walk } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import type { Account } from "../../core/gate/pull-request.ts";
import { withEdits } from "../../core/records/files.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import type { WebRequest } from "../../core/requests/request.ts";
import type { RolloutPlan } from "../../core/rollout/plan.ts";
import type { Connection } from "../../github/connect.ts";
import { GitHubError } from "../../github/errors.ts";
import { openOwnBranches } from "../../github/own-branches.ts";
import type { PullRequest } from "../../github/pull-requests.ts";
import { requestedBranch } from "../../github/requesters.ts";
import { type Opening, renderRequestedBody } from "../../report/answers.ts";
import { gatherDigest } from "../gate/gather-change.ts";
import type { Rehearsal } from "../gate/rehearse.ts";
import { BRANCH_PREFIX, branchFor } from "../proposals/proposal-branches.ts";

/** A request, and the default branch as it stood when the request was taken up. */
export interface Asked extends Connection, Pick<Rehearsal, "central" | "projects"> {
  request: WebRequest;
  base: string;
  tip: string;
  /** All governed files, beneath their central layer. */
  snapshot: Snapshot;
  now: Instant;
}

export interface RequestAnswer {
  /** Markdown. */
  text: string;
  /** The pull request that the request opened. */
  opened?: number | undefined;
}

export interface Wanted {
  /** Its `subject` and `body` become the commit's message, where GitHub acts on words, so they quote nothing typed. */
  plan: RolloutPlan;
  /** Markdown paragraphs for the pull request. */
  description: readonly string[];
  authors: readonly Account[];
  gate: GateResult;
  /** When an open pull request of the same name will do: only with the same change, or whatever it holds. */
  reuse: "same" | "any";
}

/** Throws, with the gate's first hint, if it would not pass the change. `what` names that, as in "pause". */
export function requirePassing(gate: GateResult, what: string): void {
  if (!blocks(gate.status)) return;
  const hint = [...walk(gate)].find((each) => blocks(each.status) && each.hint)?.hint ?? "";
  throw new ThymusError(`The gate would not pass this ${what}. ${gate.reason}`, `${hint} Then ask again.`);
}

/** Opens the pull request, unless one is open for the same thing. Safe to repeat, and it overwrites no branch. */
export async function ensureRequested(asked: Asked, wanted: Wanted): Promise<Opening> {
  const { forge, request, base, tip, snapshot } = asked;
  const { plan, authors, gate } = wanted;
  const name = branchFor(plan.name).slice(BRANCH_PREFIX.length);
  const branch = requestedBranch(authors, `${name}-${digestOf(request.id).slice(-8)}`);
  const facts = { subject: plan.subject, authors, gate, solo: snapshot.config.approvals.solo };
  const twin = await findTwin(asked, wanted, name);
  if (twin) return { ...facts, number: twin.number, existed: twin.head.branch !== branch };

  const branches = openOwnBranches(asked);
  // It is there already if an earlier attempt failed after writing it.
  const expected = await forge.branchTip(branch);
  if (expected === undefined || (await branches.isOwn(expected))) {
    const [before, after] = [snapshot.files, withEdits(snapshot.files, plan.edits)];
    const credit = authors.map(({ login }) => `Requested-by: ${login}`).join("\n");
    const message = `${plan.subject}\n\n${plan.body}\n\n${credit}`;
    const written = await branches.write({ branch, expected, parent: tip, before, after, message });
    if (written === undefined) throw new GitHubError(`${branch} moved meanwhile.`, "This is usually brief.");
  }
  const body = renderRequestedBody(wanted.description, request, authors);
  const { number } = await forge.ensurePullRequest({ head: branch, base, title: plan.subject, body });
  const { requesters, head } = await forge.pullRequest(number);
  if (requesters.length === 0) {
    const reason = "thymus was given a person's token, so nobody who asks would count as the author.";
    await branches.withdraw({ number, branch, sha: head.sha }, reason);
    throw new ThymusError(reason, "Give the Action the workflow's own token or an App's, and ask again.");
  }
  return { ...facts, number, existed: false };
}

/** The monitor names its branches in the same way, so its pull request is found too. */
async function findTwin(
  asked: Asked,
  { gate, reuse }: Wanted,
  name: string,
): Promise<PullRequest | undefined> {
  const { repository, forge, base, tip } = asked;
  for (const pull of await forge.openPullRequests(base)) {
    const { branch, sha } = pull.head;
    const isOurs = pull.requesters.length > 0 || pull.author?.bot === true;
    if (!isOurs || !branch.startsWith(BRANCH_PREFIX) || !branch.slice(0, -9).endsWith(`/${name}`)) continue;
    if (reuse === "any" || (await gatherDigest(repository, { base: tip, head: sha })) === gate.digest)
      return pull;
  }
  return undefined;
}
