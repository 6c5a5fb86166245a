/** Finds a checkout from Git's files alone: starting Git would cost the hook more than all its other work. */
import { existsSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { unlessMissing } from "../core/base/errors.ts";
import { listFolder, readText } from "./private-files.ts";

export interface Checkout {
  root: string;
  /** The real path of the Git folder that all of the clone's worktrees share. */
  gitDir: string;
}

/** Lists the checkouts that hold a folder: its own and, while that is a submodule, the one around it. */
export function checkoutsAround(folder: string): Checkout[] {
  const checkouts: Checkout[] = [];
  const start = existsSync(folder) ? folder : existingPartOf(path.resolve(folder));
  for (let root = realPathOf(start); ; root = path.dirname(root)) {
    const gitDir = gitDirAt(root);
    if (gitDir !== undefined) {
      const inner = checkouts.at(-1);
      if (inner && !isSubmodule(inner, { root, gitDir })) return checkouts;
      checkouts.push({ root, gitDir });
    }
    if (root === path.dirname(root)) return checkouts;
  }
}

/** Finds the folder with a checkout's own `HEAD` and index, which for a linked worktree is not the shared one. */
export function ownGitDirOf(root: string): string {
  const entry = path.join(root, ".git");
  if (!statSync(entry, { throwIfNoEntry: false })?.isFile()) return entry;
  return path.resolve(root, /^gitdir: (.+)/.exec(readText(entry) ?? "")?.[1] ?? ".git");
}

/** A submodule that was cloned before it was added keeps a Git folder of its own. */
function isSubmodule(inner: Checkout, outer: Checkout): boolean {
  if (inner.gitDir.startsWith(outer.gitDir + path.sep)) return true;
  const listed =
    readText(path.join(outer.root, ".gitmodules"))?.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm) ?? [];
  return Array.from(listed).some(([, name = ""]) => path.resolve(outer.root, name) === inner.root);
}

function gitDirAt(root: string): string | undefined {
  const entry = path.join(root, ".git");
  if (!existsSync(entry)) return undefined;
  if (statSync(entry).isDirectory()) return realPathOf(entry);
  const own = ownGitDirOf(root);
  if (own === entry) return undefined;
  return realPathOf(path.resolve(own, readText(path.join(own, "commondir"))?.trim() ?? "."));
}

/** Returns the root of the clone's main checkout. For a bare repository or a submodule, that is this one. */
export function mainCheckoutOf({ root, gitDir }: Checkout): string {
  return path.basename(gitDir) === ".git" ? path.dirname(gitDir) : root;
}

/** Finds the list of a Git folder's reftables, if it keeps its refs in those. */
export function reftableOf(gitDir: string): string | undefined {
  const list = path.join(gitDir, "reftable/tables.list");
  return existsSync(list) ? list : undefined;
}

export const configOf = (gitDir: string): string => readText(path.join(gitDir, "config")) ?? "";

const marksIn = (gitDir: string): string =>
  configOf(gitDir)
    .match(/^\[thymus\][^[]*/gm)
    ?.join("") ?? "";

/** Tells whether Git's config has the mark of enrolment, which outlasts a removed state folder. */
export function wasEnrolled({ gitDir }: Checkout): boolean {
  return /\senrolled\b/.test(marksIn(gitDir));
}

/** Reads the ids that enrolment left in a clone's Git config. A container that shares the clone adds its own. */
export function markedIds(gitDir: string): string[] {
  return Array.from(marksIn(gitDir).matchAll(/\sid\s*=\s*([\da-f]{16})\b/g), ([, id = ""]) => id);
}

/** Returns what tells a folder from a later one at its path, and stays the same when it is renamed. */
export function inodeOf(folder: string): string | undefined {
  const stats = unlessMissing(() => statSync(folder));
  return stats && `${stats.ino} ${stats.birthtimeMs}`;
}

/** Tells whether Git found, when the clone was made, that its disk ignores case. The last setting stands. */
export function ignoresCase({ gitDir }: Checkout): boolean {
  const setting = configOf(gitDir)
    .toLowerCase()
    .split("\n")
    .findLast((line) => line.trimStart().startsWith("ignorecase"));
  return setting !== undefined && /^[^=]*$|=\s*"?(true|yes|on|1)\b/.test(setting);
}

/** Lists the roots of all of a clone's worktrees, the main one included. */
export function worktreesOf(gitDir: string): string[] {
  const folder = path.join(gitDir, "worktrees");
  const linked = (existsSync(folder) ? listFolder(folder) : []).flatMap((name) => {
    const entry = readText(path.join(folder, name, "gitdir"))?.trim();
    return entry ? [path.dirname(path.resolve(folder, name, entry))] : [];
  });
  return path.basename(gitDir) === ".git" ? [path.dirname(gitDir), ...linked] : linked;
}

/** Resolves a path, following links as far as it exists. */
export function realPathOf(file: string): string {
  const absolute = path.resolve(file);
  if (existsSync(absolute)) return realpathSync.native(absolute);
  const known = existingPartOf(absolute);
  return path.join(realpathSync.native(known), absolute.slice(known.length));
}

/** From the top down, so that the work is bounded by what is on disk and not by the path. */
function existingPartOf(absolute: string): string {
  let known = path.parse(absolute).root;
  for (const name of absolute.slice(known.length).split(path.sep)) {
    if (!existsSync(path.join(known, name))) break;
    known = path.join(known, name);
  }
  return known;
}
