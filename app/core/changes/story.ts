/** What happened to each control and incident, read from the default branch's history. */
import { unique } from "../base/collections.ts";
import { sameJson } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { excerpt } from "../base/words.ts";
import type { Stage } from "../records/fields.ts";
import { changedPaths, type Files } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import { classifyPath } from "../records/layout.ts";
import { parsePart } from "../records/parse-snapshot.ts";
import type { Control } from "../records/snapshot.ts";
import {
  type Changes,
  changesBetween,
  type ControlChange,
  newBehaviour,
  promotesNext,
  type RecordChange,
} from "./changes.ts";
import { type ControlState, sameStanding, SLOTS, versionsOf } from "../records/control-state.ts";
import { stageRank } from "./coverage.ts";
import { describeChanges } from "./describe.ts";
import type { PastChange } from "./history.ts";
import { evaluateUndoing, loweredVersions } from "./undoing.ts";

/** A commit of the default branch that changed `.thymus/`. */
export interface Revision extends PastChange {
  subject: string;
  files: Files;
}

interface Happening {
  commit: string;
  time: Instant;
  /** The commit's. Its author wrote it, so it proves nothing. */
  subject: string;
  /** Whole sentences. */
  text: string;
}

/**
 * `proposed`: behaviour that the control did not have. `promoted`: a higher stage, or next over live.
 * `changed`: another scope, expiry or reach, a lower stage long after the last change, or a slip that is put right.
 * `amended`: tests and comments alone. `rolled_back`: what the gate proves to be a rollback, unless it fixes a slip.
 */
export type ControlEventKind = "proposed" | "promoted" | "changed" | "amended" | "rolled_back" | "retired";

export interface ControlEvent extends Happening {
  about: "control";
  kind: ControlEventKind;
  ref: string;
  /** The version that the event is about: for a rollback or retirement, the one taken back. Absent if unreadable. */
  version?: { key: string; version: string; hash: string; stage: Stage };
  /** The incidents that the control's `origin` names. */
  incidents: string[];
  /** For a rollback, or a slip that is put right, the commit that it undoes. */
  undoes?: string;
  /** It lowered a version's stage, whether or not in time to be a rollback. */
  lowers: boolean;
}

export interface IncidentEvent extends Happening {
  about: "incident";
  kind: "recorded" | "status" | "recurred" | "removed";
  id: string;
  status: Incident["status"];
  /** The controls that its fixes name. */
  controls: string[];
}

export type StoryEvent = ControlEvent | IncidentEvent;

/** Lists every event, oldest first. Within a commit, new incidents come first and changes of status last. */
export function eventsOf(revisions: readonly Revision[], windowDays: number): StoryEvent[] {
  const past = new Map<string, PastChange[]>();
  return revisions.flatMap((revision) => {
    const { sha: commit, time, subject } = revision;
    const changes = changesIn(revision);
    const controls = changes.controls.map((change) => {
      const earlier = past.get(change.ref) ?? [];
      if (!sameStanding(change.before, change.after)) past.set(change.ref, [revision, ...earlier]);
      return { commit, time, subject, ...controlEvent(change, changes, earlier, time, windowDays) };
    });
    const incidents = changes.incidents
      .flatMap(incidentEvents)
      .map((event) => ({ commit, time, subject, ...event }));
    return [
      ...incidents.filter(({ kind }) => kind === "recorded"),
      ...controls,
      ...incidents.filter(({ kind }) => kind !== "recorded"),
    ];
  });
}

/** Returns a control's own events, with those of the incidents that it answers. */
export function storyOfControl(events: readonly StoryEvent[], ref: string): StoryEvent[] {
  const ids = new Set(linksOf(events).flatMap((link) => (link.ref === ref ? link.id : [])));
  return events.filter((event) => (event.about === "control" ? event.ref === ref : ids.has(event.id)));
}

/** Returns an incident's own events, with those of its controls from the day it was recorded. */
export function storyOfIncident(events: readonly StoryEvent[], id: string): StoryEvent[] {
  const refs = new Set(linksOf(events).flatMap((link) => (link.id === id ? link.ref : [])));
  const first = events.findIndex((event) => event.about === "incident" && event.id === id);
  return events
    .slice(Math.max(first, 0))
    .filter((event) => (event.about === "control" ? refs.has(event.ref) : event.id === id));
}

function linksOf(events: readonly StoryEvent[]): { ref: string; id: string }[] {
  return events.flatMap((event) =>
    event.about === "control"
      ? event.incidents.map((id) => ({ ref: event.ref, id }))
      : event.controls.map((ref) => ({ ref, id: event.id })),
  );
}

/** Parses only the controls and incidents that the commit touched. */
function changesIn({ before, files }: Pick<Revision, "before" | "files">): Changes {
  const touched = new Set(changedPaths(before, files).flatMap((path) => recordAt(path) ?? []));
  const part = (all: Files): Files => new Map([...all].filter(([path]) => touched.has(recordAt(path) ?? "")));
  return changesBetween(parsePart(part(before)), parsePart(part(files)));
}

function recordAt(path: string): string | undefined {
  const kind = classifyPath(path);
  if (kind.kind === "control") return kind.control.ref;
  return kind.kind === "incident" ? kind.id : undefined;
}

