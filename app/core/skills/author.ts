/** A skill's first files. It starts with the least that a skill can have, and a person widens it in review. */
import { addDays, dayOf, type Instant } from "../base/time.ts";
import { fileOf, type Files, sameFile } from "../records/files.ts";
import { isSkillRecord, SKILL_RECORD } from "../records/layout.ts";
import { parseRecord } from "../records/parse-record.ts";
import { renderRecord } from "../records/render.ts";
import { type Skill, type SkillInput, skillSchema } from "../records/skill.ts";
import { stringify } from "yaml";
import { SKILL_FILE } from "./folder.ts";
import type { Provenance } from "./origin.ts";
import type { Permissions } from "./permissions.ts";
import { sealedRecord, UNSEALED } from "./seal.ts";

export interface Authoring {
  id: string;
  /** The name of the project that it is for. With none, it is for every clone of the repository. */
  project?: string;
  now: Instant;
  origin?: Provenance;
  incidents?: string[];
  /** What its text needs. `tools`, or a record that comes with it, has the last word. */
  proposed?: Permissions;
  tools?: string[];
  /** The agent that proposes it. */
  agent?: string;
}

const LIFE_DAYS = 90;
const FIRST_TEST = "tests/basic.yaml";
const NOTHING: Permissions = { tools: [], network: false, write_requires_approval: true };

export function draftSkill(id: string, description: string): Files {
  const body = `# ${id}\n\nWrite the steps here, in order, and how to check the result.\n`;
  const text = `---\n${stringify({ name: id, description }, { lineWidth: 0 })}---\n\n${body}`;
  return new Map([[SKILL_FILE, fileOf(text)]]);
}

/** Returns the record that another project governed these files by. */
export function theirRecord(files: Files): Skill | undefined {
  const [, file] = [...files].find(([inner]) => isSkillRecord(inner)) ?? [];
  return file && parseRecord(skillSchema, SKILL_RECORD, file).filed?.record;
}

/**
 * Returns the folder's files with a sealed skill.yaml and a test to fill in. Of a record from another project, what
 * describes the skill is kept, and what that project decided is not: scope, reviewers, expiry and rollout.
 */
export function governed(given: Files, authoring: Authoring): Files {
  const { id, project, now, origin, incidents = [], proposed, tools, agent } = authoring;
  const theirs = theirRecord(given);
  const permissions = theirs?.permissions ?? (tools ? undefined : proposed) ?? NOTHING;
  const files = new Map([...given].filter(([inner]) => !isSkillRecord(inner)));
  const test = fileOf(renderRecord("skill-test", { should_select: [], should_not_select: [], runs: [] }));
  const getsTest = !theirs?.tests.length && sameFile(files.get(FIRST_TEST) ?? test, test);
  if (getsTest) files.set(FIRST_TEST, test);
  const record: SkillInput = {
    skill_id: id,
    version: theirs?.version ?? "1.0.0",
    origin: { incident_ids: incidents, successful_task_ids: [], ...origin },
    scope: project === undefined ? {} : { projects: [project.replace(/[*?[\]{}\\]/g, "\\$&")] },
    permissions: { ...permissions, tools: tools ?? permissions.tools },
    tests: getsTest ? ["basic"] : (theirs?.tests ?? []),
    reviewed_by: [],
    expires_at: addDays(dayOf(now), LIFE_DAYS),
    content_hash: UNSEALED,
    rollout: { stage: "disabled" },
    proposed_by: agent === undefined ? undefined : { kind: "agent", name: agent },
  };
  return files.set(SKILL_RECORD, fileOf(sealedRecord(fileOf(renderRecord("skill", record)), files)));
}
