/** A project may be public while its central repository is not. So what it publishes knows inherited controls by hash. */
import { sha256 } from "../base/digest.ts";
import { controlName, inheritedKey, isInherited, kindOfKey } from "../records/control-key.ts";
import type { Control } from "../records/snapshot.ts";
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
