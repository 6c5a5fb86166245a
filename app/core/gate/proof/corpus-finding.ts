/** The part of `preserves` that says which past calls would now be stopped. */
import { startOf } from "../../base/diagnostics.ts";
import { result, type Result } from "../../base/result.ts";
import { count } from "../../base/words.ts";
import type { Config } from "../../records/config.ts";
import { ROOT } from "../../records/files.ts";
import { CONFIG_PATH, CORPUS_FOLDER } from "../../records/layout.ts";
import { redactText } from "../../redaction/secrets.ts";
import { refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import type { ChangedCall } from "./corpus-impact.ts";
import { describeLabel } from "./right-stops.ts";

/** Returns how many new stops are allowed. It rounds up, so that a small corpus allows one rather than none. */
export function stopBudget(
  { max_new_stops: fixed, max_new_stop_rate: rate }: Config["replay"],
  calls: number,
): number {
  // In floating point 0.07 × 100 is a hair above 7, which must not become 8.
  return fixed ?? Math.ceil(Number((rate * calls).toPrecision(12)));
}

export function describeCorpus({ base, head, corpusImpact }: Proposal): Result {
  if (base.corpus.length === 0) {
    return result("corpus", "skipped", "The base has no corpus, so false blocks are not measured.", {
      hint: `Add redacted ordinary sessions to ${CORPUS_FOLDER}/ with "thymus replay --save-corpus", and merge them.`,
    });
  }
  const { sessions, calls, unknown, unreadable, stopped, released } = corpusImpact();
  const unlabelled = stopped.filter(({ labelled }) => !labelled);
  const labelled = stopped.filter((each) => each.labelled);
  const budget = stopBudget(base.config.replay, calls);
  const children = [
    ...unlabelled.map((each) => ({
      ...listed("new-stop", each, "would be stopped by"),
      warning: true as const,
    })),
    ...labelled.map((each) => listed("right-stop", each, "is labelled as rightly stopped by")),
    ...released.map((each) => ({
      ...listed("released", each, "would no longer be stopped by"),
      warning: true as const,
    })),
    ...unreadable.map((file) =>
      result("unreadable", "skipped", `${file} cannot be read in full.`, { warning: true }),
    ),
  ];
  if (calls === 0) {
    return result(
      "corpus",
      "skipped",
      "The base's corpus has no readable call, so false blocks are not measured.",
      { children, warning: true },
    );
  }

  const reason = [
    `Of ${count(calls, "past call")} in ${count(sessions, "session")}, ${stopped.length || "none"} would be newly stopped`,
    stopped.length > 0 ? ` (${labelled.length} labelled right; the budget for the rest is ${budget})` : "",
    released.length > 0 ? `, and ${released.length} no longer would be` : "",
    unknown > 0 ? `. ${count(unknown, "call")} could not be fully resolved.` : ".",
  ].join("");
  const [first] = unlabelled;
  if (!first || unlabelled.length <= budget) return result("corpus", "pass", reason, { children });
  const hint = `Narrow the rule. Where a stop is right, a person may list it under "tests.right_stops", as in ${describeLabel(first)}.`;
  const at = head.controls.get(first.key)?.locate("rules") ?? startOf(CONFIG_PATH);
  return { ...refused({ code: "corpus", at, reason, hint }), children };
}

function listed(id: string, { file, call, quote, key, rule }: ChangedCall, verb: string): Result {
  const which = call === "finish" ? "The finish" : `Call ${call}`;
  const reason = `${which} of ${file.slice(ROOT.length + 1)} ${verb} rule "${rule}" of ${key}.`;
  return result(id, "pass", reason, { quote: redactText(quote) });
}
