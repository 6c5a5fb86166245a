/** A clone made with `--filter=blob:none` fetches each file that it lacks when that is read, one request at a time. */
import { type Remote, UNATTENDED } from "./remote.ts";
import { git, tryGit } from "./run.ts";

/** Lists the ids of the files under `paths` that the clone lacks, in the latest `commits` that changed them. */
export async function missingFiles(
  dir: string,
  tip: string,
  paths: readonly string[],
  commits: number,
): Promise<string[]> {
  if (!(await isPartial(dir))) return [];
  const history = commits === 1 ? ["--no-walk", "--sparse"] : ["--first-parent", `--max-count=${commits}`];
  const listed = await git(dir, [
    "rev-list",
    "--objects",
    "--missing=print",
    ...history,
    tip,
    "--",
    ...paths,
  ]);
  return listed.match(/(?<=^\?)\w+/gm) ?? [];
}

async function isPartial(dir: string): Promise<boolean> {
  const keys = "^(remote\\..*\\.promisor|extensions\\.partialclone)$";
  return (await tryGit(dir, ["config", "--get-regexp", keys])) !== undefined;
}

/** Fetches files by their ids, in one request. Tells whether the remote gave them. */
export async function fetchFiles(dir: string, remote: Remote, ids: readonly string[]): Promise<boolean> {
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"];
  const fetch = [
    "-c",
    "fetch.negotiationAlgorithm=noop",
    "fetch",
    ...quietly,
    "--filter=blob:none",
    "--stdin",
    "--",
    remote.name,
  ];
  return (await tryGit(dir, fetch, { ...UNATTENDED, input: `${ids.join("\n")}\n` })) !== undefined;
}

/** Counts the latest commits to `folder` that can be read, before and after, without any of the missing files. */
export async function countReadable(
  dir: string,
  tip: string,
  folder: string,
  missing: readonly string[],
): Promise<number> {
  const commits = await git(dir, ["rev-list", "--first-parent", "--parents", tip, "--", folder]);
  const own = commits.split("\n").map((line) => `${line.split(" ", 2).join(" ")}\n`);
  const raw = ["--stdin", "--always", "--root", "-r", "--raw", "--no-renames"];
  const changes = await git(dir, ["diff-tree", ...raw, "--", folder], { input: own.join("") });
  const lacked = new Set(missing);
  const each = changes.split(/^\w+$/m).slice(1);
  const first = each.findIndex((change) => change.split(/\s/).some((word) => lacked.has(word)));
  return first < 0 ? each.length : first;
}
