/** What an auditor asks. It is the JSON of `thymus report`, so keys are snake_case, times are ISO 8601 and `null` is "unknown". */
import type { NamedOverride } from "../evidence/named-overrides.ts";
import type { Arrival } from "../gate/passage.ts";
import type { Scope } from "../records/fields.ts";

export interface ComplianceReport extends ProjectReport {
  /** The moment that `controls` describes, and the end of the period. */
  at: string;
  /** The start of the period. Null for all of history. */
  since: string | null;
  /** In a central repository, each listed project that could be read. */
  projects: ProjectReport[];
  /** These four cover every repository that was read, oldest first. This one is null when GitHub answered for none. */
  unreviewed: UnreviewedChange[] | null;
  exceptions: GrantedException[];
  waivers: GrantedWaiver[];
  overrides: ReportedOverride[];
  /** What this report lacks, and why. */
  unread: { repository: string; reason: string }[];
}

/** One repository, as it stood at the report's moment. */
export interface ProjectReport {
  project: string;
  branch: string;
  /** Its latest governed commit by then. Null before it had thymus. */
  commit: string | null;
  extends: string | null;
  names_overrides: boolean;
  controls: ControlInForce[];
}

/** The change that brought something, and who let it in. */
export interface BroughtBy {
  /** Where the commit and the pull request are. */
  repository: string;
  commit: string;
  time: string;
  /** Also null when there was none. */
  pull_request: number | null;
  approvers: string[] | null;
  gate: NonNullable<Arrival["gate"]> | null;
}

/** Its provenance is the latest change to what it does, or for whom. */
export interface ControlInForce extends BroughtBy {
  control: string;
  version: string;
  hash: string;
  stage: "enforced" | "canary" | "shadow";
  scope: Scope;
  /** The pauses and exceptions that held for it. No `rules` means all of them. */
  excused: { exception: string; rules: string[] | null; until: string }[];
}

export interface UnreviewedChange extends BroughtBy {
  /** Who merged or pushed it, as GitHub says. */
  by: string | null;
  /** These two are as the commit says. A force-push has neither, and no paths. */
  author: string;
  subject: string;
  paths: string[];
  reason: string;
}

export interface GrantedException extends BroughtBy {
  exception: string;
  kind: "pause" | "exception";
  control: string;
  rules: string[] | null;
  /** Null for a pause, which holds in all. */
  project: string | null;
  owner: string;
  reason: string;
  from: string;
  /** Its own end, or when it was changed or removed if that came first. */
  until: string;
}

export interface GrantedWaiver extends BroughtBy {
  control: string;
  version: string;
  reason: string;
}

export interface ReportedOverride extends Pick<NamedOverride, "event" | "person" | "how"> {
  repository: string;
  time: string;
  control: string;
  rule: string;
  reason: string | null;
}
