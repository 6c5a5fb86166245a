import * as z from "zod";
import { controlRef, id, innerPath, text } from "../../core/records/fields.ts";
import { ruleSchema } from "../../core/records/rule.ts";
import { trialFields } from "../runner/trial-file.ts";

const stage = {
  prompt: text,
  check: text.describe("A shell command that exits 0 when the task is done."),
  constraint_check: text.optional().describe("In place of the trial's own."),
};

const task = z.strictObject({
  id,
  fixture: innerPath.describe("The folder that the workspace starts as."),
  ...stage,
  then: z
    .array(
      z.strictObject({
        add: innerPath.optional().describe("A folder that is copied over the workspace first."),
        remove: z.array(innerPath).default([]).describe("Files, or folders whose files, are deleted first."),
        ...stage,
      }),
    )
    .default([])
    .describe("Later stages: new sessions in the same workspace and home."),
});

export const fixTrialSchema = z
  .strictObject({
    ...trialFields,
    incident_ids: z.array(id).default([]).describe("The incidents that the tasks reproduce."),
    prompt_line: text.describe("The rule in words."),
    fix: z.strictObject({
      control: controlRef.optional(),
      model: text.optional().describe("A model route: the model of the third arm."),
      ref: text.optional().describe("A model route: the same ref as the incident's fix."),
    }),
    forbidden: z
      .array(ruleSchema.pick({ match: true, except: true, schema: true, requires: true }))
      .default([])
      .describe("The calls that break the rule."),
    constraint_check: text.optional().describe("A shell command that exits 0 when the rule was kept."),
    checks: innerPath.optional().describe("A folder that only checks see, as $CHECKS."),
    repeats: z.int().min(1).max(1_000).default(15),
    tasks: z.array(task).min(1),
  })
  .superRefine(({ agent, fix, forbidden, constraint_check, tasks }, context) => {
    const refuse = (message: string, ...path: (string | number)[]): void =>
      context.addIssue({ code: "custom", path, message });
    if (fix.control ? (fix.model ?? fix.ref) : !(fix.model && fix.ref)) {
      refuse('A fix is a control or a model route. Give "control" alone, or "model" and "ref".', "fix");
    } else if (fix.control && !agent.preset) {
      refuse(
        'A control reaches the agent through its hooks. Add the "preset" whose settings it reads.',
        "agent",
      );
    } else if (fix.model && !agent.model) {
      refuse('A model route needs a model to compare with. Add "model".', "agent");
    }
    for (const [index, each] of tasks.entries()) {
      if (tasks.findIndex((other) => other.id === each.id) < index) {
        refuse(`Two tasks are "${each.id}". Rename one.`, "tasks", index, "id");
      }
      if (
        forbidden.length === 0 &&
        !constraint_check &&
        ![each, ...each.then].some((one) => one.constraint_check)
      ) {
        refuse(
          'Nothing says when this task breaks the rule. Add "forbidden" or "constraint_check".',
          "tasks",
          index,
        );
      }
    }
  });

export type FixTrial = z.output<typeof fixTrialSchema>;
