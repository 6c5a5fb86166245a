import { series } from "../base/words.ts";
import type { Vocabulary } from "../effects/reading.ts";
import type { Skill } from "../records/skill.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { grantFor, limitsOf } from "../skills/permissions.ts";
import { narrowedKeys } from "./coverage.ts";

export interface Widening {
  /** Where it stands in the skill's record. */
  field: string[];
  /** Completes "The skill …". */
  phrase: string;
}

/** Returns what a skill may do that it could not before. A new skill is compared with one that may do nothing. */
export function widerPermissions(before: Skill | undefined, { permissions }: Skill): Widening[] {
  const had = before?.permissions ?? { tools: [], network: false, write_requires_approval: true };
  const tools = permissions.tools.filter((tool) => !had.tools.includes(tool));
  const wider: Widening[] = [];
  if (tools.length > 0) wider.push({ field: ["permissions", "tools"], phrase: `may use ${series(tools)}` });
  if (permissions.network && !had.network) {
    wider.push({ field: ["permissions", "network"], phrase: "may use the network" });
  }
  if (!permissions.write_requires_approval && had.write_requires_approval) {
    wider.push({ field: ["permissions", "write_requires_approval"], phrase: "may write without approval" });
  }
  return wider;
}

/** Tools that run any program. */
const RUNS_ANYTHING = ["shell", "python", "powershell"];

/** Returns those of a skill's permissions that let it do harm unasked: a shell, the network, or writes without approval. */
export function widePermissions(skill: SkillControl, vocabulary?: Vocabulary): Widening[] {
  const { permissions } = limitsOf(skill, vocabulary);
  const tools = RUNS_ANYTHING.filter((tool) => grantFor(permissions.tools, tool) !== undefined);
  return widerPermissions(undefined, { ...skill.record, permissions: { ...permissions, tools } });
}

export function widerScope(before: Skill, after: Skill): Widening[] {
  return narrowedKeys(after.scope, before.scope).map((key) => ({
    field: ["scope", key],
    phrase: `reaches more ${key}`,
  }));
}
