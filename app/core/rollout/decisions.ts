/** What the evidence and the calendar call for, control by control. */
import { addDays, dayOf, daysBetween, hasLapsed } from "../base/time.ts";
import { series, shellQuote } from "../base/words.ts";
import { nextKeyOf } from "../records/control-key.ts";
import { isEnabled, stateOf, versionsOf } from "../records/control-state.ts";
import { changesTo, type ControlEvent, type StoryEvent } from "../changes/story.ts";
import { withinWindow } from "../changes/undoing.ts";
import { judgeFalseBlocks } from "../evidence/canary.ts";
import { type DecayFlag, evaluateOverrides } from "../evidence/decay.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { skillUseOf } from "../evidence/skill-use.ts";
import { type Weighed, weighEvidence } from "../evidence/weighed.ts";
import { lostFixFiles } from "../records/outside-fixes.ts";
import type { Control } from "../records/snapshot.ts";
import { adviseSkill } from "../skills/advice.ts";
import { planLostFix } from "./incident-status.ts";
import { type RolloutPlan, titleOf } from "./plan.ts";
import { planPromotion } from "./promotion.ts";
import { planWithdrawal, type Present } from "./rollback.ts";
import { planExtension, planRetirement } from "./upkeep.ts";

export interface Observed extends Present {
  events: readonly StoryEvent[];
  evidence: Pick<Evidence, "rows">;
  /** The files that closed incidents name as their fixes, and that the default branch lacks. */
  goneFiles?: ReadonlySet<string>;
}

/** The most urgent first. */
export const CHANGES = [
  "roll_back",
  "restore",
  "reopen",
  "promote",
  "extend",
  "approve_skill",
  "retire",
] as const;

export interface RolloutChange {
  action: (typeof CHANGES)[number];
  /** A control's ref, or an incident's id. */
  subject: string;
  /** Of a control, the version that is meant. */
  key?: string;
  reason: string;
  /** What a person says no to by closing the pull request. It is asked again only when this differs. */
  occasion: unknown;
  plan: RolloutPlan;
  /** What a person runs to the same end, where a command does it with no need of GitHub. */
  command?: string;
}

/** `review` is for a person to act on. `wait` needs nobody. */
export interface Remark {
  action: "review" | "wait";
  subject: string;
  key?: string;
  reason: string;
  /** The flag of decay that it repeats. */
  flag?: DecayFlag["id"];
}

export type RolloutAction = RolloutChange | Remark;

/** How long before a last day a person hears of it, so that there is time for the review. */
const NOTICE_DAYS = { canary: 3, expiry: 14 };
const RENEWAL_DAYS = 90;

/** Decides what is called for. Pass `weighed` where the evidence has been weighed already. */
export function evaluateRollouts(observed: Observed, weighed = weighEvidence(observed)): RolloutAction[] {
  return [...judgeControls({ ...observed, ...weighed }), ...judgeLostFixes(observed)];
}

function judgeLostFixes({ snapshot, goneFiles }: Observed): RolloutAction[] {
  return [...snapshot.incidents].flatMap(([subject, incident]): RolloutAction[] => {
    const lost = lostFixFiles(incident.record, goneFiles);
    if (lost.length === 0) return [];
    const reason = `${subject} is ${incident.record.status}, but its fix in ${series(lost)} is gone.`;
    const plan = planLostFix(snapshot, incident, goneFiles);
    if (plan) return [{ action: "reopen", subject, reason, occasion: lost, plan }];
    return [
      { action: "review", subject, reason: `${reason} Another fix stands: correct or remove that "ref".` },
    ];
  });
}

function judgeControls(observed: Observed & Weighed): RolloutAction[] {
  const { snapshot } = observed;
  return [...snapshot.controls.values()].flatMap(({ ref, next }) => {
    const state = stateOf(snapshot, ref);
    if (next || state.unreadable.length > 0) return [];
    const decisions = versionsOf(state).flatMap((control) =>
      actionsFor(control, observed).map((action) => ({ ...action, key: control.key })),
    );
    // Two changes to one control would conflict, so the lesser waits for its turn.
    const [change] = CHANGES.flatMap((action) => decisions.filter((each) => each.action === action));
    return decisions.filter((each) => each === change || !("plan" in each));
  });
}

