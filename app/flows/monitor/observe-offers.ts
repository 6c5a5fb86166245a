/** What a project's monitor makes of the skills that its central repository offers. */
import { count } from "../../core/base/words.ts";
import type { Central, Snapshot } from "../../core/records/snapshot.ts";
import type { RolloutChange } from "../../core/rollout/decisions.ts";
import { deliverableOffers, planSkillOffers } from "../../core/rollout/skill-offers.ts";
import { isGitHubFailure } from "../../github/errors.ts";
import type { Watched } from "./observe-rollouts.ts";

interface Offers {
  /** Set once it has been read. */
  central?: Central;
  unknown: boolean;
  changes: RolloutChange[];
  warnings: string[];
}

export async function observeOffers(watched: Watched, snapshot: Snapshot): Promise<Offers> {
  if (snapshot.config.extends === undefined) return { unknown: false, changes: [], warnings: [] };
  const unknown = (why: string): Offers => ({
    unknown: true,
    changes: [],
    warnings: [`No central skill is proposed. ${why}`],
  });
  let central: Central | undefined;
  try {
    central = await watched.loadCentral(snapshot);
  } catch (thrown) {
    // This project's own rollback must not wait for another repository.
    if (!isGitHubFailure(thrown)) throw thrown;
    return unknown(thrown.message);
  }
  if (central?.commit === undefined)
    return unknown(`${snapshot.config.extends} could not be read from here.`);
  if (!central.confidential)
    return {
      central,
      unknown: false,
      changes: planSkillOffers(snapshot, central, watched.now),
      warnings: [],
    };
  const withheld = deliverableOffers(central, watched.now).length;
  const warning = `${central.source} offers ${count(withheld, "skill")}. It is private and this repository is public, so no pull request names one. "thymus status" does.`;
  return { central, unknown: false, changes: [], warnings: withheld > 0 ? [warning] : [] };
}
