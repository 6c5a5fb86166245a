/** The rollout with which new behaviour enters. */
import { addDays, dayOf, type Instant, latestDay } from "../base/time.ts";
import type { Config } from "../records/config.ts";
import type { Rollout, Scope } from "../records/fields.ts";
import { requireReadable } from "../records/min-version.ts";

/** The first release that reads `review_by` and `waive_canary`. */
export const REVIEWS_SINCE = "0.2.0";

/** Returns whom a scope names, without the share and the dates, which only make sense for a trial. */
export function audienceOf({ percent: _percent, from: _from, until: _until, ...named }: Scope = {}): Scope {
  return named;
}

/**
 * Returns a canary that starts today, in place of `was`. A running one keeps its cohort, as a narrower one would lose
 * protection. One person's cohort is whole: they would not know why a fix holds in some sessions only.
 */
export function freshCanary(was: Rollout | undefined, { canary, approvals }: Config, now: Instant): Rollout {
  const due = addDays(dayOf(now), canary.days);
  if (was?.stage !== "canary") {
    const percent = approvals.solo ? 100 : canary.percent;
    return { stage: "canary", review_by: due, scope: { percent, ...audienceOf(was?.scope) } };
  }
  const { until = due, ...scope } = was.scope ?? {};
  return { stage: "canary", review_by: latestDay([due, until, was.review_by ?? due]), scope };
}

/** Returns a fresh canary to be written, or throws if the repository admits a thymus that could not read it. */
export function planCanary(was: Rollout | undefined, config: Config, now: Instant): Rollout {
  requireReviewable(config);
  return freshCanary(was, config, now);
}

/** Throws if the repository admits a thymus that does not know `review_by`. */
export function requireReviewable(config: Config): void {
  requireReadable(config, { what: 'a canary with "review_by"', since: REVIEWS_SINCE, again: "try again" });
}