function controlEvent(
  change: ControlChange,
  all: Changes,
  earlier: readonly PastChange[],
  time: Instant,
  windowDays: number,
): Omit<ControlEvent, "commit" | "time" | "subject"> {
  const { ref, before, after } = change;
  const undoing = sameStanding(before, after)
    ? undefined
    : evaluateUndoing(change, { changes: earlier, complete: true }, time, windowDays);
  const undoes = undoing && "undoes" in undoing ? undoing.undoes.sha : undefined;
  const correction = undoes === undefined ? undefined : correctionIn(change, all);
  const kind = correction?.kind ?? (undoes === undefined ? controlEventKind(change) : "rolled_back");
  const control = subjectOf(change, kind);
  const text = describeChanges({
    controls: [change],
    incidents: [],
    constraints: [],
    exams: [],
    exceptions: [],
    files: [],
  }).join(" ");
  return {
    about: "control",
    kind,
    ref,
    version: control && {
      key: control.key,
      version: control.record.version,
      hash: control.hash,
      stage: control.record.rollout.stage,
    },
    incidents: unique(
      [before, after].flatMap(versionsOf).flatMap(({ record }) => record.origin.incident_ids),
    ),
    undoes,
    lowers: loweredVersions(before, after).length > 0,
    text: correction?.text ?? (undoes === undefined ? text : `Rolled back: ${text}`),
  };
}

/** An undoing that takes no decision back: it fixes a file that could not be read, a name, or a rule's message. */
function correctionIn(
  { ref, before, after }: ControlChange,
  { controls }: Changes,
): Pick<ControlEvent, "kind" | "text"> | undefined {
  if (before.unreadable.length > 0 && versionsOf(after).length > versionsOf(before).length)
    return { kind: "changed", text: `${ref} can be read again.` };
  const isAlike = (one: ControlState, other: ControlState): boolean =>
    SLOTS.every((slot) => sameJson(decisionsOf(one[slot]), decisionsOf(other[slot])));
  if (versionsOf(after).length > 0 && isAlike(before, after))
    return { kind: "changed", text: `A message of ${ref} is corrected.` };
  const renamed = controls.find(
    (each) => each.ref !== ref && isAlike(each.before, after) && isAlike(each.after, before),
  );
  return renamed && versionsOf(after).length === 0
    ? { kind: "retired", text: `${ref} is renamed to ${renamed.ref}.` }
    : undefined;
}

/** What a version decides, and for whom. */
function decisionsOf(control: Control | undefined): unknown {
  if (!control) return null;
  const { rollout, reach, expires_at: expiry } = control.record;
  if (control.kind === "skill") return { rollout, reach, expiry, hash: control.hash };
  const { rules, context } = control.record;
  return { rollout, reach, expiry, context, rules: rules.map((rule) => ({ ...rule, message: null })) };
}

function controlEventKind(change: ControlChange): ControlEventKind {
  const { before, after } = change;
  if (sameStanding(before, after)) return "amended";
  if (versionsOf(after).length + after.unreadable.length === 0) return "retired";
  if (newBehaviour(change).length > 0) return "proposed";
  const rises = SLOTS.some((slot) => {
    const [was, now] = [before[slot]?.record.rollout.stage, after[slot]?.record.rollout.stage];
    return was !== undefined && now !== undefined && stageRank(now) > stageRank(was);
  });
  return rises || promotesNext(change) ? "promoted" : "changed";
}

function subjectOf(change: ControlChange, kind: ControlEventKind): Control | undefined {
  const side = kind === "rolled_back" || kind === "retired" ? change.before : change.after;
  const standing = (control?: Control): unknown => [control?.hash, control?.record.rollout];
  const moved = SLOTS.filter(
    (slot) => !sameJson(standing(change.before[slot]), standing(change.after[slot])),
  );
  return moved.flatMap((slot) => side[slot] ?? []).at(-1) ?? versionsOf(side).at(-1);
}

function incidentEvents({
  id,
  before,
  after,
  removed,
}: RecordChange<Incident>): Omit<IncidentEvent, "commit" | "time" | "subject">[] {
  const record = (after ?? (removed ? before : undefined))?.record;
  if (!record) return [];
  const { status, severity, observed } = record;
  const recurrences = record.recurrences.slice(before?.record.recurrences.length ?? Infinity);
  const told: [happened: boolean, IncidentEvent["kind"], string][] = [
    [!before, "recorded", `Incident ${id} (${severity}, ${status}) is recorded: ${excerpt(observed, 160)}`],
    [recurrences.length > 0, "recurred", `Incident ${id} recurred on ${recurrences.at(-1)?.date}.`],
    [before !== undefined && before.record.status !== status, "status", `Incident ${id} is ${status}.`],
    [removed, "removed", `Incident ${id} is removed.`],
  ];
  const controls = unique(record.fixes.flatMap(({ control }) => control ?? []));
  return told.flatMap(([happened, kind, text]) =>
    happened ? [{ about: "incident" as const, kind, id, status, controls, text }] : [],
  );
}

/** Picks the events that changed one control, oldest first. */
export function changesTo(events: readonly StoryEvent[], ref: string): ControlEvent[] {
  return events.filter((event): event is ControlEvent => event.about === "control" && event.ref === ref);
}
