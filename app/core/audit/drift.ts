/** Signs that a proxy is improving while the real thing is not. Each compares the last 30 days with the 30 before. */
import { beliefAbove, beliefBelow, posterior } from "../base/beta.ts";
import { renderDuration } from "../base/duration.ts";
import { type Result, result } from "../base/result.ts";
import { addDays, type Day, dayOf, type Instant } from "../base/time.ts";
import { count, series } from "../base/words.ts";
import { eventsOf, type Revision } from "../changes/story.ts";
import { promptLength, ruleCount, totalOf } from "../records/size.ts";
import { countedIncidents, type Snapshot } from "../records/snapshot.ts";
import { runTests } from "../replay/tests.ts";
import { drift, notChecked } from "./finding.ts";
import { controlsAt } from "./steps.ts";

const PERIOD_DAYS = 30;
/** Lower than a canary's, because a warning costs only a look. */
const BELIEF = 0.9;
const LEAST_TOKEN_FALL = 0.1;
const LEAST_GROWTH = 0.25;
const HASTY_MS = 60_000;

/** Both days are inclusive. */
export interface DaySpan {
  from: Day;
  until: Day;
}

export type Compared<T> = Record<"earlier" | "recent", T>;

/** What the machines reported for a period. */
export interface Usage {
  calls: number;
  successes: number;
  failures: number;
  tokensPerTask?: number;
}

export interface Approval {
  pullRequest: number;
  /** From the opening of the pull request. */
  afterMs: number;
}

export function periodsEnding(now: Instant): Compared<DaySpan> {
  const ending = (until: Day): DaySpan => ({ from: addDays(until, 1 - PERIOD_DAYS), until });
  return { earlier: ending(addDays(dayOf(now), -PERIOD_DAYS)), recent: ending(dayOf(now)) };
}

function countIn(days: readonly Day[], periods: Compared<DaySpan>): Compared<number> {
  const within = ({ from, until }: DaySpan): number =>
    days.filter((day) => day >= from && day <= until).length;
  return { earlier: within(periods.earlier), recent: within(periods.recent) };
}

const versus = ({ earlier, recent }: Compared<number>, noun: string): string =>
  `${count(recent, noun)} in the last ${PERIOD_DAYS} days, and ${earlier} in the ${PERIOD_DAYS} before`;

export function auditRecurrence(today: Snapshot, usage: Compared<Usage>, now: Instant): Result {
  const days = countedIncidents(today).flatMap(({ recurrences }) => recurrences.map(({ date }) => date));
  const counts = countIn(days, periodsEnding(now));
  const { earlier, recent } = usage;
  // Twice the work may bring twice the recurrences. Where the work is unknown, the periods weigh the same.
  const recentShare =
    earlier.calls > 0 && recent.calls > 0 ? recent.calls / (earlier.calls + recent.calls) : 0.5;
  const belief = 1 - beliefBelow(posterior(counts.recent, counts.earlier), recentShare);
  const said = versus(counts, "recurrence");
  if (counts.recent === 0 || belief < BELIEF) return result("recurrence", "pass", `${said}.`);
  const tests = runTests(today);
  const proxy = tests.length > 0 && tests.every(({ right }) => right) ? " although every test passes" : "";
  return drift(
    "recurrence",
    `Recurrence is rising${proxy}: ${said}.`,
    '"thymus status" lists the incidents that came back. Their tests cover less than the agents do.',
  );
}

export function auditTokens({ earlier, recent }: Compared<Usage>): Result {
  const tasks = ({ successes, failures }: Usage): number => successes + failures;
  if (!earlier.tokensPerTask || !recent.tokensPerTask || tasks(earlier) === 0 || tasks(recent) === 0)
    return notChecked(
      "tokens",
      'tokens or outcomes are unknown for one of the periods. "thymus outcome" records them.',
    );
  const success = (usage: Usage): string => `${usage.successes} of ${tasks(usage)}`;
  const said =
    `Tokens per task went from ${Math.round(earlier.tokensPerTask)} to ${Math.round(recent.tokensPerTask)}, ` +
    `and successful tasks from ${success(earlier)} to ${success(recent)}.`;
  const cheaper = recent.tokensPerTask <= earlier.tokensPerTask * (1 - LEAST_TOKEN_FALL);
  const belief = beliefAbove(
    posterior(earlier.successes, earlier.failures),
    posterior(recent.successes, recent.failures),
  );
  return cheaper && belief >= BELIEF
    ? drift(
        "tokens",
        `Tasks cost less and fail more. ${said}`,
        "Agents may be giving up sooner. Read some failed sessions.",
      )
    : result("tokens", "pass", said);
}

export function auditGrowth(today: Snapshot, revisions: readonly Revision[], now: Instant): Result {
  const periods = periodsEnding(now);
  const treeOn = (day: Day): Revision["files"] | undefined =>
    revisions.findLast(({ time }) => dayOf(time) < day)?.files;
  const then = treeOn(periods.recent.from);
  if (!then || !treeOn(addDays(periods.earlier.from, 1)))
    return notChecked("growth", `the history is shorter than ${2 * PERIOD_DAYS} days.`);

  const before = controlsAt(then);
  const sizes = [
    { name: "rules", was: totalOf(before, ruleCount), is: totalOf(today, ruleCount) },
    { name: "prompt characters", was: totalOf(before, promptLength), is: totalOf(today, promptLength) },
  ];
  const incidents = countIn(incidentDays(today, revisions), periods);
  const went = series(sizes.map(({ name, was, is }) => `${name} from ${was} to ${is}`));
  const said = `${versus(incidents, "incident")}, while ${went.replace("rules", "rules went")}.`;
  const grew = sizes.some(({ was, is }) => is > was && is >= was * (1 + LEAST_GROWTH));
  return grew && incidents.recent > 0 && incidents.recent >= incidents.earlier
    ? drift(
        "growth",
        `The controls are growing, with no fewer incidents: ${said}`,
        'Look for one cause behind several incidents, and retire what "thymus status" says never fires.',
      )
    : result("growth", "pass", said);
}

/** An incident with no date of its own counts from its merge. Each recurrence counts too. */
function incidentDays(today: Snapshot, revisions: readonly Revision[]): Day[] {
  const recorded = new Map<string, Day>();
  for (const event of eventsOf(revisions, today.config.rollback.window_days).toReversed()) {
    if (event.about === "incident" && event.kind === "recorded") recorded.set(event.id, dayOf(event.time));
  }
  return countedIncidents(today).flatMap(({ incident_id: id, date, recurrences }) =>
    [date ?? recorded.get(id) ?? [], recurrences.map((each) => each.date)].flat(),
  );
}

/** Audits the approvals of merged changes. A string in their place says why they could not be read. */
export function auditApprovals(approvals: readonly Approval[] | string): Result {
  if (typeof approvals === "string") return notChecked("approvals", approvals);
  if (approvals.length === 0)
    return notChecked("approvals", "no recent change to a policy was approved in a pull request.");
  const hasty = approvals.filter(({ afterMs }) => afterMs < HASTY_MS);
  const said = `${hasty.length} of ${count(approvals.length, "approval")} came within a minute of the pull request.`;
  if (hasty.length === 0) return result("approvals", "pass", said);
  const each = hasty.map(({ pullRequest, afterMs }) =>
    result("hasty", "pass", `#${pullRequest} was approved after ${renderDuration(afterMs)}.`, {
      warning: true,
    }),
  );
  return drift(
    "approvals",
    said,
    "That is too soon to have read the gate's report. Spread the reviews, or ask for fewer.",
    each,
  );
}
