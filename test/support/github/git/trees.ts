import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Refusal } from "../refusal.ts";
import { MODES, type ObjectStore, type TreeEntry } from "./objects.ts";

/** New content by path. Null deletes a file or a whole folder. */
export type Edits = Record<
  string,
  string | Uint8Array | null | { symlink: string } | { submodule: string } | { executable: string }
>;

export interface Change {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

export function editTree(objects: ObjectStore, tree: string | undefined, edits: Edits) {
  const entryOf = (edit: Edits[string]): TreeEntry | undefined => {
    if (edit === null) return undefined;
    if (typeof edit === "string" || edit instanceof Uint8Array) {
      return { mode: MODES.file, sha: objects.writeBlob(edit) };
    }
    if ("submodule" in edit) return { mode: MODES.submodule, sha: edit.submodule };
    if ("symlink" in edit) return { mode: MODES.symlink, sha: objects.writeBlob(edit.symlink) };
    return { mode: MODES.executable, sha: objects.writeBlob(edit.executable) };
  };
  const changes = Object.entries(edits).map(([path, edit]) => ({ path, after: entryOf(edit) }));
  return applyChanges(objects, tree, changes);
}

export function applyChanges(objects: ObjectStore, tree: string | undefined, changes: Change[]): string {
  const entries = new Map(tree === undefined ? [] : objects.tree(tree));
  const below = new Map<string, Change[]>();
  for (const { path, after } of changes) {
    const [name, ...rest] = path.split("/");
    if (rest.length > 0) {
      if (!below.has(name)) below.set(name, []);
      below.get(name)!.push({ path: rest.join("/"), after });
    } else if (after) entries.set(name, after);
    else entries.delete(name);
  }
  for (const [name, nested] of below) {
    const sha = applyChanges(objects, folderOf(entries.get(name)), nested);
    if (objects.tree(sha).size > 0) entries.set(name, { mode: MODES.tree, sha });
    else if (folderOf(entries.get(name))) entries.delete(name);
  }
  return objects.writeTree(entries);
}

export function entryAt(objects: ObjectStore, tree: string, path: string) {
  let entry: TreeEntry | undefined = { mode: MODES.tree, sha: tree };
  for (const name of path.split("/").filter(Boolean)) {
    entry = entry?.mode === MODES.tree ? objects.tree(entry.sha).get(name) : undefined;
  }
  return entry;
}

export function* walkTree(
  objects: ObjectStore,
  tree: string,
  prefix = "",
): Generator<TreeEntry & { path: string }> {
  for (const [name, entry] of objects.tree(tree)) {
    yield { path: prefix + name, ...entry };
    if (entry.mode === MODES.tree) yield* walkTree(objects, entry.sha, `${prefix}${name}/`);
  }
}

/** The files that differ. A rename shows as a removal and an addition. */
export function diffTrees(objects: ObjectStore, from?: string, to?: string, prefix = ""): Change[] {
  if (from === to) return [];
  const [old, now] = [from, to].map((sha) => (sha ? objects.tree(sha) : new Map<string, TreeEntry>()));
  return [...new Set([...old.keys(), ...now.keys()])].sort().flatMap((name) => {
    const nested = diffTrees(objects, folderOf(old.get(name)), folderOf(now.get(name)), `${prefix}${name}/`);
    const [before, after] = [old.get(name), now.get(name)].map((each) => (folderOf(each) ? undefined : each));
    return sameEntry(before, after) ? nested : [{ path: prefix + name, before, after }, ...nested];
  });
}

/** A three-way merge. Throws a `Refusal` on a conflict. */
export function mergeTrees(objects: ObjectStore, base: string | undefined, ours: string, theirs: string) {
  const changes = diffTrees(objects, base, theirs).map(({ path, before, after }) => {
    const current = entryAt(objects, ours, path);
    if (sameEntry(current, before) || sameEntry(current, after)) return { path, after };
    const plain = [current, before, after].every((entry) => entry?.mode === MODES.file);
    const merged = plain && mergeLines([current!, before!, after!].map(({ sha }) => objects.blob(sha)));
    if (!merged) throw new Refusal(409, `Merge conflict in ${path}`);
    return { path, after: { mode: MODES.file, sha: objects.writeBlob(merged) } };
  });
  return applyChanges(objects, ours, changes);
}

function mergeLines(versions: Buffer[]) {
  const dir = mkdtempSync(path.join(tmpdir(), "thymus-merge-"));
  try {
    const names = ["ours", "base", "theirs"];
    names.forEach((name, index) => writeFileSync(path.join(dir, name), versions[index]));
    const { status, stdout } = spawnSync("git", ["merge-file", "--stdout", ...names], { cwd: dir });
    return status === 0 ? stdout : undefined;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export function sameEntry(a: TreeEntry | undefined, b: TreeEntry | undefined) {
  return a?.sha === b?.sha && a?.mode === b?.mode;
}

function folderOf(entry: TreeEntry | undefined) {
  return entry?.mode === MODES.tree ? entry.sha : undefined;
}