function actionsFor(control: Control, observed: Observed & Weighed): RolloutAction[] {
  const { expires_at: expiry, rollout } = control.record;
  if (hasLapsed(expiry, observed.now)) {
    return hasSuccessor(control, observed) ? [] : [retire(control, observed, `It expired on ${expiry}.`)];
  }
  if (!isEnabled(control)) return control.next ? judgeAbandoned(control, observed) : [];
  const judged =
    rollout.stage === "enforced" ? judgeEnforced(control, observed) : judgeCanary(control, observed);
  const advised = judgeUse(control, observed);
  // What should go is neither promoted nor renewed. A rollback still comes first: it needs only one person.
  const going = advised.some(({ action }) => action === "retire");
  const due = [...judged, ...judgeExpiry(control, observed)];
  return [...advised, ...due.filter(({ action }) => !going || action === "roll_back")];
}

/** Whether people have any use for it. A policy that never fires is not retired: most guards are seldom needed. */
function judgeUse(control: Control, observed: Observed): RolloutAction[] {
  const review = (reason: string): Remark => ({
    action: "review",
    subject: control.ref,
    reason: `${titleOf(control)}: ${reason}`,
  });
  const flag = evaluateOverrides(control, observed.evidence.rows);
  const overridden = flag ? [{ ...review(flag.reason), flag: flag.id }] : [];
  if (control.kind !== "skill") return overridden;

  const { action, reason } = adviseSkill(control, skillUseOf(observed.evidence.rows, control));
  if (action === "retire" && !hasSuccessor(control, observed)) return [retire(control, observed, reason)];
  const advice = `${action}. ${reason}`;
  return action === "explore" || action === "compress"
    ? [...overridden, { ...review(advice), action: "wait" }]
    : [...overridden, review(`${advice} See "thymus skill advise ${control.id}".`)];
}

function judgeCanary(control: Control, observed: Observed & Weighed): RolloutAction[] {
  const { snapshot, now } = observed;
  const { stage, scope: { until } = {}, review_by: reviewBy } = control.record.rollout;
  const { verdict, reason } = observed.analysisOf(control);
  const remark = (action: Remark["action"], more = ""): Remark => ({
    action,
    subject: control.ref,
    reason: `${titleOf(control)} (${stage}): ${reason}${more}`,
  });

  // Shadow is a person's choice, and stops nobody.
  if (stage === "shadow") {
    if (verdict !== "promote") return [remark(verdict === "roll_back" ? "review" : "wait")];
    return [remark("review", ` "thymus promote ${control.ref}" makes it a canary.`)];
  }
  if (verdict === "roll_back") return [withdraw(control, observed, reason)];
  const wayOut = `"${commandFor("rollback", control, "--to disabled")}" ends its trial.`;
  // The counts that earned a promotion are still there after a person has taken it back.
  const move = latestMove(control, observed);
  if (move?.kind === "rolled_back" || move?.lowers) {
    return [remark("review", ` It was rolled back, so only a person promotes it again. ${wayOut}`)];
  }
  const today = dayOf(now);
  const later = commandFor("edit", control, `--review-by ${addDays(today, snapshot.config.canary.days)}`);
  if (hasLapsed(until, now)) {
    return [
      remark("review", ` It ended on ${until}, and only logs. "${later}" puts it back in force. ${wayOut}`),
    ];
  }
  // The monitor's history ends somewhere, and a rollback beyond that end must still stand.
  const overdueDays = reviewBy === undefined ? 0 : daysBetween(reviewBy, today);
  const overdue = ` Its review is overdue since ${reviewBy}, and it stays in force in its cohort.`;
  if (verdict === "promote" && overdueDays > snapshot.config.rollback.window_days) {
    return [remark("review", `${overdue} "${commandFor("promote", control)}" enforces it. ${wayOut}`)];
  }
  if (verdict === "promote") {
    if (hasSuccessor(control, observed)) return [];
    const plan = planPromotion(snapshot, control.ref, now);
    const command = commandFor("promote", control);
    return [{ action: "promote", subject: control.ref, reason, occasion: control.hash, plan, command }];
  }
  if (until !== undefined && daysBetween(today, until) <= NOTICE_DAYS.canary) {
    return [remark("review", ` After ${until} it will only log. "${later}" keeps it in force.`)];
  }
  if (overdueDays > 0) return [remark("review", `${overdue} "${later}" gives it longer. ${wayOut}`)];
  return [remark(verdict === "hold" ? "review" : "wait")];
}

