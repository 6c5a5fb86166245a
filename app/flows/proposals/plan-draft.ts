/** Gets a draft from whoever is to write it, and plans its change. Nothing in the repository is written. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { shellQuote } from "../../core/base/words.ts";
import { type Declined, isDeclined, personMustDecide } from "../../core/drafting/answer.ts";
import type { Assignment } from "../../core/drafting/briefs/brief.ts";
import { findFixable, type Fixable, type FixPlan, planFix } from "../../core/drafting/fix.ts";
import type { Guidance } from "../../core/drafting/rule.ts";
import { planWritten, withExam } from "../../core/drafting/written-fix.ts";
import {
  isUnreadable,
  parseDraft,
  parseExam,
  type Proposer,
  type Unreadable,
  type WrittenExam,
} from "../../core/drafting/written.ts";
import { type Constraint, constraintIdOf } from "../../core/records/constraint.ts";
import type { TreeFile } from "../../core/records/files.ts";
import { stringify } from "yaml";
import { type Answerer, draftExamined, type Examined } from "./examined-draft.ts";
import type { Matter } from "./propose-fix.ts";

export interface GivenFile {
  /** As problems in it are to be reported. */
  path: string;
  file: TreeFile;
}

/** Who drafts: a model, whoever wrote a file, or thymus itself. */
export type DraftSource =
  { answerer: Answerer } | { policy: GivenFile; by: Proposer } | { guidance: Guidance };

type Target = (Fixable | { constraint: Constraint }) & Assignment;

/** Finds what a brief is about, or says why no draft could help. */
export function findAssignment({ snapshot, filed, constraint }: Matter): Target | Declined {
  if (!filed) return { constraint };
  if (filed.record.kind === "false_block") {
    throw new ThymusError(
      "The incident is a false block, which no new rule can fix.",
      'Run "thymus propose" on it with no drafter, or change the policy with "thymus edit".',
    );
  }
  const fixable = findFixable(snapshot, filed);
  return isDeclined(fixable) ? fixable : { ...fixable, violation: fixable.judged };
}

/** Plans a draft with its exam: the one given, else the one that the constraint has, else one that a model writes. */
export async function planDraft(
  matter: Matter,
  source: DraftSource,
  { exam: examFile, now }: { exam?: GivenFile | undefined; now: Instant },
): Promise<FixPlan | Declined> {
  const { snapshot, filed, earlier } = matter;
  const id = filed ? constraintIdOf(filed.record.constraint_id ?? "") : matter.constraint.constraint_id;
  const exam = examFile
    ? readable(parseExam(examFile.path, examFile.file), examFile)
    : (earlier?.snapshot.exams.get(id) ?? snapshot.exams.get(id))?.record;
  if (exam && isDeclined(exam)) return exam;
  const examined = (plan: FixPlan | Declined, cases: WrittenExam | undefined = exam): FixPlan | Declined =>
    isDeclined(plan) || !cases ? plan : withExam(plan, snapshot, id, cases);

  if ("guidance" in source) {
    if (filed) return examined(planFix(snapshot, filed, now, source.guidance));
    return personMustDecide(
      'With no call to go by, thymus drafts only a plain ban, such as "Never run terraform destroy."',
      'If it bans a command that thymus does not know, put that in backticks, and the sentence in single quotes. Or have your agent draft it with "--with AGENT", or give your own policy with --from.',
    );
  }
  const target = findAssignment(matter);
  if (isDeclined(target)) return target;
  if ("policy" in source) {
    const { policy, by } = source;
    const about = { constraint: target.constraint, by, vocabulary: snapshot.config };
    const draft = readable(parseDraft(policy.path, policy.file, about), policy);
    if (isDeclined(draft)) return draft;
    // An agent that hands in both answers for the exam too, whoever the file says wrote it.
    const signed = exam && examFile && by.kind === "agent" ? { ...exam, by: by.name } : exam;
    return examined(planWritten(snapshot, target, draft, now), signed);
  }
  const outcome = await draftExamined(source.answerer, snapshot, target, exam);
  if (isDeclined(outcome)) return outcome;
  if (outcome.faults.length > 0) return setAside(outcome);
  return examined(planWritten(snapshot, target, outcome.draft, now), outcome.exam);
}

function readable<T extends object>(parsed: T | Unreadable, given: GivenFile): T {
  if (!isUnreadable(parsed)) return parsed;
  const hint = 'Fix it, and run the command again. "--brief drafter" and "--brief examiner" show the forms.';
  throw new ThymusError(`${given.path} cannot be used.`, hint, parsed);
}

/** The draft or the exam may be the one that is wrong, so both are kept for a person to fix. */
function setAside({ draft, exam, faults }: Examined): Declined {
  const folder = mkdtempSync(path.join(tmpdir(), "thymus-draft-"));
  const save = (name: string, value: object): string => {
    writeFileSync(path.join(folder, name), stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }));
    return shellQuote(path.join(folder, name));
  };
  const { rules, tests } = draft.control.record;
  const files = `--from ${save("policy.yaml", { rules, tests })} --exam ${save("exam.yaml", exam)}`;
  return personMustDecide(
    ["The draft is not proven, and was not committed.", ...faults.map((fault) => `  ${fault}`)].join("\n"),
    `Fix whichever is wrong, and run the command again with ${files}`,
  );
}
