/** How each commit of a series differs from the one before, in two Git processes however long the series is. */
import { unique } from "../core/base/collections.ts";
import type { TreeFile } from "../core/records/files.ts";
import { modeOf } from "./modes.ts";
import { git, type GitPlace } from "./run.ts";

export interface TreeEntry extends Omit<TreeFile, "read"> {
  path: string;
}

export interface TreeChange {
  removed: string[];
  written: TreeEntry[];
}

/** Loads one change for each commit after the first. They are full ids, and need not be each other's parents. */
export async function loadTreeChanges(
  dir: GitPlace,
  commits: readonly string[],
  paths: readonly string[],
): Promise<TreeChange[]> {
  const pairs = commits.slice(1).map((commit, index) => [commit, commits[index] as string]);
  const changes = await listTreeChanges(dir, pairs, paths);
  await measureEntries(
    dir,
    changes.flatMap(({ written }) => written),
  );
  return changes;
}

/** Lists how each pair's first commit differs from its second, or else from nothing. No file is read, so sizes are 0. */
export async function listTreeChanges(
  dir: GitPlace,
  pairs: readonly (readonly string[])[],
  paths: readonly string[],
): Promise<TreeChange[]> {
  if (pairs.length === 0) return [];
  const raw = [
    "--stdin",
    "--always",
    "--root",
    "-r",
    "-z",
    "--raw",
    "--no-renames",
    "--ignore-submodules=none",
  ];
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  return parseChanges(await git(dir, ["diff-tree", ...raw, "--", ...paths], { input }));
}

/** Fills in the entries' sizes. */
export async function measureEntries(dir: GitPlace, entries: readonly TreeEntry[]): Promise<void> {
  const blobs = entries.filter(({ mode }) => mode !== "submodule");
  if (blobs.length === 0) return;
  const input = unique(blobs.map(({ oid }) => `${oid}\n`)).join("");
  const listed = await git(dir, ["cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer"], {
    input,
  });
  const sizes = new Map(listed.split("\n").map((line) => line.split(" ") as [string, string]));
  for (const blob of blobs) blob.size = Number(sizes.get(blob.oid)) || 0;
}

/** A commit's id begins each change. Each file is then `:MODE MODE OID OID STATUS`, followed by its path. */
function parseChanges(output: string): TreeChange[] {
  const changes: TreeChange[] = [];
  const fields = output.split("\0").filter(Boolean).values();
  for (const field of fields) {
    if (!field.startsWith(":")) {
      changes.push({ removed: [], written: [] });
      continue;
    }
    const [, mode = "", , oid = "", status] = field.split(" ");
    const [path, change] = [fields.next().value as string, changes.at(-1) as TreeChange];
    if (status === "D") change.removed.push(path);
    else change.written.push({ path, mode: modeOf(mode), oid, size: 0 });
  }
  return changes;
}
