/** The merged default branch and what it holds, as facts. */
import { LIST_SETTINGS, ownRemoteIn, remotesIn } from "../git/own-remote.ts";
import { type Clone, findEnrolment, isEnrolled, MERGED_REF, mirrorOf } from "./clone.ts";
import type { GuardedGit } from "./guarded-git.ts";

/** Names the default branch, if that is known. */
export function defaultBranchOf(clone: Clone, git: GuardedGit): string | undefined {
  return findEnrolment(clone)?.branch ?? remoteHeadOf(clone, git)?.branch;
}

/** Tells whether it holds a path from the root, if Git can say. The mirror answers, because an agent can move the clone's own refs. */
export function isOnDefaultBranch(clone: Clone, git: GuardedGit, name: string): boolean | undefined {
  const [before, ref] = isEnrolled(clone)
    ? [[`--git-dir=${mirrorOf(clone)}`], MERGED_REF]
    : [[], remoteHeadOf(clone, git)?.ref];
  if (ref === undefined) return undefined;
  const list = [...before, "ls-tree", "--full-tree", ref, "--", name || "."];
  const listed = git(clone.root, list, { env: { GIT_LITERAL_PATHSPECS: "1" } });
  return listed && listed.length > 0;
}

/** In a clone that is not enrolled, where only `explain` asks, this stands for the merged default branch. */
function remoteHeadOf({ root }: Clone, git: GuardedGit): { ref: string; branch: string } | undefined {
  const ask = (args: string[]): string => git(root, args)?.toString() ?? "";
  const settings = ask(LIST_SETTINGS);
  const heads = remotesIn(settings).map(({ name }) => {
    const prefix = `refs/remotes/${name}/`;
    const ref = ask(["symbolic-ref", "--quiet", `${prefix}HEAD`]).trim();
    return ref ? { name, ref, branch: ref.slice(prefix.length) } : undefined;
  });
  const own = ownRemoteIn(
    settings,
    heads.map((head) => head?.branch),
  );
  return heads.find((head) => head?.name === own?.name);
}
