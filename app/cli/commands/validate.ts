import { errorsOf } from "../../core/base/diagnostics.ts";
import { count, series } from "../../core/base/words.ts";
import { policiesOf, skillsOf } from "../../core/records/snapshot.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { findUncommittable } from "../../flows/snapshots/uncommittable.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { renderDiagnostics } from "../../report/diagnostics.ts";
import { defineCommand } from "../command.ts";

export const command = defineCommand({
  examples: ["thymus validate"],

  async run(context) {
    const working = loadWorkingSnapshot(context.cwd);
    const { snapshot } = working;
    const diagnostics = [...validateSnapshot(snapshot), ...(await findUncommittable(working))];
    const errors = errorsOf(diagnostics).length;
    const records = series([
      count(snapshot.constraints.size, "constraint"),
      count(snapshot.incidents.size, "incident"),
      count(policiesOf(snapshot).length, "policy", "policies"),
      count(skillsOf(snapshot).length, "skill"),
    ]);
    const summary = errors > 0 ? `${count(errors, "problem")}.` : `Valid: ${records}.`;
    return {
      exit: errors > 0 ? 1 : 0,
      json: { valid: errors === 0, diagnostics },
      text: [renderDiagnostics(diagnostics), summary].filter(Boolean).join("\n\n"),
    };
  },
});
