/** The part of `transfer` that holds a constraint's policies to its exam, and says how much that proves. */
import { unique } from "../../base/collections.ts";
import { result, type Result } from "../../base/result.ts";
import { count, excerpt, series } from "../../base/words.ts";
import { droppedCases, isCaseOf } from "../../changes/exam-cases.ts";
import { constraintIdOf } from "../../records/constraint.ts";
import type { Exam } from "../../records/exam.ts";
import { examPath } from "../../records/layout.ts";
import type { Filed, PolicyControl, Snapshot } from "../../records/snapshot.ts";
import { redactText } from "../../redaction/secrets.ts";
import { casesOfExam } from "../../replay/cases.ts";
import { type ExamAnswer, policiesOfConstraint, sitExam } from "../../replay/exam.ts";
import { twinsOf } from "../../replay/twins.ts";
import { held, noted, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { constraintsOf } from "./revisions.ts";

/** The id of every finding here. The report gives them a section of their own. */
export const EXAM = "exam";

const MAX_NAMED = 4;

export function judgeExams(proposal: Proposal): Result[] {
  const { head, proof } = proposal;
  const unexamined = unique(
    proof()
      .revisions.filter((revision) => !constraintsOf(revision).some((id) => head.exams.has(id)))
      .map(({ policy }) => constraintIdOf(policy.record.constraint_id)),
  );
  return [
    ...[...head.exams.values()].flatMap((exam) => judgeExam(exam, proposal) ?? []),
    ...(unexamined.length > 0 ? [noExam(unexamined)] : []),
  ];
}

function noExam(ids: string[]): Result {
  const which = ids.length > MAX_NAMED ? count(ids.length, "constraint") : series(ids, "or");
  const [only = "<constraint>"] = ids.length === 1 ? ids : [];
  return result(
    EXAM,
    "skipped",
    `There is no exam for ${which}. Only the author's tests say what is meant.`,
    {
      hint: `Read the rule against its constraint, or have someone else write ${examPath(only)}.`,
    },
  );
}

function withRules(snapshot: Snapshot, id: string): PolicyControl[] {
  return policiesOfConstraint(snapshot, id).filter(({ record }) => record.rules.length > 0);
}

function judgeExam(exam: Filed<Exam>, proposal: Proposal): Result | undefined {
  const { base, head, changes, affected } = proposal;
  const id = exam.record.constraint_id;
  const revisions = proposal.proof().revisions.filter((each) => constraintsOf(each).includes(id));
  const former = withRules(base, id);
  const policies = unique([...withRules(head, id), ...revisions.map(({ policy }) => policy)]);
  const isAtStake =
    changes.exams.some((change) => change.id === id) ||
    former.length !== policies.length ||
    [...former, ...policies].some(({ ref }) => affected?.has(ref) ?? true);
  if (!isAtStake) return undefined;

  const known = base.exams.get(id)?.record;
  const isOld = isCaseOf(known);
  const cases = casesOfExam(exam.record);
  const answers = sitExam(policies, cases, head.config);
  const grade = describeGrade(exam.record, known, head);
  const [first] = policies;
  if (!first) {
    const children = answers.map((answer) => listed(answer, "skipped"));
    const reason = `${grade} No rule is in force for it to judge.`;
    return result(EXAM, "skipped", reason, { children, ...(former.length > 0 && { warning: true }) });
  }

  // An exam may be merged ahead of the rule that passes it, and a gap that the base has bars no other fixing.
  const before = sitExam(former, cases, base.config);
  const mustPassAll = revisions.some(
    ({ previous, claims }) =>
      !previous || claims.some(({ incident }) => incident.record.kind === "violation"),
  );
  const refuses = answers.map(
    (answer, index) =>
      !answer.right &&
      (mustPassAll ||
        (former.length > 0 && before[index]?.right) ||
        (revisions.length > 0 && !isOld(answer))),
  );
  const missedTwins = mustPassAll ? judgeTwins(exam.record, policies, head) : [];
  const children = [
    ...answers.map((answer, index) => {
      const wrong = refuses[index] ? "fail" : "warn";
      return listed(answer, answer.right ? "pass" : wrong, known && !isOld(answer) ? "new" : undefined);
    }),
    ...missedTwins.map((answer) => listed(answer, "fail", "a twin of a case above")),
  ];
  const right = answers.filter((answer) => answer.right).length;
  const lacking = (["stop", "pass"] as const).find((side) => exam.record[side].length === 0);
  const reason = [
    `${right} of ${count(answers.length, "exam case")} ${right === 1 ? "is" : "are"} judged rightly.`,
    grade,
    ...(lacking ? [`It has no call that must ${lacking}.`] : []),
  ].join(" ");
  const problem = { code: EXAM, at: (revisions[0]?.policy ?? first).locate("rules"), reason } as const;
  if (right === answers.length) {
    if (missedTwins.length === 0) return { ...held(EXAM, reason), children };
    const named = missedTwins.map(({ quote }) => `"${excerpt(redactText(quote))}"`);
    const gap = `The rules let through ${series(named, "and")}, which can do the job of a call that they must stop.`;
    const them = named.length === 1 ? "it" : "them";
    const hint = `If the team allows ${them}, add ${them} under pass in ${exam.path}. If not, widen the rule.`;
    return { ...refused({ ...problem, reason: `${gap} ${reason}`, hint }), children };
  }
  const finding = refuses.some(Boolean)
    ? refused({ ...problem, hint: `Fix the rule. If a case is wrong, take it out of ${exam.path}.` })
    : noted({ ...problem, hint: "The base's rules have this gap too. Fix them next." });
  return { ...finding, children };
}

/** Returns the twins of the exam's cases that the policies let through. */
function judgeTwins(exam: Exam, policies: PolicyControl[], { constraints, config }: Snapshot): ExamAnswer[] {
  const stop = twinsOf(exam, constraints.get(exam.constraint_id)?.record.statement ?? "");
  return sitExam(policies, casesOfExam({ ...exam, stop, pass: [] }), config).filter(({ right }) => !right);
}

/** Only an exam that was merged first, and has lost no case, is independent of the change. */
function describeGrade(exam: Exam, known: Exam | undefined, { constraints }: Snapshot): string {
  const statement = constraints.get(exam.constraint_id)?.record.statement ?? exam.constraint_id;
  const author = exam.by === undefined ? "" : `, by ${excerpt(exam.by, 40)},`;
  const subject = redactText(`The exam for "${excerpt(statement)}"${author}`);
  if (!known) return `${subject} came with this change: check that its cases say what you mean.`;
  const dropped = droppedCases(known, exam).length;
  if (dropped > 0)
    return `${subject} came with this change, which drops ${count(dropped, "case")} of the base's.`;
  const isOld = isCaseOf(known);
  const added = casesOfExam(exam).filter((each) => !isOld(each)).length;
  const but = added > 0 ? `, but for ${count(added, "new case")}` : "";
  return `${subject} is already in the base, and so independent${but}.`;
}

function listed(
  { expected, quote }: ExamAnswer,
  mark: "pass" | "fail" | "warn" | "skipped",
  aside?: string,
): Result {
  const instead = expected === "stop" ? ", but passes" : ", but is stopped";
  const reason = `Must ${expected}${aside ? ` (${aside})` : ""}${mark === "fail" || mark === "warn" ? instead : ""}:`;
  return result(`must-${expected}`, mark === "warn" ? "skipped" : mark, reason, {
    quote: redactText(quote),
    ...(mark === "warn" && { warning: true }),
  });
}
