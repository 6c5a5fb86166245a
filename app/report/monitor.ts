import { type Result, result } from "../core/base/result.ts";
import { count, series } from "../core/base/words.ts";
import type { RolloutChange, RolloutAction } from "../core/rollout/decisions.ts";
import { markdownText } from "./markdown-text.ts";

/**
 * `declined`: a person closed its pull request. `taken_over`: a person pushed to it, or reopened it.
 * `refused`: the gate would refuse it. `deferred`: left for the next run. `planned`: a dry run without GitHub.
 */
export type MonitorOutcome =
  | "opened"
  | "updated"
  | "unchanged"
  | "closed"
  | "declined"
  | "taken_over"
  | "refused"
  | "deferred"
  | "planned"
  | "failed";

/** One line of the monitor's report, as its JSON has it. */
export interface MonitorItem {
  action: RolloutAction["action"] | "withdraw";
  subject: string;
  reason: string;
  /** The rest is absent where no change is called for. */
  title?: string;
  outcome?: MonitorOutcome;
  branch?: string;
  pull_request?: { number: number; url: string };
  /** Why it was refused, or failed. */
  problem?: string;
}

export interface MonitorReport {
  dry_run: boolean;
  items: MonitorItem[];
  warnings: string[];
}

const PHRASES: Record<MonitorOutcome, [done: string, dry?: string]> = {
  opened: ["Opened", "Would open"],
  updated: ["Updated", "Would update"],
  closed: ["Closed", "Would close"],
  unchanged: ["Still open"],
  declined: ["Closed by a person"],
  taken_over: ["Left to the person who changed it"],
  refused: ["Not opened, since the gate would refuse it"],
  deferred: ["Left for the next run"],
  planned: ["Called for"],
  failed: ["Failed"],
};

export function resultOfMonitor({ dry_run: dry, items, warnings }: MonitorReport): Result {
  const tally = (["opened", "updated", "closed", "planned", "failed"] as const).flatMap((outcome) => {
    const n = items.filter((item) => item.outcome === outcome).length;
    const done = dry && outcome !== "failed" ? `to be ${outcome}` : outcome;
    const verb = outcome === "planned" ? "called for" : done;
    return n > 0 ? `${count(n, "pull request")} ${verb}` : [];
  });
  const children = [
    ...items.map((item) => resultOfItem(item, dry)),
    ...warnings.map((warning) => result("warning", "skipped", warning, { warning: true })),
  ];
  const status = items.some(({ outcome }) => outcome === "failed") ? "error" : "pass";
  return result("monitor", status, tally.length > 0 ? `${series(tally)}.` : "Nothing new to propose.", {
    children,
  });
}

function phraseOf(outcome: MonitorOutcome, dry: boolean): string {
  const [done, would = done] = PHRASES[outcome];
  return dry ? would : done;
}

function resultOfItem(
  { action, reason, title, outcome, problem, ...item }: MonitorItem,
  dry: boolean,
): Result {
  if (!outcome) return result(action, "skipped", reason, action === "review" ? { warning: true } : {});
  const heed = outcome === "refused" || (outcome === "declined" && action === "roll_back");
  const text = `${phraseOf(outcome, dry)}: ${title ?? item.branch}. ${reason}`;
  return result(action, outcome === "failed" ? "error" : "pass", text, {
    quote: item.pull_request?.url,
    hint: problem,
    ...(heed && { warning: true }),
  });
}

export function renderMonitorBody({ action, reason, plan }: RolloutChange): string {
  const labels =
    action === "roll_back"
      ? [
          "A false block is a stop that a person overrode or labelled wrong. If those stops were right after all, they can say so with `thymus label` and sync.",
        ]
      : [];
  return [
    markdownText(reason),
    ...plan.body.split("\n").map(markdownText),
    ...labels,
    "---",
    "`thymus monitor` keeps this pull request up to date, and never merges it. " +
      "Close it, and it is not proposed again. Push to it, and it is yours.",
  ].join("\n\n");
}
