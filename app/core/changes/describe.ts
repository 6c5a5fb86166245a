/** A change in the words that a reviewer needs first. */
import lt from "semver/functions/lt.js";
import { groupBy } from "../base/collections.ts";
import { sameJson } from "../base/json.ts";
import { describeTime } from "../base/time.ts";
import { count, excerpt, series } from "../base/words.ts";
import type { Constraint } from "../records/constraint.ts";
import { nextKeyOf } from "../records/control-key.ts";
import type { Exam } from "../records/exam.ts";
import type { Exception } from "../records/exception.ts";
import type { Rollout } from "../records/fields.ts";
import type { Incident } from "../records/incident.ts";
import type { Policy } from "../records/policy.ts";
import type { Matcher, Rule } from "../records/rule.ts";
import type { Control } from "../records/snapshot.ts";
import {
  predecessorOf,
  promotesNext,
  type Changes,
  type ControlChange,
  type FileChange,
  type RecordChange,
} from "./changes.ts";
import { testsOf, versionsOf } from "../records/control-state.ts";
import type { SettingChange } from "./settings.ts";
import { describeExcused } from "../records/pause.ts";

const MAX_RULES = 2;
const VERBS = { deny: "denies", ask: "asks before", warn: "warns of" } as const;
/** Files of these kinds come in numbers, so more than a few are counted instead of named. */
const NOUNS: Partial<Record<FileChange["kind"], string>> = {
  trace: "trace",
  corpus: "corpus file",
  automation: "workflow or action file",
  note: "editor or note file",
};
const MAX_NAMED = 2;

export function describeChanges(changes: Changes): string[] {
  const { controls, incidents, constraints, exams, exceptions, files, settings = [] } = changes;
  const others = files.filter(
    ({ kind }) => !["control", "incident", "constraint", "exam", "exception"].includes(kind),
  );
  return [
    ...controls.flatMap(describeControl),
    ...constraints.map(describeConstraint),
    ...exams.map(describeExam),
    ...incidents.map(describeIncident),
    ...exceptions.map(describeException),
    ...[...groupBy(others, ({ kind, how }) => `${kind} ${how}`).values()].flatMap(describeFiles),
    ...settings.map(describeSetting),
  ];
}

function describeSetting({ key, before, after }: SettingChange): string {
  const quote = (value: unknown): string =>
    value === undefined ? "unset" : excerpt(JSON.stringify(value), 120);
  return `In config, ${key} goes from ${quote(before)} to ${quote(after)}.`;
}

function describeFiles(files: FileChange[]): string[] {
  const [first] = files;
  const noun = first && NOUNS[first.kind];
  return noun && files.length > MAX_NAMED
    ? [`${count(files.length, noun)} are ${first.how}.`]
    : files.map(({ path, how }) => `${path} is ${how}.`);
}

/** Describes a cohort's share. A machine's sessions share a skill's files, so a skill's cohort is of machines. */
export function describeShare(percent: number, kind: Control["kind"]): string {
  return `${percent}% of ${kind === "skill" ? "machines" : "sessions"}`;
}

export function describeRollout(rollout: Rollout, kind: Control["kind"]): string {
  const { stage, scope = {}, review_by: reviewBy, waive_canary: waiver } = rollout;
  const { percent, from, until, ...lists } = scope;
  const limits = [
    percent === undefined ? "" : `for ${describeShare(percent, kind)}`,
    ...Object.entries(lists).map(([key, value]) => `in ${key} ${[value].flat().join(", ")}`),
    from ? `from ${from}` : "",
    until ? `until ${until}` : "",
    stage === "canary" && reviewBy ? `(review by ${reviewBy})` : "",
    stage === "enforced" && waiver ? `(canary waived: "${excerpt(waiver, 80)}")` : "",
  ];
  return [stage, ...limits].filter(Boolean).join(" ");
}

function describeControl(change: ControlChange): string[] {
  const { ref, before, after } = change;
  if (after.unreadable.length > 0) return [`${ref} cannot be read.`];
  if (versionsOf(after).length === 0) return [`${ref} is removed.`];
  const sentences = versionsOf(after).flatMap((control) => {
    const promoted = !control.next && promotesNext(change);
    const phrases = describeVersion(predecessorOf(change, control), control, { promoted, live: after.live });
    return phrases.length > 0 ? [`${control.key} ${control.record.version} ${phrases.join("; ")}.`] : [];
  });
  if (before.live && !after.live) sentences.push(`${ref} loses its live version.`);
  if (before.next && !after.next && !promotesNext(change)) sentences.push(`${nextKeyOf(ref)} is removed.`);
  return sentences.length > 0 ? sentences : [`${ref} is edited, with no change in behaviour.`];
}

