/** Puts this clone's counts on the evidence branch. They are absolute, so pushing them again changes nothing. */
import { groupBy } from "../../core/base/collections.ts";
import { messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Row } from "../../core/evidence/evidence.ts";
import { COUNTS, countsPath, monthOf, parseEvidence, renderCounts } from "../../core/evidence/format.ts";
import { withoutInheritedNames } from "../../core/evidence/inherited-names.ts";
import type { Files } from "../../core/records/files.ts";
import { type EvidenceBranch, extendEvidence, findEvidenceBranch } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import { type Clone, loadEnrolment } from "../../machine/clone.ts";
import { loadOwnRows } from "../../machine/ledger.ts";
import { consentOf, loadSharing, markShareTried, saveConsent } from "../../machine/sharing.ts";
import { holding } from "../../machine/lock.ts";

const LOCK = "evidence.lock";
const LONGEST_PUSH_MS = 15 * 60_000;
const BACKGROUND_EVERY_MS = 6 * 3_600_000;

/** Runs a write to the evidence branch, or to the consent for it, while no other process of this clone does. */
export function holdingEvidence<T>(clone: Clone, write: () => Promise<T>): Promise<T> {
  return holding(clone, LOCK, LONGEST_PUSH_MS, write);
}

export function recordConsent(clone: Clone, consent: boolean, now: Instant): Promise<void> {
  return holdingEvidence(clone, () => Promise.resolve(saveConsent(clone, consent, now)));
}

/** Pushes this clone's counts, and returns the paths that changed. Returns undefined without consent. */
export function shareCounts(clone: Clone, now: Instant): Promise<string[] | undefined> {
  return holdingEvidence(clone, async () => {
    const sharing = loadSharing(clone);
    if (!sharing || consentOf(clone) !== true) return undefined;
    // Stands if this process is killed.
    markShareTried(clone, sharing, now, "The push has not finished.");
    try {
      const pushed = await pushCounts(clone, sharing.writer);
      markShareTried(clone, sharing, now);
      return pushed;
    } catch (thrown) {
      markShareTried(clone, sharing, now, messageOf(thrown));
      throw thrown;
    }
  });
}

/** Finds the evidence branch at the pinned remote, which the consent was for, whatever Git's config says now. */
export async function pinnedEvidenceBranch(clone: Clone): Promise<EvidenceBranch> {
  const { url } = loadEnrolment(clone);
  const branch = await findEvidenceBranch(clone.root);
  if ((url === undefined) === (branch.url === undefined)) return { ...branch, url };
  throw new ThymusError("This clone's remote has changed since it was enrolled.", 'Run "thymus install".');
}

async function pushCounts(clone: Clone, writer: string): Promise<string[]> {
  const rows = loadOwnRows(clone);
  return extendEvidence(await pinnedEvidenceBranch(clone), "Update counts", async (tip) => {
    const pushed: Files = tip ? await openRepository(clone.root).readFiles(tip, [COUNTS]) : new Map();
    return planCounts(rows, writer, pushed);
  });
}

/** Shares counts from the background refresh, so that evidence arrives from people who never run `sync` again. */
export async function shareCountsIfDue(clone: Clone, now: Instant): Promise<void> {
  const sharing = loadSharing(clone);
  if (sharing?.consent && Math.abs(now - (sharing.tried ?? 0)) >= BACKGROUND_EVERY_MS)
    await shareCounts(clone, now);
}

/** Returns the writer's files that differ from the branch's. A day that this machine has lost keeps what was pushed. */
export function planCounts(rows: readonly Row[], writer: string, pushed: Files): Map<string, string> {
  const edits = new Map<string, string>();
  for (const [month, own] of groupBy(rows, (row) => monthOf(row.day))) {
    const path = countsPath(month, writer);
    const file = pushed.get(path);
    const days = new Set(own.map((row) => row.day));
    const lost = parseEvidence(new Map(file && [[path, file]])).rows.filter((row) => !days.has(row.day));
    const text = renderCounts(
      [...lost, ...own].map(withoutInheritedNames).sort((a, b) => a.day.localeCompare(b.day)),
    );
    const bytes = Buffer.from(text);
    if (file?.size !== bytes.length || !bytes.equals(file.read())) edits.set(path, text);
  }
  return edits;
}
