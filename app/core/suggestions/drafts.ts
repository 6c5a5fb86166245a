/** A suggestion's draft as a policy: whether it does what it claims, and whether a policy does so already. */
import { unique } from "../base/collections.ts";
import { canonicalJson } from "../base/json.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Config } from "../records/config.ts";
import type { InlineTest } from "../records/inline-test.ts";
import type { PolicyControl } from "../records/snapshot.ts";
import { policyOfRules } from "../records/unfiled-policy.ts";
import { policySetFor } from "../replay/in-force.ts";
import { stopsOf } from "../replay/outcome.ts";
import { judgeTest } from "../replay/tests.ts";
import type { Suggestion } from "./suggestion.ts";

/** Makes a policy of a suggestion's draft, under the suggestion's id. A draft that is no valid policy gives none. */
export function controlsOf({ id, draft }: Pick<Suggestion, "id" | "draft">): PolicyControl[] {
  const control = draft && policyOfRules(id, draft.rules);
  return control ? [control] : [];
}

/** The same, for counting in past sessions. A step whose status was hidden, as by `| tail`, was still taken. */
export function lenientControlsOf(suggestion: Suggestion): PolicyControl[] {
  const { draft } = suggestion;
  if (!draft) return [];
  const rules = draft.rules.map(({ requires, ...rule }) => ({
    ...rule,
    requires: requires && { ...requires, succeeded: undefined },
  }));
  return controlsOf({ ...suggestion, draft: { ...draft, rules } });
}

/**
 * Keeps the tests that a draft judges as they claim, and the draft only if it then stops something. Names the policies
 * in force that stop all of the same calls.
 */
export function checked(suggestion: Suggestion, inForce: PolicySet, config: Config): Suggestion {
  const { draft, ...undrafted } = suggestion;
  if (!draft) return suggestion;
  const own = policySetFor(controlsOf(suggestion), config);
  const stoppers = (set: PolicySet, test: InlineTest): string[] =>
    stopsOf(judgeTest(set, test)).map(({ policy }) => policy);
  const stop = distinct(draft.stop).filter((test) => stoppers(own, test).length > 0);
  const pass = distinct(draft.pass).filter((test) => stoppers(own, test).length === 0);
  if (stop.length === 0) return undrafted;
  const covering = stop.map((test) => stoppers(inForce, test));
  const coveredBy = covering.every((policies) => policies.length > 0) ? unique(covering.flat()) : [];
  return { ...suggestion, draft: { ...draft, stop, pass }, coveredBy };
}

function distinct(tests: readonly InlineTest[]): InlineTest[] {
  return [...new Map(tests.map((test) => [canonicalJson(test), test])).values()];
}
