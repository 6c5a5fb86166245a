import { DAY_MS, type Instant } from "../base/time.ts";
import { centralOf } from "../central/central-layer.ts";
import { ruleNamedIn } from "../evidence/inherited-names.ts";
import type { NamedOverride } from "../evidence/named-overrides.ts";
import { type Arrival, describeUntold } from "../gate/passage.ts";
import { inheritedKey, isInherited, keyAtSource } from "../records/control-key.ts";
import type { Exception } from "../records/exception.ts";
import { isForProject, runningPauses } from "../records/pause.ts";
import { type Central, type Control, isSealed, isShared, skillsOf } from "../records/snapshot.ts";
import { actingState } from "../status/controls.ts";
import type { Chronicle } from "./chronicle.ts";
import { isWithin, type Period } from "./period.ts";
import type {
  ComplianceReport,
  ControlInForce,
  GrantedException,
  GrantedWaiver,
  ProjectReport,
  BroughtBy,
  ReportedOverride,
  UnreviewedChange,
} from "./report.ts";

/** All that was read of one repository. */
export interface RepositoryReading {
  /** `owner/name` of its remote. */
  project: string;
  branch: string;
  chronicle: Chronicle;
  arrivals: readonly Arrival[];
  /** Or why GitHub could not say. */
  unreviewed: readonly Arrival[] | string;
  overrides: readonly NamedOverride[];
  /** What else could not be read of it. */
  notices: readonly string[];
}

/** A repository, beneath the central one that it followed at the report's moment, if that could be read. */
export interface Layered {
  own: RepositoryReading;
  central?: RepositoryReading;
}

export interface ComplianceInput extends Layered {
  period: Period;
  projects: readonly Layered[];
  unread: ComplianceReport["unread"];
}

const iso = (time: Instant): string => new Date(time).toISOString();

export function evaluateCompliance(input: ComplianceInput): ComplianceReport {
  const { own, central, projects, period } = input;
  const layered = [input, ...projects];
  const accounts = [...layered.map((each) => each.own), ...(central ? [central] : [])];
  // A project is told only what concerns it of its central repository.
  const follower = (account: RepositoryReading): string | undefined =>
    account === central ? own.project : undefined;
  const byTime = <T extends { time: string }>(rows: T[]): T[] =>
    rows.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  return {
    at: iso(period.at),
    since: period.since === undefined ? null : iso(period.since),
    ...projectReport(input, period.at),
    projects: projects.map((each) => projectReport(each, period.at)),
    unreviewed: accounts.some(({ unreviewed }) => typeof unreviewed !== "string")
      ? byTime(accounts.flatMap((each) => listUnreviewed(each, period)))
      : null,
    exceptions: byTime(accounts.flatMap((each) => listExceptions(each, period, follower(each)))),
    waivers: byTime(accounts.flatMap((each) => listWaivers(each, period, follower(each)))),
    overrides: byTime(layered.flatMap((each) => listOverrides(each, period))),
    unread: [...accounts.flatMap((each) => listGaps(each, period)), ...input.unread],
  };
}

function provenanceOf(
  { project }: RepositoryReading,
  { sha, time, pull, approvers, gate }: Arrival,
): BroughtBy {
  return {
    repository: project,
    commit: sha,
    time: iso(time),
    pull_request: pull ?? null,
    approvers: approvers ?? null,
    gate: gate ?? null,
  };
}

function projectReport({ own, central }: Layered, at: Instant): ProjectReport {
  const { latest, merged } = own.chronicle;
  const { snapshot, config, policies } = merged;
  const layer = central && layerOf(central, own, at);
  const pauses = runningPauses({ exceptions: snapshot.exceptions, central: layer }, at);
  const inForce = (account: RepositoryReading, control: Control): ControlInForce[] => {
    const { key, ref, hash, record, inherited } = control;
    const [stage, by] = [
      actingState(control, at),
      account.chronicle.setBy.get(keyAtSource(key)) ?? account.chronicle.latest,
    ];
    if (!by || (stage !== "enforced" && stage !== "canary" && stage !== "shadow")) return [];
    const excused = (inherited?.exceptions ?? pauses.filter((each) => each.control === ref)).map((each) => ({
      exception: each.exception_id,
      rules: each.rules ?? null,
      until: iso(endInstantOf(each)),
    }));
    const scope = record.rollout.scope ?? {};
    return [
      { control: key, version: record.version, hash, stage, scope, excused, ...provenanceOf(account, by) },
    ];
  };
  const sealed = skillsOf(snapshot).filter(isSealed);
  return {
    project: own.project,
    branch: own.branch,
    commit: latest?.sha ?? null,
    extends: config.extends ?? null,
    names_overrides: config.evidence.name_overrides || (layer?.config.evidence.name_overrides ?? false),
    controls: [
      ...(central && layer
        ? [...layer.controls.values()].flatMap((control) => inForce(central, control))
        : []),
      ...[...policies, ...sealed].flatMap((control) => inForce(own, control)),
    ],
  };
}

