import { existsSync } from "node:fs";
import path from "node:path";
import { DAY_MS, type Instant } from "../core/base/time.ts";
import { type Clone, isSupplanted, recordedClones, removeState } from "./clone.ts";
import { manifestsFolder } from "./compiled-copy.ts";
import { lastTried } from "./freshness.ts";
import { sealOldDays } from "./ledger.ts";
import { KEEP_DAYS, pruneLog } from "./log.ts";
import { removeOlderThan } from "./private-files.ts";
import { sessionsFolder } from "./session.ts";
import { keepUnsent } from "./unsent.ts";
import { pruneSaves } from "./work/saves.ts";
import { turnsFolder } from "./work/turns.ts";

/** A clone that is not in its place may have been moved, or be on a disk that is not plugged in. */
const KEEP_MISSING_DAYS = 90;

/** Removes a clone's old logs and state. It runs with each refresh, and so never in a call's way. */
export function pruneState(clone: Clone, now: Instant): void {
  sealOldDays(clone, now);
  pruneLog(clone, now);
  removeOlderThan(manifestsFolder(clone), now - (KEEP_DAYS + 1) * DAY_MS);
  removeOlderThan(sessionsFolder(clone.state), now - KEEP_DAYS * DAY_MS);
  removeOlderThan(path.join(clone.folder, "overrides"), now - KEEP_DAYS * DAY_MS);
  removeOlderThan(turnsFolder(clone), now - KEEP_DAYS * DAY_MS);
  pruneSaves(clone.state, now);
  removeOlderThan(clone.folder, now - DAY_MS, (name) => name.endsWith(".tmp"));
  for (const other of recordedClones(clone.state)) {
    const isIdle = other.folder !== clone.folder && lastTried(other) < now - KEEP_MISSING_DAYS * DAY_MS;
    if (!isIdle || (existsSync(other.gitDir) && !isSupplanted(other))) continue;
    keepUnsent(other);
    removeState(other);
  }
}
