/** The one way to change a file that belongs to a person. */
import * as fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf, ThymusError, unlessMissing, unlessRefused } from "../core/base/errors.ts";
import { replaceFile, writerOfDraft } from "./replace-file.ts";
import { isRunning } from "./running.ts";

/** Gives a file's new content from what it holds now. Undefined stands for no file, on both sides. */
export type FileRewrite = (now: Buffer | undefined) => string | Uint8Array | undefined;

export interface FileModes {
  /** For a new file. One that exists keeps its own. */
  mode?: number;
  /** Default: as it is. */
  executable?: boolean;
}

const READ_ONLY = "it is read-only";
const REASONS: Record<string, string> = {
  EROFS: READ_ONLY,
  EACCES: "this user may not write there",
  EPERM: "this user may not write there",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
};

/** Changes a file, whole or not at all, from what it holds at this moment. Links to it, its mode and its owner stay. */
export function changeUserFile(file: string, change: FileRewrite, modes: FileModes = {}): void {
  const refusal = (reason: string, cause?: unknown): ThymusError =>
    new ThymusError(
      `${file} cannot be changed: ${reason}.`,
      "It was left as it is. Fix that, and run the command again to finish it.",
      { cause },
    );
  try {
    const target = targetOf(file);
    removeDeadDrafts(path.dirname(target));
    const stats = unlessMissing(() => fs.statSync(target));
    const now = stats && fs.readFileSync(target);
    const after = change(now);
    const mode = withExecutable((stats?.mode ?? modes.mode ?? 0o666) & 0o777, modes.executable);
    const bytes = typeof after === "string" ? Buffer.from(after) : after;
    if (bytes && stats ? now?.equals(bytes) && mode === (stats.mode & 0o777) : !bytes && !stats) return;
    // A rename would succeed all the same, against the wish of whoever made it so.
    if (stats && (stats.mode & 0o222) === 0) throw refusal(READ_ONLY);
    if (!bytes) return fs.rmSync(target);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    replaceFile(target, bytes, mode, true, (draft) => {
      if (!stats) return;
      fs.chmodSync(draft, mode);
      unlessRefused(() => fs.chownSync(draft, stats.uid, stats.gid));
    });
  } catch (thrown) {
    const code = codeOf(thrown);
    throw code === undefined ? thrown : refusal(REASONS[code] ?? messageOf(thrown), thrown);
  }
}

/** Follows links to the file that a write would reach, whether or not it exists yet. */
export function targetOf(file: string): string {
  const real = unlessMissing(() => fs.realpathSync.native(file));
  if (real !== undefined) return real;
  const folder = targetOf(path.dirname(file));
  const link = unlessMissing(() => fs.readlinkSync(file));
  return link === undefined ? path.join(folder, path.basename(file)) : targetOf(path.resolve(folder, link));
}

function withExecutable(mode: number, executable: boolean | undefined): number {
  if (executable === undefined || executable === ((mode & 0o100) !== 0)) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

function removeDeadDrafts(folder: string): void {
  for (const name of unlessMissing(() => fs.readdirSync(folder)) ?? []) {
    const writer = writerOfDraft(name);
    if (writer !== undefined && !isRunning(writer)) fs.rmSync(path.join(folder, name), { force: true });
  }
}
