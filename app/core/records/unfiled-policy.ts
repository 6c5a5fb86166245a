/** Policies that exist only to judge calls, before any file holds them. */
import { startOf } from "../base/diagnostics.ts";
import { digestOf } from "../base/digest.ts";
import { controlName } from "./control-key.ts";
import { type Policy, policySchema } from "./policy.ts";
import type { RuleInput } from "./rule.ts";
import type { PolicyControl } from "./snapshot.ts";

/** Makes a control of a record. Its hash is not the content hash, so no evidence may be stored under it. */
export function unfiledControl(record: Policy): PolicyControl {
  const name = controlName("policy", record.policy_id);
  const hash = digestOf([name.id, record.rules]);
  return { ...name, kind: "policy", path: name.key, record, hash, locate: () => startOf(name.key) };
}

/** Makes an enforced policy of some rules, which deny unless they say otherwise. Gives none if they are not valid. */
export function policyOfRules(id: string, rules: readonly Partial<RuleInput>[]): PolicyControl | undefined {
  const { data: record } = policySchema.safeParse({
    policy_id: id,
    version: "1.0.0",
    constraint_id: "draft@1",
    rules: rules.map((rule, index) => ({ id: `rule-${index + 1}`, decision: "deny", message: id, ...rule })),
    rollout: { stage: "enforced" },
  });
  return record && unfiledControl(record);
}
