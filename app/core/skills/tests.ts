/** The test files that a skill's record names. */
import { type Diagnostic, error } from "../base/diagnostics.ts";
import { parseRecord } from "../records/parse-record.ts";
import { type SkillTest, skillTestSchema } from "../records/skill-test.ts";
import type { Filed, SkillControl } from "../records/snapshot.ts";
import { pathIn } from "./folder.ts";

export function readSkillTests(skill: SkillControl): {
  tests: Filed<SkillTest>[];
  diagnostics: Diagnostic[];
} {
  const tests: Filed<SkillTest>[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const [index, name] of skill.record.tests.entries()) {
    const inner = [`tests/${name}.yml`].find((each) => skill.files.has(each)) ?? `tests/${name}.yaml`;
    const file = skill.files.get(inner);
    if (!file) {
      const hint = 'Write it, with "should_select", "should_not_select" or "runs".';
      const message = `There is no ${pathIn(skill, inner)}.`;
      diagnostics.push(error(skill.locate("tests", index), "unresolved-reference", message, hint));
      continue;
    }
    const parsed = parseRecord(skillTestSchema, pathIn(skill, inner), file);
    diagnostics.push(...parsed.diagnostics);
    if (parsed.filed) tests.push(parsed.filed);
  }
  return { tests, diagnostics };
}
