/** `rollout.waive_canary` covers only the change that adds or rewrites it. */
import { versionsOf } from "../records/control-state.ts";
import type { ControlChange } from "./changes.ts";

/** Returns the reason for which this change enforces the control with no canary, if it gives one. */
export function canaryWaiverOf({
  before,
  after,
}: Pick<ControlChange, "before" | "after">): string | undefined {
  const { stage, waive_canary: reason } = after.live?.record.rollout ?? {};
  const isOld = versionsOf(before).some(({ record }) => record.rollout.waive_canary === reason);
  return stage === "enforced" && !isOld ? reason : undefined;
}
