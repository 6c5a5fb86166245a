import type { PolicySet } from "../policy/policy-set.ts";
import type { Config } from "../records/config.ts";
import type { RuleInput } from "../records/rule.ts";
import { policyOfRules } from "../records/unfiled-policy.ts";
import { policySetFor } from "../replay/in-force.ts";

/** Enforces rules that are in no policy yet, each by itself. One that is invalid judges nothing. */
export function setOfRules(config: Config, rules: Partial<RuleInput>[]): PolicySet {
  const controls = rules.flatMap((rule, index) => policyOfRules(`draft-${index}`, [rule]) ?? []);
  return policySetFor(controls, config);
}
