/** What a forgotten clone had yet to push. It waits for another clone of the same remote. */
import { existsSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { unlessMissing } from "../core/base/errors.ts";
import type { Row } from "../core/evidence/evidence.ts";
import { parseCounts, renderCounts } from "../core/evidence/format.ts";
import { type Clone, findEnrolment, recordedClones } from "./clone.ts";
import { loadOwnRows } from "./ledger.ts";
import { queueOf } from "./named-overrides.ts";
import { ensureFolder, listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";
import { consentOf, loadSharing, newWriter, type Writer } from "./sharing.ts";
import { fileKey } from "./state.ts";

interface StoredCounts extends Stored, Writer {
  /** As on the evidence branch. */
  counts: string;
  /** What it logged after its last push, under a new name, in case a copy of its machine has taken the old one. */
  apart: { writer: string; counts: string };
}

export interface UnsentCounts extends Writer {
  rows: Row[];
  apart: { writer: string; rows: Row[] };
  file: string;
}

/** Undefined with no remote, since the branch is then the clone's own. */
function folderOf(clone: Clone, kind: "counts" | "overrides"): string | undefined {
  const url = findEnrolment(clone)?.url;
  return url && path.join(clone.state, "unsent", fileKey(url), kind);
}

function moveFiles(from: string, to: string): void {
  for (const name of listFolder(from)) {
    ensureFolder(to);
    unlessMissing(() => renameSync(path.join(from, name), path.join(to, name)));
  }
}

/** Keeps a clone's named overrides, and its counts if they may be shared. Returns whether it has a remote to wait for. */
export function keepUnsent(clone: Clone): boolean {
  const [counts, overrides] = [folderOf(clone, "counts"), folderOf(clone, "overrides")];
  if (!counts || !overrides) return false;
  moveFiles(queueOf(clone), overrides);
  const sharing = consentOf(clone) ? loadSharing(clone) : undefined;
  if (sharing) {
    const { writer, written, shared } = sharing;
    const apart = { writer: newWriter().writer, counts: renderCounts(loadOwnRows(clone, shared)) };
    const stored = { writer, written, counts: renderCounts(loadOwnRows(clone)), apart };
    saveStored<StoredCounts>(path.join(counts, `${writer}.json`), stored);
  }
  return true;
}

/** Moves the named overrides that wait for this clone's remote into its own queue. */
export function adoptUnsentOverrides(clone: Clone): void {
  const folder = folderOf(clone, "overrides");
  if (folder) moveFiles(folder, queueOf(clone));
}

/** Loads the counts that wait for this clone's remote. A clone whose uninstall was cut short still pushes its own. */
export function loadUnsentCounts(clone: Clone): UnsentCounts[] {
  const folder = folderOf(clone, "counts");
  const files = folder ? listFolder(folder).map((name) => path.join(folder, name)) : [];
  if (files.length === 0) return [];
  const staying = recordedClones(clone.state)
    .filter((other) => other.folder !== clone.folder && existsSync(other.gitDir))
    .map((other) => loadSharing(other)?.writer);
  return files.flatMap((file) => {
    const stored = loadStored<StoredCounts>(file);
    if (!stored || staying.includes(stored.writer)) return [];
    const { writer, written, apart } = stored;
    const [rows, later] = [parseCounts(stored.counts), parseCounts(apart.counts)];
    if (!Array.isArray(rows) || !Array.isArray(later)) return [];
    return { writer, written, rows, apart: { writer: apart.writer, rows: later }, file };
  });
}

export function removeUnsentCounts(sent: readonly UnsentCounts[]): void {
  for (const { file } of sent) rmSync(file, { force: true });
}

/** Forgets the counts that wait for this clone's remote. Their own clones are gone, so no other answer reaches them. */
export function discardUnsentCounts(clone: Clone): void {
  const folder = folderOf(clone, "counts");
  if (folder) rmSync(folder, { recursive: true, force: true });
}
