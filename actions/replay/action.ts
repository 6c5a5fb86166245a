import { getMultilineInput } from "@actions/core";
import { result, worstStatus, type Result } from "../../app/core/base/result.ts";
import { count } from "../../app/core/base/words.ts";
import { countUnknown, type Flag, type Replay } from "../../app/core/replay/files.ts";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { runSuite } from "../../app/core/replay/suite.ts";
import { validateSnapshot } from "../../app/core/replay/validate.ts";
import { redactText } from "../../app/core/traces/secrets.ts";
import { gatherPaths, replayFiles, totalOf } from "../../app/flows/replay.ts";
import { loadWorkingSnapshot, requireValid } from "../../app/flows/working-snapshot.ts";
import { runAction } from "../run-action.ts";
import { pathInput, variable } from "../workflow-run.ts";

export function replay(): Promise<void> {
  return runAction("replay", () => {
    const { snapshot } = loadWorkingSnapshot(pathInput("path"));
    requireValid(validateSnapshot(snapshot));
    const suite = runSuite(snapshot);
    const given = getMultilineInput("traces").filter(Boolean);
    if (given.length === 0) return { result: suite, outputs: { calls: 0, stops: 0 } };

    // So that each trace is named as the workflow names it.
    process.chdir(variable("GITHUB_WORKSPACE"));
    const { files, errors } = gatherPaths(given);
    const replayed = totalOf(replayFiles(policySetOf(snapshot), files, { env: process.env }), errors);
    const children = [suite, resultOf(replayed)];
    const reason = children.map((child) => child.reason).join(" ");
    return {
      result: result("replay", worstStatus(children), reason, { children }),
      outputs: { calls: replayed.calls, stops: replayed.stops.length },
    };
  });
}

function resultOf(replayed: Replay): Result {
  const { traces, calls, stops, warnings, errors } = replayed;
  const unknown = countUnknown(replayed);
  const unresolved = `${count(unknown, "action")} could not be fully resolved, so a rule may have missed some.`;
  const children = [
    ...errors.map((each) => result(each.code, "error", each.message, { diagnostics: [each] })),
    ...stops.map((flag) => result("stop", "fail", describe(flag), { quote: redactText(flag.quote) })),
    ...warnings.map((flag) =>
      result("warn", "pass", describe(flag), { quote: redactText(flag.quote), warning: true }),
    ),
    ...(unknown > 0 ? [result("unknown", "pass", unresolved, { warning: true })] : []),
  ];
  const reason = `The policies stop ${stops.length} of ${count(calls, "call")} in ${count(traces, "trace")}.`;
  return result("traces", worstStatus([{ status: "pass" }, ...children]), reason, { children });
}

function describe({ file, trace, call, policy, rule, message }: Flag): string {
  const where = [file, trace && `trace ${trace}`, call === "finish" ? "at the finish" : `call ${call}`];
  return `${where.filter(Boolean).join(", ")}: ${policy} / ${rule}. ${message}`;
}
