import { renderDuration } from "../../core/base/duration.ts";
import { result, type Result } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import { count } from "../../core/base/words.ts";
import type { Clone } from "../../machine/clone.ts";
import { loadQueuedOverrides } from "../../machine/named-overrides.ts";
import { consentOf, loadSharing } from "../../machine/sharing.ts";

/** Reports the last push of counts, which mostly runs unseen in the background. A failure only warns: nothing is lost. */
export function checkSharing(clone: Clone, now: Instant): Result[] {
  const { tried, fault } = loadSharing(clone) ?? {};
  if (consentOf(clone) !== true || tried === undefined) return [];
  const when = `${renderDuration(now - tried)} ago`;
  if (fault === undefined) return [result("evidence", "pass", `Counts were last shared ${when}.`)];
  const hint = 'Fix that, then run "thymus sync". The counts are kept until then.';
  return [
    result("evidence", "pass", `Counts could not be shared ${when}. ${fault}`, { warning: true, hint }),
  ];
}

/** Warns of named overrides that only this machine knows of, and that no report can list yet. */
export function checkQueuedOverrides(clone: Clone): Result[] {
  const { size } = loadQueuedOverrides(clone);
  if (size === 0) return [];
  const reason = `${count(size, "named override has", "named overrides have")} not been pushed.`;
  return [result("overrides", "pass", reason, { warning: true, hint: 'Run "thymus sync".' })];
}
