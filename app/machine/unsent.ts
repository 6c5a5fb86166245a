/** What a forgotten clone had yet to push. It waits for another clone of the same remote. */
import { renameSync, rmSync } from "node:fs";
import path from "node:path";
import { unlessMissing } from "../core/base/errors.ts";
import type { Row } from "../core/evidence/evidence.ts";
import { parseCounts, renderCounts } from "../core/evidence/format.ts";
import { type Clone, findEnrolment } from "./clone.ts";
import { loadOwnRows } from "./ledger.ts";
import { queueOf } from "./named-overrides.ts";
import { ensureFolder, listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";
import { consentOf, loadSharing, type Writer } from "./sharing.ts";
import { fileKey } from "./state.ts";

interface StoredCounts extends Stored, Writer {
  /** As on the evidence branch. */
  counts: string;
}

export interface UnsentCounts extends Writer {
  rows: Row[];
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
    const { writer, written } = sharing;
    const stored = { writer, written, counts: renderCounts(loadOwnRows(clone)) };
    saveStored<StoredCounts>(path.join(counts, `${writer}.json`), stored);
  }
  return true;
}

/** Moves the named overrides that wait for this clone's remote into its own queue. */
export function adoptUnsentOverrides(clone: Clone): void {
  const folder = folderOf(clone, "overrides");
  if (folder) moveFiles(folder, queueOf(clone));
}

/** Loads the counts that wait for this clone's remote. */
export function loadUnsentCounts(clone: Clone): UnsentCounts[] {
  const folder = folderOf(clone, "counts");
  const files = folder ? listFolder(folder).map((name) => path.join(folder, name)) : [];
  return files.flatMap((file) => {
    const stored = loadStored<StoredCounts>(file);
    const rows = stored && parseCounts(stored.counts);
    return stored && Array.isArray(rows)
      ? { writer: stored.writer, written: stored.written, rows, file }
      : [];
  });
}

export function removeUnsentCounts(sent: readonly UnsentCounts[]): void {
  for (const { file } of sent) rmSync(file, { force: true });
}
