import { blocks, type Result } from "../base/result.ts";
import type { SkillDiff } from "../changes/skill-diff.ts";

/** The children of every gate result, in this order. */
export const CHECK_IDS = [
  "records",
  "layer",
  "reproduces",
  "fixes",
  "attribution",
  "transfer",
  "preserves",
  "permissions",
  "cost",
  "rollback",
  "canary",
  "approvals",
] as const;

export type CheckId = (typeof CHECK_IDS)[number];

/** Whom one part of a central repository's change reaches, or what is in doubt about one project. */
export interface Reached {
  subject: string;
  projects: string[];
  reason: string;
  /** It may not be what the author meant. */
  warning?: boolean;
}

/** The root of the gate's tree. As JSON it is the output of `thymus gate --json`. */
export interface GateResult extends Result {
  /** `unrelated`: nothing governed changes. `adoption`: the change that first adds `.thymus/`. */
  kind: "unrelated" | "adoption" | "rollback" | "proposal";
  /** What approvals are bound to. */
  digest: string;
  /** What changes, one sentence each. */
  changes: string[];
  /** Each updated skill against its live version, and each central skill that is approved. */
  diffs: SkillDiff[];
  /** In a central repository, the projects that the change reaches. */
  reaches: Reached[];
  /** The refs of the controls that change. */
  controls: string[];
  /** What may loosen, one sentence each. */
  loosens: string[];
  /** Whose review could supply a missing approval: lower-case logins, and teams as `org/team`. */
  reviewers: { users: string[]; teams: string[] };
}

export function isGateResult(result: Result): result is GateResult {
  return "digest" in result;
}

/** Tells whether the change is sound and waits only for people. */
export function onlyApprovalsBlock({ children }: Result): boolean {
  const blocking = children.filter(({ status }) => blocks(status));
  return (
    blocking.length > 0 && blocking.every(({ id, status }) => id === "approvals" && status === "inconclusive")
  );
}
