/** Whether one rollout covers less than another. What cannot be shown to cover as much counts as less. */
import subset from "semver/ranges/subset.js";
import validRange from "semver/ranges/valid.js";
import { reach, type Reach, type Scope, SCOPE_LISTS, stage, type Stage } from "../records/fields.ts";

export function stageRank(value: Stage): number {
  return stage.options.indexOf(value);
}

export function reachRank(value: Reach): number {
  return reach.options.indexOf(value);
}

/** Tells whether `after` is an earlier last day than `before`. Having none counts as the latest of all. */
export function endsSooner(before: string | undefined, after: string | undefined): boolean {
  return after !== undefined && (before === undefined || after < before);
}

/** Returns the keys of `after` that leave out a session which `before` covers. */
export function narrowedKeys(before: Scope = {}, after: Scope = {}): (keyof Scope)[] {
  const keys: (keyof Scope)[] = SCOPE_LISTS.filter((key) => {
    const kept = after[key];
    return kept !== undefined && !before[key]?.every((name) => kept.includes(name));
  });
  if ((after.percent ?? 100) < (before.percent ?? 100)) keys.push("percent");
  if ((after.from ?? "") > (before.from ?? "")) keys.push("from");
  if (endsSooner(before.until, after.until)) keys.push("until");
  if (!coversRange(before.runtime_version ?? "*", after.runtime_version ?? "*")) keys.push("runtime_version");
  return keys;
}

function coversRange(before: string, after: string): boolean {
  return (
    before === after || (validRange(before) !== null && validRange(after) !== null && subset(before, after))
  );
}
