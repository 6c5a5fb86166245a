/** Reads a draft or an exam that a person or a model wrote. Both are untrusted data. */
import * as z from "zod";
import { type Diagnostic, error, errorsOf, startOf } from "../base/diagnostics.ts";
import { excerpt } from "../base/words.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import { checkPolicy } from "../policy/check.ts";
import type { Constraint } from "../records/constraint.ts";
import { type Exam, examSchema } from "../records/exam.ts";
import { text } from "../records/fields.ts";
import type { TreeFile } from "../records/files.ts";
import type { Fix } from "../records/incident.ts";
import { parseRecord } from "../records/parse-record.ts";
import { type Policy, policySchema } from "../records/policy.ts";
import { ruleSchema } from "../records/rule.ts";
import type { PolicyControl } from "../records/snapshot.ts";
import { unfiledControl } from "../records/unfiled-policy.ts";
import { type Declined, personMustDecide } from "./answer.ts";

export type Proposer = NonNullable<Fix["proposed_by"]>;

export interface WrittenDraft {
  /** The draft as a policy of its own, whose positions are those of the text that was read. */
  control: PolicyControl;
  by: Proposer;
  alternatives: NonNullable<Fix["alternatives"]>;
  /** What was left out of it, and what may be wrong with it. */
  notes: string[];
}

export type WrittenExam = Pick<Exam, "stop" | "pass" | "by">;

export interface Unreadable {
  diagnostics: Diagnostic[];
}

/** A whole policy is read too. What thymus fills in may hold anything. */
const draftSchema = z.strictObject({
  ...policySchema.partial().shape,
  version: z.unknown().optional(),
  constraint_id: z.unknown().optional(),
  origin: z.unknown().optional(),
  rollout: z.unknown().optional(),
  rules: z.array(ruleSchema.partial({ id: true, message: true })).default([]),
  tests: policySchema.shape.tests,
  alternatives: z.array(z.strictObject({ option: text, rejected_because: text })).default([]),
  decline: text.optional(),
});

const writtenExamSchema = z.strictObject({
  ...examSchema.partial({ format: true }).shape,
  constraint_id: z.unknown().optional(),
  decline: text.optional(),
});

const ALTERNATIVES_KEPT = 3;

const WORDS_ALONE = {
  option: "Add a line to the agent's instructions.",
  rejected_because: "Words alone would not have stopped the call.",
};

/** Reads a draft. Agents are shown a policy's ids, messages and context, so an agent's own are never kept. */
export function parseDraft(
  path: string,
  file: TreeFile,
  { constraint, by, vocabulary }: { constraint: Constraint; by: Proposer; vocabulary?: Vocabulary },
): WrittenDraft | Declined | Unreadable {
  const { filed, diagnostics } = parseRecord(draftSchema, path, file);
  if (!filed) return { diagnostics };
  const { decline, rules, tests, alternatives, ...written } = filed.record;
  if (decline !== undefined) return declinedBy("drafter", decline);
  if (rules.length === 0) return lacking(path, "The draft has no rule.", 'Add one under "rules".');

  const { statement } = constraint;
  const isTrusted = by.kind !== "agent";
  const { description, reach = "project", owner, expires_at, context, policy_id } = isTrusted ? written : {};
  const record: Policy = {
    policy_id: policy_id ?? constraint.constraint_id,
    version: "1.0.0",
    constraint_id: `${constraint.constraint_id}@${constraint.version}`,
    origin: { incident_ids: [] },
    ...{ description, reach, owner, expires_at, context },
    rules: rules.map(({ id, message, locked, remember, ...rule }, index) => ({
      id: (isTrusted && id) || `rule-${index + 1}`,
      ...rule,
      ...(isTrusted && { remember, locked }),
      message: (isTrusted && message) || statement,
    })),
    rollout: { stage: "enforced" },
    tests: { ...tests, right_stops: [] },
  };
  const control = { ...unfiledControl(record), ...filed, record };
  const found = checkPolicy(control, vocabulary);
  if (errorsOf(found).length > 0) return { diagnostics: found };
  const isReworded = !isTrusted && (written.context ?? rules.find(({ message }) => message)) !== undefined;
  return {
    control,
    by,
    alternatives: [
      WORDS_ALONE,
      ...alternatives.slice(0, ALTERNATIVES_KEPT).map(({ option, rejected_because }) => ({
        option: excerpt(option, 200),
        rejected_because: excerpt(rejected_because, 200),
      })),
    ],
    notes: [
      ...found.map(({ message, hint }) => `${message} ${hint}`),
      ...(isReworded
        ? ["An agent wrote the draft, so agents are told the constraint in place of its words."]
        : []),
      ...(tests.right_stops.length > 0
        ? ["The draft's right_stops were left out: only a person's answer writes them."]
        : []),
    ],
  };
}

/** Reads an exam, which must be able to fail both a rule that is too narrow and one that is too wide. */
export function parseExam(path: string, file: TreeFile): WrittenExam | Declined | Unreadable {
  const { filed, diagnostics } = parseRecord(writtenExamSchema, path, file);
  if (!filed) return { diagnostics };
  const { decline, stop, pass, by } = filed.record;
  if (decline !== undefined) return declinedBy("examiner", decline);
  if (stop.length > 0 && pass.length > 0) return { stop, pass, by };
  return lacking(path, "The exam needs cases of both kinds.", 'Give calls under "stop" and under "pass".');
}

export function isUnreadable(value: object): value is Unreadable {
  return "diagnostics" in value;
}

function lacking(path: string, message: string, hint: string): Unreadable {
  return { diagnostics: [error(startOf(path), "incomplete", message, hint)] };
}

function declinedBy(role: string, reason: string): Declined {
  return personMustDecide(
    `The ${role} declined: "${excerpt(reason, 300)}"`,
    "Leave the constraint to the agents' instructions and to review, or write a rule and give it with --from.",
  );
}
