import { measureQuality } from "../../core/drafting/quality.ts";
import { runSuite } from "../../core/replay/suite.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { result } from "../../core/base/result.ts";
import { count } from "../../core/base/words.ts";
import { readHeldOut } from "../../flows/gate/held-out.ts";
import { loadLayeredSnapshot } from "../../flows/snapshots/layered-snapshot.ts";
import { renderDiagnostics } from "../../report/diagnostics.ts";
import { renderDraftingMetrics } from "../../report/metrics.ts";
import { renderTerminal } from "../../report/terminal.ts";
import { defineCommand, exitFor } from "../command.ts";

export const command = defineCommand<{ metrics?: boolean; heldOut?: string }>({
  configure(command) {
    command
      .option("--metrics", "add precision, recall and error rates, by kind of case")
      .option(
        "--held-out <source>",
        "also judge the cases in this folder, bare repository or Git URL, and show only their counts",
      );
  },
  examples: ["thymus test", "thymus test --metrics --held-out ../held-out-cases"],
  async run(context, options) {
    const { color } = context;
    const { snapshot } = loadLayeredSnapshot(context);
    const heldOut = options.heldOut === undefined ? undefined : await readHeldOut(options.heldOut, context);
    // An invalid record's tests would be left out unseen.
    const diagnostics = errorsOf([...validateSnapshot(snapshot), ...(heldOut?.diagnostics ?? [])]);
    if (diagnostics.length > 0) {
      const reason = `No test was run: the records have ${count(diagnostics.length, "problem")}.`;
      const json = result("test", "fail", reason, { diagnostics });
      return { exit: 1, json, text: `${renderDiagnostics(diagnostics)}\n${reason}` };
    }
    if (heldOut?.cases.length === 0) {
      throw new ThymusError(
        `${options.heldOut} holds no cases.`,
        "Cases are YAML files: see docs/guides/incidents.md.",
      );
    }
    const suite = runSuite(snapshot, heldOut?.cases);
    const metrics = options.metrics ? measureQuality(snapshot, heldOut?.cases) : undefined;
    const text = [
      renderTerminal(suite, { color }).trimEnd(),
      ...(metrics ? [renderDraftingMetrics(metrics)] : []),
    ];
    return { exit: exitFor(suite.status), json: { ...suite, metrics }, text: text.join("\n\n") };
  },
});
