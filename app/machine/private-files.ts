/** Files of the state folder: private to the user, and whole or absent however a writer dies. */
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { codeOf, unlessMissing } from "../core/base/errors.ts";
import { isObject, parseJson } from "../core/base/json.ts";
import type { Instant } from "../core/base/time.ts";
import { replaceFile } from "../disk/replace-file.ts";

/** The format of every file in the state folder. */
export const STATE_FORMAT = 1;

export interface Stored {
  format: typeof STATE_FORMAT;
}

export function ensureFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Runs a write, making the file's folder only if that proves to be missing. */
export function inFolderOf<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (thrown) {
    if (codeOf(thrown) !== "ENOENT") throw thrown;
    ensureFolder(path.dirname(file));
    return write();
  }
}

export function writeAtomically(file: string, data: string | Uint8Array, mode = 0o600, flush = true): void {
  inFolderOf(file, () => replaceFile(file, data, mode, flush));
}

/** Reads a file as text. Returns undefined when there is no such file. */
export function readText(file: string): string | undefined {
  return unlessMissing(() => readFileSync(file, "utf8"));
}

/** Finds when a file was last changed. Returns 0 when there is no such file. */
export function changedAt(file: string): Instant {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

export function listFolder(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder))?.sort() ?? [];
}

/** Loads a stored value. Returns undefined when the file is missing, damaged or of another format. */
export function loadStored<T extends Stored>(file: string): T | undefined {
  const value = parseJson(readText(file) ?? "null");
  return isObject(value) && value.format === STATE_FORMAT ? (value as unknown as T) : undefined;
}

export function saveStored<T extends Stored>(
  file: string,
  value: Omit<T, "format">,
  { flush = true } = {},
): void {
  writeAtomically(file, `${JSON.stringify({ format: STATE_FORMAT, ...value })}\n`, 0o600, flush);
}

export function removeOlderThan(folder: string, time: Instant, chosen = (_name: string) => true): void {
  for (const name of listFolder(folder).filter(chosen)) {
    const file = path.join(folder, name);
    const changed = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? time;
    if (changed < time) rmSync(file, { recursive: true, force: true });
  }
}
