/** A machine that cannot read a record does not go by it, so a newer key needs a `min_version` that rules it out. */
import { type Location, startOf } from "../base/diagnostics.ts";
import type { Result } from "../base/result.ts";
import type { Config } from "../records/config.ts";
import { CONFIG_PATH } from "../records/layout.ts";
import { admitsOlder } from "../records/min-version.ts";
import { refused } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";

interface NewerKey {
  key: string;
  /** The first release that reads it. */
  since: string;
}

const CONFIG_KEYS: (NewerKey & { isUsed(config: Config): boolean })[] = [
  { key: "roles.on_call", since: "0.2.0", isUsed: ({ roles }) => roles.on_call.length > 0 },
  { key: "evidence.name_overrides", since: "0.2.0", isUsed: ({ evidence }) => evidence.name_overrides },
];

/** Refuses a key that the oldest admitted thymus cannot read. */
export function upgradeFirst(config: Config, { key, since, at }: NewerKey & { at: Location }): Result {
  return refused({
    code: "upgrade-first",
    at,
    reason: `This repository still admits thymus ${config.min_version}, which cannot read "${key}".`,
    hint: `Upgrade thymus on its machines, and write "min_version: ${since}" in ${CONFIG_PATH}.`,
  });
}

/** Finds the keys of config that a change puts out of reach of an admitted thymus, which then ignores the whole file. */
export function unreadableConfig({ base, head }: Proposal): Result[] {
  return CONFIG_KEYS.filter((each) => {
    const isUnreadable = (config: Config): boolean => each.isUsed(config) && admitsOlder(config, each.since);
    return isUnreadable(head.config) && !isUnreadable(base.config);
  }).map((each) => upgradeFirst(head.config, { ...each, at: startOf(CONFIG_PATH) }));
}
