/** Sealed skills, for tests to vary. */
import { stringify } from "yaml";
import { skillHash } from "../../app/core/records/content-hash.ts";
import { skillSchema } from "../../app/core/records/skill.ts";
import { filesOf, snapshotOf } from "./records.ts";

export const READ_ONLY = { tools: ["read_file"], network: false, write_requires_approval: true };

/** `test` becomes tests/basic.yaml, and other fields go to skill.yaml. */
export function aSkill({
  id = "migrate",
  folder = id,
  front = {},
  body = "Move the metadata.",
  files = {},
  test,
  ...fields
} = {}) {
  const head = stringify({ name: id, description: "Migrates Python packaging to pyproject.toml.", ...front });
  const content = {
    "SKILL.md": `---\n${head}---\n${body}\n`,
    ...files,
    ...(test && { "tests/basic.yaml": test }),
  };
  const record = {
    skill_id: id,
    version: "1.0.0",
    origin: {},
    scope: {},
    permissions: READ_ONLY,
    tests: test ? ["basic"] : [],
    expires_at: "2099-01-01",
    content_hash: `sha256:${"0".repeat(64)}`,
    ...fields,
  };
  record.content_hash = skillHash(skillSchema.parse(record), filesOf(content));
  const all = Object.entries({ ...content, "skill.yaml": record });
  return Object.fromEntries(all.map(([inner, each]) => [`.thymus/skills/${folder}/${inner}`, each]));
}

export function skillOf(fields = {}) {
  return [...snapshotOf(aSkill(fields)).controls.values()][0];
}
