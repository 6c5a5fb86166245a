/** From planned edits to a pull request: commit on a new branch, run the gate, push, open. */
import { ThymusError } from "../../core/base/errors.ts";
import { blocks } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import { changeDigest } from "../../core/changes/digest.ts";
import { asConfidential } from "../../core/evidence/inherited-names.ts";
import { freeName } from "../../core/incidents/wording.ts";
import { evaluateGate } from "../../core/gate/evaluate.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import { ROOT, withEdits } from "../../core/records/files.ts";
import { GOVERNED_PATHS } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { RolloutPlan } from "../../core/rollout/plan.ts";
import {
  loadPathsBetween,
  createBranch,
  fetchBranch,
  firstMessage,
  listBranches,
  pushBranch,
  tipOf,
} from "../../git/branches.ts";
import { commitEdits } from "../../git/commit.ts";
import { findEvidenceBranch } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Remote } from "../../git/remote.ts";
import type { Forge } from "../../github/forge.ts";
import type { EnsuredPullRequest } from "../../github/pull-requests.ts";
import { findClone } from "../../machine/clone.ts";
import { findDefaultBranch } from "../../machine/find-default-branch.ts";
import { findMirroredCommit } from "../../machine/mirror.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { plainText } from "../../report/diagnostics.ts";
import type { DefaultBranch } from "../history/default-branch.ts";
import { withCentral } from "../snapshots/follow-central.ts";
import { type Change, gatherChange, gatherDigest } from "../gate/gather-change.ts";
import { projectsInClone } from "../projects/project-reader.ts";
import { branchFor, loadProposalBranches } from "./proposal-branches.ts";

export interface Proposing {
  root: string;
  env: NodeJS.ProcessEnv;
  now: Instant;
  /** False pushes nothing. */
  publish: boolean;
}

/** What a proposal is drafted against: the default branch, whichever one the user has checked out. */
export type ProposalBase = Pick<DefaultBranch, "branch" | "commit" | "remote" | "snapshot">;

export interface Proposed {
  branch: string;
  commit: string;
  gate: GateResult;
  pullRequest?: EnsuredPullRequest;
  /** Why the pull request that was asked for is not open. The branch is there all the same. */
  unpublished?: { cause: "gate" | "no_remote" | "error"; message: string; hint: string };
}

export async function loadProposalBase({ root, env, now, publish }: Proposing): Promise<ProposalBase> {
  const repository = openRepository(root);
  const { remote, branch, ref } = await findDefaultBranch(root, env);
  // Offline, the last fetch will do, unless this machine has seen a later one.
  const isCurrent = !remote || (await fetchBranch(root, remote, branch));
  const local = await repository.resolve(`refs/heads/${branch}`);
  const pushed = remote && (await repository.resolve(ref));
  // A branch that will be pushed starts from what is public, so that it publishes none of the user's commits.
  const mayStartLocal = !(remote && publish);
  const ahead = local && (!pushed || (await repository.mergeBase(local, pushed)) === pushed);
  const commit = mayStartLocal && ahead ? local : pushed;
  const snapshot = commit ? parseSnapshot(await repository.readFiles(commit, GOVERNED_PATHS)) : undefined;
  if (!commit || !snapshot?.present) {
    throw new ThymusError(
      `There is no ${ROOT}/ on ${mayStartLocal ? branch : `${remote.name}/${branch}`} to propose a change to.`,
      `Commit what "thymus init" wrote to ${branch}${mayStartLocal ? "" : ", and push it"}.`,
    );
  }
  const clone = findClone(env, root);
  const enforced = clone && (await findMirroredCommit(clone));
  if (enforced && (await repository.mergeBase(enforced, commit)) !== enforced) {
    throw new ThymusError(
      `This machine enforces ${enforced.slice(0, 7)}, which this clone's ${branch} lacks, so the change would be planned against the wrong policies.`,
      isCurrent
        ? `If ${branch} was rewritten, run "thymus sync". If ${remote?.name ?? "this clone"} is behind, bring it up to date.`
        : `Run "git fetch ${remote.name}" once it can be reached, and then this command again.`,
    );
  }
  return { branch, commit, remote, snapshot: withCentral(snapshot, root, env, now) };
}

/** Commits a change to a new branch, and returns its name. The user's branch, index and files stay as they are. */
export async function commitChange(root: string, base: ProposalBase, change: RolloutPlan): Promise<string> {
  const taken = new Set((await loadProposalBranches(root)).map(({ name }) => name));
  const branch = freeName(branchFor(change.name), (name) => taken.has(name));
  const message = plainText(`${change.subject}\n\n${change.body.trim()}\n`);
  const commit = await commitEdits(root, { parent: base.commit, edits: change.edits, message });
  await createBranch(root, { name: branch, commit });
  return branch;
}

