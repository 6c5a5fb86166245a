/**
 * Which control fixes which incident. A link may be written on either side: in the incident's `fixes`, or in the
 * control's `origin.incident_ids`.
 */
import { kindOfKey } from "./control-key.ts";
import { stateOf, versionsOf } from "./control-state.ts";
import { couldClose, isWordsAlone } from "./fix-types.ts";
import type { Incident } from "./incident.ts";
import { type Control, countedIncidents, type Snapshot } from "./snapshot.ts";

type Records = Pick<Snapshot, "incidents" | "controls">;

/** Tells whether an incident still needs something. A mitigated one does. */
export function isOpen({ status }: Pick<Incident, "status">): boolean {
  return status !== "resolved" && status !== "dismissed";
}

/** Tells whether the incident's status says that its fix works. */
export function claimsFix({ status }: Incident): boolean {
  return status === "mitigated" || status === "resolved";
}

/** Tells whether this very version names the incident. `fixes` names a control, and cannot tell versions apart. */
export function cameFrom(incident: Incident, control: Control): boolean {
  return control.record.origin.incident_ids.includes(incident.incident_id);
}

/** Tells whether either names the other. */
export function isLinked(incident: Incident, control: Control): boolean {
  return cameFrom(incident, control) || incident.fixes.some((fix) => fix.control === control.ref);
}

/** Tells whether the control's rules, and not its words, are the fix. The type that the incident gives it decides. */
export function isRuleFix(incident: Incident, control: Control): boolean {
  if (control.kind !== "policy" || control.record.rules.length === 0) return false;
  const stated = incident.fixes.filter((fix) => fix.control === control.ref);
  return stated.length > 0 ? stated.some(({ type }) => !isWordsAlone(type)) : cameFrom(incident, control);
}

/** Lists the versions that are linked to the incident, whatever their stage. */
export function fixersOf({ controls }: Records, incident: Incident): Control[] {
  return [...controls.values()].filter((control) => isLinked(incident, control));
}

/** Tells whether the incident has a fix of any kind, even one outside thymus or one that is gone. */
export function hasFix(records: Records, incident: Incident): boolean {
  return incident.fixes.length > 0 || fixersOf(records, incident).length > 0;
}

/** Tells whether the incident has a fix that replay can prove, even if that policy is gone. */
export function hasRuleFix(records: Records, incident: Incident): boolean {
  return (
    incident.fixes.some(
      ({ type, control }) => control && kindOfKey(control) === "policy" && !isWordsAlone(type),
    ) || fixersOf(records, incident).some((control) => isRuleFix(incident, control))
  );
}

/**
 * Tells whether the incident claims a fix that replay must bear out. A link in `origin` leaves no trace of deleted
 * rules, so that includes a claim with no `fixes` that the words still linked to it could not have closed.
 */
export function claimsRuleFix(records: Records, incident: Incident): boolean {
  if (!claimsFix(incident)) return false;
  if (hasRuleFix(records, incident)) return true;
  return (
    incident.fixes.length === 0 && !fixersOf(records, incident).some((each) => wordsClose(incident, each))
  );
}

function wordsClose(incident: Incident, { kind }: Control): boolean {
  return couldClose(incident, kind === "skill" ? "skill_proposal" : "context_rule");
}

/** Lists the incidents that the control `ref` fixes, or with no `ref` all that have a fix. None is dismissed. */
export function incidentsOf(records: Records, ref?: string): Incident[] {
  const all = countedIncidents(records);
  if (ref === undefined) return all.filter((incident) => hasFix(records, incident));
  const versions = versionsOf(stateOf(records, ref));
  return all.filter(
    (incident) =>
      incident.fixes.some((fix) => fix.control === ref) || versions.some((each) => cameFrom(incident, each)),
  );
}
