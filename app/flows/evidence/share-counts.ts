/** Puts this clone's counts on the evidence branch. They are absolute, so pushing them again changes nothing. */
import { existsSync } from "node:fs";
import { groupBy } from "../../core/base/collections.ts";
import { sha256 } from "../../core/base/digest.ts";
import { messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Row } from "../../core/evidence/evidence.ts";
import { COUNTS, countsPath, monthOf, parseEvidence, renderCounts } from "../../core/evidence/format.ts";
import { withoutInheritedNames } from "../../core/evidence/inherited-names.ts";
import type { Files, TreeFile } from "../../core/records/files.ts";
import { type EvidenceBranch, extendEvidence, findEvidenceBranch } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import { type Clone, loadEnrolment } from "../../machine/clone.ts";
import { dropSealedUntil, loadOwnRows } from "../../machine/ledger.ts";
import {
  changeSharing,
  consentOf,
  loadSharing,
  newWriter,
  saveConsent,
  type Sharing,
  type Writer,
} from "../../machine/sharing.ts";
import {
  discardUnsentCounts,
  loadUnsentCounts,
  removeUnsentCounts,
  type UnsentCounts,
} from "../../machine/unsent.ts";
import { holding } from "../../machine/lock.ts";

const LOCK = "evidence.lock";
const LONGEST_PUSH_MS = 15 * 60_000;
const BACKGROUND_EVERY_MS = 6 * 3_600_000;
/** How many of its older files a writer still knows as its own, should the branch be set back. */
const EARLIER_MARKS = 200;

/** Runs a write to the evidence branch, or to the consent for it, while no other process of this clone does. */
export function holdingEvidence<T>(clone: Clone, write: () => Promise<T>): Promise<T> {
  return holding(clone, LOCK, LONGEST_PUSH_MS, write);
}

export function recordConsent(clone: Clone, consent: boolean, now: Instant): Promise<void> {
  return holdingEvidence(clone, () => {
    if (!consent) discardUnsentCounts(clone);
    return Promise.resolve(saveConsent(clone, consent, now));
  });
}

/** Pushes this clone's counts, and returns the paths that changed. Returns undefined without consent. */
export function shareCounts(clone: Clone, now: Instant): Promise<string[] | undefined> {
  return holdingEvidence(clone, async () => {
    const sharing = loadSharing(clone);
    if (!sharing || consentOf(clone) !== true) return undefined;
    // Stands if this process is killed.
    changeSharing(clone, sharing, { tried: now, fault: "The push has not finished." });
    try {
      const pushed = await pushCounts(clone, sharing);
      changeSharing(clone, sharing, { shared: now, fault: undefined });
      return pushed;
    } catch (thrown) {
      changeSharing(clone, sharing, { fault: messageOf(thrown) });
      throw thrown;
    }
  });
}

/** Finds the evidence branch at the pinned remote, which the consent was for, whatever Git's config says now. */
export async function pinnedEvidenceBranch(clone: Clone): Promise<EvidenceBranch> {
  const { url } = loadEnrolment(clone);
  if (!existsSync(clone.gitDir)) throw new ThymusError("The clone is no longer there.", "Clone it again.");
  const branch = await findEvidenceBranch(clone.root);
  if ((url === undefined) === (branch.url === undefined)) return { ...branch, url };
  throw new ThymusError("This clone's remote has changed since it was enrolled.", 'Run "thymus install".');
}

async function pushCounts(clone: Clone, sharing: Sharing): Promise<string[]> {
  let rows = loadOwnRows(clone);
  const unsent = loadUnsentCounts(clone);
  const others = unsent.filter(({ writer }) => writer !== sharing.writer);
  const paths = await extendEvidence(await pinnedEvidenceBranch(clone), "Update counts", async (tip) => {
    const pushed: Files = tip ? await openRepository(clone.root).readFiles(tip, [COUNTS]) : new Map();
    if (hasTwin(sharing, rows, pushed)) {
      partFromTwin(clone, sharing);
      rows = loadOwnRows(clone);
    }
    const own = planCounts(rows, sharing.writer, pushed);
    // Noted before the push, which may arrive although this process never hears so.
    const latest = [...filesOf(sharing, pushed).map(([, file]) => file.read()), ...own.values()].map(markOf);
    const earlier = (sharing.written ?? []).filter((mark) => !latest.includes(mark));
    changeSharing(clone, sharing, { written: [...earlier.slice(-EARLIER_MARKS), ...latest] });
    return new Map([...others.flatMap((each) => [...planUnsent(each, pushed)]), ...own]);
  });
  removeUnsentCounts(unsent);
  return paths;
}

function planUnsent(unsent: UnsentCounts, pushed: Files): Map<string, string> {
  const { rows, writer, apart } = unsent;
  const edits = planCounts(rows, writer, pushed);
  return edits.size > 0 && hasTwin(unsent, rows, pushed)
    ? planCounts(apart.rows, apart.writer, pushed)
    : edits;
}

const markOf = (content: string | Uint8Array): string => sha256(content).slice(0, 16);

function filesOf({ writer }: Writer, pushed: Files): [string, TreeFile][] {
  return [...pushed].filter(([path]) => path.endsWith(`/${writer}.json`));
}

/** Tells whether a machine with a copy of this state folder has pushed under the writer's name. */
function hasTwin(writer: Writer, rows: readonly Row[], pushed: Files): boolean {
  const { written } = writer;
  const foreign = filesOf(writer, pushed).filter(
    ([, file]) => written?.includes(markOf(file.read())) === false,
  );
  if (foreign.length === 0) return false;
  // Damaged files are repaired, and what this machine would have written itself is as good as its own.
  const same = [...planCounts(rows, writer.writer, new Map()).values()].map(markOf);
  return (
    parseEvidence(new Map(foreign.filter(([, file]) => !same.includes(markOf(file.read()))))).rows.length > 0
  );
}

/** Leaves the name to the twin, with all that was pushed before the copy was made, and takes a new one. */
function partFromTwin(clone: Clone, sharing: Sharing): void {
  if (sharing.shared !== undefined) dropSealedUntil(clone, sharing.shared);
  changeSharing(clone, sharing, { ...newWriter(), parted: sharing.shared });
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