/** Runs the gate on a local branch and, if it passes, pushes it and opens its pull request. Safe to repeat. */
export async function submitBranch(
  proposing: Proposing,
  base: ProposalBase,
  branch: string,
): Promise<Proposed> {
  const { root, now, publish } = proposing;
  const commit = await tipOf(root, branch);
  const { ref: evidenceRef } = await findEvidenceBranch(root);
  const change = await gatherChange(openRepository(root), {
    base: base.commit,
    head: commit,
    evidenceRef,
    projects: projectsInClone(root, proposing.env, publish),
    now,
    central: () => base.snapshot.central,
  });
  const proposed = { branch, commit, gate: evaluateGate({ ...change, now }) };
  if (!publish) return proposed;
  if (blocks(proposed.gate.status)) {
    const hint = `Fix it on ${branch}, then run the command again.`;
    return { ...proposed, unpublished: { cause: "gate", message: "The gate refuses the change.", hint } };
  }
  if (!base.remote) {
    const hint = `Review ${branch}, and merge it into ${base.branch}.`;
    return { ...proposed, unpublished: { cause: "no_remote", message: "There is no remote.", hint } };
  }
  try {
    const pullRequest = await ensurePublished(proposing, base.remote, base.branch, proposed, change);
    return { ...proposed, pullRequest };
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return { ...proposed, unpublished: { cause: "error", message: thrown.message, hint: thrown.hint } };
  }
}

/** Commits and submits a change. Asked twice for one change, it goes on with the first branch and pull request. */
export async function proposeChange(
  proposing: Proposing,
  base: ProposalBase,
  change: RolloutPlan,
): Promise<Proposed> {
  const { root } = proposing;
  const branch = (await findBranchWith(root, base, change)) ?? (await commitChange(root, base, change));
  const { unpublished, ...proposed } = await submitBranch(proposing, base, branch);
  if (unpublished?.cause !== "gate") return { ...proposed, unpublished };
  // The command plans its change afresh, so nothing that is fixed on the branch would be used.
  return {
    ...proposed,
    unpublished: { ...unpublished, hint: "Do what the gate asks, then run the command again." },
  };
}

/** A local branch of the change's name that holds this change and nothing else. */
async function findBranchWith(
  root: string,
  base: ProposalBase,
  change: RolloutPlan,
): Promise<string | undefined> {
  const repository = openRepository(root);
  const { files } = base.snapshot;
  const wanted = changeDigest(files, withEdits(files, change.edits));
  const named = `refs/heads/${branchFor(change.name)}`;
  for (const { name: branch, commit: head } of await listBranches(root, [named, `${named}-[0-9]*`])) {
    const parent = await repository.firstParent(head);
    if (parent === undefined || (await repository.mergeBase(head, base.commit)) !== parent) continue;
    if ((await loadPathsBetween(root, parent, head)).some((path) => !change.edits.has(path))) continue;
    if ((await gatherDigest(repository, { base: base.commit, head })) === wanted) return branch;
  }
  return undefined;
}

async function ensurePublished(
  { root, env, now }: Proposing,
  remote: Remote,
  target: string,
  { branch, commit, gate }: Proposed,
  change: Change,
): Promise<EnsuredPullRequest> {
  const { connectToRemote } = await import("../../github/connect.ts");
  const { forge } = await connectToRemote(root, remote.url, env);
  const shown = (await gateForThePublic(forge, change, now)) ?? gate;
  await pushBranch(root, remote, branch);
  const message = await firstMessage(root, `refs/remotes/${remote.name}/${target}`, commit);
  const [title = branch, ...lines] = message.trim().split("\n");
  // Indented, the commit's text stays text: no mention, link or markup in it takes effect.
  const why = lines
    .join("\n")
    .trim()
    .replace(/^(?=.)/gm, "    ");
  return forge.ensurePullRequest({
    head: branch,
    base: target,
    title,
    body: `${why}\n\n${renderMarkdown(shown)}`,
  });
}

/** Runs the gate again without the central text, where the project is public and that is not known to be. */
async function gateForThePublic(forge: Forge, change: Change, now: Instant): Promise<GateResult | undefined> {
  const { base, head } = change;
  if (!base.central || (await forge.isPrivate())) return undefined;
  const answer = await forge.central(base.central.source);
  if (typeof answer === "object" && !answer.isPrivate) return undefined;
  const central = asConfidential(base.central);
  return evaluateGate({ ...change, base: { ...base, central }, head: { ...head, central }, now });
}
