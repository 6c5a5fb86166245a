import { result, type Result } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import { evaluateGate } from "../../core/gate/evaluate.ts";
import { peopleThatMatter } from "../../core/gate/people-wanted.ts";
import { isGoverned } from "../../core/records/layout.ts";
import type { Case } from "../../core/replay/cases.ts";
import type { Repository } from "../../git/repository.ts";
import type { Forge } from "../../github/forge.ts";
import type { PullRequest } from "../../github/pull-requests.ts";
import { gatherCentral } from "./gather-central.ts";
import { type Change, type Commits, gatherChange, gatherDigest } from "./gather-change.ts";
import { projectsOnGitHub } from "../projects/project-reader.ts";

/** All that a verdict depends on. */
export interface GateSources {
  repository: Repository;
  forge: Forge;
  now: Instant;
  /** Cases that the change's author cannot see. Called only for a governed change, so a fault in them blocks no other. */
  heldOut?: () => readonly Case[] | undefined;
}

/** The verdict on a change that touches nothing governed, whoever proposes it. */
export const UNRELATED: Result = result("gate", "pass", "Nothing that thymus governs changes.");

/** The same words for a change that may touch governed files, but leaves today's base as it is. That may not last. */
const NO_EFFECT: Result = { ...UNRELATED };

/** Runs the whole gate for one pull request, against the commit that its base is at. It writes nothing. */
export async function judgePullRequest(
  sources: GateSources,
  pull: PullRequest,
  baseSha: string,
): Promise<Result> {
  const { repository, forge, now } = sources;
  if (await isPlainlyUnrelated(forge, baseSha, pull.head.sha)) return UNRELATED;
  const change = await gatherLayered(sources, { base: baseSha, head: pull.head.sha });
  if (change.paths.length === 0) return NO_EFFECT;

  const pullRequest = await forge.facts(pull, {
    baseSha,
    ...peopleThatMatter(change, now),
    digestAt: async (commit) => {
      if (commit === pull.head.sha) return change.digest;
      // The commit may be gone, or share no history with the base.
      if ((await repository.mergeBase(baseSha, commit)) === undefined) return undefined;
      return gatherDigest(repository, { base: baseSha, head: commit });
    },
  });
  return evaluateGate({ ...change, pullRequest, heldOut: sources.heldOut?.(), now });
}

/** Runs the gate without approvals, for a commit that GitHub built from pull requests that have them. */
export async function judgeCommit(sources: GateSources, head: string, baseSha: string): Promise<Result> {
  const { forge, now } = sources;
  if (await isPlainlyUnrelated(forge, baseSha, head)) return UNRELATED;
  const change = await gatherLayered(sources, { base: baseSha, head });
  if (change.paths.length === 0) return NO_EFFECT;
  return evaluateGate({ ...change, heldOut: sources.heldOut?.(), now });
}

function gatherLayered({ repository, forge, now }: GateSources, commits: Commits): Promise<Change> {
  return gatherChange(repository, {
    ...commits,
    now,
    projects: projectsOnGitHub(forge),
    central: (base) => gatherCentral(forge, base, now),
  });
}

/** One request settles most pull requests. Where GitHub's list of files may be cut short, the trees decide. */
async function isPlainlyUnrelated(forge: Forge, base: string, head: string): Promise<boolean> {
  const paths = await forge.changedPaths(base, head);
  return paths !== undefined && !paths.some(isGoverned);
}
