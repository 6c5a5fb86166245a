/** What needs a person. Rollout decisions are the monitor's own, so the two never disagree. */
import { ThymusError } from "../base/errors.ts";
import { groupBy } from "../base/collections.ts";
import { errorsOf } from "../base/diagnostics.ts";
import { describeTime } from "../base/time.ts";
import { count, excerpt, shellQuote } from "../base/words.ts";
import { isDeclined } from "../drafting/answer.ts";
import { planFix } from "../drafting/fix.ts";
import { couldUseRule } from "../drafting/written-fix.ts";
import { countsByRule, misfiringRule } from "../evidence/by-rule.ts";
import { isCovered } from "../central/covered.ts";
import { inheritedKey, isInherited, refOf } from "../records/control-key.ts";
import { claimsRuleFix, isOpen } from "../records/links.ts";
import { type RolloutChange, type RolloutAction, evaluateRollouts } from "../rollout/decisions.ts";
import { revertedIncidents } from "../rollout/restoration.ts";
import { findClusters } from "../evidence/clusters.ts";
import { hashedRef } from "../evidence/inherited-names.ts";
import type { DecayFlag } from "../evidence/decay.ts";
import type { Weighed } from "../evidence/weighed.ts";
import { policiesOf, type Snapshot } from "../records/snapshot.ts";
import { policySetOf, withEnforcedCentral } from "../replay/in-force.ts";
import { judgeIncident } from "../replay/incidents.ts";
import { validateSnapshot } from "../replay/validate.ts";
import type { StatusInput } from "./controls.ts";
import type { Attention, ControlStatus, IncidentStatus, PathStep } from "./overview.ts";
import { listUnreviewed } from "./unreviewed.ts";
import { describeExcused, describePause, holdsAt, pausesOf, runningPauses } from "../records/pause.ts";
import { departures } from "./projects.ts";

const ORDER: Attention["kind"][] = [
  "unreviewed",
  "invalid",
  "failing_tests",
  "regressed",
  "pause",
  "roll_back",
  "left_project",
  "incident",
  "restore",
  "reopen",
  "review",
  "always_overridden",
  "extend",
  "promote",
  "suggested_incident",
  "offered_skill",
  "duplicate",
  "stale",
  "never_fires",
  "retire",
];

const MOST_PROBLEMS = 2;
/** A draft compiles every policy anew, so only the gravest incidents' drafts are rehearsed. */
const MOST_REHEARSED = 10;
const BY_THE_MONITOR =
  'The monitor\'s next run opens that pull request. With a GitHub token, "thymus monitor" does so now.';

export function listAttention(
  input: StatusInput & Weighed,
  controls: readonly ControlStatus[],
  incidents: readonly IncidentStatus[],
): Attention[] {
  const { snapshot, now, evidence, analysisOf } = input;
  const reverted = revertedIncidents(input.events, snapshot).flatMap(({ id, commit }) =>
    forDecision(
      {
        action: "restore",
        subject: id,
        reason: `The revert in ${commit.slice(0, 8)} removed it together with its fix.`,
      },
      input,
    ),
  );
  const suggested = findClusters(input, now).map(({ kind, ref, key, reason, hint }): Attention => ({
    kind: "suggested_incident",
    urgency: "soon",
    subject: ref ?? null,
    control: key,
    title: kind === "false_block" ? "Record a false block" : "Record an incident",
    reason: `${reason} ${hint}`,
    command: null,
  }));
  const offered = (snapshot.central?.offered ?? []).map(({ key, hash }): Attention => ({
    kind: "offered_skill",
    urgency: "soon",
    subject: input.publish ? hashedRef({ ref: key, hash }) : key,
    title: "Consider a central skill",
    reason: `It reaches this project once approved_skills in config.yaml pins ${hash}. The check on that change shows the skill.`,
    command: null,
  }));
  const rank = ({ urgency, kind }: Attention): number =>
    ORDER.indexOf(kind) + (urgency === "today" ? 0 : ORDER.length);
  const decisions = evaluateRollouts(input, { evidence, analysisOf }).filter(
    (decision) => !("flag" in decision),
  );
  const reopening = decisions.flatMap(({ action, subject }) => (action === "reopen" ? subject : []));
  return [
    ...listUnreviewed(input),
    ...invalidRecords(snapshot),
    ...controls.flatMap(forFailingTests),
    ...regressions(snapshot),
    ...reverted,
    ...listPauses(input),
    ...decisions.flatMap((decision) => forDecision(decision, input)),
    ...incidents
      .filter((each) => needsFix(each) && !reopening.includes(each.incident))
      .map((each, index) =>
        forIncident(each, index < MOST_REHEARSED ? obstacleToFix(each.incident, input) : undefined),
      ),
    ...controls.flatMap(forDecay),
    ...suggested,
    ...offered,
    ...departures(input),
    ...duplicates(snapshot),
  ].sort((a, b) => rank(a) - rank(b));
}

