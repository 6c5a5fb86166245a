import { type Location, startOf } from "../base/diagnostics.ts";
import { digestOf } from "../base/digest.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Config } from "../records/config.ts";
import { controlName } from "../records/control-key.ts";
import { policySchema } from "../records/policy.ts";
import type { RuleInput } from "../records/rule.ts";
import { policySetFor } from "../replay/in-force.ts";

/** Enforces rules that are in no policy yet, each by itself. One that is invalid judges nothing. */
export function setOfRules(config: Config, rules: Partial<RuleInput>[]): PolicySet {
  const controls = rules.flatMap((rule, index) => {
    const name = controlName("policy", `draft-${index}`);
    const { data: record } = policySchema.safeParse({
      policy_id: name.id,
      version: "1.0.0",
      constraint_id: "draft@1",
      rules: [{ id: "rule", decision: "deny", message: "Draft", ...rule }],
      rollout: { stage: "enforced" },
    });
    if (!record) return [];
    const locate = (): Location => startOf(name.key);
    return {
      ...name,
      kind: "policy" as const,
      path: name.key,
      record,
      hash: digestOf([index, rule]),
      locate,
    };
  });
  return policySetFor(controls, config);
}
