/** The fix for an incident, in the layer that its root cause calls for. */
import type { Instant } from "../base/time.ts";
import { type Constraint, constraintIdOf } from "../records/constraint.ts";
import type { Edits, TreeFile } from "../records/files.ts";
import { gravityOf } from "../records/fix-types.ts";
import type { Diagnosis, Fix, Incident } from "../records/incident.ts";
import { hasFix } from "../records/links.ts";
import { appendTo, editRecord } from "../records/render.ts";
import type { Filed, Snapshot } from "../records/snapshot.ts";
import { policySetOf } from "../replay/in-force.ts";
import { type Judged, judgeIncident } from "../replay/incidents.ts";
import { stopsOf } from "../replay/outcome.ts";
import { mayBeMisplaced, NO_WORKSPACE } from "../traces/place.ts";
import { type ControlDraft, type Declined, isDeclined, noControlNeeded, personMustDecide } from "./answer.ts";
import { circumstancesOf } from "./circumstances.ts";
import { isUnworded } from "../incidents/constraint.ts";
import { diagnose } from "../incidents/diagnose.ts";
import { draftException } from "./false-block-fix.ts";
import { type Addition, renderPolicyFile } from "./policy-file.ts";
import { provePolicy } from "./policy-patch.ts";
import { draftRule, type Guidance } from "./rule.ts";
import { renderSkeleton } from "./skeleton.ts";

export interface FixPlan extends Omit<ControlDraft, "edits"> {
  answer: "fix";
  /** The controls, and the incident brought up to date. */
  edits: Edits;
  controls: ControlDraft["edits"];
  /** It lifts a false block. */
  loosens: boolean;
  body: string;
}

/** An incident that a change to this repository's controls could fix. */
export interface Fixable {
  filed: Filed<Incident>;
  constraint: Constraint;
  judged: Judged;
  diagnosis: Diagnosis;
}

/** Plans the fix that thymus can draft with no model. */
export function planFix(
  snapshot: Snapshot,
  filed: Filed<Incident>,
  now: Instant,
  guidance: Guidance = {},
): FixPlan | Declined {
  const fixable = findFixable(snapshot, filed);
  if (isDeclined(fixable)) return fixable;
  const { constraint, judged, diagnosis } = fixable;
  const incident = filed.record;
  const draft =
    incident.kind === "false_block"
      ? draftException(snapshot, incident, judged)
      : draftControl(snapshot, { incident, constraint, now }, { judged, diagnosis, guidance });
  return isDeclined(draft) ? draft : planRecorded(snapshot, fixable, draft);
}

/** Finds what any drafter needs of an incident, or says why no draft could help. */
export function findFixable(snapshot: Snapshot, filed: Filed<Incident>): Fixable | Declined {
  const incident = filed.record;
  if (incident.status === "dismissed") {
    return noControlNeeded(
      "The incident was dismissed.",
      'To take it up again, set its status to "reopened".',
    );
  }
  const judged = judgeIncident(policySetOf(snapshot), snapshot, incident);
  if (judged.status === "unjudged") {
    return personMustDecide(
      judged.reason,
      '"thymus capture" records a call that a rule can be drafted from.',
    );
  }
  if (restsOnAssumedWorkspace(judged)) {
    return personMustDecide(
      NO_WORKSPACE,
      "Capture from the agent's own transcript, or write the rule yourself.",
    );
  }
  if (judged.status === "right") return alreadyRight(snapshot, judged);
  const central = stopsOf(judged.verdict).find(({ source }) => source !== undefined);
  if (central) {
    return personMustDecide(
      `${central.policy} comes from ${central.source}, and a project cannot loosen it.`,
      "Fix it there, or propose an exception there.",
    );
  }
  const constraint = constraintOf(snapshot, incident);
  if (!constraint) {
    return personMustDecide(
      "A policy needs a constraint, and the incident names none.",
      'Add "constraint_id".',
    );
  }
  const diagnosis =
    incident.diagnosis ?? diagnose(circumstancesOf(snapshot, incident.kind, constraint, judged));
  return { filed, constraint, judged, diagnosis };
}

/** Plans a draft's change together with its record in the incident. */
export function planRecorded(
  snapshot: Snapshot,
  { filed, constraint, diagnosis }: Fixable,
  draft: ControlDraft,
): FixPlan {
  const incident = filed.record;
  const why = [
    `Fixes ${incident.incident_id}. The constraint: ${constraint.statement}`,
    `Root cause: ${diagnosis.root_cause}. ${diagnosis.basis}`,
  ];
  return {
    ...draft,
    answer: "fix",
    controls: draft.edits,
    loosens: incident.kind === "false_block",
    edits: new Map([...draft.edits, [filed.path, withFixes(snapshot, filed, diagnosis, draft.fixes)]]),
    body: [...why, ...draft.notes].join("\n\n"),
  };
}