/** A pause's record stays until a maintainer has looked at it. A central one is that repository's to review. */
function listPauses({ snapshot, now, publish }: StatusInput): Attention[] {
  const inherited = publish ? [] : runningPauses(snapshot, now).filter(({ control }) => isInherited(control));
  return [...inherited, ...pausesOf(snapshot)].map((each) => {
    const { exception_id: id, control, owner, reason, pause } = each;
    const isRunning = holdsAt(each, now);
    const said = isRunning
      ? describePause(each)
      : `${owner} paused ${describeExcused(each)} until ${describeTime(pause.until)}: "${excerpt(reason)}"`;
    const step = isInherited(control)
      ? "It then resumes by itself."
      : `Fix the rule if it was wrong. To close this${isRunning ? " and resume it now" : ""}, remove ${snapshot.exceptions.get(id)?.path}.`;
    return {
      kind: "pause",
      urgency: isInherited(control) ? "soon" : "today",
      subject: control,
      title: isRunning ? "A pause is running" : "Review a pause",
      reason: `${said} ${step}`,
      command: null,
    };
  });
}

/** Both copies judge each call, so every stop is told twice. */
function duplicates(snapshot: Snapshot): Attention[] {
  const { central } = snapshot;
  if (!central) return [];
  return policiesOf(snapshot)
    .filter(
      (policy) =>
        central.controls.get(inheritedKey(policy.key))?.hash === policy.hash && isCovered(policy, central),
    )
    .map(({ ref }) => ({
      kind: "duplicate",
      urgency: "soon",
      subject: ref,
      title: "Remove a copy of a central policy",
      reason: `${central.source} enforces the same rules here, so each stop is told twice.`,
      command: `thymus init --extends ${shellQuote(central.source)}`,
    }));
}

function invalidRecords(snapshot: Snapshot): Attention[] {
  return [...groupBy(errorsOf(validateSnapshot(snapshot)), ({ file }) => file)].map(([file, problems]) => ({
    kind: "invalid",
    urgency: "today",
    subject: file,
    title: "Fix a merged record",
    reason: problems
      .slice(0, MOST_PROBLEMS)
      .map(({ line, message, hint }) => `Line ${line}: ${message} ${hint}`)
      .join(" "),
    command: problems.length > MOST_PROBLEMS ? "thymus validate" : null,
  }));
}

function forFailingTests({ control, failing_tests: failing }: ControlStatus): Attention[] {
  if (failing === 0) return [];
  return [
    {
      kind: "failing_tests",
      urgency: "today",
      subject: refOf(control),
      control,
      title: "Fix a policy that fails its tests",
      reason: `${count(failing, "of its tests fails", "of its tests fail")}, so it does not do what its author meant.`,
      command: "thymus test",
    },
  ];
}

/** Incidents that claim a fix which replay no longer bears out. */
function regressions(snapshot: Snapshot): Attention[] {
  const set = policySetOf(snapshot);
  return [...snapshot.incidents]
    .filter(
      ([, { record }]) =>
        claimsRuleFix(snapshot, record) && judgeIncident(set, snapshot, record).status === "wrong",
    )
    .map(([id, { record }]) => ({
      kind: "regressed",
      urgency: "today",
      subject: id,
      title: "Find out why a fix no longer holds",
      reason: `The incident is ${record.status}, but the merged policies get its call wrong.`,
      command: "thymus audit",
    }));
}

const TITLES = {
  roll_back: "Roll back",
  promote: "Promote",
  review: "Review",
  extend: "Extend, or let lapse",
  restore: "Restore an incident",
  reopen: "Reopen an incident",
  retire: "Retire",
};

