import { groupBy, unique } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { Constraint } from "../records/constraint.ts";
import type { Exam } from "../records/exam.ts";
import type { Exception } from "../records/exception.ts";
import { changedPaths } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import { classifyPath, type PathKind } from "../records/layout.ts";
import { sourceNamedIn } from "../records/named-source.ts";
import { configProblemOf } from "../records/parse-snapshot.ts";
import type { Control, Filed, Snapshot } from "../records/snapshot.ts";
import { stateOf, versionsOf, type ControlState } from "../records/control-state.ts";
import { traceHash } from "../records/trace-hash.ts";
import { settingsBetween, type SettingChange } from "./settings.ts";

export interface FileChange {
  path: string;
  kind: PathKind["kind"];
  /** `reformatted`: a corpus file that says the same in another layout. */
  how: "added" | "removed" | "modified" | "reformatted";
}

/** A live control and its next version change as one. */
export interface ControlChange {
  ref: string;
  before: ControlState;
  after: ControlState;
  paths: string[];
}

/** A side is undefined where the record is absent or invalid. */
export interface RecordChange<T> {
  id: string;
  before?: Filed<T>;
  after?: Filed<T>;
  /** Its file is gone, rather than invalid. */
  removed: boolean;
  paths: string[];
}

/** The meaning of a diff. */
export interface Changes {
  files: FileChange[];
  controls: ControlChange[];
  incidents: RecordChange<Incident>[];
  constraints: RecordChange<Constraint>[];
  exams: RecordChange<Exam>[];
  exceptions: RecordChange<Exception>[];
  /** Absent unless both sides have a valid config. */
  settings?: SettingChange[];
  /** The project leaves its central repository, for another or for none. */
  leaves?: { from: string; to?: string };
}

export function changesBetween(base: Snapshot, head: Snapshot): Changes {
  const entries = changedPaths(base.files, head.files)
    .map((path) => ({ path, ...classifyPath(path) }))
    .filter(({ kind }) => kind !== "ungoverned");
  const pathsByName = (
    kind: "control" | "incident" | "constraint" | "exam" | "exception",
  ): [string, string[]][] =>
    [...groupBy(entries, (entry) => (entry.kind === kind ? nameOf(entry) : undefined))].flatMap(
      ([name, group]) =>
        name === undefined ? [] : [[name, group.map(({ path }) => path)] as [string, string[]]],
    );
  const recordChanges = <T>(
    kind: "incident" | "constraint" | "exam" | "exception",
    recordsOf: (snapshot: Snapshot) => ReadonlyMap<string, Filed<T>>,
  ): RecordChange<T>[] =>
    pathsByName(kind).map(([id, paths]) => ({
      id,
      before: recordsOf(base).get(id),
      after: recordsOf(head).get(id),
      removed: !paths.some((path) => head.files.has(path)),
      paths,
    }));
  const [from, to] = [base, head].map(sourceNamedIn);
  const comparable = [base, head].every((snapshot) => snapshot.present && !configProblemOf(snapshot));
  const howChanged = (path: string, kind: PathKind["kind"]): FileChange["how"] => {
    const [was, now] = [base.files.get(path), head.files.get(path)];
    if (!was || !now) return now ? "added" : "removed";
    const isComparable =
      kind === "corpus" && was.mode === now.mode && Math.max(was.size, now.size) <= LIMITS.traceBytes;
    return isComparable && traceHash(was) === traceHash(now) ? "reformatted" : "modified";
  };
  return {
    files: entries.map(({ path, kind }) => ({ path, kind, how: howChanged(path, kind) })),
    controls: pathsByName("control").map(([ref, paths]) => ({
      ref,
      before: stateOf(base, ref),
      after: stateOf(head, ref),
      paths,
    })),
    incidents: recordChanges("incident", ({ incidents }) => incidents),
    constraints: recordChanges("constraint", ({ constraints }) => constraints),
    exams: recordChanges("exam", ({ exams }) => exams),
    exceptions: recordChanges("exception", ({ exceptions }) => exceptions),
    ...(comparable && { settings: settingsBetween(base.config, head.config) }),
    ...(from !== undefined && from !== to && { leaves: { from, to } }),
  };
}

function nameOf(kind: PathKind): string | undefined {
  if (kind.kind === "control") return kind.control.ref;
  return "id" in kind ? kind.id : undefined;
}

/** Returns the head's versions whose behaviour the base has never had under this name. */
export function newBehaviour({ before, after }: ControlChange): Control[] {
  const known = versionsOf(before).map(({ hash }) => hash);
  return versionsOf(after).filter(({ hash }) => !known.includes(hash));
}

/** Tells whether the next version moves over the live one. */
export function promotesNext({ before, after }: Pick<ControlChange, "before" | "after">): boolean {
  return (
    before.next !== undefined &&
    after.live?.hash === before.next.hash &&
    before.live?.hash !== before.next.hash
  );
}

/** Returns the base's version whose place a version of the head takes. */
export function predecessorOf({ before }: ControlChange, control: Control): Control | undefined {
  return control.next ? (before.next ?? before.live) : before.live;
}

/** Returns the controls that a change's incidents name in a fix for the first time. */
export function newlyNamedControls({ incidents }: Changes): string[] {
  const named = (incident?: Filed<Incident>): string[] =>
    incident?.record.fixes.flatMap(({ control }) => control ?? []) ?? [];
  return unique(
    incidents.flatMap(({ before, after }) => named(after).filter((ref) => !named(before).includes(ref))),
  );
}
