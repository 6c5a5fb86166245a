/** When a clone's policy was last fetched, and when to try again. */
import { closeSync, futimesSync, openSync } from "node:fs";
import path from "node:path";
import type { Instant } from "../core/base/time.ts";
import type { Clone } from "./clone.ts";
import { changedAt, loadStored, saveStored, type Stored } from "./private-files.ts";

const MINUTE_MS = 60_000;
export const SHORTEST_PERIOD_MINUTES = 5;
/** Twice a day at least, or every copy would be reported as old. */
export const LONGEST_PERIOD_MINUTES = 12 * 60;
const LONGEST_BACK_OFF_MINUTES = 60;

export interface Freshness extends Stored {
  /** The last fetch that worked. */
  fetched?: Instant;
  /** Why the latest one did not. */
  error?: string;
  /** That fetch found no such branch yet, so there is no mirror and no policy. */
  empty?: true;
  /** The remote's default branch at that fetch. */
  head?: string;
  /** How many fetches have failed in a row. */
  failures?: number;
  /** For how long no background fetch is to start, where that is longer than usual. */
  pause?: { from: Instant; minutes: number };
}

const freshnessFile = (clone: Clone): string => path.join(clone.folder, "freshness.json");
const stampOf = (clone: Clone): string => path.join(clone.folder, "refresh.stamp");

export function loadFreshness(clone: Clone): Omit<Freshness, "format"> {
  return loadStored<Freshness>(freshnessFile(clone)) ?? {};
}

export function saveFreshness(clone: Clone, freshness: Omit<Freshness, "format">): void {
  saveStored<Freshness>(freshnessFile(clone), freshness);
}

/** Records a fetch that worked. `every` is the period in minutes that the person chose, if any. */
export function recordFetch(
  clone: Clone,
  now: Instant,
  found: Pick<Freshness, "empty" | "head"> = {},
  every = 0,
): void {
  saveFreshness(clone, { fetched: now, ...found, pause: pauseFor(now, every) });
}

/** Records a fetch that failed. Each failure in a row doubles the wait, since a try may cost the person a touch of a key. */
export function recordFailure(clone: Clone, now: Instant, error: string, every = 0): void {
  const before = loadFreshness(clone);
  const failures = before.failures ?? 0;
  const wait = Math.min(SHORTEST_PERIOD_MINUTES * 2 ** failures, LONGEST_BACK_OFF_MINUTES);
  saveFreshness(clone, {
    ...before,
    error,
    failures: failures + 1,
    pause: pauseFor(now, Math.max(wait, every)),
  });
}

const pauseFor = (from: Instant, minutes: number): Freshness["pause"] =>
  minutes > SHORTEST_PERIOD_MINUTES ? { from, minutes } : undefined;

export function isPaused(clone: Clone, now: Instant): boolean {
  const { pause } = loadFreshness(clone);
  return pause !== undefined && Math.abs(now - pause.from) < pause.minutes * MINUTE_MS;
}

/** Finds when a refresh was last begun. */
export function lastTried(clone: Clone): Instant {
  return changedAt(stampOf(clone));
}

export function isRefreshDue(clone: Clone, now: Instant): boolean {
  const tried = lastTried(clone);
  // A stamp in the future means that the clock was set back.
  return Math.abs(now - tried) >= SHORTEST_PERIOD_MINUTES * MINUTE_MS && !isPaused(clone, now);
}

/** Notes when a refresh was tried. The stamp is an empty file's time, so setting it needs no room on the disk. */
export function markRefreshTried(clone: Clone, now: Instant): void {
  const stamp = openSync(stampOf(clone), "a", 0o600);
  try {
    futimesSync(stamp, now / 1000, now / 1000);
  } finally {
    closeSync(stamp);
  }
}
