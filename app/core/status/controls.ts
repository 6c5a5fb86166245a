import { type Day, dayOf, describeTime, hasLapsed, type Instant } from "../base/time.ts";
import { series } from "../base/words.ts";
import type { Follower } from "../central/followers.ts";
import { describeShare } from "../changes/describe.ts";
import { type StoryEvent, storyOfControl } from "../changes/story.ts";
import { constraintIdOf } from "../records/constraint.ts";
import type { Observed } from "../rollout/decisions.ts";
import { evaluateDecay } from "../evidence/decay.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { hashedRef } from "../evidence/inherited-names.ts";
import { measure } from "../evidence/metrics.ts";
import { skillUseOf } from "../evidence/skill-use.ts";
import { type Surroundings, surroundingsOf } from "../evidence/surroundings.ts";
import { stopsIn } from "../evidence/totals.ts";
import type { Weighed } from "../evidence/weighed.ts";
import type { RecentArrivals } from "../gate/passage.ts";
import { endingOf } from "../policy/ending.ts";
import type { Rollout, Scope } from "../records/fields.ts";
import { type Pause, runningPauses } from "../records/pause.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { adviseSkill } from "../skills/advice.ts";
import { listMetrics } from "./metrics.ts";
import type { CanaryStatus, ControlStatus, Happening } from "./overview.ts";

export interface StatusInput extends Observed {
  /** By content hash, the days on which a live trial bore a control out. */
  trialDays: ReadonlyMap<string, readonly Day[]>;
  /** It is for whoever can read this repository, who may not be able to read the central one. */
  publish?: boolean;
  /** In a central repository, its listed projects and what their machines last shared. */
  followers?: readonly Follower[];
  reports?: Evidence["reports"];
  /** How the latest changes reached the branch, or why that is unknown. */
  recent?: RecentArrivals | string;
}

const WIDEST_FIRST: ControlStatus["state"][] = [
  "enforced",
  "canary",
  "shadow",
  "scheduled",
  "expired",
  "disabled",
];

export function listControls(input: StatusInput & Weighed): ControlStatus[] {
  const { controls, central } = input.snapshot;
  const surroundings = surroundingsOf(input.evidence.rows);
  return [...(central?.controls.values() ?? []), ...controls.values()]
    .map((control) => statusOf(control, input, surroundings))
    .map((status) => (input.publish && status.inherited_from !== null ? byHashOnly(status) : status))
    .sort((a, b) => WIDEST_FIRST.indexOf(a.state) - WIDEST_FIRST.indexOf(b.state));
}

function byHashOnly(status: ControlStatus): ControlStatus {
  const control = hashedRef({ ref: status.control, hash: status.hash });
  return { ...status, control, purpose: null, scope: {}, where: "As its own repository says" };
}

function statusOf(control: Control, input: StatusInput & Weighed, surroundings: Surroundings): ControlStatus {
  const { snapshot, events, now, trialDays } = input;
  const { key, ref, hash, record, inherited } = control;
  const state = actingState(control, now);
  const metrics = measure(input, control);
  const { calls, stops } = metrics.totals;
  const tests = control.kind === "policy" && !inherited ? runPolicyTests(control, snapshot.config) : [];
  const failing = tests.filter(({ right }) => !right).length;
  // A commit may have gone round the gate, so a merge verifies only a policy that passes its tests.
  const { lastMatched, lastVerified, changed, flags } = evaluateDecay(
    control,
    failing > 0 ? { ...input, events: [] } : input,
    now,
    trialDays.get(hash) ?? [],
    surroundings,
  );
  // An inherited canary is judged in its own repository, by every project's counts.
  const onTrial = (state === "canary" || state === "shadow") && !inherited;
  return {
    control: key,
    version: record.version,
    hash,
    purpose: purposeOf(control, snapshot) ?? null,
    inherited_from: inherited?.source ?? null,
    reach: record.reach,
    stage: record.rollout.stage,
    state,
    scope: record.rollout.scope ?? {},
    where: describeWhere(control, runningPauses(snapshot, now), now),
    expires_at: record.expires_at ?? null,
    calls: calls > 0 ? calls : null,
    stops: calls > 0 ? stopsIn(stops) : null,
    last_matched: lastMatched ?? null,
    last_verified: lastVerified ?? null,
    failing_tests: failing,
    new_since_verified: {
      models: changed.models,
      agent_versions: changed.agentVersions,
      tools: changed.tools,
    },
    flags: state === "expired" ? [] : flags,
    canary: onTrial ? canaryOf(control, input) : null,
    advice: state === "canary" || state === "enforced" ? adviceOn(control, input) : null,
    metrics: listMetrics(metrics),
    story: storyOfControl(events, ref).map(happeningOf),
  };
}

