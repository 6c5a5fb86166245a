/** From an incident, or a sentence, to a branch that holds it and its fix. */
import path from "node:path";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { series } from "../../core/base/words.ts";
import type { FixPlan } from "../../core/drafting/fix.ts";
import { withChanges } from "../../core/drafting/with-changes.ts";
import { constraintFrom } from "../../core/incidents/constraint.ts";
import { incidentsNamed } from "../../core/incidents/incident.ts";
import type { Constraint } from "../../core/records/constraint.ts";
import { type Edits, fileOf, type Files } from "../../core/records/files.ts";
import type { Incident } from "../../core/records/incident.ts";
import { constraintPath, incidentPath } from "../../core/records/layout.ts";
import { renderRecord } from "../../core/records/render.ts";
import type { Filed, Snapshot } from "../../core/records/snapshot.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import { withEnforcedCentral } from "../../core/replay/in-force.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { requireValid } from "../snapshots/working-snapshot.ts";
import { idsOf, loadCarried, releaseCarried, type Released } from "./carried-records.ts";
import { commitRedraft, type EarlierDraft, findEarlierDraft, recordsBefore } from "./earlier-draft.ts";
import { forgetMove, saveMove } from "./pending-move.ts";
import { loadProposalNames } from "./proposal-branches.ts";
import {
  commitChange,
  loadProposalBase,
  type ProposalBase,
  proposeChange,
  type Proposed,
  type Proposing,
  submitBranch,
} from "./propose-change.ts";

/** What a proposal is to enforce, and the records that it is drafted against. */
export type Matter = {
  base: ProposalBase;
  /** The default branch, with `carried`. */
  snapshot: Snapshot;
  /** What the default branch lacks: the incident, its traces and its constraint. */
  carried: Files;
} & (
  | { filed: Filed<Incident>; constraint?: undefined; earlier: EarlierDraft | undefined }
  | { filed?: undefined; constraint: Constraint; earlier?: undefined }
);

/** Loads the incident whose id or path is `target`, from this checkout or from the branch that it has moved to. */
export async function loadIncidentMatter(
  proposing: Proposing,
  working: Snapshot,
  target: string,
): Promise<Matter> {
  const { root } = proposing;
  const base = await loadProposalBase(proposing);
  const incidentId = await resolveIncident(
    root,
    working,
    base,
    path.basename(target).replace(/\.ya?ml$/, ""),
  );
  const earlier = await findEarlierDraft(root, base, incidentId);
  const carried = earlier
    ? recordsBefore(earlier, base)
    : await loadFromCheckout(root, base, working, incidentId);
  const snapshot = withChanges(base.snapshot, carried);
  const filed = snapshot.incidents.get(incidentId);
  if (!filed) {
    const hint = didYouMean(incidentId, working.incidents.keys(), 'Record one with "thymus capture".');
    throw new ThymusError(`There is no incident "${incidentId}".`, hint);
  }
  if (!earlier) requireValid(errorsOf(validateSnapshot(snapshot)).filter(({ file }) => carried.has(file)));
  return { base, snapshot: withEnforcedCentral(snapshot), carried, filed, earlier };
}

/** Loads the constraint that a sentence words: one of the default branch, or else a new one. */
export async function loadSentenceMatter(proposing: Proposing, sentence: string): Promise<Matter> {
  const base = await loadProposalBase(proposing);
  const known = [...base.snapshot.constraints.values()].map(({ record }) => record);
  const constraint = constraintFrom(known, { expected: redactText(sentence).trim() || undefined });
  if (!constraint)
    throw new ThymusError("The rule is empty.", 'Give one sentence, as in --rule "Never edit vendor/."');
  const carried = new Map(
    known.includes(constraint)
      ? []
      : [[constraintPath(constraint.constraint_id), fileOf(renderRecord("constraint", constraint))]],
  );
  return { base, snapshot: withEnforcedCentral(withChanges(base.snapshot, carried)), carried, constraint };
}

async function loadFromCheckout(
  root: string,
  base: ProposalBase,
  working: Snapshot,
  id: string,
): Promise<Files> {
  const local = working.incidents.get(id);
  if (local) return loadCarried(root, base, working, local);
  requireValid(working.diagnostics.filter(({ file }) => file === incidentPath(id)));
  return new Map();
}

/** An id may be typed without its tail. An incident in this checkout comes before one that is only on a branch. */
async function resolveIncident(
  root: string,
  working: Snapshot,
  base: ProposalBase,
  name: string,
): Promise<string> {
  const branches = await loadProposalNames(root);
  const here = incidentsNamed(name, [...working.incidents.keys()]);
  const found =
    here.length > 0 ? here : incidentsNamed(name, [...base.snapshot.incidents.keys(), ...branches]);
  if (found.length < 2) return found[0] ?? name;
  throw new ThymusError(`"${name}" names ${found.length} incidents.`, `Write ${series(found, "or")}.`);
}

/** Commits a plan with the records that it carries, runs the gate, and publishes it if it passes. */
export async function submitFix(
  proposing: Proposing,
  working: Snapshot,
  { base, carried, filed, constraint, earlier }: Matter,
  plan: FixPlan,
): Promise<Proposed & Released> {
  const { root } = proposing;
  const edits: Edits = new Map([...carried, ...plan.edits]);
  const nothingMoved = { moved: [], kept: [] };
  if (!filed) {
    const name = `rule-${constraint.constraint_id}`;
    return { ...(await proposeChange(proposing, base, { ...plan, name, edits })), ...nothingMoved };
  }
  if (earlier) {
    const branch = await commitRedraft(root, base, earlier, { ...plan, edits });
    return { ...(await submitBranch(proposing, base, branch)), ...nothingMoved };
  }
  const name = filed.record.incident_id;
  const files = idsOf(carried);
  await saveMove(root, name, { files });
  const branch = await commitChange(root, base, { ...plan, name, edits });
  const released = await releaseCarried(root, working, files);
  const proposed = await submitBranch(proposing, base, branch);
  await forgetMove(root, name);
  return { ...proposed, ...released };
}
