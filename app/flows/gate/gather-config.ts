import { asObject } from "../../core/base/json.ts";
import { type Config, configSchema } from "../../core/records/config.ts";
import { changedPaths, type Files } from "../../core/records/files.ts";
import { classifyPath, CONFIG_PATH, CONFIG_PATHS } from "../../core/records/layout.ts";
import { parseRecord } from "../../core/records/parse-record.ts";
import { configProblemOf, parsePart, parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import type { Past } from "./gather-history.ts";

const USUAL_PATHS = [CONFIG_PATH, CONFIG_PATH.replace(/yaml$/, "yml")];

/** How many invalid versions of config are looked past. */
const MAX_COMMITS = 10;

/** Parses both sides of a change. The head has the config that judges, unless it changes that. */
export async function gatherSides(
  past: Past,
  before: Files,
  after: Files,
): Promise<{ base: Snapshot; head: Snapshot }> {
  const [base, head] = [parseSnapshot(before), parseSnapshot(after)];
  const config = await gatherConfig(past, base);
  const keepsConfig = changedPaths(before, after).every((path) => classifyPath(path).kind !== "config");
  return { base: { ...base, config }, head: keepsConfig ? { ...head, config } : head };
}

/**
 * Finds the config that judges a change. Where the base's is invalid, what can be read of it counts. The last valid one
 * supplies solo mode and any role that a slip may have hidden, or everything if no role is left, so that someone can
 * approve the repair.
 */
async function gatherConfig({ repository, tip }: Past, base: Snapshot): Promise<Config> {
  const { config } = base;
  if (!base.present || !configProblemOf(base)) return config;
  // Each log costs requests to GitHub, so a rare name is asked about only where it is in use.
  const paths = CONFIG_PATHS.filter((path) => USUAL_PATHS.includes(path) || base.files.has(path));
  const logs = await Promise.all(paths.map((path) => repository.log(tip, path, { limit: MAX_COMMITS })));
  for (const { sha } of logs.flat().sort((a, b) => b.time - a.time)) {
    const parent = await repository.firstParent(sha);
    const files: Files = parent === undefined ? new Map() : await repository.readFiles(parent, CONFIG_PATHS);
    const earlier = parsePart(files);
    if (earlier.present && !configProblemOf(earlier)) return filledFrom(earlier.config, base);
  }
  return config;
}

function filledFrom(valid: Config, { config: salvaged, files }: Snapshot): Config {
  const named = Object.entries(salvaged.roles).filter(([, names]) => names.length > 0);
  if (named.length === 0) return valid;
  const endsSolo = CONFIG_PATHS.some((path) => {
    const file = files.get(path);
    return file && asObject(asObject(parseRecord(configSchema, path, file).raw)?.approvals)?.solo === false;
  });
  return {
    ...salvaged,
    approvals: {
      ...salvaged.approvals,
      solo: salvaged.approvals.solo || (valid.approvals.solo && !endsSolo),
    },
    roles: { ...valid.roles, ...Object.fromEntries(named) },
    identities: { ...valid.identities, ...salvaged.identities },
  };
}
