import * as z from "zod";
import { day, digest, id, proposedBy, reach, rollout, scope, semver, text } from "./fields.ts";

export const skillSchema = z
  .strictObject({
    skill_id: id,
    version: semver.describe("Must rise when the content hash changes."),
    origin: z.strictObject({
      incident_ids: z.array(id).default([]),
      successful_task_ids: z.array(text).default([]),
      source: text.optional().describe('Where an imported skill came from. Only "skill update" opens it.'),
      folder: text.optional().describe("Its folder in that Git repository."),
      ref: text.optional().describe("The branch, tag or commit to follow. Default: the default branch."),
      commit: text.optional().describe("The commit that its files came from."),
      files_hash: digest
        .optional()
        .describe("Of the files as they came, to tell whether they were changed here."),
    }),
    scope: scope.pick({ workspaces: true, projects: true, users: true, agents: true, models: true }),
    permissions: z.strictObject({
      tools: z.array(text).describe("Vendor-neutral tool names. A limit, never a grant."),
      network: z.boolean(),
      write_requires_approval: z.boolean(),
    }),
    tests: z.array(id).default([]).describe("Names of tests/<name>.yaml in the skill's folder."),
    reviewed_by: z.array(text).default([]).describe("When the hash changes, each must approve."),
    expires_at: day,
    content_hash: digest,
    rollback_to: semver.optional().describe("The version that this one replaces."),
    reach: reach.default("project"),
    owner: text.optional().describe("A login. A task control needs one."),
    rollout: rollout.default({ stage: "disabled" }),
    proposed_by: proposedBy.optional(),
  })
  .describe("A control that the model follows: the governance of a standard Agent Skill.");

export type Skill = z.output<typeof skillSchema>;
export type SkillInput = z.input<typeof skillSchema>;
