import { blocks, type Result, result, worstStatus } from "../base/result.ts";
import { count } from "../base/words.ts";
import type { Merge } from "./steps.ts";

/** A finding that blames a merge. */
export interface Regression extends Result {
  commit: string;
}

/** `standing` fails the audit, `tolerated` warns, and `fixed` and `rolled_back` are only told. */
export type Standing = "standing" | "tolerated" | "fixed" | "rolled_back";

/** Returns how a merge's flips stand. What a rollback changed was meant, and is no regression. */
export function standingOf({ isRollback }: Merge, isFixed: boolean, otherwise: Standing): Standing {
  if (isFixed) return "fixed";
  return isRollback ? "rolled_back" : otherwise;
}

export function regression(
  standing: Standing,
  merge: Merge,
  reason: string,
  { hint, quote }: Pick<Result, "hint" | "quote">,
): Regression {
  const details = standing === "fixed" || standing === "rolled_back" ? { quote } : { quote, hint };
  return {
    ...result(standing, standing === "standing" ? "fail" : "pass", reason, details),
    ...(standing === "tolerated" && { warning: true }),
    commit: merge.sha,
  };
}

/** Builds the finding for a drift. It is only a suspicion, so it warns and never fails the audit. */
export function drift(id: string, reason: string, hint: string, children: Result[] = []): Result {
  return result(id, "pass", reason, { warning: true, hint, children });
}

export function notChecked(id: string, why: string): Result {
  return result(id, "skipped", `Not checked. ${why.charAt(0).toUpperCase()}${why.slice(1)}`);
}

/** Sums up a replay's findings as one check. `subject` says what was replayed, as in "3 incidents". */
export function replayCheck(id: string, subject: string, findings: Result[]): Result {
  const open = findings.filter(({ status, warning }) => blocks(status) || warning);
  const regressions = open.filter((finding) => "commit" in finding).length;
  const verdict =
    regressions === 0 ? "no regression stands" : count(regressions, "regression stands", "regressions stand");
  return result(id, worstStatus([{ status: "pass" }, ...findings]), `Replayed ${subject}: ${verdict}.`, {
    children: [...open, ...findings.filter((finding) => !open.includes(finding))],
    ...(open.length > 0 && { warning: true }),
  });
}
