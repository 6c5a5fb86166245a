import { sameFile } from "../../core/records/files.ts";
import { ENFORCED_PATHS } from "../../core/records/layout.ts";
import { openRepository } from "../../git/local-repository.ts";
import { findRemote } from "../../git/remote.ts";
import type { Clone } from "../../machine/clone.ts";
import { readMirror } from "../../machine/mirror.ts";
import type { Refreshed } from "./refresh-policy.ts";

/** Adds what is unpushed, unless the fetch failed: the remote may then have it already. */
export async function withUnpushed(clone: Clone, refreshed: Refreshed): Promise<Refreshed> {
  if (refreshed.error) return refreshed;
  return { ...refreshed, unpushed: await findUnpushedPolicy(clone, refreshed.branch) };
}

/**
 * Lists the policy's files that the local default branch has changed, and the remote has not taken. A person who merged
 * at their own keyboard expects these to be in force.
 */
export async function findUnpushedPolicy(clone: Clone, branch: string): Promise<string[]> {
  const repository = openRepository(clone.root);
  const remote = await findRemote(clone.root);
  const tip = await repository.resolve(`refs/heads/${branch}`);
  if (!remote || tip === undefined) return [];
  const merged = await readMirror(clone);
  if (!merged) return [...(await repository.readFiles(tip, ENFORCED_PATHS)).keys()];
  // A clone that is only behind differs from the mirror too, so the change must be in a commit of its own.
  const pushed = (await repository.resolve(`refs/remotes/${remote.name}/${branch}`)) ?? merged.commit;
  const changed = new Set(await repository.changedPaths(pushed, tip));
  if (changed.size === 0) return [];
  const local = await repository.readFiles(tip, ENFORCED_PATHS);
  return [...changed].filter((path) => !sameFile(local.get(path), merged.files.get(path)));
}
