/** Reads the evidence branch of any repository: local Git, or GitHub's API. */
import { addDays, type Day } from "../core/base/time.ts";
import { type Evidence, EVIDENCE_REF, NO_EVIDENCE } from "../core/evidence/evidence.ts";
import { COUNTS, monthOf, parseEvidence } from "../core/evidence/format.ts";
import type { Repository } from "../git/repository.ts";

export interface EvidenceQuery {
  ref?: string;
  /** Only the months that hold these days are read. Default: all of them. */
  days?: { from: Day; to: Day };
}

export async function loadEvidence(
  repository: Repository,
  { ref = EVIDENCE_REF, days }: EvidenceQuery = {},
): Promise<Evidence> {
  const commit = await repository.resolve(ref);
  if (commit === undefined) return NO_EVIDENCE;
  const folders = days ? monthsBetween(days.from, days.to).map((month) => `${COUNTS}/${month}`) : [COUNTS];
  return { commit, ...parseEvidence(await repository.readFiles(commit, folders)) };
}

function monthsBetween(from: Day, to: Day): string[] {
  const months = new Set([monthOf(to)]);
  for (let day = from; day < to; day = addDays(day, 28)) months.add(monthOf(day));
  return [...months].sort();
}
