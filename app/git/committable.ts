/** What Git would and would not commit of a checkout. */
import path from "node:path";
import { ThymusError } from "../core/base/errors.ts";
import type { Files } from "../core/records/files.ts";
import { openRepository } from "./local-repository.ts";
import { GIT_MODES } from "./modes.ts";
import { git, gitSync, runGit, tryGit } from "./run.ts";

const namesIn = (output: string): string[] => output.split("\0").filter(Boolean);

export async function isSet(root: string, key: string, byDefault = false): Promise<boolean> {
  return ((await tryGit(root, ["config", "--type=bool", key])) ?? String(byDefault)) === "true";
}

/**
 * Finds which of the paths `git add` would leave out, each with the `file:line` that says so. They need not exist. With
 * `folder`, they are from that folder, which may be anywhere, and its own ignore files count instead of the checkout's.
 */
export async function findIgnored(
  root: string,
  paths: readonly string[],
  folder?: string,
): Promise<Map<string, string>> {
  const elsewhere = folder && {
    GIT_DIR: await git(root, ["rev-parse", "--absolute-git-dir"]),
    GIT_WORK_TREE: folder,
  };
  const check = ["check-ignore", "--verbose", "-z", "--stdin", ...(folder ? ["--no-index"] : [])];
  // The command takes no literal paths, and "./" keeps a name from being read as a pattern's prefix.
  const { exit, stdout, stderr } = await runGit(folder ?? root, check, {
    env: { GIT_LITERAL_PATHSPECS: "0", ...elsewhere },
    input: paths.map((name) => `./${name}\0`).join(""),
  });
  if (exit !== 0 && exit !== 1) {
    throw new ThymusError(
      `git check-ignore failed: ${stderr}`,
      "Fix what Git reports, then run the command again.",
    );
  }
  const matches = [...stdout.toString().matchAll(/([^\0]*)\0(\d*)\0([^\0]*)\0\.\/([^\0]*)\0/g)];
  return new Map(
    matches
      .filter(([, , , pattern]) => !pattern?.startsWith("!"))
      .map(([, file, line, , name = ""]) => [name, `${file}:${line}`]),
  );
}

/** Lists the files that are tracked, or that `git add` would take. */
export async function listCommittable(root: string): Promise<string[]> {
  return namesIn(await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
}

/** Leaves out the files that Git ignores. Those that are `known` to another branch are tracked, and stay. */
export async function withoutIgnored(root: string, files: Files, known: Files): Promise<Files> {
  const ignored = await findIgnored(root, [...files.keys()]);
  return new Map([...files].filter(([name]) => known.has(name) || !ignored.has(name)));
}

/** Finds which of the paths Git stores through a filter, such as `lfs`, each with that filter. */
export async function findFiltered(root: string, paths: readonly string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const output = await git(root, ["check-attr", "-z", "--stdin", "filter"], {
    input: `${paths.join("\0")}\0`,
  });
  const found = Array.from(
    output.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g),
    ([, name = "", value = ""]) => [name, value] as const,
  );
  return new Map(found.filter(([, value]) => !["unspecified", "unset", "set"].includes(value)));
}

/**
 * Finds what `git add` would make of a folder: the files that it ignores, and, where it trusts no modes on disk, the
 * only ones that are executable. Outside a checkout it would leave all as it is.
 */
export function findAddable(
  root: string,
  folder: string,
): { ignored: Set<string>; executable?: Set<string> } {
  const ask = (...args: string[]): string => gitSync(root, args, "").toString();
  let ignored: Set<string>;
  try {
    ignored = new Set(
      namesIn(ask("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", folder)),
    );
  } catch {
    return { ignored: new Set() };
  }
  if (ask("config", "--type=bool", "--default=true", "core.fileMode").trim() === "true") return { ignored };
  const staged = namesIn(ask("ls-files", "-z", "--stage", "--", folder));
  const executable = staged.filter((entry) => entry.startsWith(GIT_MODES.executable));
  return { ignored, executable: new Set(executable.map((entry) => entry.slice(entry.indexOf("\t") + 1))) };
}

/** Makes the next `git add --all` or `git commit --all` take these files, although Git ignores them. */
export async function markForAdding(root: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const add = ["add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(root, add, { input: paths.join("\0") });
}

/** Reads the tracked files at or below `paths` that a sparse checkout keeps off the disk. */
export async function readSparseFiles(root: string, paths: readonly string[]): Promise<Files> {
  const listed = namesIn(await git(root, ["ls-files", "-t", "-z", "--", ...paths]));
  const names = listed.filter((entry) => entry.startsWith("S ")).map((entry) => entry.slice(2));
  if (names.length === 0) return new Map();
  const files = await openRepository(root).readFiles("HEAD", paths);
  return new Map([...files].filter(([name]) => names.includes(name)));
}

/** Tells whether a sparse checkout keeps a folder at its top off the disk. Outside a checkout the answer is no. */
export function isLeftOut(cwd: string, folder: string): boolean {
  try {
    const list = ["--no-literal-pathspecs", "ls-files", "-t", "--", `:/${folder}`];
    return /^S /m.test(gitSync(cwd, list, "").toString());
  } catch {
    return false;
  }
}

/** Selects the paths that lie outside the folders of a sparse checkout, where `git add` takes nothing. */
export async function outsideSparseFolders(root: string, paths: readonly string[]): Promise<string[]> {
  if (!(await isSet(root, "core.sparseCheckout")) || !(await isSet(root, "core.sparseCheckoutCone")))
    return [];
  const folders = (await git(root, ["sparse-checkout", "list"])).split("\n").map((each) => `${each}/`);
  return paths.filter((name) => {
    const parent = `${path.posix.dirname(name)}/`;
    return parent !== "./" && !folders.some((each) => parent.startsWith(each) || each.startsWith(parent));
  });
}

/** Selects the paths that hold something which no commit does, staged or not. */
export async function uncommittedAmong(root: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored"];
  const output = await git(root, [...status, "--", ...paths], { env: { GIT_OPTIONAL_LOCKS: "0" } });
  return namesIn(output).map((entry) => entry.slice(3));
}

/** Selects the paths whose staged version is neither the committed one nor the one on disk. */
export async function stagedApartAmong(root: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"];
  const output = await git(root, [...status, "--", ...paths], { env: { GIT_OPTIONAL_LOCKS: "0" } });
  return namesIn(output)
    .filter((entry) => /^[^ D][^ ]/.test(entry))
    .map((entry) => entry.slice(3));
}
