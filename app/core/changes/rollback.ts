/** A rollback undoes the latest change of every control that it touches, and adds nothing else. */
import { sameJson } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { sameFile } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import { isLinked } from "../records/links.ts";
import type { Snapshot } from "../records/snapshot.ts";
import type { Changes, ControlChange, FileChange, RecordChange } from "./changes.ts";
import { sameStanding, versionsOf } from "../records/control-state.ts";
import type { ControlHistory, BranchHistory, PastChange } from "./history.ts";
import { evaluateUndoing, withdraws } from "./undoing.ts";

export interface RolledBack {
  change: ControlChange;
  how: "restored" | "lowered";
  undoes: PastChange;
}

export type RollbackProof =
  | { proven: true; controls: RolledBack[] }
  | {
      proven: false;
      because?: string;
      /** The control whose history would decide, and which a shallow clone lacks. */
      cutOff?: ControlChange;
    };

const UNREAD: ControlHistory = { changes: [], complete: false };

/** Lists the controls whose history decides whether this is a rollback: none if its content already says no. */
export function rollbackCandidates({ files, controls }: Changes): ControlChange[] {
  return files.every(mayBeUndone) ? controls.filter(({ before, after }) => !sameStanding(before, after)) : [];
}

/** Config, CODEOWNERS and automation never qualify. Nor does a trace that comes back: it may undo a redaction. */
function mayBeUndone({ kind, how }: FileChange): boolean {
  if (kind === "trace" || kind === "corpus") return how === "removed";
  if (kind === "incident") return how !== "added";
  return kind === "control" || kind === "constraint" || kind === "exam" || kind === "note";
}

export function proveRollback(
  { base, head, history, now }: { base: Snapshot; head: Snapshot; history: BranchHistory; now: Instant },
  changes: Changes,
): RollbackProof {
  const historyOf = (ref: string): ControlHistory => history.controls.get(ref) ?? UNREAD;
  const controls: RolledBack[] = [];
  for (const change of rollbackCandidates(changes)) {
    const past = historyOf(change.ref);
    const undoing = evaluateUndoing(change, past, now, base.config.rollback.window_days);
    if (undoing.is === "no") return { proven: false, because: undoing.because };
    if (undoing.is === "undecided") {
      const resembles = past.changes.length > 0 || withdraws(change);
      return { proven: false, cutOff: past.obscured === "shallow" && resembles ? change : undefined };
    }
    controls.push({ change, how: undoing.is, undoes: undoing.undoes });
  }
  if (controls.length === 0) return { proven: false };

  // GitHub's Revert button takes back whatever else came in the same commit, such as the incident and its trace.
  const cameAlong = (path: string): boolean =>
    controls.some(
      ({ change, undoes }) =>
        sameFile(head.files.get(path), undoes.before.get(path)) &&
        sameFile(base.files.get(path), historyOf(change.ref).landed?.get(path)),
    );
  const accounted = new Set([
    ...controls.flatMap(({ change }) => change.paths),
    ...changes.incidents.filter((change) => isReopened(change, controls)).flatMap(({ paths }) => paths),
  ]);
  const extra =
    changes.incidents.find(isReworded)?.paths[0] ??
    changes.files.find(({ path }) => !accounted.has(path) && !cameAlong(path))?.path;
  return extra === undefined
    ? { proven: true, controls }
    : { proven: false, because: `It also changes ${extra}, and a rollback adds nothing else.` };
}

function isReopened({ before, after }: RecordChange<Incident>, controls: RolledBack[]): boolean {
  return (
    before !== undefined &&
    sameJson(after?.record, { ...before.record, status: "reopened" }) &&
    controls.some(({ change }) =>
      versionsOf(change.before).some((control) => isLinked(before.record, control)),
    )
  );
}

/** Earlier words may be the very ones that a redaction took out. */
function isReworded({ before, after }: RecordChange<Incident>): boolean {
  if (!before || !after) return false;
  return before.record.expected !== after.record.expected || before.record.observed !== after.record.observed;
}
