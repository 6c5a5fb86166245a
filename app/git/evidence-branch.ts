/** The evidence branch, as one clone fetches and extends it. Neither the index nor the working tree is touched. */
import { existsSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ThymusError } from "../core/base/errors.ts";
import { EVIDENCE_BRANCH, EVIDENCE_REF } from "../core/evidence/evidence.ts";
import type { Edits } from "../core/records/files.ts";
import { BLOCKING_BRANCH, blockedByBranch } from "./blocking-branch.ts";
import { commitEdits } from "./commit.ts";
import { openRepository } from "./local-repository.ts";
import { findRemote, UNATTENDED } from "./remote.ts";
import { git, type GitRun, runGit, withoutCredentials } from "./run.ts";

export interface EvidenceBranch {
  root: string;
  /** Where this clone keeps the branch's last known tip. */
  ref: string;
  /** Absent with no remote. The branch is then the clone's own. */
  url?: string;
}

/** No person's name or address goes into the branch's history. */
const AUTHOR = { name: "thymus", email: "thymus@invalid" };
/** Vercel builds every branch whatever its commits' messages say, unless the branch itself says not to. */
const NO_DEPLOYMENT = ["vercel.json", '{ "git": { "deploymentEnabled": false } }\n'] as const;
const MOST_ATTEMPTS = 40;
/** Failures that no other writer's push explains. */
const MOST_REFUSALS = 3;
const LONGEST_REF_LOCK_MS = 2_000;

/** Finds the evidence branch. With a remote it is never the local one, which anyone at this keyboard could make. */
export async function findEvidenceBranch(root: string): Promise<EvidenceBranch> {
  const remote = await findRemote(root);
  if (!remote) return { root, ref: EVIDENCE_REF };
  return { root, ref: `refs/remotes/${remote.name}/${EVIDENCE_BRANCH}`, url: remote.url };
}

/** Fetches the evidence branch and returns its tip, or undefined when the remote answers but has no such branch. */
export async function fetchEvidence(branch: EvidenceBranch): Promise<string | undefined> {
  const { root, ref, url } = branch;
  const repository = openRepository(root);
  if (url === undefined) return repository.resolve(ref);
  const quietly = [
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--no-recurse-submodules",
  ];
  for (let attempt = 1; ; attempt++) {
    const fetched = await runGit(
      root,
      ["fetch", ...quietly, "--", url, `+${EVIDENCE_REF}:${ref}`],
      UNATTENDED,
    );
    if (fetched.exit === 0) return repository.resolve(ref);
    const ask = ["ls-remote", "--exit-code", "--", url, EVIDENCE_REF];
    const listed = fetched.exit === null ? null : (await runGit(root, ask, UNATTENDED)).exit;
    if (listed === 2) {
      await runGit(root, ["update-ref", "-d", ref]);
      return undefined;
    }
    if (listed !== 0) throw failure("fetch", fetched, "Check the network and your Git credentials.");
    if (attempt === MOST_REFUSALS) throw await localFailure(root, fetched);
    // The remote has the evidence branch, so a remembered branch that is in its way must be gone from there.
    if (ref.startsWith("refs/remotes/")) await runGit(root, ["update-ref", "-d", path.posix.dirname(ref)]);
    await removeAbandonedLock(branch);
  }
}

/** Explains a fetch that failed though the remote answers. A reftable's lock covers all refs, so it is left. */
async function localFailure(root: string, fetched: GitRun): Promise<ThymusError> {
  const shared = await git(root, ["rev-parse", "--git-common-dir"]);
  const lock = path.resolve(root, shared, "reftable/tables.list.lock");
  if (!existsSync(lock)) return failure("fetch", fetched, "The remote answers. Fix what Git reports.");
  return new ThymusError(
    `Could not fetch ${EVIDENCE_BRANCH}: this clone's refs are locked by ${lock}.`,
    "If no Git is running, delete that file.",
  );
}

/** A killed Git leaves the ref locked, which would also fail the user's own fetches. */
async function removeAbandonedLock({ root, ref }: EvidenceBranch): Promise<void> {
  const lock = path.resolve(root, await git(root, ["rev-parse", "--git-path", `${ref}.lock`]));
  const lockedAt = (): number | undefined => statSync(lock, { throwIfNoEntry: false })?.ctimeMs;
  const before = lockedAt();
  if (before === undefined) return;
  await sleep(LONGEST_REF_LOCK_MS);
  if (lockedAt() === before) rmSync(lock, { force: true });
}

/**
 * Commits what `plan` makes of the tip, and pushes without force. A writer that loses the race plans again on the
 * winner's commit. Returns the paths that changed.
 */
export async function extendEvidence(
  branch: EvidenceBranch,
  subject: string,
  plan: (tip: string | undefined) => Edits | Promise<Edits>,
): Promise<string[]> {
  const { root, ref, url } = branch;
  let parent = await fetchEvidence(branch);
  for (let attempt = 1, refusals = 0; ; attempt++) {
    const edits = await plan(parent);
    if (edits.size === 0) return [];
    const commit = await commitEdits(root, {
      parent,
      edits: parent ? edits : new Map([NO_DEPLOYMENT, ...edits]),
      message: `${subject} [skip ci]\n`,
      author: AUTHOR,
    });
    // The clone's pre-push hook is there to test code, and this branch has none.
    const alone = ["--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    const push = url && ["push", ...alone, "--", url, `${commit}:${EVIDENCE_REF}`];
    const record = ["update-ref", ref, commit, parent ?? ""];
    const pushed = await runGit(root, push || record, UNATTENDED);
    if (pushed.exit === 0) {
      if (push) await runGit(root, record);
      return [...edits.keys()];
    }
    await sleep(Math.random() * Math.min(100 * 2 ** attempt, 3_000));
    const tip = await fetchEvidence(branch);
    if (tip === parent) refusals += 1;
    if (refusals === MOST_REFUSALS || attempt === MOST_ATTEMPTS) {
      const blocking = ["ls-remote", "--exit-code", "--", url ?? ".", `refs/heads/${BLOCKING_BRANCH}`];
      if ((await runGit(root, blocking, UNATTENDED)).exit === 0) throw blockedByBranch();
      throw failure(
        "push",
        pushed,
        `Check that you may push to ${EVIDENCE_BRANCH}, and that no rule forbids it.`,
      );
    }
    parent = tip;
  }
}

function failure(verb: string, { stderr }: GitRun, hint: string): ThymusError {
  const lines = withoutCredentials(stderr).split("\n");
  const said = lines.find((line) => /^(remote:|fatal:| !)/.test(line)) ?? lines[0];
  return new ThymusError(`Could not ${verb} ${EVIDENCE_BRANCH}: ${said?.trim() || "timed out"}`, hint);
}
