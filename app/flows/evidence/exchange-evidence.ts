/** The half of `sync` that is about evidence. */
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { fetchEvidence } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Clone } from "../../machine/clone.ts";
import { loadQueuedOverrides } from "../../machine/named-overrides.ts";
import { consentOf } from "../../machine/sharing.ts";
import type { Exchange } from "../../report/evidence-exchange.ts";
import { loadEvidence } from "./load-evidence.ts";
import { pinnedEvidenceBranch, shareCounts } from "./share-counts.ts";
import { shareOverrides } from "./share-overrides.ts";

/** Pushes what waits, and fetches the rest. What was pushed before a step failed is still told. */
export async function exchangeEvidence(clone: Clone, now: Instant): Promise<Exchange> {
  const consent = consentOf(clone);
  const done: Exchange = { consent, pushed: [], overrides: { pushed: 0, waiting: 0 }, diagnostics: [] };
  try {
    const branch = await pinnedEvidenceBranch(clone);
    done.isLocal = branch.url === undefined;
    done.overrides.pushed = await shareOverrides(clone);
    const pushed = consent ? await shareCounts(clone, now) : undefined;
    if (pushed) done.pushed = pushed;
    else await fetchEvidence(branch);
    const { commit, diagnostics } = await loadEvidence(openRepository(clone.root), branch);
    return { ...done, commit, diagnostics };
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    done.overrides.waiting = loadQueuedOverrides(clone).size;
    return { ...done, error: thrown };
  }
}
