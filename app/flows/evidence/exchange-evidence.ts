/** The half of `sync` that is about evidence. */
import type { Diagnostic } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { fetchEvidence } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Clone } from "../../machine/clone.ts";
import { consentOf } from "../../machine/sharing.ts";
import { loadEvidence } from "./load-evidence.ts";
import { pinnedEvidenceBranch, shareCounts } from "./share-counts.ts";

export interface Exchange {
  /** Undefined until the user has answered. */
  consent?: boolean;
  /** The files that were pushed. */
  pushed: string[];
  commit?: string;
  diagnostics: readonly Diagnostic[];
  /** Nothing is lost by it: the next exchange catches up. */
  error?: ThymusError;
}

export async function exchangeEvidence(clone: Clone, now: Instant): Promise<Exchange> {
  const consent = consentOf(clone);
  try {
    const branch = await pinnedEvidenceBranch(clone);
    const pushed = consent ? await shareCounts(clone, now) : undefined;
    if (!pushed) await fetchEvidence(branch);
    const { commit, diagnostics } = await loadEvidence(openRepository(clone.root), branch);
    return { consent, pushed: pushed ?? [], commit, diagnostics };
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return { consent, pushed: [], diagnostics: [], error: thrown };
  }
}
