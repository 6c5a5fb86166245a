import type { Instant } from "../base/time.ts";
import { stateIn, versionsOf } from "../records/control-state.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { changesTo, type Revision, type StoryEvent } from "./story.ts";

/** When a version reached the default branch. No machine can have run it sooner. */
export interface Debut extends Pick<Control, "ref" | "hash"> {
  time: Instant;
}

/** Finds when each present version was first merged. One that is older than the revisions is left out. */
export function debutsOf(
  { controls }: Pick<Snapshot, "controls">,
  revisions: readonly Revision[],
  events: readonly StoryEvent[],
): Debut[] {
  const before = revisions[0]?.before ?? new Map();
  return [...controls.values()].flatMap(({ ref, hash }) => {
    const first = changesTo(events, ref).find(({ version }) => version?.hash === hash);
    if (first?.kind !== "proposed") return [];
    const isOlder = versionsOf(stateIn(before, ref)).some((each) => each.hash === hash);
    return isOlder ? [] : [{ ref, hash, time: first.time }];
  });
}
