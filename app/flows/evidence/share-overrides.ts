/** Puts this clone's named overrides on the evidence branch. The person was told of each, so no other consent is asked. */
import { OVERRIDES, renderNamedOverride } from "../../core/evidence/named-overrides.ts";
import { extendEvidence } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Clone } from "../../machine/clone.ts";
import { dequeueOverrides, loadQueuedOverrides } from "../../machine/named-overrides.ts";
import { adoptUnsentOverrides } from "../../machine/unsent.ts";
import { holdingEvidence, pinnedEvidenceBranch } from "./share-counts.ts";

/** Pushes the overrides that wait, and returns their number. Each stays in the queue until the branch has it. */
export async function shareOverrides(clone: Clone): Promise<number> {
  adoptUnsentOverrides(clone);
  if (loadQueuedOverrides(clone).size === 0) return 0;
  return holdingEvidence(clone, async () => {
    const queued = loadQueuedOverrides(clone);
    const files = [...queued.values()].map(renderNamedOverride);
    await extendEvidence(await pinnedEvidenceBranch(clone), "Record overrides", async (tip) => {
      const pushed = tip ? await openRepository(clone.root).readFiles(tip, [OVERRIDES]) : undefined;
      return new Map(files.filter(([path]) => !pushed?.has(path)));
    });
    dequeueOverrides(clone, queued.keys());
    return queued.size;
  });
}
