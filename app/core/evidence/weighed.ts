/** The passes over every machine's rows, made once for all who ask. */
import type { Control, Snapshot } from "../records/snapshot.ts";
import { analyseCanary, type CanaryAnalysis } from "./canary.ts";
import type { Evidence } from "./evidence.ts";
import { poolRows } from "./pooled.ts";

export interface Weighed {
  /** Added up across machines. */
  evidence: Pick<Evidence, "rows">;
  /** Only a canary is judged machine by machine. */
  analysisOf: (control: Control) => CanaryAnalysis;
}

/** Pools the rows, and analyses each canary when it is first asked about. */
export function weighEvidence({
  snapshot,
  evidence,
}: {
  snapshot: Snapshot;
  evidence: Pick<Evidence, "rows">;
}): Weighed {
  const analyses = new Map<Control, CanaryAnalysis>();
  return {
    evidence: { rows: poolRows(evidence.rows) },
    analysisOf(control) {
      const analysis = analyses.get(control) ?? analyseCanary(control, snapshot, evidence);
      analyses.set(control, analysis);
      return analysis;
    },
  };
}
