/**
 * What the hook notes at each prompt, and when each session was last seen. Times here are those of files, so that they
 * compare with the times of the files in a checkout.
 */
import { closeSync, constants, fstatSync, openSync, rmSync, writeSync } from "node:fs";
import path from "node:path";
import type { Instant } from "../../core/base/time.ts";
import type { Clone } from "../clone.ts";
import { changedAt, inFolderOf, listFolder, loadStored, saveStored, type Stored } from "../private-files.ts";
import { fileKey } from "../state.ts";

export interface TurnNote extends Stored {
  /** When the session's first note was taken. */
  began: Instant;
  time: Instant;
  /** By root. A checkout that could not be read is missing. */
  checkouts: Record<string, CheckoutNote>;
  stashes: string[];
  /** The commits and stashes that the session made in earlier turns, of its own work alone. */
  own: string[];
}

export interface CheckoutNote {
  /** The dirty paths that are not the session's. */
  others: string[];
  /** Of those files, what a move leaves unchanged. */
  stamps: string[];
  /** The size of the reflog of `HEAD`. What follows happened in this turn. */
  reflogSize: number;
}

export const turnsFolder = (clone: Clone): string => path.join(clone.folder, "turns");
const fileOf = (clone: Clone, session: string, ending: string): string =>
  path.join(turnsFolder(clone), `${fileKey(session)}.${ending}`);

export function loadNote(clone: Clone, session: string): TurnNote | undefined {
  return loadStored<TurnNote>(fileOf(clone, session, "json"));
}

export function saveNote(clone: Clone, session: string, note: Omit<TurnNote, "format">): void {
  saveStored<TurnNote>(fileOf(clone, session, "json"), note, { flush: false });
}

export function forgetNote(clone: Clone, session: string): void {
  rmSync(fileOf(clone, session, "json"), { force: true });
}

function touch(file: string): Instant {
  // Truncating a file would make some file systems flush it.
  const descriptor = inFolderOf(file, () => openSync(file, constants.O_WRONLY | constants.O_CREAT, 0o600));
  try {
    writeSync(descriptor, "\n");
    return fstatSync(descriptor).mtimeMs;
  } finally {
    closeSync(descriptor);
  }
}

/** Names the file whose time is that of a session's latest call in a checkout. */
export function callMarkOf(clone: Clone, session: string, root: string): string {
  return fileOf(clone, session, fileKey(root));
}

/** Records that a session makes a call in a checkout. */
export function markCall(clone: Clone, session: string, root: string): void {
  touch(callMarkOf(clone, session, root));
}

/** Records that a session's turn begins or ends, and returns the time. */
export function markTurn(clone: Clone, session: string): Instant {
  return touch(fileOf(clone, session, "turn"));
}

/** Finds when the session was last at work. Its start and its compactions do not count: a person may have worked before them. */
export function lastSeen(clone: Clone, session: string, roots: readonly string[]): Instant {
  return Math.max(
    ...["turn", ...roots.map(fileKey)].map((ending) => changedAt(fileOf(clone, session, ending))),
  );
}

export function hasCalledIn(clone: Clone, session: string, root: string): boolean {
  return changedAt(callMarkOf(clone, session, root)) > 0;
}

/** Tells whether another session has made a call in a checkout since a time. */
export function isShared(clone: Clone, session: string, root: string, since: Instant): boolean {
  const [own, ending] = [fileKey(session), `.${fileKey(root)}`];
  return listFolder(turnsFolder(clone)).some(
    (name) =>
      name.endsWith(ending) &&
      !name.startsWith(own) &&
      changedAt(path.join(turnsFolder(clone), name)) > since,
  );
}
