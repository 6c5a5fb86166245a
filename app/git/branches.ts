/** Branches of a clone: listing, making and pushing them. */
import { type Remote, UNATTENDED } from "./remote.ts";
import { git, tryGit } from "./run.ts";

export interface Branch {
  name: string;
  commit: string;
}

/** Lists the branches whose full refs match the patterns, newest first. `notIn` leaves out those merged into it. */
export async function listBranches(dir: string, patterns: string[], notIn?: string): Promise<Branch[]> {
  const options = ["--sort=-committerdate", "--format=%(objectname) %(refname)"];
  if (notIn) options.push(`--no-merged=${notIn}`);
  const lines = ((await tryGit(dir, ["for-each-ref", ...options, ...patterns])) ?? "").split("\n");
  return lines.filter(Boolean).map((line) => {
    const [commit = "", ref = ""] = line.split(" ");
    return { name: ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""), commit };
  });
}

export async function createBranch(dir: string, { name, commit }: Branch): Promise<void> {
  await git(dir, ["branch", "--no-track", "--", name, commit]);
}

/** Moves a branch to a later commit. Git refuses one that is checked out, or that would lose a commit. */
export async function advanceBranch(dir: string, { name, commit }: Branch): Promise<void> {
  await git(dir, [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    ".",
    `${commit}:refs/heads/${name}`,
  ]);
}

export function tipOf(dir: string, branch: string): Promise<string> {
  return git(dir, ["rev-parse", "--verify", `refs/heads/${branch}`]);
}

/** Fetches one branch into its remote-tracking ref, whatever the clone's refspec. Tells whether the remote answered. */
export async function fetchBranch(dir: string, remote: Remote, branch: string): Promise<boolean> {
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote.name}/${branch}`;
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote.name, refspec];
  return (await tryGit(dir, fetch, UNATTENDED)) !== undefined;
}

export async function pushBranch(dir: string, remote: Remote, branch: string): Promise<void> {
  await git(
    dir,
    ["push", "--quiet", "--set-upstream", "--", remote.name, `refs/heads/${branch}`],
    UNATTENDED,
  );
}

export async function loadPathsBetween(dir: string, from: string, to: string): Promise<string[]> {
  return (await git(dir, ["diff-tree", "-r", "-z", "--name-only", from, to])).split("\0").filter(Boolean);
}

/** Reads the message of the oldest commit that `head` has and `base` lacks. */
export async function firstMessage(dir: string, base: string, head: string): Promise<string> {
  const first = (await git(dir, ["rev-list", head, `^${base}`])).split("\n").at(-1);
  return git(dir, ["show", "--no-patch", "--no-show-signature", "--format=%B", first || head]);
}