/** Only false blocks count against a proven control. */
function judgeEnforced(control: Control, observed: Observed): RolloutAction[] {
  const { criterion: fault } = judgeFalseBlocks(control, observed.snapshot.config, observed.evidence.rows);
  if (fault.verdict !== "roll_back") return [];
  const move = latestMove(control, observed);
  const { window_days: windowDays } = observed.snapshot.config.rollback;
  if (move?.kind === "promoted" && withinWindow(move.time, observed.now, windowDays)) {
    return [withdraw(control, observed, fault.reason)];
  }
  const reason = `${titleOf(control)} (enforced): ${fault.reason} Capture one as a false block, and propose its fix.`;
  return [{ action: "review", subject: control.ref, reason }];
}

/** A task's control is meant to end with its task. */
function judgeExpiry(control: Control, { snapshot, now }: Observed): RolloutChange[] {
  const { reach, expires_at: lastDay } = control.record;
  if (reach === "task" || lastDay === undefined || daysBetween(dayOf(now), lastDay) > NOTICE_DAYS.expiry)
    return [];
  return [
    {
      action: "extend",
      subject: control.ref,
      reason: "Merge this if it is still wanted. Close it to let it expire.",
      occasion: [control.hash, "expiry", lastDay],
      // From the old last day: a date that moved with every run would void each approval.
      plan: planExtension(snapshot, control, addDays(lastDay, RENEWAL_DAYS)),
    },
  ];
}

/** A disabled next version is left for as long as somebody may be fixing it. */
function judgeAbandoned(control: Control, observed: Observed): RolloutChange[] {
  const { events, snapshot, now } = observed;
  const latest = changesTo(events, control.ref).at(-1);
  if (latest && withinWindow(latest.time, now, snapshot.config.rollback.window_days)) return [];
  return [retire(control, observed, "This next version is disabled, and nobody is working on it.")];
}

function hasSuccessor({ next, ref }: Control, { snapshot }: Observed): boolean {
  return !next && snapshot.controls.has(nextKeyOf(ref));
}

/** The version's latest change of stage or behaviour. */
function latestMove({ hash, ref }: Control, { events }: Observed): ControlEvent | undefined {
  return changesTo(events, ref).findLast(
    ({ version, lowers, kind }) =>
      version?.hash === hash && (lowers || !["amended", "changed"].includes(kind)),
  );
}

function withdraw(control: Control, observed: Observed, reason: string): RolloutChange {
  const { stage } = control.record.rollout;
  const occasion = [control.hash, stage];
  const latest = changesTo(observed.events, control.ref).findLast(({ kind }) => kind !== "amended");
  // A plain rollback undoes the latest change, which may only have widened it.
  const undoes =
    latest?.kind === (stage === "enforced" ? "promoted" : "proposed") &&
    latest.version?.hash === control.hash &&
    withinWindow(latest.time, observed.now, observed.snapshot.config.rollback.window_days);
  const command = commandFor("rollback", control, undoes ? "" : "--to disabled");
  return {
    action: "roll_back",
    subject: control.ref,
    reason,
    occasion,
    plan: planWithdrawal(observed, control),
    // Either form would reach the next version first.
    command: hasSuccessor(control, observed) ? undefined : command,
  };
}

function retire(control: Control, { snapshot }: Observed, reason: string): RolloutChange {
  const occasion = [control.hash, control.record.expires_at];
  return {
    action: "retire",
    subject: control.ref,
    reason,
    occasion,
    plan: planRetirement(snapshot, control),
    command: commandFor("edit", control, "--retire"),
  };
}

function commandFor(verb: string, { key }: Control, options = ""): string {
  return `thymus ${verb} ${shellQuote(key)} ${options}`.trimEnd();
}
