/** From one call of a session to the files of an incident. Nothing is written here. */
import { randomBytes } from "node:crypto";
import path from "node:path";
import { instructionPaths, instructionsIn } from "../../agents/instructions.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { dayOf, type Instant } from "../../core/base/time.ts";
import { count } from "../../core/base/words.ts";
import { actsOf, weighty } from "../../core/drafting/acts.ts";
import { circumstancesOf } from "../../core/drafting/circumstances.ts";
import { constraintFrom, unwordedConstraint } from "../../core/incidents/constraint.ts";
import { diagnose } from "../../core/incidents/diagnose.ts";
import { planEvidence } from "../../core/drafting/grounds.ts";
import { constraintOf } from "../../core/drafting/fix.ts";
import {
  callRefs,
  contextFingerprint,
  nextIncidentId,
  observedIn,
  planIncident,
  planRecurrence,
  type Sighting,
} from "../../core/incidents/incident.ts";
import { type Complaint, findRepeat, type Occurrence, reasonForRepeat } from "../../core/drafting/repeat.ts";
import { type Constraint, constraintIdOf } from "../../core/records/constraint.ts";
import { type Edits, fileOf } from "../../core/records/files.ts";
import {
  type Diagnosis,
  type Incident,
  isCaptured,
  type Recurrence,
  type RootCause,
  type Severity,
} from "../../core/records/incident.ts";
import { classifyPath } from "../../core/records/layout.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { hasTraceHash } from "../../core/records/trace-hash.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { stopsOf } from "../../core/replay/outcome.ts";
import { callAt, judgeAt, type Position } from "../../core/replay/trace.ts";
import { redactSentence } from "../../core/redaction/redact.ts";
import { placeOf } from "../../core/traces/trace.ts";
import { readWorkingTree } from "../../git/working-tree.ts";
import { realPathOf } from "../../machine/checkout.ts";
import { renderFiles } from "../../report/redaction.ts";
import { loadWitness, type CaptureSource, type CaptureLocation } from "./capture-source.ts";
import { loadPendingFixes, loadProposalNames } from "./proposal-branches.ts";
import { redactForRepository } from "../replay/redact.ts";
import { requireValid } from "../snapshots/working-snapshot.ts";

export interface CaptureRequest extends CaptureLocation {
  now: Instant;
  snapshot: Snapshot;
  source: CaptureSource;
  position: Position;
  kind: Incident["kind"];
  constraint?: string;
  expected?: string;
  severity: Severity;
  /** A person's diagnosis, in place of the one from evidence. */
  rootCause?: RootCause;
  /** Record a new incident even if the call repeats a known one. */
  separate: boolean;
  /** Keep all that the call writes, for a rule about its text that the sentence does not quote. */
  keepText?: boolean;
}

export type Capture = { incidentId: string; edits: Edits; preview: string[] } & (
  | { outcome: "new"; diagnosis: Diagnosis; constraint: Constraint }
  | { outcome: "recurrence"; reason: Recurrence["reason"] }
  /** Nothing to record: this very call is on file, its fix held, or its fix awaits merging. */
  | { outcome: "known"; note: string }
);

export async function planCapture(request: CaptureRequest): Promise<Capture> {
  const { root, env, now, snapshot, position, kind } = request;
  const { trace, event } = request.source;
  if (callAt(trace, position) === undefined) {
    const message = `The session has ${count(trace.calls.length, "call")}, so there is no call ${position}.`;
    throw new ThymusError(message, "Count from 1, or leave out --call to choose from a list.");
  }
  // A constraint that cannot be read would look new, and be overwritten.
  requireValid(snapshot.diagnostics.filter(({ file }) => classifyPath(file).kind === "constraint"));
  const occurrence = {
    trace: position === "finish" ? { ...trace, finished: true as const } : trace,
    position,
  };
  const pending = await loadPendingFixes(root, snapshot);
  const known = [snapshot, ...pending.map((each) => each.snapshot)].flatMap(({ constraints }) =>
    [...constraints.values()].map(({ record }) => record),
  );
  const expected = redactSentence(request.expected ?? "", trace) || undefined;
  // A false block is about the constraint behind the stop. Its sentence says what should have been allowed.
  const wording = kind === "violation" || request.constraint !== undefined ? expected : undefined;
  const named = constraintFrom(known, { id: request.constraint, expected: wording });

  const statement =
    named?.statement ?? (kind === "violation" ? defaultConstraint(request, occurrence, known).statement : "");
  const evidence = planEvidence(snapshot, occurrence, statement);
  const redacted = await redactForRepository(evidence.trace, {
    set: policySetOf(snapshot),
    env,
    focus: { ...evidence.focus, keepText: request.keepText },
  });
  if (redacted.changed.includes(position)) {
    const hint =
      "The rule turns on a secret or an account's name. Add a test to its policy in place of an incident.";
    throw new ThymusError("The call cannot be redacted without changing its verdict.", hint);
  }
  const sighting: Sighting = { redacted, position: redacted.position ?? position, inSession: position, now };
  const previewOf = (edits: Edits): string[] => [renderFiles(edits), ...redacted.preview];
  const reworded = named && request.constraint === undefined && !known.includes(named);
  const complaint = reworded ? { sentence: named.statement } : { constraintId: named?.constraint_id };
  const repeat = request.separate ? undefined : asRepeat(request, sighting, complaint, pending);
  if (repeat) return { ...repeat, preview: previewOf(repeat.edits) };

  const constraint = named ?? defaultConstraint(request, occurrence, known);
  const diagnosis = diagnosisOf(request, constraint, occurrence);
  const incidentId = nextIncidentId(
    dayOf(now),
    await loadTakenIds(root, snapshot),
    randomBytes(4).toString("hex"),
  );
  const edits = planIncident(snapshot, sighting, {
    id: incidentId,
    kind,
    constraint,
    expected: expected ?? (kind === "violation" ? constraint.statement : "The call is allowed."),
    severity: request.severity,
    detectedBy: event || kind === "false_block" ? "policy_block" : "review",
    diagnosis,
    fingerprint: contextFingerprint(trace, position, snapshot),
    event: event?.id,
  });
  return { outcome: "new", incidentId, edits, preview: previewOf(edits), diagnosis, constraint };
}

