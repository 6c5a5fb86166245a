import { type Evidence, EVIDENCE_REF, NO_EVIDENCE } from "../../core/evidence/evidence.ts";
import { COUNTS, parseEvidence } from "../../core/evidence/format.ts";
import type { Repository } from "../../git/repository.ts";

/** Reads the evidence branch of any repository: local Git, or GitHub's API. A clone keeps it under another `ref`. */
export async function loadEvidence(
  repository: Repository,
  { ref = EVIDENCE_REF }: { ref?: string } = {},
): Promise<Evidence> {
  const commit = await repository.resolve(ref);
  return commit === undefined ? NO_EVIDENCE : loadEvidenceAt(repository, commit);
}

export async function loadEvidenceAt(repository: Repository, commit: string): Promise<Evidence> {
  return { commit, ...parseEvidence(await repository.readFiles(commit, [COUNTS])) };
}
