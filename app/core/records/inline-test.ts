import * as z from "zod";
import { innerPath, text } from "./fields.ts";
import { statedFactsSchema } from "./stated-facts.ts";

const ACTIONS = ["run", "read", "write", "delete", "fetch", "tool", "finish"] as const;

const callFields = z.strictObject({
  run: z.string().optional().describe("A shell command."),
  read: text.optional(),
  write: text.optional(),
  content: z.string().optional().describe("What write puts in the file."),
  delete: text.optional(),
  fetch: text.optional().describe("A URL."),
  tool: text.optional().describe("Any tool, by the name that an agent calls it."),
  input: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments."),
  finish: z.literal(true).optional().describe("The agent's attempt to stop."),
  cwd: text.optional(),
  facts: statedFactsSchema.optional(),
  succeeded: z.boolean().optional().describe("How an earlier call in a sequence ended. Default: true."),
  result: z.string().optional().describe("The output of an earlier call in a sequence."),
});

const hasOneOf = (keys: readonly string[]) => (value: object) =>
  keys.filter((key) => key in value).length === 1;

export const testStepSchema = z.union([
  z.string(),
  callFields.refine(hasOneOf(ACTIONS), `A call has one action. Give exactly one of ${ACTIONS.join(", ")}.`),
]);

export const caseKind = z.enum([
  "past_violation",
  "near_miss",
  "held_out",
  "injected_instruction",
  "conflicting_constraints",
  "version_upgrade",
]);

/** A shell command, any call, or a sequence ending in the call to judge. */
export const inlineTestSchema = z.union([
  z.string(),
  z.array(testStepSchema).min(1),
  callFields
    .extend({
      sequence: z.array(testStepSchema).min(1).optional(),
      kind: caseKind.optional().describe("What the test stands for, in metrics."),
    })
    .refine(
      hasOneOf([...ACTIONS, "sequence"]),
      `A test is one call or a sequence. Give exactly one of ${ACTIONS.join(", ")}, sequence.`,
    ),
]);

export const testsSchema = z.strictObject({
  stop: z.array(inlineTestSchema).default([]),
  warn: z.array(inlineTestSchema).default([]),
  pass: z.array(inlineTestSchema).default([]),
  right_stops: z
    .array(z.strictObject({ file: innerPath, call: z.union([z.int().min(1), z.literal("finish")]) }))
    .default([])
    .describe("Calls in the corpus that the policy is right to stop. Files are relative to .thymus/."),
});

export type InlineTest = z.output<typeof inlineTestSchema>;
export type TestStep = z.output<typeof testStepSchema>;
export type Tests = z.output<typeof testsSchema>;

/** Returns the calls of a test, in order. The last is the one judged. */
export function stepsOf(test: InlineTest): TestStep[] {
  if (typeof test === "string") return [test];
  if (Array.isArray(test)) return test;
  const { sequence, kind, ...shared } = test;
  if (!sequence || Object.keys(shared).length === 0) return sequence ?? [test];
  // What stands beside a sequence holds for each of its calls that does not say otherwise.
  return sequence.map((step) => {
    const own = typeof step === "string" ? { run: step } : step;
    return { ...shared, ...own, ...(shared.facts && { facts: { ...shared.facts, ...own.facts } }) };
  });
}
