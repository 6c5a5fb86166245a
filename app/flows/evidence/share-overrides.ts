/** Puts this clone's named overrides on the evidence branch. The person was told of each, so no other consent is asked. */
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import { OVERRIDES, renderNamedOverride } from "../../core/evidence/named-overrides.ts";
import { extendEvidence } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Clone } from "../../machine/clone.ts";
import { dequeueOverrides, loadQueuedOverrides } from "../../machine/named-overrides.ts";
import { holdingEvidence, pinnedEvidenceBranch } from "./share-counts.ts";

/** Pushes the overrides that wait, and returns their number. Each stays in the queue until the branch has it. */
export async function shareOverrides(clone: Clone): Promise<number> {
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

/** Pushes what waits in clones that are about to be forgotten. Says what is lost, since nothing may keep a person from leaving. */
export async function shareLastOverrides(clones: readonly Clone[]): Promise<string[]> {
  const losses: string[] = [];
  for (const clone of clones) {
    try {
      await shareOverrides(clone);
    } catch (thrown) {
      if (!(thrown instanceof ThymusError)) throw thrown;
      const lost = count(loadQueuedOverrides(clone).size, "named override");
      losses.push(`${clone.root} leaves with ${lost} never recorded. ${thrown.message}`);
    }
  }
  return losses;
}