function adviceOn(control: Control, { evidence }: StatusInput): ControlStatus["advice"] {
  if (control.kind !== "skill" || control.inherited) return null;
  const { action, reason } = adviseSkill(control, skillUseOf(evidence.rows, control));
  return { action, reason };
}

export function happeningOf({ time, commit, subject, kind, text }: StoryEvent): Happening {
  return { day: dayOf(time), commit, subject, kind, text };
}

/** Returns what `modeOf` in the hook makes of the dates, for a session inside the rest of the scope. */
export function actingState({ record }: Control, now: Instant): ControlStatus["state"] {
  const { stage, scope = {} } = record.rollout;
  if (stage === "disabled") return stage;
  if (hasLapsed(record.expires_at, now)) return "expired";
  const [early, late] = [dayOf(now) < (scope.from ?? ""), hasLapsed(scope.until, now)];
  if (!early && !late) return stage;
  if (stage === "canary") return "shadow";
  return late ? "expired" : "scheduled";
}

function describeWhere(control: Control, pauses: Pause[], now: Instant): string {
  const { expires_at: expiry, rollout } = control.record;
  if (rollout.stage === "disabled") return "Nowhere";
  if (hasLapsed(expiry, now)) return `Nowhere since ${expiry}`;
  const { percent, from, until, ...lists } = rollout.scope ?? {};
  if (hasLapsed(until, now))
    return rollout.stage === "canary" ? `Only logs: its canary ended on ${until}` : `Nowhere since ${until}`;
  const last = endingOf(control)?.day;
  const limits = [
    ...describeLists(control.kind === "skill" ? control.record.scope : {}),
    ...describeLists(lists),
    ...(from && from > dayOf(now) ? [`from ${from}`] : []),
    ...(last ? [`until ${last}`] : []),
    ...describeReview(rollout, now),
    ...pauses
      .filter((each) => each.control === control.ref)
      .map(
        ({ rules, pause }) =>
          `but ${rules ? `${series(rules)} ` : ""}paused until ${describeTime(pause.until)}`,
      ),
    ...(control.inherited?.exceptions ?? [])
      .filter(({ pause }) => !pause)
      .map(
        ({ rules, expires_at: day }) =>
          `but excused here${rules ? ` from ${series(rules)}` : ""} until ${day}`,
      ),
  ];
  return [
    percent === undefined || percent === 100 ? "All sessions" : describeShare(percent, control.kind),
    ...limits,
  ].join(", ");
}

function describeReview({ stage, review_by: due }: Rollout, now: Instant): string[] {
  if (stage !== "canary" || due === undefined) return [];
  return [hasLapsed(due, now) ? `review overdue since ${due}` : `review by ${due}`];
}

function describeLists({
  runtime_version: range,
  ...lists
}: Omit<Scope, "percent" | "from" | "until">): string[] {
  const words = {
    workspaces: "in workspace",
    projects: "in project",
    users: "for",
    agents: "on",
    models: "with",
  };
  const named = Object.entries(words).flatMap(([key, word]) => {
    const names = lists[key as keyof typeof words];
    return names ? [`${word} ${series(names, "or")}`] : [];
  });
  return range === undefined ? named : [...named, `on thymus ${range}`];
}

function purposeOf(control: Control, { constraints }: Snapshot): string | undefined {
  if (control.kind !== "policy") return undefined;
  const { description, constraint_id: constraint } = control.record;
  return (
    description ??
    (control.inherited ? undefined : constraints.get(constraintIdOf(constraint))?.record.statement)
  );
}

function canaryOf(control: Control, { snapshot, analysisOf }: StatusInput & Weighed): CanaryStatus {
  const { verdict, reason, criteria, sessions, days, matches, machines, falseBlocks, moreCalls } =
    analysisOf(control);
  const limit = snapshot.config.canary.max_false_block_rate;
  return {
    verdict,
    reason,
    criteria,
    sessions,
    days,
    matches,
    machines,
    false_blocks: falseBlocks ?? null,
    limit,
    more_calls: moreCalls,
  };
}
