import { errorsOf } from "../../app/core/base/diagnostics.ts";
import { result } from "../../app/core/base/result.ts";
import { count } from "../../app/core/base/words.ts";
import { validateSnapshot } from "../../app/core/replay/validate.ts";
import { loadWorkingSnapshot } from "../../app/flows/snapshots/working-snapshot.ts";
import { runAction } from "../run-action.ts";
import { pathInput } from "../workflow-run.ts";

export function validate(): Promise<void> {
  return runAction("validate", () => {
    const { snapshot } = loadWorkingSnapshot(pathInput("path"));
    const diagnostics = validateSnapshot(snapshot);
    const errors = errorsOf(diagnostics).length;
    const warnings = diagnostics.length - errors;
    const children = diagnostics.map((each) =>
      each.severity === "error"
        ? result(each.code, "fail", each.message, { diagnostics: [each] })
        : result(each.code, "pass", each.message, { diagnostics: [each], warning: true }),
    );
    const reason = `${count(errors, "error")} and ${count(warnings, "warning")} in ${count(snapshot.files.size, "file")}.`;
    return {
      result: result("validate", errors > 0 ? "fail" : "pass", reason, { children }),
      outputs: { errors, warnings },
    };
  });
}
