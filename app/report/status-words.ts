/** The wording that the terminal and the dashboard share. */
import { unique } from "../core/base/collections.ts";
import { count, percent } from "../core/base/words.ts";
import type { CanaryVerdict } from "../core/evidence/canary.ts";
import type { Rate } from "../core/evidence/totals.ts";
import type { CanaryStatus, ControlStatus, Metric, Overview, PathStep } from "../core/status/overview.ts";

export const UNKNOWN = "unknown";

const VERDICTS: Record<CanaryVerdict, string> = {
  promote: "Ready to promote",
  hold: "On hold",
  roll_back: "Roll back",
  not_enough_evidence: "Gathering evidence",
};

const SHADOW_VERDICTS: typeof VERDICTS = {
  ...VERDICTS,
  promote: "Ready for a canary",
  roll_back: "Would misfire",
};

/** Says how a trial stands. Only a canary that runs today can be ready to promote, or be rolled back. */
export function standingOf({ stage, state }: ControlStatus, { verdict }: CanaryStatus): string {
  if (stage !== state) return "Outside its dates: stops nothing";
  return (stage === "shadow" ? SHADOW_VERDICTS : VERDICTS)[verdict];
}

export const STEPS: Record<PathStep["step"], string> = {
  recorded: "Recorded",
  diagnosed: "Diagnosed",
  fix_merged: "Fix merged",
  enforced: "Enforced",
  resolved: "Resolved",
};

export const spaced = (name: string): string => name.replaceAll("_", " ");

export function figure(n: number | null): string {
  return n === null ? UNKNOWN : count(Math.round(n), "", "").trim();
}

/** Two significant figures: an interval this wide deserves no more. */
function share(value: number): string {
  const rounded = Number(value.toPrecision(2));
  return rounded === 1 && value < 1 ? ">99%" : percent(rounded);
}

/** Puts an interval in words. It is open on the side of a 0% or 100% that was seen, which it must not leave out. */
export function intervalOf({ count: seen, of, low, high }: Rate): string {
  if (seen === 0) return `up to ${share(high)}`;
  return seen >= of ? `${share(low)} or more` : `${share(low)} to ${share(high)}`;
}

/** Puts a metric in words: the value that was seen, and the interval that says how far to trust it. */
export function wordsFor(metric: Metric): { value: string; interval?: string; basis?: string } {
  if (metric.value === null) return { value: UNKNOWN };
  if (metric.unit === "rate") {
    const { count: seen, of } = metric.value;
    return {
      value: share(seen / of),
      interval: intervalOf(metric.value),
      basis: `${figure(seen)} of ${count(of, metric.per)}`,
    };
  }
  const amount = (n: number): string =>
    metric.unit === "usd" ? `$${n.toFixed(n < 0.1 ? 3 : 2)}` : figure(n);
  const { mean, low, high, of } = metric.value;
  return {
    value: amount(mean),
    interval: `${amount(low)} to ${amount(high)}`,
    basis: `from ${count(of, "task")}`,
  };
}

export const describeUnchecked = (why: string): string =>
  `Whether recent changes passed the gate is unknown. ${why}`;

export function headlineOf({ attention, controls }: Overview): string {
  const today = attention.filter(({ urgency }) => urgency === "today").length;
  if (today + controls.length === 0) return "No control is merged yet";
  return `${today === 0 ? "Nothing needs" : count(today, "thing needs", "things need")} a person today`;
}

/** Counts the controls by state, as in "6 enforced, 2 canary". */
export function tallyOf({ controls }: Overview): string {
  const states = unique(controls.map(({ state }) => state));
  const tally = states.map((state) => `${controls.filter((each) => each.state === state).length} ${state}`);
  return tally.join(", ") || "none";
}

export function describeEvidence({ evidence }: Overview): string {
  return evidence
    ? `${count(evidence.calls, "call")} in ${count(evidence.sessions, "session")}, ${evidence.from} to ${evidence.to}`
    : "No machine has shared counts yet";
}

export function factsOfControl(status: ControlStatus): [name: string, value: string][] {
  const { models, agent_versions: agents, tools } = status.new_since_verified;
  const news = [...models, ...agents, ...(tools > 0 ? [count(tools, "tool")] : [])];
  const facts: [string, string | null][] = [
    ["Version", status.version],
    ["Where", status.where],
    ["Reach", spaced(status.reach)],
    ["Inherited from", status.inherited_from],
    ["Expires", status.expires_at],
    ["Calls judged", figure(status.calls)],
    ["Stops", figure(status.stops)],
    ["Last matched", lastMatchOf(status)],
    ["Last verified", status.last_verified ?? UNKNOWN],
    ["New since then", news.join(", ") || null],
    ["Advice", status.advice && `${status.advice.action}. ${status.advice.reason}`],
  ];
  return facts.flatMap(([name, value]) => (value === null ? [] : [[name, value]]));
}

export function lastMatchOf({ last_matched: day, calls }: ControlStatus): string {
  return day ?? (calls ? "never" : UNKNOWN);
}
