import { findRemote, guessDefaultBranch, type Remote } from "../git/remote.ts";
import { findClone, findEnrolment } from "./clone.ts";

/**
 * Finds a checkout's default branch without the network: the one that `install` pinned, or else a guess. `ref` holds it
 * as last fetched, and is the local branch where there is no remote.
 */
export async function findDefaultBranch(
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<{ remote: Remote | undefined; branch: string; ref: string }> {
  const remote = await findRemote(root);
  const clone = findClone(env, root);
  const branch = (clone && findEnrolment(clone)?.branch) ?? (await guessDefaultBranch(root, remote));
  return { remote, branch, ref: remote ? `refs/remotes/${remote.name}/${branch}` : `refs/heads/${branch}` };
}
