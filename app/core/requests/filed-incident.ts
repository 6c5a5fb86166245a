/** From a filed form to the records of an incident: a new one, or a recurrence of one that is known. */
import { ThymusError } from "../base/errors.ts";
import type { Day } from "../base/time.ts";
import { excerpt } from "../base/words.ts";
import { circumstancesOf } from "../drafting/circumstances.ts";
import { findRepeat, type Occurrence, reasonForRepeat } from "../drafting/repeat.ts";
import { constraintFrom } from "../incidents/constraint.ts";
import { diagnose } from "../incidents/diagnose.ts";
import { withRecurrence } from "../incidents/incident.ts";
import { type Constraint, constraintIdOf } from "../records/constraint.ts";
import type { Edits } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import { constraintPath, incidentPath } from "../records/layout.ts";
import { renderRecord } from "../records/render.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { policySetOf } from "../replay/in-force.ts";
import { stopsOf } from "../replay/outcome.ts";
import { quoteTest, traceOfTest } from "../replay/tests.ts";
import { judgeAt } from "../replay/trace.ts";
import { type FiledForm, TRY_AGAIN } from "./issue-form.ts";

export interface FiledIncident {
  id: string;
  isRecurrence: boolean;
  observed: string;
  edits: Edits;
}

export interface FormSource {
  /** The issue's number. */
  number: number;
  filed: Day;
  /** The repository's files of instructions. */
  instructions: readonly string[];
}

const refTo = (issue: number): string => `issue-${issue}`;

/** Finds the incident that came from an issue, or recurred in it. */
export function incidentOfIssue({ incidents }: Snapshot, issue: number): Incident | undefined {
  return [...incidents.values()].find(
    ({ record }) =>
      record.source_refs.includes(refTo(issue)) ||
      record.recurrences.some(({ observed }) => observed?.endsWith(` (${refTo(issue)})`)),
  )?.record;
}

export function planFiledIncident(snapshot: Snapshot, form: FiledForm, source: FormSource): FiledIncident {
  const { kind, calls } = form;
  const [evidence, occurrence] = calls.length > 0 ? [{ calls }, traceOfTest(calls)] : [];
  const constraint = constraintFor(snapshot, form, occurrence);
  const isKnown = snapshot.constraints.has(constraint.constraint_id);
  const verb = kind === "violation" ? "Ran" : "Tried";
  const observed = occurrence ? `${verb} ${quoteTest(calls.slice(-1))}` : excerpt(form.told, 500);

  const complaint = isKnown ? { constraintId: constraint.constraint_id } : { sentence: form.expected };
  const repeat = kind === "violation" && occurrence && findRepeat(snapshot, occurrence, complaint);
  if (repeat) {
    const text = withRecurrence(snapshot, repeat, {
      date: source.filed,
      reason: reasonForRepeat(snapshot, repeat.record, occurrence, undefined),
      observed: `${observed} (${refTo(source.number)})`,
      evidence,
    });
    const edits = new Map([[repeat.path, text]]);
    return { id: repeat.record.incident_id, isRecurrence: true, observed, edits };
  }

  // No two issues share a number, so neither do their incidents.
  const id = `inc-${source.filed.replaceAll("-", "")}-${refTo(source.number)}`;
  const diagnosis =
    occurrence && diagnose(circumstancesOf(snapshot, kind, constraint, occurrence, source.instructions));
  const incident = renderRecord("incident", {
    incident_id: id,
    task_id: "unknown",
    constraint_id: `${constraint.constraint_id}@${constraint.version}`,
    expected: form.expected,
    observed,
    blocked: kind === "false_block",
    source_refs: [refTo(source.number)],
    model: "unknown",
    runtime_version: "unknown",
    context_fingerprint: "unknown",
    severity: form.severity,
    status: diagnosis && diagnosis.root_cause !== "undetermined" ? "diagnosed" : "investigating",
    kind,
    date: source.filed,
    detected_by: kind === "violation" ? "review" : "policy_block",
    evidence,
    diagnosis,
  });
  const edits = new Map([[incidentPath(id), incident]]);
  if (!isKnown) edits.set(constraintPath(constraint.constraint_id), renderRecord("constraint", constraint));
  for (const path of edits.keys()) {
    if (!snapshot.files.has(path)) continue;
    throw new ThymusError(`${path} is in the way.`, 'Fix or rename it, then comment "/thymus record".');
  }
  return { id, isRecurrence: false, observed, edits };
}

/** A violation is of the constraint that its sentence states. A false block is of the one behind the stop. */
function constraintFor(snapshot: Snapshot, form: FiledForm, occurrence: Occurrence | undefined): Constraint {
  const known = [...snapshot.constraints.values()].map(({ record }) => record);
  const worded = form.kind === "violation" && constraintFrom(known, { expected: form.expected });
  if (worded) return worded;
  if (!occurrence) {
    throw new ThymusError("A wrong stop needs the call itself: the command, the path or the URL.", TRY_AGAIN);
  }
  const [stop] = stopsOf(judgeAt(policySetOf(snapshot), occurrence.trace, occurrence.position));
  if (stop?.source !== undefined) {
    throw new ThymusError(`${stop.policy} comes from ${stop.source}.`, "Report the wrong stop there.");
  }
  const control = snapshot.controls.get(stop?.key ?? "");
  const id = control?.kind === "policy" ? constraintIdOf(control.record.constraint_id) : undefined;
  const behindStop = known.find(({ constraint_id }) => constraint_id === id);
  if (behindStop) return behindStop;
  throw new ThymusError(
    "No policy on the default branch stops that call as it is written here.",
    `Give exactly the call that was stopped. ${TRY_AGAIN} If the stop depended on that machine's files, run "thymus capture" there with the id that ends the denial.`,
  );
}
