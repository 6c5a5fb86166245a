import type { Instant } from "../../core/base/time.ts";
import type { Evidence } from "../../core/evidence/evidence.ts";
import { evaluateGate } from "../../core/gate/evaluate.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import { type Edits, withEdits } from "../../core/records/files.ts";
import type { Central } from "../../core/records/snapshot.ts";
import type { Repository } from "../../git/repository.ts";
import type { ProjectReader } from "../projects/project-reader.ts";
import { loadFixFiles } from "../history/fix-files.ts";
import { governedReader } from "./gather-change.ts";
import { gatherSides } from "./gather-config.ts";
import { gatherEvidence, gatherTrials } from "./gather-evidence.ts";
import { gatherHistory } from "./gather-history.ts";

export interface Rehearsal {
  repository: Repository;
  /** The commit that the edits are to. */
  tip: string;
  now: Instant;
  projects: ProjectReader;
  central?: Central | undefined;
  /** Where the caller has read it already. */
  evidence?: Evidence;
}

/** Runs the gate, without approvals, on edits that are not committed yet. */
export async function rehearse(rehearsal: Rehearsal, edits: Edits): Promise<GateResult> {
  const { repository, tip, now, central, evidence } = rehearsal;
  const filesAt = governedReader(repository);
  const files = await filesAt(tip);
  const past = { repository, tip, filesAt, now };
  const sides = await gatherSides(past, files, withEdits(files, edits));
  const base = { ...sides.base, central };
  const head = { ...sides.head, central };
  return evaluateGate({
    base,
    head,
    history: await gatherHistory(past, base, head),
    evidence: evidence ?? (await gatherEvidence(repository, { base, head }, { ...rehearsal, base: tip })),
    trials:
      evidence && !evidence.commit ? [] : await gatherTrials(repository, { base, head }, evidence?.commit),
    fixFiles: await loadFixFiles(repository, { base: tip, head: tip }, { base, head }),
    now,
  });
}
