/** A rollback that a person asks for, by `thymus rollback` or in a comment. */
import { ThymusError } from "../../core/base/errors.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { changesTo, eventsOf } from "../../core/changes/story.ts";
import { historyDays } from "../../core/changes/undoing.ts";
import type { Stage } from "../../core/records/fields.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { nextNamed, refsOf, resolveRef, type RolloutPlan } from "../../core/rollout/plan.ts";
import { planLowering, planRollback } from "../../core/rollout/rollback.ts";
import type { Repository } from "../../git/repository.ts";
import { loadRevisions, STORY_PATHS } from "./load-revisions.ts";

/** Plans to lower the named control `to` a stage, or else to undo its latest change, among the last `limit` revisions. */
export async function loadRollback(
  {
    repository,
    tip,
    snapshot,
    now,
  }: { repository: Repository; tip: string; snapshot: Snapshot; now: Instant },
  { name, to, limit }: { name: string; to?: Stage; limit?: number },
): Promise<{ ref: string; plan: RolloutPlan }> {
  if (to) {
    const ref = resolveRef(name, refsOf(snapshot));
    return { ref, plan: planLowering({ snapshot, now }, ref, to, nextNamed(snapshot, name, ref)) };
  }
  const since = now - historyDays(snapshot.config.rollback.window_days) * DAY_MS;
  const revisions = await loadRevisions(repository, tip, { since, limit, paths: STORY_PATHS });
  // The latest change may be the one that removed the control.
  const events = eventsOf(revisions, 0);
  const past = events.flatMap((event) => (event.about === "control" ? event.ref : []));
  const ref = resolveRef(name, [...refsOf(snapshot), ...past]);
  // At the edge of a shallow clone, every control looks as if it had just been added.
  const latest = changesTo(events, ref).findLast(({ kind }) => kind !== "amended");
  if (latest && (await repository.isCutOff?.(latest.commit))) {
    const message = `This clone is shallow, and lacks the latest change to ${ref}.`;
    throw new ThymusError(message, 'Run "git fetch --unshallow", and then this command again.');
  }
  return { ref, plan: planRollback({ snapshot, revisions, now }, ref) };
}
