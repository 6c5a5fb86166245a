/** An incident's status follows its control: mitigated by a canary, resolved by what is enforced, else reopened. */
import { stageRank } from "../changes/coverage.ts";
import { versionsInForce } from "../records/control-state.ts";
import type { Stage } from "../records/fields.ts";
import { type Edits, withEdits } from "../records/files.ts";
import type { Fix, Incident } from "../records/incident.ts";
import { cameFrom, claimsFix, isLinked, isOpen } from "../records/links.ts";
import { fileOfFix, lostFixFiles } from "../records/outside-fixes.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import type { Control, Filed, Snapshot } from "../records/snapshot.ts";
import { policySetFor } from "../replay/in-force.ts";
import { judgeIncident } from "../replay/incidents.ts";
import { gravityOf, isWordsAlone } from "../records/fix-types.ts";
import { rewritten, type RolloutPlan } from "./plan.ts";

export interface StatusChanges {
  ids: string[];
  edits: [string, string][];
}

/** Plans to resolve the incidents that `control` answers, and that what is enforced after `edits` fixes. */
export function planResolving(base: Snapshot, edits: Edits, control: Control): StatusChanges {
  const head = parseSnapshot(withEdits(base.files, edits));
  return withStatus(base, "resolved", (incident) => {
    if (!isLinked(incident, control) || !isOpen(incident)) return false;
    const fixed = fixedBy(head, incident, "enforced");
    // Only a person can say that words have met an incident which is still open.
    return fixed === "replay" || (fixed === "words" && incident.status === "mitigated");
  });
}

/** Plans to reopen the closed incidents, of those that `concerns` picks, whose status `edits` would make untrue. */
export function planReopening(
  base: Snapshot,
  edits: Edits,
  concerns: (incident: Incident) => boolean,
): StatusChanges {
  const head = parseSnapshot(withEdits(base.files, edits));
  return withStatus(base, "reopened", (incident) => {
    if (!claimsFix(incident) || !concerns(incident)) return false;
    const stage = incident.status === "resolved" ? "enforced" : "canary";
    if (fixedBy(head, incident, stage) !== undefined) return false;
    // A fix that only logged so far is lost when it no longer does even that.
    const had = ([stage, "shadow"] as const).find((each) => fixedBy(base, incident, each) !== undefined);
    return had !== undefined && fixedBy(head, incident, had) === undefined;
  });
}

/** Plans to reopen an incident whose fix was in files that are gone, unless another of its fixes bears out its status. */
export function planLostFix(
  snapshot: Snapshot,
  { record }: Filed<Incident>,
  gone: ReadonlySet<string> | undefined,
): RolloutPlan | undefined {
  const lost = lostFixFiles(record, gone);
  if (lost.length === 0) return undefined;
  const isResolved = record.status === "resolved";
  const stands = (fix: Fix): boolean => {
    const path = fileOfFix(fix);
    if (fix.ref === undefined || (gravityOf(record) && isWordsAlone(fix.type))) return false;
    return path === undefined ? !isResolved : !lost.includes(path);
  };
  if (record.fixes.some(stands) || fixedBy(snapshot, record, isResolved ? "enforced" : "canary"))
    return undefined;
  const id = record.incident_id;
  return {
    name: `reopen-${id}`,
    subject: `Reopen incident ${id}`,
    body: `If the fix has only moved, close this, and correct its "ref" in the incident.`,
    edits: new Map(withStatus(snapshot, "reopened", (each) => each === record).edits),
  };
}

function withStatus(
  { incidents, files }: Snapshot,
  status: Incident["status"],
  applies: (incident: Incident) => boolean,
): StatusChanges {
  const chosen = [...incidents.values()].filter(({ record }) => applies(record));
  const edit = (incident: Filed<Incident>): string =>
    rewritten(files, incident, (document) => document.set("status", status));
  return {
    ids: chosen.map(({ record }) => record.incident_id),
    edits: chosen.map((incident) => [incident.path, edit(incident)]),
  };
}

/** Whether the controls at `stage` or above fix the incident, and whether replay can show it. */
function fixedBy(snapshot: Snapshot, incident: Incident, stage: Stage): "replay" | "words" | undefined {
  const controls = versionsInForce(
    snapshot,
    ({ record }) => stageRank(record.rollout.stage) >= stageRank(stage),
  );
  const { status } = judgeIncident(policySetFor(controls, snapshot.config), snapshot, incident);
  if (status === "right") return "replay";

  // A fix names a control and not a version, so the version's own `origin` says which one brought the words.
  const byWords = (control: Control): boolean =>
    cameFrom(incident, control) &&
    (status === "unjudged" ||
      control.kind === "skill" ||
      incident.fixes.some((fix) => fix.control === control.ref && isWordsAlone(fix.type)));
  return controls.some(byWords) ? "words" : undefined;
}
