import { ThymusError } from "../../core/base/errors.ts";
import { evaluateGate } from "../../core/gate/evaluate.ts";
import type { GateInput } from "../../core/gate/gate-input.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import { isGoverned } from "../../core/records/layout.ts";
import { findEvidenceBranch } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Repository } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { findRoot } from "../../git/working-tree.ts";
import { withCentral } from "../snapshots/follow-central.ts";
import { gatherChange } from "./gather-change.ts";
import { projectsInClone } from "../projects/project-reader.ts";

export interface LocalGate {
  result: GateResult;
  /** Governed files that the working tree has changed, and the gate did not see. Empty when a head was named. */
  uncommitted: string[];
}

/** Runs the whole gate on the clone that holds `cwd`, with no network. */
export async function gateLocally(
  cwd: string,
  {
    base,
    head,
    heldOut,
    env,
    now,
  }: { base: string; head?: string; env: NodeJS.ProcessEnv } & Pick<GateInput, "heldOut" | "now">,
): Promise<LocalGate> {
  const root = await findRoot(cwd);
  const repository = openRepository(root);
  const commits = {
    base: await commitOf(repository, base),
    head: await commitOf(repository, head ?? "HEAD"),
  };
  const { ref: evidenceRef } = await findEvidenceBranch(root);
  const change = await gatherChange(repository, {
    ...commits,
    evidenceRef,
    projects: projectsInClone(root, env, false),
    now,
    central: (own) => withCentral(own, root, env, now).central,
  });
  return {
    result: evaluateGate({ ...change, heldOut, now }),
    uncommitted: (head ?? "HEAD") === "HEAD" ? await uncommittedFiles(root) : [],
  };
}

async function commitOf(repository: Repository, ref: string): Promise<string> {
  const commit = await repository.resolve(ref);
  if (commit !== undefined) return commit;
  throw new ThymusError(
    `"${ref}" names no commit here.`,
    'Check it with "git branch --all", or run "git fetch".',
  );
}

async function uncommittedFiles(root: string): Promise<string[]> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  const entries = await git(root, status, { env: { GIT_OPTIONAL_LOCKS: "0" } });
  return entries
    .split("\0")
    .map((entry) => entry.slice("XY ".length))
    .filter(isGoverned);
}
