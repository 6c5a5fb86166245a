import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, type Stats } from "node:fs";
import path from "node:path";
import { blobId } from "../core/base/digest.ts";
import { ThymusError, unlessMissing } from "../core/base/errors.ts";
import { type Edits, fileOf, type Files, ROOT, type TreeFile, withEdits } from "../core/records/files.ts";
import { writerOfDraft } from "../disk/replace-file.ts";
import { changeUserFile } from "../disk/user-file.ts";
import { causeOf, runGit } from "./run.ts";

/** Finds the root of the Git checkout that holds `cwd`. */
export async function findRoot(cwd: string): Promise<string> {
  const asked = await runGit(cwd, ["rev-parse", "--show-toplevel"], { env: { LC_ALL: "C" } });
  const root = asked.stdout.toString().replace(/\n$/, "");
  if (asked.exit === 0 && root) return path.resolve(root);
  if (!asked.stderr.includes("not a git repository (or any")) {
    const cure = /git config .*safe\.directory.*/.exec(asked.stderr)?.[0];
    throw new ThymusError(
      `Git will not work in ${cwd}: ${causeOf(asked)}`,
      cure ? `If you trust its owner, run: ${cure}` : "Fix what Git reports, then run the command again.",
    );
  }
  throw new ThymusError(`${cwd} is not in a Git repository.`, 'Change to one, or run "git init".');
}

/** Finds the nearest folder at or above `cwd` that has a `.thymus/`, looking no further than its checkout. */
export function findRecordsRoot(cwd: string): string | undefined {
  for (let dir = path.resolve(cwd); ; dir = path.dirname(dir)) {
    if (statOf(path.join(dir, ROOT))) return dir;
    if (statOf(path.join(dir, ".git")) || dir === path.dirname(dir)) return undefined;
  }
}

/** Reads the files on disk at or below `paths`, tracked or not. Links are listed and never followed. */
export function readWorkingTree(root: string, paths: readonly string[] = [ROOT]): Files {
  const files = new Map<string, TreeFile>();
  const visit = (name: string): void => {
    const absolute = path.join(root, name);
    const stats = statOf(absolute);
    if (stats?.isSymbolicLink()) files.set(name, fileOf(readlinkSync(absolute), "symlink"));
    else if (stats?.isFile()) files.set(name, diskFile(absolute, stats));
    else if (stats?.isDirectory()) {
      const children = readdirSync(absolute).filter(
        (child) => child !== ".git" && child !== ".DS_Store" && writerOfDraft(child) === undefined,
      );
      for (const child of children.sort()) visit(path.posix.join(name, child));
    }
  };
  paths.forEach(visit);
  return files;
}

function diskFile(absolute: string, { mode, size }: Stats): TreeFile {
  let oid: string | undefined;
  return {
    mode: mode & 0o100 ? "executable" : "file",
    size,
    get oid() {
      return (oid ??= blobId(readFileSync(absolute)));
    },
    read: () => readFileSync(absolute),
  };
}

/**
 * Writes each file in turn, whole or not at all, and never through a link or outside `root`. With `planned`, which are
 * the files that the edits were made from, it stops at a file that has changed since.
 */
export function applyEdits(root: string, edits: Edits, planned?: Files): void {
  const targets = new Map([...edits.keys()].map((name) => [name, insideOf(root, name)]));
  const present = readWorkingTree(root, [...edits.keys()]);
  const written = withEdits(present, edits);
  const link = [...targets.keys()].find((name) => written.has(name) && present.get(name)?.mode === "symlink");
  if (link !== undefined) {
    throw new ThymusError(`${link} is a link.`, "Replace it with a real file. Nothing was written.");
  }
  for (const [name, absolute] of targets) {
    const file = written.get(name);
    if (present.get(name)?.mode === "symlink") {
      rmSync(absolute);
      continue;
    }
    const change = (now: Buffer | undefined): Uint8Array | undefined => {
      if (!planned || planned.get(name)?.oid === (now && blobId(now))) return file?.read();
      throw new ThymusError(
        `${name} changed while thymus was at work.`,
        "It was left as it is. Run the command again.",
      );
    };
    changeUserFile(absolute, change, { executable: file && file.mode === "executable" });
  }
}

/** Reads the files into memory, so that they stay as they are now whatever becomes of them on disk. */
export function heldInMemory(files: Files): Files {
  return new Map([...files].map(([name, file]) => [name, fileOf(file.read(), file.mode)]));
}

function insideOf(root: string, name: string): string {
  const parts = name.split("/");
  const linked = parts.some(
    (_, depth) => depth > 0 && statOf(path.join(root, ...parts.slice(0, depth)))?.isSymbolicLink(),
  );
  if (linked || parts.includes("..")) {
    throw new ThymusError(
      `${name} could lead out of ${root}.`,
      "Replace the link on its way with a real folder.",
    );
  }
  return path.join(root, name);
}

function statOf(absolute: string): Stats | undefined {
  return unlessMissing(() => lstatSync(absolute, { throwIfNoEntry: false }));
}