function forDecision(
  decision: Pick<RolloutAction, "action" | "subject" | "key" | "reason"> &
    Partial<Pick<RolloutChange, "plan" | "command">>,
  input: StatusInput,
): Attention[] {
  const { action: kind, subject, key, reason, command = null } = decision;
  if (kind === "wait" || kind === "approve_skill") return [];
  const sentences = [
    (kind === "extend" ? decision.plan?.body : undefined) ?? reason,
    kind === "roll_back" || kind === "review" ? blameOf(key, input) : undefined,
    kind === "review" || command !== null ? undefined : BY_THE_MONITOR,
  ];
  return [
    {
      kind,
      urgency: kind === "retire" ? "soon" : "today",
      subject,
      control: key,
      title: TITLES[kind],
      reason: sentences.filter(Boolean).join(" "),
      command,
    },
  ];
}

/** Names the rule behind most of a version's contested stops. */
function blameOf(key: string | undefined, { snapshot, evidence }: StatusInput): string | undefined {
  const control = snapshot.controls.get(key ?? "");
  const worst = control && misfiringRule(countsByRule(evidence.rows, control));
  return worst && `Rule ${worst.rule} made ${worst.contested} of the ${count(worst.of, "contested stop")}.`;
}

/** One whose fix is on its way needs nobody: its canary speaks for it. */
function needsFix(incident: IncidentStatus): boolean {
  const hasReached = (name: PathStep["step"]): boolean =>
    incident.path.some(({ step, reached }) => step === name && reached);
  return (
    isOpen(incident) &&
    (!hasReached("fix_merged") || (incident.status === "reopened" && hasReached("enforced")))
  );
}

function forIncident(incident: IncidentStatus, obstacle: Obstacle | undefined): Attention {
  const { incident: id, status, severity, observed } = incident;
  const urgent =
    status === "reopened" ||
    incident.kind === "false_block" ||
    severity === "critical" ||
    severity === "high";
  const seen = excerpt(observed, 160);
  return {
    kind: "incident",
    urgency: urgent ? "today" : "soon",
    subject: id,
    title: `Fix a ${status === "reopened" ? "reopened" : `${severity}${severity === "critical" ? "" : "-severity"}`} incident`,
    reason: obstacle === undefined ? seen : `${seen.replace(/(?<![.!?…])$/, ".")} ${obstacle.why}`,
    command: obstacle?.isFinal ? null : `thymus propose ${shellQuote(id)}`,
  };
}

interface Obstacle {
  why: string;
  /** No drafter could get past it. */
  isFinal: boolean;
}

/**
 * Says why `propose` would draft nothing by itself. Only its hint is passed on, since its reason may quote a trace.
 * Whether a draft stops too much of the corpus is left to `propose`: a replay for each would cost more than all the rest.
 */
function obstacleToFix(id: string, { snapshot, now }: StatusInput): Obstacle | undefined {
  const filed = snapshot.incidents.get(id);
  const layered = { ...withEnforcedCentral(snapshot), corpus: [] };
  if (!filed) return undefined;
  let plan;
  try {
    plan = planFix(layered, filed, now);
  } catch (thrown) {
    if (thrown instanceof ThymusError) return { why: `${thrown.message} ${thrown.hint}`, isFinal: true };
    throw thrown;
  }
  if (!isDeclined(plan)) return undefined;
  if (plan.answer === "no_control_needed")
    return { why: `The merged policies get its call right already. ${plan.hint}`, isFinal: true };
  const isFinal = !couldUseRule(layered, filed);
  const hint = isFinal ? plan.hint : 'Add "--with AGENT" to have your own agent draft it.';
  return { why: `"thymus propose" cannot draft its fix unaided. ${hint}`, isFinal };
}

const DECAY: Record<DecayFlag["id"], Pick<Attention, "title" | "urgency">> = {
  always_overridden: { title: "Narrow a rule that people override", urgency: "today" },
  stale: { title: "Verify again", urgency: "soon" },
  never_fires: { title: "Check that it is still needed", urgency: "soon" },
};

/** An inherited control is its own repository's to keep. */
function forDecay({ control, flags, inherited_from: source }: ControlStatus): Attention[] {
  const subject = refOf(control);
  return (source === null ? flags : []).map(({ id, reason }) => ({
    kind: id,
    ...DECAY[id],
    subject,
    control,
    reason: id === "stale" ? `${reason} A stop labelled right, or a trial, verifies it.` : reason,
    command: id === "always_overridden" ? `thymus edit ${shellQuote(control)}` : null,
  }));
}
