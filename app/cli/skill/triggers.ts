import { validateSnapshot } from "../../core/replay/validate.ts";
import { accuracyOf, growthOf, libraryOf, runTriggers } from "../../core/skills/triggers.ts";
import { loadWorkingSnapshot, requireValid } from "../../flows/snapshots/working-snapshot.ts";
import { renderTriggers } from "../../report/skills.ts";
import { defineCommand } from "../command.ts";

export const triggers = defineCommand({
  examples: ["thymus skill triggers"],
  run({ cwd }) {
    const { snapshot } = loadWorkingSnapshot(cwd);
    requireValid(validateSnapshot(snapshot));
    const library = libraryOf(snapshot);
    const outcomes = runTriggers(library);
    const report = {
      library: accuracyOf(outcomes),
      skills: library.map(({ id }) => ({ skill: id, ...accuracyOf(outcomes, id) })),
      misses: outcomes.filter(({ right }) => !right),
      growth: growthOf(library),
    };
    const json = {
      ...report,
      misses: report.misses.map(({ skill, prompt, wanted, selected = null }) => ({
        skill,
        prompt,
        should_select: wanted,
        selected,
      })),
      growth: report.growth.map(({ size, precision, recall }) => ({ size, precision, recall })),
    };
    return { exit: report.misses.length > 0 ? 1 : 0, json, text: renderTriggers(report) };
  },
});
