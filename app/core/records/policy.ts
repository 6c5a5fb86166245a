import * as z from "zod";
import { constraintRef, day, id, proposedBy, reach, rollout, semver, text } from "./fields.ts";
import { testsSchema } from "./inline-test.ts";
import { ruleSchema } from "./rule.ts";

export const policySchema = z
  .strictObject({
    policy_id: id,
    version: semver.describe("Must rise when behaviour changes."),
    description: text.optional(),
    constraint_id: constraintRef,
    origin: z
      .strictObject({ incident_ids: z.array(id).default([]) })
      .default({ incident_ids: [] })
      .describe("Empty for a policy written ahead of any incident."),
    reach: reach.default("project"),
    owner: text.optional().describe("A login. A task control needs one."),
    expires_at: day.optional().describe("The last day, inclusive. A task control needs one."),
    proposed_by: proposedBy.optional(),
    context: text.optional().describe("Given to the agent at the start of a session and after compaction."),
    rules: z.array(ruleSchema).default([]),
    rollout,
    tests: testsSchema.prefault({}),
  })
  .describe("A control that code enforces.");

export type Policy = z.output<typeof policySchema>;
export type PolicyInput = z.input<typeof policySchema>;
