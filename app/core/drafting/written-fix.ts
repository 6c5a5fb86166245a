/** From a draft and an exam that someone wrote to a change: thymus fills in the origin, the rollout and the links. */
import { errorsOf } from "../base/diagnostics.ts";
import { ThymusError } from "../base/errors.ts";
import { canonicalJson, sameJson } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { FORMAT } from "../base/version.ts";
import type { Constraint } from "../records/constraint.ts";
import type { TreeFile } from "../records/files.ts";
import type { Incident } from "../records/incident.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { classifyPath, examPath } from "../records/layout.ts";
import { requireReadable } from "../records/min-version.ts";
import { appendTo, editRecord, renderRecord } from "../records/render.ts";
import type { Rule, RuleInput } from "../records/rule.ts";
import type { Filed, Snapshot } from "../records/snapshot.ts";
import { policiesOfConstraint } from "../replay/exam.ts";
import { type ControlDraft, type Declined, isDeclined, noControlNeeded } from "./answer.ts";
import { findFixable, type Fixable, type FixPlan, planRecorded } from "./fix.ts";
import { type PolicyContent, renderPolicyFile } from "./policy-file.ts";
import { notesOnFlags } from "./subjects.ts";
import type { WrittenDraft, WrittenExam } from "./written.ts";

/** Tells whether a new rule could fix an incident, so that it is worth asking an agent for one. */
export function couldUseRule(snapshot: Snapshot, filed: Filed<Incident>): boolean {
  if (filed.record.kind === "false_block") return false;
  const fixable = findFixable(snapshot, filed);
  return !isDeclined(fixable) && fixable.diagnosis.root_cause !== "requirement_defect";
}

/** Plans a written draft as the fix of an incident or, given only a constraint, as a rule ahead of any. */
export function planWritten(
  snapshot: Snapshot,
  target: Fixable | { constraint: Constraint },
  written: WrittenDraft,
  now: Instant,
): FixPlan | Declined {
  const { constraint } = target;
  const incident = "filed" in target ? target.filed.record : undefined;
  const draft = controlOf(snapshot, { incident, constraint, now }, written);
  if (isDeclined(draft)) return draft;
  if ("filed" in target) return planRecorded(snapshot, target, draft);
  const body = [`The constraint: ${constraint.statement}`, ...draft.notes].join("\n\n");
  return { ...draft, answer: "fix", fixes: [], controls: draft.edits, loosens: false, body };
}

function controlOf(
  snapshot: Snapshot,
  addition: PolicyContent,
  draft: WrittenDraft,
): ControlDraft | Declined {
  const { record } = draft.control;
  // A draft may be a copy of the constraint's policy, with more in it.
  const standing = policiesOfConstraint(snapshot, addition.constraint.constraint_id).map(
    (each) => each.record,
  );
  const rules = record.rules.filter(
    (rule) => !standing.some((policy) => policy.rules.some((other) => isSameRule(rule, other))),
  );
  if (rules.length === 0) {
    return noControlNeeded(
      "The constraint's policy has these rules already.",
      '"thymus status" shows its stage.',
    );
  }
  const fresh = (key: "stop" | "warn" | "pass"): InlineTest[] =>
    newAmong(
      record.tests[key],
      standing.flatMap(({ tests }) => tests[key]),
    );
  const { name, path, text, former } = renderPolicyFile(snapshot, {
    ...addition,
    written: { ...record, rules: rules.map(withoutDefaults), proposed_by: draft.by },
    context: record.context,
    tests: { stop: fresh("stop"), warn: fresh("warn"), pass: fresh("pass") },
  });
  const { by, alternatives, notes } = draft;
  return {
    edits: new Map([[path, text]]),
    fixes: [{ type: "policy_patch", control: name.ref, proposed_by: by, alternatives }],
    subject: `${former ? "Close a gap in" : "Enforce"} ${name.id}`,
    notes: [
      ...notes,
      ...(by.kind === "thymus" ? notesOnFlags(rules.flatMap(({ match = [] }) => match)) : []),
    ],
  };
}

function isSameRule(a: Rule, b: Rule): boolean {
  return sameJson(a, { ...b, id: a.id, message: a.message });
}

function withoutDefaults(rule: Rule): RuleInput {
  const { event, on_unknown } = rule;
  return {
    ...rule,
    event: event === "call" ? undefined : event,
    on_unknown: on_unknown === "pass" ? undefined : on_unknown,
  };
}

function newAmong(tests: readonly InlineTest[], known: readonly InlineTest[]): InlineTest[] {
  const seen = new Set(known.map(canonicalJson));
  return tests.filter((test) => !seen.has(canonicalJson(test)));
}

/** Adds an exam to a plan. Where the constraint has one, that keeps its cases and gains the new ones. */
export function withExam(plan: FixPlan, snapshot: Snapshot, id: string, exam: WrittenExam): FixPlan {
  const standing = snapshot.exams.get(id);
  if (!standing) {
    const diagnostics = errorsOf(snapshot.diagnostics).filter(({ file }) => {
      const place = classifyPath(file);
      return place.kind === "exam" && place.id === id;
    });
    if (diagnostics.length > 0) {
      const message = `The exam for ${id} cannot be read, and a new one would lose its cases.`;
      throw new ThymusError(message, "Fix it, and try again.", { diagnostics });
    }
    requireReadable(snapshot.config, { what: "an exam", since: "0.2.0", again: "try again" });
    const { by, stop, pass } = exam;
    const text = renderRecord("exam", { format: FORMAT, constraint_id: id, by, stop, pass });
    return { ...plan, edits: new Map([...plan.edits, [examPath(id), text]]) };
  }
  const added = (["stop", "pass"] as const)
    .map((key) => [key, newAmong(exam[key], standing.record[key])] as const)
    .filter(([, cases]) => cases.length > 0);
  if (added.length === 0) return plan;
  const text = editRecord(
    snapshot.files.get(standing.path) as TreeFile,
    (document) => {
      for (const [key, cases] of added) appendTo(document, [key], ...cases);
    },
    standing.path,
  );
  return { ...plan, edits: new Map([...plan.edits, [standing.path, text]]) };
}
