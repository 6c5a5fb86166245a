import { readFileSync } from "node:fs";
import { sha256 } from "../../../app/core/base/digest.ts";
import { skillHash } from "../../../app/core/records/content-hash.ts";
import { filesOf, MINIMAL, textsOf } from "../../support/records.ts";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8");

const TRACE = '{ "schema_version": "ATIF-v1.7" }\n';
const SKILL_MD = "---\nname: python-migrate-pyproject\ndescription: Migrate to pyproject.toml.\n---\n";
const SKILL_HASH = skillHash(
  {
    scope: { workspaces: ["project-a"] },
    permissions: { tools: ["read_file", "propose_patch"], network: false, write_requires_approval: true },
  },
  filesOf({ "SKILL.md": SKILL_MD }),
);

/** One record of each kind, as the format's description writes them, with real hashes in place of "…". */
export const EXAMPLES = {
  config: [".thymus/config.yaml", "format: 1\nmin_version: 0.1.0\nroles:\n  maintainers: [maintainer]\n"],
  constraint: [".thymus/constraints/workspace-boundary.yaml", fixture("constraint")],
  incident: [
    ".thymus/incidents/inc-20260727-001.yaml",
    fixture("incident")
      .replace("sha256:…", `sha256:${sha256("context")}`)
      .replace("…", sha256(TRACE)),
  ],
  policy: [".thymus/policies/no-force-push.yaml", fixture("policy")],
  skill: [
    ".thymus/skills/python-migrate-pyproject/skill.yaml",
    fixture("skill").replace("sha256:…", SKILL_HASH),
  ],
};

export const EXAMPLE_TREE = {
  ...textsOf(MINIMAL),
  ...Object.fromEntries(Object.values(EXAMPLES)),
  ".thymus/traces/inc-20260727-001.json": TRACE,
  ".thymus/skills/python-migrate-pyproject/SKILL.md": SKILL_MD,
};
