/** GitHub's Revert button takes an incident away together with its fix. The failure happened all the same. */
import { dayOf } from "../base/time.ts";
import type { IncidentEvent, Revision, StoryEvent } from "../changes/story.ts";
import { constraintIdOf } from "../records/constraint.ts";
import type { Files, TreeFile } from "../records/files.ts";
import { tracesOf } from "../records/incident.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { rewritten, type RolloutPlan } from "./plan.ts";

/** Returns the incidents that went with a rollback and never came back. One removed by itself was meant to go. */
export function revertedIncidents(events: readonly StoryEvent[], snapshot: Snapshot): IncidentEvent[] {
  const rollbacks = new Set(
    events.flatMap((event) => (event.about === "control" && event.undoes ? event.commit : [])),
  );
  const latest = new Map(events.flatMap((event) => (event.about === "incident" ? [[event.id, event]] : [])));
  return [...latest.values()].filter(
    ({ kind, commit, id, status }) =>
      kind === "removed" && status !== "dismissed" && rollbacks.has(commit) && !snapshot.incidents.has(id),
  );
}

/** Plans to restore an incident from `before`, all of `.thymus/` just before the revert. It overwrites nothing. */
export function planRestoration(
  snapshot: Snapshot,
  id: string,
  { sha, time, before }: Pick<Revision, "sha" | "time" | "before">,
): RolloutPlan | undefined {
  const past = parseSnapshot(before);
  const incident = past.incidents.get(id);
  if (!incident || snapshot.files.has(incident.path)) return undefined;
  const { record } = incident;
  const constraint = record.constraint_id && constraintIdOf(record.constraint_id);
  const needed = [
    ...tracesOf(record),
    ...(constraint && !snapshot.constraints.has(constraint) ? [past.constraints.get(constraint)?.path] : []),
  ];
  const lost: Files = new Map(
    [...before].filter(([path]) => needed.includes(path) && !snapshot.files.has(path)),
  );
  return {
    name: `restore-${id}`,
    subject: `Restore incident ${id} as reopened`,
    body: `The rollback in ${sha.slice(0, 7)} of ${dayOf(time)} removed the incident together with its fix.`,
    edits: new Map<string, string | TreeFile>([
      ...lost,
      [incident.path, rewritten(before, incident, (document) => document.set("status", "reopened"))],
    ]),
  };
}
