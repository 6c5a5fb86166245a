/** How an exam's cases differ between two sides of a change. */
import { testKey } from "../records/control-state.ts";
import type { Exam } from "../records/exam.ts";
import { type Case, casesOfExam } from "../replay/cases.ts";

/** Makes the test of whether an exam holds a case, with the same expectation. */
export function isCaseOf(exam: Exam | undefined): (each: Case) => boolean {
  const keys = new Set(exam && casesOfExam(exam).map(testKey));
  return (each) => keys.has(testKey(each));
}

/** Lists the cases of `before` that `after` no longer has. One is `flipped` if it now expects the opposite. */
export function droppedCases(before?: Exam, after?: Exam): (Case & { flipped: boolean })[] {
  const isKept = isCaseOf(after);
  return (before ? casesOfExam(before) : [])
    .filter((each) => !isKept(each))
    .map((each) => ({
      ...each,
      flipped: isKept({ ...each, expected: each.expected === "stop" ? "pass" : "stop" }),
    }));
}
