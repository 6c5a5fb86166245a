import * as z from "zod";
import { FORMAT } from "../base/version.ts";
import { id, text } from "./fields.ts";
import { caseKind, inlineTestSchema } from "./inline-test.ts";

/** The form of an exam in `.thymus/exams/`, and of a file of held-out cases. */
export const examSchema = z
  .strictObject({
    format: z.literal(FORMAT),
    constraint_id: id.describe("Without a version: the cases outlive a rewording."),
    by: text.optional().describe("Who wrote the cases: a person, or an agent."),
    kind: caseKind.default("held_out").describe("What the cases stand for, in metrics."),
    stop: z.array(inlineTestSchema).default([]).describe("Calls that break the constraint."),
    pass: z.array(inlineTestSchema).default([]).describe("Their neighbours, which keep it."),
  })
  .describe("Cases that any policy for a constraint must judge rightly, written without seeing its rules.");

export type Exam = z.output<typeof examSchema>;
