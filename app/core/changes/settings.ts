import { unique } from "../base/collections.ts";
import { asObject, sameJson } from "../base/json.ts";

/** One value of config, with its defaults filled in. A side is undefined where it is not set. */
export interface SettingChange {
  /** Such as `approvals.solo`. */
  key: string;
  before: unknown;
  after: unknown;
}

export function settingsBetween(before: unknown, after: unknown, path: string[] = []): SettingChange[] {
  if (sameJson(before, after)) return [];
  const [was, now] = [asObject(before), asObject(after)];
  if (!was || !now) return [{ key: path.join("."), before, after }];
  return unique([...Object.keys(was), ...Object.keys(now)]).flatMap((key) =>
    settingsBetween(was[key], now[key], [...path, key]),
  );
}
