import { GOVERNED_PATHS } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { type Branch, listBranches } from "../../git/branches.ts";
import { openRepository } from "../../git/local-repository.ts";

export const BRANCH_PREFIX = "thymus/";

/** The most proposals that `capture` reads. Older ones are taken to be abandoned. */
const MAX_PENDING = 20;

export function branchFor(name: string): string {
  return BRANCH_PREFIX + name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-");
}

/** Lists thymus's own branches, here and as last fetched, newest first. */
export function loadProposalBranches(root: string, notIn?: string): Promise<Branch[]> {
  return listBranches(root, [`refs/heads/${BRANCH_PREFIX}*`, `refs/remotes/*/${BRANCH_PREFIX}*`], notIn);
}

/** Lists what those branches are named after: an incident's id, for the branch that holds its fix. */
export async function loadProposalNames(root: string): Promise<string[]> {
  return (await loadProposalBranches(root)).map(({ name }) => name.slice(BRANCH_PREFIX.length));
}

/** Loads the proposed fixes that this checkout lacks. `propose` moved their incidents and constraints to branches. */
export async function loadPendingFixes(
  root: string,
  here: Snapshot,
): Promise<{ branch: string; snapshot: Snapshot }[]> {
  const repository = openRepository(root);
  const arrived = new Set([...here.incidents.keys()].map(branchFor));
  const branches = (await loadProposalBranches(root, "HEAD"))
    .filter(({ name }) => name.startsWith(branchFor("inc-")) && !arrived.has(name))
    .slice(0, MAX_PENDING);
  const pending = [];
  for (const { name, commit } of branches) {
    pending.push({
      branch: name,
      snapshot: parseSnapshot(await repository.readFiles(commit, GOVERNED_PATHS)),
    });
  }
  return pending;
}
