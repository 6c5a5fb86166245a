/** A project may be public while its central repository is not. So what it publishes knows inherited controls by hash. */
import { sha256 } from "../base/digest.ts";
import { count } from "../base/words.ts";
import { controlName, inheritedKey, isInherited, kindOfKey, nextKeyOf } from "../records/control-key.ts";
import type { Central, Control, PolicyControl } from "../records/snapshot.ts";
import type { Row } from "./evidence.ts";

interface Named {
  ref: string;
  hash: string;
}

interface NamedRule extends Named {
  rule: string;
}

/** Names an inherited control by its content hash. */
export function hashedRef({ ref, hash }: Named): string {
  return inheritedKey(controlName(kindOfKey(ref), hash.slice("sha256:".length).slice(0, 12)).ref);
}

const hashedRule = (hash: string, rule: string): string => sha256(hash + rule).slice(0, 12);

const isNamed = (each: Named): boolean => isInherited(each.ref) && each.ref !== hashedRef(each);
const hashed = <T extends Named>(each: T): T => (isNamed(each) ? { ...each, ref: hashedRef(each) } : each);

/** Replaces the names of an inherited rule, and of its control, with hashes. */
export function withoutInheritedName<T extends NamedRule>(each: T): T {
  return isNamed(each) ? { ...hashed(each), rule: hashedRule(each.hash, each.rule) } : each;
}

/** Replaces the names of inherited controls, and of their rules, with hashes. */
export function withoutInheritedNames(row: Row): Row {
  return {
    ...row,
    controls: row.controls.map(hashed),
    skills: row.skills.map(hashed),
    rules: row.rules.map(withoutInheritedName),
  };
}

/** Finds the id of a rule that was published by its hash. */
export function ruleNamedIn(control: Control | undefined, { hash, rule }: NamedRule): string {
  const rules = control?.kind === "policy" ? control.record.rules : [];
  return rules.find(({ id }) => hashedRule(hash, id) === rule)?.id ?? rule;
}

/** Gives a project's row the names that these controls have. A version that is no longer among them keeps its hash. */
export function withNamesOf(controls: readonly Control[], row: Row): Row {
  const controlOf = ({ hash }: Named): Control | undefined =>
    controls.find((control) => control.hash === hash);
  const named = <T extends Named>(each: T): T => ({ ...each, ref: controlOf(each)?.ref ?? each.ref });
  return {
    ...row,
    controls: row.controls.map(named),
    skills: row.skills.map(named),
    rules: row.rules.map((each) => ({ ...named(each), rule: ruleNamedIn(controlOf(each), each) })),
  };
}

/**
 * Returns a layer that judges alike, and whose policies and notices give nothing away to whoever names them. The
 * policies' tests and the skills stay whole, to be run and matched: what would quote them looks at `confidential`.
 */
export function asConfidential(central: Central): Central {
  const { source, controls, notices } = central;
  const renamed = [...controls.values()].map((control) =>
    control.kind === "policy" ? underHash(control, controls.get(control.ref) ?? control) : control,
  );
  const untold = notices.length > 0 ? `, with ${count(notices.length, "notice")} left out` : "";
  return {
    ...central,
    confidential: true,
    controls: new Map(renamed.map((control) => [control.key, control])),
    notices: [
      `This repository is public and ${source} may not be, so its policies are named by hash${untold}. A local "thymus gate" shows the rest.`,
    ],
  };
}

/** Both versions take the live one's name. The content hash alone would merge two policies with the same rules. */
function underHash(policy: PolicyControl, live: Named): PolicyControl {
  const { record, inherited, next } = policy;
  const id = sha256(live.hash + live.ref).slice(0, 12);
  const own = controlName("policy", id).ref;
  const ref = inheritedKey(own);
  const ruleId = (rule: string): string => hashedRule(policy.hash, rule);
  return {
    ...policy,
    id,
    ref,
    key: next ? nextKeyOf(ref) : ref,
    record: {
      ...record,
      policy_id: id,
      rules: record.rules.map((rule) => ({ ...rule, id: ruleId(rule.id), message: "Withheld." })),
    },
    inherited: inherited && {
      ...inherited,
      withheldRef: policy.ref,
      exceptions: inherited.exceptions.map((each) => ({
        ...each,
        control: own,
        rules: each.rules?.map(ruleId),
      })),
    },
  };
}
