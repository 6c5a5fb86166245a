import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { changesBetween } from "../../core/changes/changes.ts";
import type { Debut } from "../../core/changes/debuts.ts";
import { type Evidence, EVIDENCE_REF } from "../../core/evidence/evidence.ts";
import { screenDays } from "../../core/evidence/impossible.ts";
import { totalsOf } from "../../core/evidence/totals.ts";
import { readTrials, type TrialEvidence, TRIALS_FOLDER } from "../../core/evidence/trial.ts";
import { promotes } from "../../core/gate/checks/canary.ts";
import { claimsResolution } from "../../core/gate/checks/fixes.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import type { Repository } from "../../git/repository.ts";
import { loadEvidence } from "../evidence/load-evidence.ts";
import { withProjects } from "../evidence/project-evidence.ts";
import type { ProjectReader } from "../projects/project-reader.ts";
import { gatherDebut } from "./gather-history.ts";

interface EvidenceRequest {
  /** The base's tip. */
  base: string;
  now: Instant;
  evidenceRef?: string;
  projects?: ProjectReader;
}

/** Reads the base repository's evidence branch, never the change's, and only for a promotion. */
export async function gatherEvidence(
  repository: Repository,
  { base, head }: { base: Snapshot; head: Snapshot },
  { base: tip, now, evidenceRef: ref, projects }: EvidenceRequest,
): Promise<Evidence | undefined> {
  const promoted = base.present ? changesBetween(base, head).controls.filter(promotes) : [];
  if (promoted.length === 0) return undefined;
  const evidence = await withProjects(await loadEvidence(repository, { ref }), base, projects);
  const debuts: Debut[] = [];
  for (const control of promoted.flatMap(({ after }) => after.live ?? [])) {
    const [first] = totalsOf(evidence.rows, control).days;
    const debut = first && (await gatherDebut({ repository, tip }, control, Date.parse(first) + DAY_MS));
    if (debut) debuts.push(debut);
  }
  return screenDays(evidence, now, debuts);
}

/** Reads trials from the base repository's evidence branch, never the change's, and only to resolve an incident. */
export async function gatherTrials(
  repository: Repository,
  { base, head }: { base: Snapshot; head: Snapshot },
  ref = EVIDENCE_REF,
): Promise<TrialEvidence[]> {
  const resolves = [...head.incidents].some(([id, { record }]) =>
    claimsResolution(base.incidents.get(id)?.record, record),
  );
  const commit = resolves ? await repository.resolve(ref) : undefined;
  return commit === undefined ? [] : readTrials(await repository.readFiles(commit, [TRIALS_FOLDER]));
}
