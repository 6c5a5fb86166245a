/** One picture of a repository's governance. It is the JSON of `thymus status`, so keys are snake_case and `null` is "unknown". */
import type { Day } from "../base/time.ts";
import type { Follower } from "../central/followers.ts";
import type { StoryEvent } from "../changes/story.ts";
import type { PerSuccess } from "../evidence/metrics.ts";
import type { RolloutChange } from "../rollout/decisions.ts";
import type { CanaryAnalysis } from "../evidence/canary.ts";
import type { DecayFlag } from "../evidence/decay.ts";
import type { Rate } from "../evidence/totals.ts";
import type { Reach, Scope, Stage } from "../records/fields.ts";
import type { Incident } from "../records/incident.ts";
import type { Advice } from "../skills/advice.ts";
import type { Undelivered } from "../skills/undelivered.ts";

export interface Overview {
  project: string;
  branch: string;
  commit: string;
  /** ISO 8601. */
  as_of: string;
  /** Why this may be less than the whole truth. */
  notices: string[];
  /** Why `attention` may not list every change that went round the gate. */
  unchecked: string | null;
  /** What the metrics rest on. Null when no machine has shared any. */
  evidence: { from: Day; to: Day; sessions: number; calls: number } | null;
  /** The most urgent first. */
  attention: Attention[];
  controls: ControlStatus[];
  /** In a central repository, those that `evidence_from` lists. */
  projects: ProjectStatus[];
  metrics: Metric[];
  /** Oldest first. The last ends today. */
  weeks: Week[];
  /** Open ones first, then the newest. */
  incidents: IncidentStatus[];
}

export interface Attention {
  kind:
    | "invalid"
    | "unreviewed"
    | "failing_tests"
    | "regressed"
    | "left_project"
    | Exclude<RolloutChange["action"], "approve_skill">
    | "review"
    | "pause"
    | "incident"
    | "suggested_incident"
    | "offered_skill"
    | "duplicate"
    | DecayFlag["id"];
  urgency: "today" | "soon";
  /** A control's name, an incident's id or a file's path. Null for what concerns no one record. */
  subject: string | null;
  /** The key of the version that is meant, where the subject is a control. */
  control?: string;
  title: string;
  reason: string;
  command: string | null;
}

export interface ProjectStatus {
  project: string;
  standing: Follower["standing"];
  reason: string | null;
  /** Of its default branch. */
  commit: string | null;
  /** The central skills that are for it. `other_version`: it has approved the skill, but not this content. */
  skills: { skill: string; version: string; state: "approved" | "other_version" | "not_approved" }[] | null;
  /** The clones that shared counts lately, and those of them whose last report shows today's central controls. */
  machines: { reporting: number; current: number } | null;
}

export interface ControlStatus {
  /** `policies/<id>` or `skills/<id>`, with `.next` for a next version. */
  control: string;
  version: string;
  hash: string;
  /** What it is for: its description, or else its constraint. */
  purpose: string | null;
  /** The repository that it is inherited from. */
  inherited_from: string | null;
  reach: Reach;
  /** As its file says. */
  stage: Stage;
  /** As it acts today: a canary outside its dates runs as shadow, and an expired control not at all. */
  state: Stage | "expired" | "scheduled";
  scope: Scope;
  /** The scope, in words. */
  where: string;
  expires_at: Day | null;
  /** By this version, shadow included. */
  calls: number | null;
  stops: number | null;
  last_matched: Day | null;
  last_verified: Day | null;
  /** How many of a policy's inline tests it gets wrong. */
  failing_tests: number;
  /** What it has met since it was verified, and never before. */
  new_since_verified: { models: string[]; agent_versions: string[]; tools: number };
  flags: DecayFlag[];
  canary: CanaryStatus | null;
  /** For a skill that is in use, what the outcomes of its tasks call for. */
  advice: Pick<Advice, "action" | "reason"> | null;
  metrics: Metric[];
  story: Happening[];
}

export interface CanaryStatus extends Pick<
  CanaryAnalysis,
  "verdict" | "reason" | "criteria" | "matches" | "machines"
> {
  sessions: number;
  days: number;
  false_blocks: Rate | null;
  limit: number;
  /** About how many more, with no false block among them, would show the rate to be under the limit. */
  more_calls: number;
}

export type Metric = { id: string; label: string } & (
  | { unit: "rate"; /** What `of` counts. */ per: string; value: Rate | null }
  | { unit: "usd" | "tokens"; value: PerSuccess | null }
);

export interface Week {
  from: Day;
  incidents: number;
  recurrences: number;
}

export interface IncidentStatus extends Pick<Incident, "kind" | "severity" | "status"> {
  incident: string;
  expected: string;
  observed: string;
  root_cause: string | null;
  /** Controls, or paths and URLs for fixes outside thymus. */
  fixes: string[];
  recurrences: number;
  path: PathStep[];
  story: Happening[];
}

/** One step from an incident to its fix. */
export interface PathStep {
  step: "recorded" | "diagnosed" | "fix_merged" | "enforced" | "resolved";
  reached: boolean;
  day: Day | null;
}

export interface Happening extends Pick<StoryEvent, "commit" | "subject" | "kind" | "text"> {
  day: Day;
}

/** What only the machine that ran the command knows. It is never part of the dashboard. */
export interface MachineStatus {
  /** What the hook enforces. */
  commit: string | null;
  /** Whether the hook's controls are those of the default branch. */
  current: boolean;
  fetched_at: string | null;
  notices: string[];
  tries: { policy: string; expires_at: string }[];
  undelivered: Undelivered[];
}

/** `thymus status ID`. A record that has been removed has only its story. */
export interface RecordStatus {
  id: string;
  /** A control's live and next versions. */
  controls: ControlStatus[];
  incident: IncidentStatus | null;
  attention: Attention[];
  story: Happening[];
}