export function constraintOf(snapshot: Snapshot, { constraint_id }: Incident): Constraint | undefined {
  return constraint_id === undefined
    ? undefined
    : snapshot.constraints.get(constraintIdOf(constraint_id))?.record;
}

function restsOnAssumedWorkspace({ trace, position }: Judged): boolean {
  const call = position === "finish" ? undefined : trace.calls[position - 1];
  return call !== undefined && trace.gaps.includes(NO_WORKSPACE) && mayBeMisplaced(call, trace.place);
}

function alreadyRight(snapshot: Snapshot, { verdict }: Judged): Declined {
  const [stop] = stopsOf(verdict);
  if (stop?.source !== undefined) {
    return noControlNeeded(
      `${stop.policy} from ${stop.source} already stops the call.`,
      'If the call got through, run "thymus doctor" on that machine.',
    );
  }
  const control = snapshot.controls.get(stop?.key ?? "");
  if (!control)
    return noControlNeeded("No policy stops the call.", 'Run "thymus sync" where it was stopped.');
  const { stage } = control.record.rollout;
  return noControlNeeded(
    `${control.key} already stops the call.`,
    stage === "enforced"
      ? 'If the call got through, run "thymus doctor" on that machine. Commit the incident to keep it as a test.'
      : `It is at the ${stage} stage. "thymus promote ${control.ref}" takes it to more sessions.`,
  );
}

function draftControl(
  snapshot: Snapshot,
  addition: Addition,
  { judged, diagnosis, guidance }: { judged: Judged; diagnosis: Diagnosis; guidance: Guidance },
): ControlDraft | Declined {
  const { incident, constraint } = addition;
  const { statement } = constraint;
  if (diagnosis.root_cause === "undetermined") {
    return personMustDecide(
      `The root cause is undetermined. ${diagnosis.basis}`,
      "Give the incident a diagnosis.",
    );
  }
  if (diagnosis.root_cause === "requirement_defect") {
    const hint = "Settle what the constraints should say. A rule would enforce the confusion.";
    return personMustDecide(`The requirement is at fault. ${diagnosis.basis}`, hint);
  }
  const untold = diagnosis.root_cause === "context_failure" && !isUnworded(statement);
  const harmful = gravityOf(incident) !== undefined;
  const guided = guidance.about !== undefined || guidance.requires !== undefined;
  // Words get one chance, and only where nothing was harmed.
  if (untold && !harmful && !guided && !hasFix(snapshot, incident)) return contextOnly(snapshot, addition);

  const violation = { ...judged, statement, vocabulary: snapshot.config };
  const draft = draftRule(violation, guidance);
  if (isDeclined(draft)) return { ...draft, skeleton: renderSkeleton(violation) };
  const proven = provePolicy(snapshot, { ...addition, context: untold ? statement : undefined }, draft);
  if (isDeclined(proven)) return proven;
  const words = {
    option: "Add a line to the agent's instructions.",
    rejected_because:
      diagnosis.root_cause === "model_compliance"
        ? "The agent had the constraint, and broke it."
        : "Words alone would not have stopped the call.",
  };
  const { name, path, text } = proven;
  return {
    edits: new Map([[path, text]]),
    fixes: [
      {
        type: "policy_patch",
        control: name.ref,
        proposed_by: { kind: "thymus" },
        alternatives: [words, ...draft.rejected],
      },
    ],
    subject: `${proven.former ? "Close a gap in" : "Enforce"} ${name.id}`,
    notes: draft.notes,
  };
}

function contextOnly(snapshot: Snapshot, addition: Addition): ControlDraft {
  const { name, path, text } = renderPolicyFile(snapshot, {
    ...addition,
    context: addition.constraint.statement,
  });
  const rule = {
    option: "Add a rule.",
    rejected_because: "The agent was never told, and nothing was harmed.",
  };
  return {
    edits: new Map([[path, text]]),
    fixes: [
      { type: "context_rule", control: name.ref, proposed_by: { kind: "thymus" }, alternatives: [rule] },
    ],
    subject: `Tell agents of ${name.id}`,
    notes: ["Replay cannot prove that words work. If it happens again, the next draft is a rule."],
  };
}

function withFixes(
  snapshot: Snapshot,
  { path, record }: Filed<Incident>,
  diagnosis: Diagnosis,
  fixes: Fix[],
): string {
  return editRecord(
    snapshot.files.get(path) as TreeFile,
    (document) => {
      // An exception lands in place, and no promotion follows that could resolve it.
      document.set("status", record.kind === "false_block" ? "resolved" : "mitigated");
      if (!record.diagnosis) document.set("diagnosis", document.createNode(diagnosis));
      appendTo(document, ["fixes"], ...fixes);
    },
    path,
  );
}