function layerOf(
  { project: source, chronicle }: RepositoryReading,
  follower: RepositoryReading,
  now: Instant,
): Central {
  const { snapshot, lastGood } = chronicle.merged;
  return centralOf(
    { source, commit: chronicle.latest?.sha ?? "", files: snapshot.files, lastGood },
    { project: follower.project, approvedSkills: follower.chronicle.merged.config.approved_skills, now },
  );
}

function endInstantOf({ pause, expires_at: lastDay = "" }: Exception): Instant {
  return pause ? Date.parse(pause.until) : Date.parse(lastDay) + DAY_MS;
}

function listUnreviewed(account: RepositoryReading, period: Period): UnreviewedChange[] {
  if (typeof account.unreviewed === "string") return [];
  return account.unreviewed
    .filter(({ time }) => isWithin(period, time))
    .map((arrival) => {
      const { by = null, author, subject, paths, why: reason = "" } = arrival;
      return { ...provenanceOf(account, arrival), by, author, subject, paths, reason };
    });
}

/** Lists those that held at some time in the period. */
function listExceptions(
  account: RepositoryReading,
  { since = -Infinity, at }: Period,
  follower?: string,
): GrantedException[] {
  const { grants, versions } = account.chronicle;
  const shared = new Set([...versions.values()].filter(isShared).map(({ ref }) => ref));
  return grants.flatMap(({ record, by, withdrawn = Infinity }) => {
    const { exception_id: exception, control, rules = null, project = null, owner, reason, pause } = record;
    const from = Math.max(by.time, pause ? Date.parse(pause.from) : 0);
    const until = Math.min(endInstantOf(record), withdrawn);
    if (from > at || until <= Math.max(from, since)) return [];
    const isForOthers = follower !== undefined && !isForProject(record, follower);
    if (isForOthers || ((follower !== undefined || !pause) && !shared.has(control))) return [];
    return {
      exception,
      kind: pause ? "pause" : "exception",
      control: follower === undefined ? control : inheritedKey(control),
      ...{ rules, project, owner, reason, from: iso(from), until: iso(until) },
      ...provenanceOf(account, by),
    };
  });
}

function listWaivers(account: RepositoryReading, period: Period, follower?: string): GrantedWaiver[] {
  return account.chronicle.waivers
    .filter(({ control, by }) => isWithin(period, by.time) && (follower === undefined || isShared(control)))
    .map(({ control: { ref, record }, reason, by }) => ({
      control: follower === undefined ? ref : inheritedKey(ref),
      version: record.version,
      reason,
      ...provenanceOf(account, by),
    }));
}

/** Lists one row for each rule that was overridden. An inherited one was published by its hash, and gets its name back. */
function listOverrides({ own, central }: Layered, period: Period): ReportedOverride[] {
  return own.overrides
    .filter(({ time }) => isWithin(period, time))
    .flatMap(({ event, time, person, how, reason = null, rules }) =>
      rules.map((each) => {
        const source = isInherited(each.ref) ? central?.chronicle.versions.get(each.hash) : undefined;
        const [control, rule] = [source ? inheritedKey(source.ref) : each.ref, ruleNamedIn(source, each)];
        return { repository: own.project, event, time: iso(time), person, how, control, rule, reason };
      }),
    );
}

function listGaps(account: RepositoryReading, period: Period): ComplianceReport["unread"] {
  const { project: repository, chronicle, arrivals, unreviewed, notices } = account;
  const unknown = arrivals.filter(({ time, gate }) => gate === undefined && isWithin(period, time));
  const reasons = [...notices, ...chronicle.merged.notices];
  if (typeof unreviewed === "string")
    reasons.push(
      `Pull requests, approvers and unreviewed changes are unknown, and times are the commits' own. ${unreviewed}`,
    );
  else reasons.push(...describeUntold(unknown));
  return reasons.map((reason) => ({ repository, reason }));
}
