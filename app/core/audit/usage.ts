import { sum } from "../base/collections.ts";
import type { Instant } from "../base/time.ts";
import type { Row } from "../evidence/evidence.ts";
import { tasksIn, totalsOf } from "../evidence/totals.ts";
import { type Compared, type DaySpan, periodsEnding, type Usage } from "./drift.ts";

export function compareUsage(rows: readonly Row[], now: Instant): Compared<Usage> {
  const { earlier, recent } = periodsEnding(now);
  return { earlier: usageIn(rows, earlier), recent: usageIn(rows, recent) };
}

function usageIn(rows: readonly Row[], { from, until }: DaySpan): Usage {
  const { calls, outcomes } = totalsOf(rows.filter(({ day }) => day >= from && day <= until));
  const metered = outcomes.filter(({ tokens }) => tokens !== undefined);
  return {
    calls,
    successes: tasksIn(outcomes.filter(({ success }) => success === true)),
    failures: tasksIn(outcomes.filter(({ success }) => success === false)),
    tokensPerTask:
      metered.length > 0 ? sum(metered.map(({ tokens = 0 }) => tokens)) / tasksIn(metered) : undefined,
  };
}
