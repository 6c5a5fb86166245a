import * as z from "zod";
import { innerPath, text } from "./fields.ts";
import { testStepSchema } from "./inline-test.ts";

export const skillTestSchema = z
  .strictObject({
    should_select: z.array(text).default([]).describe("Prompts for which an agent should choose the skill."),
    should_not_select: z.array(text).default([]).describe("Prompts for which it should not."),
    runs: z
      .array(z.union([innerPath, z.array(testStepSchema).min(1)]))
      .default([])
      .describe(
        "Runs that must fit its permissions: an ATIF file, from the skill's folder, or a list of calls.",
      ),
  })
  .describe("One test of a skill. It is data: nothing in it is run.");

export type SkillTest = z.output<typeof skillTestSchema>;