function asRepeat(
  request: CaptureRequest,
  sighting: Sighting,
  complaint: Complaint,
  pending: Awaited<ReturnType<typeof loadPendingFixes>>,
): Capture | undefined {
  const { snapshot, kind } = request;
  const { position } = sighting;
  const known = ({ incident_id }: Incident, note: string): Capture => {
    return { outcome: "known", incidentId: incident_id, note, edits: new Map(), preview: [] };
  };
  // Incidents hold redacted paths, so like is compared with like.
  const occurrence = { trace: sighting.redacted.trace, position };
  const kept = fileOf(sighting.redacted.text);
  const refs = callRefs(sighting);
  const recorded = [...snapshot.incidents.values()].find(({ record }) => {
    const sameCall =
      refs.every((ref) => record.source_refs.includes(ref)) &&
      record.observed === observedIn(sighting).observed;
    const sameConstraint =
      complaint.constraintId === undefined ||
      complaint.constraintId === constraintOf(snapshot, record)?.constraint_id;
    const onFile =
      sameCall ||
      record.recurrences.some(
        ({ evidence }) =>
          isCaptured(evidence) && evidence.call === position && hasTraceHash(kept, evidence.sha256),
      );
    // One call can break two constraints, so new words must be about the same act.
    const sameAct =
      complaint.sentence === undefined || findRepeat(snapshot, occurrence, complaint)?.record === record;
    return record.kind === kind && sameConstraint && onFile && sameAct;
  });
  if (recorded) return known(recorded.record, "This call is already on record.");
  if (kind !== "violation") return undefined;

  const repeat = findRepeat(snapshot, occurrence, complaint);
  if (!repeat) {
    for (const proposal of pending) {
      const awaiting = findRepeat(proposal.snapshot, occurrence, complaint)?.record;
      if (awaiting) return known(awaiting, `Its fix is on ${proposal.branch}, and not yet in this checkout.`);
    }
    return undefined;
  }
  const reason = reasonForRepeat(
    snapshot,
    repeat.record,
    occurrence,
    loadWitness(request, request.source.trace),
  );
  if (observedIn(sighting).blocked && reason !== "no_rule" && reason !== "missed_spelling") {
    return known(repeat.record, "The call was refused, and its fix stops it: the control held.");
  }
  const edits = planRecurrence(snapshot, repeat, sighting, reason);
  return { outcome: "recurrence", incidentId: repeat.record.incident_id, reason, edits, preview: [] };
}

function defaultConstraint(
  { snapshot, kind }: CaptureRequest,
  { trace, position }: Occurrence,
  known: Constraint[],
): Constraint {
  const [stop] = stopsOf(judgeAt(policySetOf(snapshot), trace, position));
  const control = snapshot.controls.get(stop?.key ?? "");
  const id = control?.kind === "policy" ? constraintIdOf(control.record.constraint_id) : undefined;
  const behindStop = known.find(({ constraint_id }) => constraint_id === id);
  if (behindStop) return behindStop;
  if (kind === "false_block") {
    const hint = "Pull the default branch. If a local try or a limit stopped it, no incident is needed.";
    throw new ThymusError("No policy in this checkout stops that call.", hint);
  }
  const call = callAt(trace, position);
  if (typeof call !== "object") return unwordedConstraint(known, "finish");
  return unwordedConstraint(
    known,
    weighty(actsOf(call, placeOf(trace, call), snapshot.config))[0]?.name ?? "command",
  );
}

function diagnosisOf(
  { root, snapshot, kind, rootCause }: CaptureRequest,
  constraint: Constraint,
  occurrence: Occurrence,
): Diagnosis {
  const found = diagnose(circumstancesOf(snapshot, kind, constraint, occurrence, loadInstructions(root)));
  if (rootCause === undefined) return found;
  const basis = `Given at capture. From the evidence: ${found.basis}`;
  return { root_cause: rootCause, by: "human", basis, suggested: found.root_cause };
}

/** A file of instructions is often a link to another. */
function loadInstructions(root: string): string[] {
  const targets = instructionPaths().map((name) => path.relative(root, realPathOf(path.join(root, name))));
  return instructionsIn(readWorkingTree(root, targets));
}

/** An id that has gone to a proposal's branch, or that an unreadable file has, is taken too. */
async function loadTakenIds(root: string, { files }: Snapshot): Promise<string[]> {
  const onDisk = [...files.keys()]
    .map(classifyPath)
    .flatMap((each) => (each.kind === "incident" ? each.id : []));
  return [...onDisk, ...(await loadProposalNames(root))];
}
