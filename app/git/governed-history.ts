/** The default branch's governed commits, each as its difference from the one before, so that the cost is linear. */
import type { GovernedCommit } from "../core/gate/passage.ts";
import { AGENT_CONTENT_FOLDERS, AGENT_SETTINGS_FILES } from "../core/records/agent-files.ts";
import { type FileEdits, type Files, ROOT, type TreeFile } from "../core/records/files.ts";
import { GOVERNED_PATHS, isGoverned } from "../core/records/layout.ts";
import { blobReader } from "./blobs.ts";
import { git, type GitPlace } from "./run.ts";
import { listTreeChanges, measureEntries, type TreeChange } from "./tree-changes.ts";

const PATHS = [...GOVERNED_PATHS, ...AGENT_CONTENT_FOLDERS, ...AGENT_SETTINGS_FILES];

export interface ListedCommit extends GovernedCommit {
  change: TreeChange;
}

/** Lists the governed commits from the one that added `.thymus/`, oldest first, and reads no file. */
export async function listGovernedCommits(dir: GitPlace, tip: string): Promise<ListedCommit[]> {
  const format = "--format=%H%x00%ct%x00%P%x00%an%x00%s";
  const output = await git(dir, ["rev-list", "--first-parent", "--reverse", format, tip, "--", ...PATHS]);
  const rows = output.split("\n").flatMap((line) => (line.includes("\0") ? [line.split("\0")] : []));
  const pairs = rows.map(([sha = "", , parents = ""]) => [sha, ...parents.split(" ", 1).filter(Boolean)]);
  const changes = await listTreeChanges(dir, pairs, PATHS);
  const commits: ListedCommit[] = [];
  for (const [index, [sha = "", seconds, , author = "", subject = ""]] of rows.entries()) {
    const change = changes[index] as TreeChange;
    const paths = [...change.removed, ...change.written.map(({ path }) => path)].filter(isGoverned).sort();
    const previous = commits.at(-1);
    if (previous ? paths.length === 0 : !paths.some((path) => path.startsWith(`${ROOT}/`))) continue;
    commits.push({ sha, time: Number(seconds) * 1000, subject, author, paths, adopts: !previous, change });
  }
  return commits;
}

/** Lists a branch's commits along first parents, newest first. */
export async function listFirstParents(dir: GitPlace, tip: string): Promise<string[]> {
  return (await git(dir, ["rev-list", "--first-parent", tip])).split("\n");
}

/** Loads each file below `folder` as it was first written, whether or not a later commit changed or removed it. */
export async function loadFirstVersions(dir: GitPlace, tip: string, folder: string): Promise<Files> {
  const listed = await git(dir, ["rev-list", "--first-parent", "--reverse", "--parents", tip, "--", folder]);
  const pairs = listed.split("\n").flatMap((line) => (line ? [line.split(" ", 2)] : []));
  const changes = await listTreeChanges(dir, pairs, [folder]);
  const files = new Map<string, TreeFile>();
  for (const edits of await loadEdits(dir, changes, [folder])) {
    for (const [path, file] of edits) if (file && !files.has(path)) files.set(path, file);
  }
  return files;
}

/** Loads what each commit did to the files at or below `paths`. */
export async function loadEdits(
  dir: GitPlace,
  changes: readonly TreeChange[],
  paths: readonly string[],
): Promise<FileEdits[]> {
  const isWanted = (file: string): boolean => paths.some((each) => `${file}/`.startsWith(`${each}/`));
  const written = changes.map((change) => change.written.filter(({ path }) => isWanted(path)));
  const listing = written.flat();
  await measureEntries(dir, listing);
  const readBlob = blobReader(dir);
  const files = listing
    .map(({ path: _path, ...entry }, index): TreeFile => ({
      ...entry,
      read: () => (entry.mode === "submodule" ? new Uint8Array() : readBlob(listing, index)),
    }))
    .values();
  return changes.map(
    (change, index) =>
      new Map<string, TreeFile | null>([
        ...change.removed.filter(isWanted).map((path) => [path, null] as const),
        ...(written[index] ?? []).map(({ path }) => [path, files.next().value as TreeFile] as const),
      ]),
  );
}