function describeVersion(
  before: Control | undefined,
  after: Control,
  { promoted, live }: { promoted: boolean; live?: Control },
): string[] {
  const { rollout, reach, expires_at: expiry } = after.record;
  const stage = describeRollout(rollout, after.kind);
  const phrases: string[] = [];
  if (!before) phrases.push(`is new, ${rollout.stage === "canary" ? "as a " : ""}${stage}`);
  else if (before.next !== after.next)
    phrases.push(`goes beside ${(live ?? before).record.version}, as ${stage}`);
  else if (promoted) phrases.push(`takes over from ${before.record.version}, ${stage}`);
  else if (!sameJson(before.record.rollout, rollout)) {
    phrases.push(`goes from ${describeRollout(before.record.rollout, before.kind)} to ${stage}`);
  } else if (lt(after.record.version, before.record.version))
    phrases.push(`is back in place of ${before.record.version}`);
  if (reach !== (before?.record.reach ?? "project")) phrases.push(`its reach is ${reach}`);
  if (expiry !== before?.record.expires_at)
    phrases.push(expiry ? `it expires on ${expiry}` : "it no longer expires");
  if (after.kind === "policy") {
    phrases.push(...describePolicy(before?.kind === "policy" ? before.record : undefined, after.record));
  } else if (before && before.hash !== after.hash) phrases.push("its content changes");
  const [had, has] = [testsOf(before), testsOf(after)];
  const added = [...has.keys()].filter((key) => !had.has(key)).length;
  if (before && added > 0) phrases.push(`gains ${count(added, "test")}`);
  return phrases;
}

function describePolicy(before: Policy | undefined, after: Policy): string[] {
  const old = new Map(before?.rules.map((rule) => [rule.id, rule]));
  const changed = after.rules.filter((rule) => !sameJson(old.get(rule.id), rule));
  const gone = [...old.keys()].filter((id) => !after.rules.some((rule) => rule.id === id));
  const quoted = (ids: string[]): string => excerpt(series(ids.map((id) => `"${id}"`)), 200);
  const phrases =
    changed.length > MAX_RULES
      ? [
          `it ${before ? "adds or edits" : "has"} ${changed.length} rules, ${quoted(changed.map(({ id }) => id))}`,
        ]
      : changed.map((rule) => `rule "${rule.id}" ${old.has(rule.id) ? "now " : ""}${describeRule(rule)}`);
  if (gone.length > 0) phrases.push(`it loses ${gone.length > 1 ? "rules" : "rule"} ${quoted(gone)}`);
  if (before?.context !== after.context) {
    phrases.push(
      after.context ? `tells the agent "${excerpt(after.context, 80)}"` : "no longer gives context",
    );
  }
  return phrases;
}

function describeRule(rule: Rule): string {
  const anyOf = (matchers: Matcher[]): string => excerpt(series(matchers.map(describeMatcher), "or"), 100);
  const calls = rule.match ? anyOf(rule.match) : "any call";
  return [
    `${VERBS[rule.decision]} ${rule.event === "finish" ? "finishing" : calls}`,
    rule.schema ? " that breaks its schema" : "",
    rule.requires ? ` unless it follows ${anyOf(rule.requires.match)}` : "",
    rule.except ? `, except ${anyOf(rule.except)}` : "",
  ].join("");
}

function describeMatcher({ run, ...rest }: Matcher): string {
  const spelled = (value: unknown): string => {
    if (typeof value === "string" || typeof value === "boolean") return String(value);
    if (Array.isArray(value)) return value.length > 0 ? value.join(" / ") : "none";
    return Object.entries(value as object)
      .map(([key, inner]) => `${key} ${spelled(inner)}`)
      .join(", ");
  };
  const keys = Object.entries(rest).map(([key, value]) => `${key.replace("_", " ")} ${spelled(value)}`);
  if (!run) return keys.join(", ");
  return keys.length > 0 ? `${spelled(run)} (${keys.join(", ")})` : spelled(run);
}

function describeConstraint({ id, before, after, removed }: RecordChange<Constraint>): string {
  if (!after) return `Constraint ${id} ${removed ? "is removed" : "cannot be read"}.`;
  const { version, statement } = after.record;
  return `Constraint ${id}@${version} ${before ? "now says" : "is new:"} "${excerpt(statement)}"`;
}

function describeExam({ id, before, after, removed }: RecordChange<Exam>): string {
  if (!after) return `The exam for ${id} ${removed ? "is removed" : "cannot be read"}.`;
  const { stop, pass } = after.record;
  return `The exam for ${id} ${before ? "now has" : "is new, with"} ${count(stop.length, "call")} to stop and ${pass.length} to pass.`;
}

export function describeGrant(exception: Exception): string {
  const { project, expires_at, pause } = exception;
  return pause
    ? `pauses ${describeExcused(exception)} until ${describeTime(pause.until)}`
    : `excuses ${project} from ${describeExcused(exception)} until ${expires_at}`;
}

function describeException({ id, after, removed }: RecordChange<Exception>): string {
  if (!after) return `Exception ${id} ${removed ? "is removed" : "cannot be read"}.`;
  const { owner, reason } = after.record;
  return `Exception ${id}, owned by ${owner}, ${describeGrant(after.record)}: "${excerpt(reason)}"`;
}

function describeIncident({ id, before, after, removed }: RecordChange<Incident>): string {
  if (!after) return `Incident ${id} ${removed ? "is removed" : "cannot be read"}.`;
  const { severity, kind, status, observed } = after.record;
  if (!before)
    return `Incident ${id} is new, a ${severity} ${kind.replace("_", " ")}: "${excerpt(observed)}"`;
  return before.record.status === status
    ? `Incident ${id} is edited.`
    : `Incident ${id} goes from ${before.record.status} to ${status}.`;
}
