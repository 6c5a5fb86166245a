import { type Diagnostic, error, warning } from "../base/diagnostics.ts";
import { didYouMean } from "../base/suggest.ts";
import { isShared, policiesOf, type Snapshot } from "./snapshot.ts";

/** Checks the exceptions. One that names nothing excuses nothing, and only warns so as not to hold up a rollback. */
export function* checkExceptions(snapshot: Snapshot): Generator<Diagnostic> {
  const source = snapshot.config.extends;
  const policies = policiesOf(snapshot);
  for (const filed of snapshot.exceptions.values()) {
    const { control, rules = [], pause } = filed.record;
    if (source !== undefined && !pause) {
      const message = "A project cannot grant an exception: only the central repository can.";
      yield error(filed.locate(), "local-exception", message, `Propose this file in ${source}.`);
      continue;
    }
    const named = pause ? policies : policies.filter(isShared);
    const versions = named.filter(({ ref }) => ref === control);
    if (versions.length === 0) {
      const refs = named.map(({ ref }) => ref);
      const hint = didYouMean(control, refs, "Remove the exception.");
      yield warning(
        filed.locate("control"),
        "idle-exception",
        `${control} is no ${pause ? "" : "global "}policy here.`,
        hint,
      );
      continue;
    }
    const known = versions.flatMap(({ record }) => record.rules.map(({ id }) => id));
    for (const [index, rule] of rules.entries()) {
      if (known.includes(rule)) continue;
      const hint = didYouMean(rule, known, "Name one of its rules.");
      yield warning(
        filed.locate("rules", index),
        "idle-exception",
        `${control} has no rule "${rule}".`,
        hint,
      );
    }
  }
}
