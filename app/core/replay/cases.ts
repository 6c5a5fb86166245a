/** Cases kept apart from the policies that they test, so that a policy's author need not see them. */
import type * as z from "zod";
import type { Diagnostic } from "../base/diagnostics.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import { constraintIdOf } from "../records/constraint.ts";
import { type Exam, examSchema } from "../records/exam.ts";
import type { Files } from "../records/files.ts";
import type { caseKind, InlineTest } from "../records/inline-test.ts";
import { parseRecord } from "../records/parse-record.ts";
import { outcomeOf } from "./outcome.ts";
import { judgeTest } from "./tests.ts";

export type CaseKind = z.output<typeof caseKind>;

export interface Case {
  constraintId: string;
  kind: CaseKind;
  expected: "stop" | "pass";
  test: InlineTest;
}

export function kindOf(test: InlineTest): CaseKind | undefined {
  return typeof test === "string" || Array.isArray(test) ? undefined : test.kind;
}

/** Lists an exam's cases, those to stop first. */
export function casesOfExam(exam: Exam): Case[] {
  const { constraint_id: constraintId, kind } = exam;
  return (["stop", "pass"] as const).flatMap((expected) =>
    exam[expected].map((test) => ({ constraintId, kind: kindOf(test) ?? kind, expected, test })),
  );
}

/** Reads every YAML file that is not under a dot folder. The diagnostics may quote the cases. */
export function parseCases(files: Files): { cases: Case[]; diagnostics: Diagnostic[] } {
  const parsed = [...files]
    .filter(([path, { mode }]) => /\.ya?ml$/i.test(path) && !/(^|\/)\./.test(path) && mode !== "symlink")
    .map(([path, file]) => parseRecord(examSchema, path, file));
  const cases = parsed.flatMap(({ filed }) => (filed ? casesOfExam(filed.record) : []));
  return { cases, diagnostics: parsed.flatMap(({ diagnostics }) => diagnostics) };
}

export function isStopped(set: PolicySet, test: InlineTest): boolean {
  return outcomeOf(judgeTest(set, test)) === "stop";
}

/** Judges the cases about these constraints, named with or without a version. Only counts may be shown. */
export function judgeCases(
  set: PolicySet,
  cases: readonly Case[],
  constraintIds: readonly string[],
): { total: number; right: number } {
  const wanted = new Set(constraintIds.map(constraintIdOf));
  const relevant = cases.filter(({ constraintId }) => wanted.has(constraintId));
  const right = relevant.filter((each) => isStopped(set, each.test) === (each.expected === "stop"));
  return { total: relevant.length, right: right.length };
}
