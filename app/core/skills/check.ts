import { type Diagnostic, error, warning } from "../base/diagnostics.ts";
import { closest } from "../base/suggest.ts";
import type { Vocabulary } from "../effects/reading.ts";
import { NEUTRAL_TOOLS } from "../effects/tools.ts";
import { checkGlobs } from "../policy/check-patterns.ts";
import { checkRollout } from "../policy/check-rollout.ts";
import { SCOPE_LISTS } from "../records/fields.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { checkInvisible } from "./content.ts";
import { pathIn, SKILL_FILE } from "./folder.ts";
import { checkSkillText, parseSkillText } from "./front-matter.ts";
import { limitsOf, PROPOSE_PATCH } from "./permissions.ts";

/** Finds whatever would make a skill unfit to give to an agent. Its tests are checked apart. */
export function checkSkill(skill: SkillControl, vocabulary?: Vocabulary): Diagnostic[] {
  const text = parseSkillText(pathIn(skill, SKILL_FILE), skill.files.get(SKILL_FILE));
  return [
    ...(Array.isArray(text) ? text : checkSkillText(text, skill.id)),
    ...checkInvisible(skill),
    ...checkFileNames(skill),
    ...checkTools(skill, vocabulary),
    ...SCOPE_LISTS.flatMap((key) =>
      checkGlobs(skill.record.scope[key], (...field) => skill.locate("scope", key, ...field)),
    ),
    ...checkRollout(skill),
  ];
}

/** Git can store names that a checkout would refuse, and delivery writes these files itself. */
function checkFileNames(skill: SkillControl): Diagnostic[] {
  return [...skill.files.keys()]
    .filter((inner) => /(^|\/)(\.{0,2}|\.git)(\/|$)|[\\\p{Cc}\p{Cf}]/iu.test(inner))
    .map((inner) => {
      const message = `${JSON.stringify(inner)} is not a safe name for a skill's file.`;
      return error(skill.locate(), "unsafe-name", message, "Rename it.");
    });
}

/** Any name may be an MCP or business tool's, so only a near miss of a known one is worth a word. */
function checkTools(skill: SkillControl, vocabulary?: Vocabulary): Diagnostic[] {
  const known = [...NEUTRAL_TOOLS, PROPOSE_PATCH, ...Object.keys(vocabulary?.tools ?? {})];
  return limitsOf(skill, vocabulary).permissions.tools.flatMap((tool, index) => {
    const at = (): ReturnType<SkillControl["locate"]> => skill.locate("permissions", "tools", index);
    if (/[(){}\s]/.test(tool)) {
      const hint =
        "Name one whole tool, such as shell, or use *, as in github/*. A policy can limit commands.";
      return error(at(), "invalid-value", `"${tool}" is not a tool's name.`, hint);
    }
    const meant = known.includes(tool) ? undefined : closest(tool, known);
    return meant
      ? warning(at(), "unknown-tool", `No agent has a tool "${tool}".`, `Did you mean "${meant}"?`)
      : [];
  });
}
