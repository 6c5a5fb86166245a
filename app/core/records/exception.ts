import * as z from "zod";
import { kindOfKey } from "./control-key.ts";
import { controlRef, day, id, text } from "./fields.ts";
import { LONGEST_PAUSE_MS, PAUSE_PREFIX } from "./pause.ts";
import { projectName } from "./source.ts";

const instant = z.iso.datetime("Write a time in UTC, as in 2026-08-10T14:30:00Z.");

const pause = z
  .strictObject({ from: instant, until: instant })
  .refine(({ from, until }) => !(Date.parse(until) < Date.parse(from)), {
    path: ["until"],
    error: 'Write a time after "from".',
  })
  .refine(({ from, until }) => !(Date.parse(until) - Date.parse(from) > LONGEST_PAUSE_MS), {
    path: ["until"],
    error: "A pause lasts at most 24 hours. For longer, roll the policy back or fix its rule.",
  });

export const exceptionSchema = z
  .strictObject({
    exception_id: id,
    project: projectName.optional().describe("owner/name of the project's remote. A pause has none."),
    control: controlRef.refine(
      (ref) => kindOfKey(ref) === "policy",
      "Name a policy. A skill reaches only the projects that approve it.",
    ),
    rules: z.array(id).min(1).optional().describe("Default: the whole policy, with its context."),
    owner: text.describe("The login of whoever answers for it."),
    reason: text,
    expires_at: day.optional().describe("The last day, inclusive. A pause has none."),
    pause: pause.optional().describe("Makes it a pause, for this repository and all that extend it."),
  })
  .superRefine((record, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    for (const key of ["project", "expires_at"] as const) {
      if (record.pause && record[key] !== undefined) refuse(key, `A pause takes no "${key}". Remove it.`);
      if (!record.pause && record[key] === undefined)
        refuse(key, `"${key}" is missing. Add it: only a pause has none.`);
    }
    if (!record.pause && record.exception_id.startsWith(PAUSE_PREFIX))
      refuse("exception_id", `Choose another id: only a pause's begins with "${PAUSE_PREFIX}".`);
  })
  .describe("Excuses one project from a global policy for some days, or pauses a policy for some hours.");

export type Exception = z.output<typeof exceptionSchema>;
