import { digestOf } from "../base/digest.ts";
import { type Day, type Instant, latestDay } from "../base/time.ts";
import { inheritedKey } from "../records/control-key.ts";
import type { Pause } from "../records/pause.ts";
import type { Rule } from "../records/rule.ts";
import type { PolicyControl } from "../records/snapshot.ts";
import { compileRollout } from "./compile-rollout.ts";
import type { CompiledPolicy, CompiledRule, Watch } from "./compiled.ts";
import { compileMatcher } from "./matcher-keys.ts";

/** Compiles a policy in which `checkPolicy` finds no error. Others may throw, here or when a call is judged. */
export function compilePolicy(
  control: Pick<PolicyControl, "id" | "ref" | "key" | "next" | "hash" | "record" | "inherited">,
): CompiledPolicy {
  const { id, ref, key, next, hash, record, inherited } = control;
  const policy: CompiledPolicy = {
    id,
    ref,
    key,
    next,
    version: record.version,
    hash,
    rollout: compileRollout(record),
    context: record.context,
    rules: record.rules.map(compileRule),
  };
  return inherited ? asInherited(policy, inherited) : policy;
}

function asInherited(
  policy: CompiledPolicy,
  { source, exceptions }: NonNullable<PolicyControl["inherited"]>,
): CompiledPolicy {
  const lastDay = (covers: (rules: string[] | undefined) => unknown): Day | undefined =>
    latestDay(exceptions.filter(({ rules }) => covers(rules)).flatMap(({ expires_at }) => expires_at ?? []));
  // A local rule that watches for the same thing reads calls in the project's words, and must give no credit here.
  const apart = (each: Watch | undefined): Watch | undefined =>
    each && { ...each, key: inheritedKey(each.key) };
  return {
    ...policy,
    source,
    rollout: { ...policy.rollout, exceptedUntil: lastDay((rules) => !rules) },
    rules: policy.rules.map((rule) => ({
      ...rule,
      ...(rule.event === "finish" && { after: apart(rule.after) }),
      requires: apart(rule.requires),
      exceptedUntil: lastDay((rules) => rules?.includes(rule.id)),
    })),
  };
}

/** Switches off what these pauses name of a policy, each until it ends. */
export function withPauses(policy: CompiledPolicy, pauses: readonly Pause[]): CompiledPolicy {
  const own = pauses.filter(({ control }) => control === policy.ref);
  if (own.length === 0) return policy;
  const latest = (covering: Pause[]): Instant | undefined =>
    covering.length > 0 ? Math.max(...covering.map(({ pause }) => Date.parse(pause.until))) : undefined;
  return {
    ...policy,
    rollout: { ...policy.rollout, pausedUntil: latest(own.filter(({ rules }) => !rules)) },
    rules: policy.rules.map((rule) => ({
      ...rule,
      pausedUntil: latest(own.filter(({ rules }) => rules?.includes(rule.id))),
    })),
  };
}

const ASKS = { pass: undefined, ask: true, ask_on_facts: "facts" } as const;

function compileRule(rule: Rule): CompiledRule {
  const match = rule.match?.map(compileMatcher);
  const except = rule.except?.map(compileMatcher);
  const base = {
    id: rule.id,
    decision: rule.decision,
    message: rule.message,
    remember: rule.remember === "call" ? undefined : rule.remember,
    locked: rule.locked || undefined,
    askOnUnknown: ASKS[rule.on_unknown],
    requires: rule.requires && compileRequires(rule.requires),
  };
  return rule.event === "finish"
    ? { ...base, event: "finish", after: match && watch({ match, except }) }
    : { ...base, event: "call", match: match ?? [], except, schema: rule.schema };
}

function compileRequires({ match, since, same_path, ...ending }: NonNullable<Rule["requires"]>): Watch {
  return watch({
    ...ending,
    match: match.map(compileMatcher),
    since: since?.map(compileMatcher),
    ...(same_path && { samePath: true }),
  });
}

function watch(fields: Omit<Watch, "key">): Watch {
  return { key: digestOf(fields).slice(-12), ...fields };
}
