import * as z from "zod";
import { FORMAT } from "../base/version.ts";
import { digest, semver, text } from "./fields.ts";
import { programSchema } from "./program.ts";
import { projectName, source } from "./source.ts";

const people = z.array(text).default([]);
const whole = (fallback: number): z.ZodDefault<z.ZodInt> => z.int().min(0).default(fallback);
const share = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).max(1).default(fallback);

export const configSchema = z
  .strictObject({
    format: z.literal(FORMAT),
    min_version: semver.optional().describe("The oldest thymus that may read these records."),
    project: text.optional().describe("The name that scopes match. Default: owner/name of the remote."),
    extends: source.optional().describe("The central repository, whose global controls apply here too."),
    approved_skills: z
      .record(z.string(), z.array(digest))
      .default({})
      .describe("A central skill's id → the content hashes that this project has approved."),
    evidence_from: z
      .array(projectName)
      .refine(
        (names) => new Set(names.map((name) => name.toLowerCase())).size === names.length,
        "Name each project once, so that nothing counts twice.",
      )
      .default([])
      .describe("In a central repository: the projects whose evidence counts for its controls."),
    roles: z
      .strictObject({
        maintainers: people.describe("Logins and org/team names."),
        security: people.describe("Logins and org/team names."),
        on_call: people.describe(
          "Logins and org/team names. One of them may approve a pause, also their own.",
        ),
        bots: people.describe("Machine users and agents' accounts. They never count as approvers."),
      })
      .prefault({}),
    identities: z.record(z.string(), text).default({}).describe("E-mail address or other name → login."),
    approvals: z
      .strictObject({
        solo: z.boolean().default(false).describe("One person fills every role, by comment."),
        cross_user: z.boolean().default(false).describe("Whether cross_user controls are allowed."),
      })
      .prefault({}),
    canary: z
      .strictObject({
        min_sessions: whole(20),
        min_days: whole(3),
        confidence: z.number().min(0.5).lt(1).default(0.95),
        max_false_block_rate: z.number().gt(0).lt(1).default(0.002),
        percent: z.number().min(0).max(100).default(20).describe("The cohort of a drafted canary."),
        days: whole(14).describe("How soon a drafted canary is due for review."),
      })
      .prefault({}),
    replay: z
      .strictObject({
        max_new_stop_rate: share(0.01).describe("The share of corpus calls that a change may newly stop."),
        max_new_stops: z.int().min(0).optional().describe("A fixed budget, in place of the rate."),
      })
      .prefault({}),
    cost: z
      .strictObject({
        max_added_prompt_chars: whole(2_000),
        max_prompt_chars: whole(20_000),
        max_added_rules: whole(50),
        max_rules: whole(5_000),
      })
      .prefault({}),
    rollback: z.strictObject({ window_days: whole(30) }).prefault({}),
    skills: z
      .strictObject({
        ungoverned: z
          .enum(["review", "refuse"])
          .default("review")
          .describe("What the gate does with a skill outside .thymus/skills."),
      })
      .prefault({}),
    evidence: z
      .strictObject({
        name_overrides: z
          .boolean()
          .default(false)
          .describe("Record who overrides a stop, and why. In a central repository it binds the projects."),
      })
      .prefault({}),
    programs: z.record(z.string(), programSchema).default({}).describe("Adds to the table of programs."),
    tools: z.record(z.string(), z.array(text)).default({}).describe("A tool name → other names for it."),
  })
  .describe("Roles, approvals and limits for one repository.");

export type Config = z.output<typeof configSchema>;

export const DEFAULT_CONFIG: Config = configSchema.parse({ format: FORMAT });
