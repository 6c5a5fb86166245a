/** The leaves of the gate's tree, and how they add up to a check. */
import { error, warning, type Location } from "../base/diagnostics.ts";
import { blocks, result, worstStatus, type Result, type Status } from "../base/result.ts";
import { count } from "../base/words.ts";
import { redactText } from "../redaction/secrets.ts";
import type { GateCode } from "./codes.ts";
import type { CheckId } from "./gate-result.ts";

export interface Problem {
  /** Stable and kebab-case. It is the finding's id and its annotation's code. */
  code: GateCode;
  at: Location;
  reason: string;
  hint: string;
  quote?: string;
}

/** A report travels further than the branch does: into check runs, logs and notifications. */
function safe(quote: string | undefined): string | undefined {
  return quote && redactText(quote);
}

function finding(problem: Problem, status: Status, diagnose: typeof error): Result {
  const { code, at, quote } = problem;
  // A reason or a hint may repeat a record's words too, such as a value that is not valid.
  const [reason, hint] = [redactText(problem.reason), redactText(problem.hint)];
  return result(code, status, reason, {
    hint,
    quote: safe(quote),
    diagnostics: [diagnose(at, code, reason, hint)],
  });
}

export function refused(problem: Problem): Result {
  return finding(problem, "fail", error);
}

/** Builds the finding for missing data, which blocks like a failure. */
export function unproven(problem: Problem): Result {
  return { ...refused(problem), status: "inconclusive" };
}

/** Builds a finding for a reviewer's eye. It does not block. */
export function noted(problem: Problem): Result {
  return { ...finding(problem, "skipped", warning), warning: true };
}

/** Builds a finding that holds, and that a reviewer must see. */
export function passedWithNote(problem: Problem): Result {
  return { ...noted(problem), status: "pass" };
}

/** Builds the finding for a failure that the base has too, which only warns. */
export function preexisting(problem: Problem): Result {
  return noted({ ...problem, reason: `${problem.reason} The base has this too.` });
}

export function held(code: string, reason: string, quote?: string): Result {
  return result(code, "pass", redactText(reason), { quote: safe(quote) });
}

export function skipped(id: CheckId, reason: string): Result {
  return result(id, "skipped", reason);
}

/**
 * Builds a check that is as bad as its worst finding, and speaks with the first that blocks. Otherwise it says
 * `passed`, or its first findings' own words when there is no `passed`.
 */
export function check(id: CheckId, findings: Result[], words: { passed?: string; idle: string }): Result {
  const blocking = findings.filter(({ status }) => blocks(status));
  const passing = findings.filter(({ status }) => status === "pass");
  const group = [blocking, passing, findings].find((each) => each.length > 0);
  if (!group) return skipped(id, words.idle);
  const said = group.slice(0, group === passing ? 2 : 1).map(({ reason }) => reason);
  if (group.length > said.length) said.push(`And ${count(group.length - said.length, "more finding")}.`);
  // The check is marked for these, so its words must not be all praise.
  const noteCount =
    group === passing ? findings.filter((each) => each.warning && !group.includes(each)).length : 0;
  const notes = noteCount > 0 ? ` It has ${count(noteCount, "warning")}.` : "";
  const reason = ((group === passing && words.passed) || said.join(" ")) + notes;
  const warns = findings.some((each) => each.warning);
  return result(id, worstStatus(findings), reason, { children: findings, ...(warns && { warning: true }) });
}
