/** One run of a model writes an exam, and separate runs draft until the draft passes the half that they may see. */
import { count } from "../../core/base/words.ts";
import { type Declined, isDeclined } from "../../core/drafting/answer.ts";
import {
  type Assignment,
  type BriefRole,
  renderBrief,
  renderRetry,
} from "../../core/drafting/briefs/brief.ts";
import { findExamFaults, findOwnFaults, openHalfOf } from "../../core/drafting/draft-faults.ts";
import {
  isUnreadable,
  parseDraft,
  parseExam,
  type Unreadable,
  type WrittenDraft,
  type WrittenExam,
} from "../../core/drafting/written.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { HARSHER_TWINS } from "../../core/effects/programs/habits.ts";
import { fileOf, type TreeFile } from "../../core/records/files.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { policiesOfConstraint } from "../../core/replay/exam.ts";
import { twinsOf } from "../../core/replay/twins.ts";
import MarkdownIt from "markdown-it";

/** Whatever answers a brief. Each call is a run of its own, which remembers no other. */
export interface Answerer {
  name: string;
  answer(brief: string, turn: { role: BriefRole; round: number }): Promise<string>;
}

export interface Examined {
  draft: WrittenDraft;
  exam: WrittenExam;
  /** What is still wrong with the draft. */
  faults: string[];
}

export const MAX_ROUNDS = 3;
const MAX_FAULTS_TOLD = 20;

/** Has a draft written and examined. An exam that is given is used, and no examiner runs. */
export async function draftExamined(
  answerer: Answerer,
  snapshot: Snapshot,
  assignment: Assignment,
  given?: WrittenExam,
): Promise<Examined | Declined> {
  const { config } = snapshot;
  const { constraint } = assignment;
  const exam = given ?? (await converse(answerer, "examiner", assignment, { parse: parseExam }));
  if (isDeclined(exam)) return exam;

  const standing = policiesOfConstraint(snapshot, constraint.constraint_id);
  // Any other twin may be what the team wants used, so the gate puts it to a person.
  const twins = twinsOf(exam, constraint.statement, HARSHER_TWINS);
  const faultsOn = ({ stop, pass }: WrittenExam, draft: WrittenDraft): string[] => [
    ...findOwnFaults(draft, assignment, config),
    ...findExamFaults([...standing, draft.control], { stop: [...stop, ...twins], pass }, config),
  ];
  const by = { kind: "agent" as const, name: answerer.name };
  const draft = await converse(answerer, "drafter", assignment, {
    parse: (path, file) => parseDraft(path, file, { constraint, by, vocabulary: config }),
    faultsOf: (each) => faultsOn(openHalfOf(exam), each),
  });
  if (isDeclined(draft)) return draft;
  return { draft, exam: given ?? { ...exam, by: answerer.name }, faults: faultsOn(exam, draft) };
}

/** Returns the YAML of a model's reply: its last fenced block, or else all of it. */
export function yamlIn(reply: string): string {
  return new MarkdownIt().parse(reply, {}).findLast(({ type }) => type === "fence")?.content ?? reply;
}

interface Marking<T> {
  parse: (path: string, file: TreeFile) => T | Declined | Unreadable;
  faultsOf?: (answer: T) => string[];
}

/** Asks until an answer has no fault, and at the last round settles for the latest that could be read. */
async function converse<T extends object>(
  answerer: Answerer,
  role: BriefRole,
  assignment: Assignment,
  { parse, faultsOf = () => [] }: Marking<T>,
): Promise<T | Declined> {
  const first = renderBrief(role, assignment);
  let brief = first;
  let readable: T | undefined;
  for (let round = 1; ; round++) {
    const yaml = yamlIn(await answerer.answer(brief, { role, round }));
    const answer = parse(`the ${role}'s answer`, fileOf(yaml));
    if (isDeclined(answer)) return answer;
    if (!isUnreadable(answer)) readable = answer;
    const faults = isUnreadable(answer)
      ? answer.diagnostics.map(({ line, message, hint }) => `Line ${line}: ${message} ${hint}`)
      : faultsOf(answer);
    if (readable && (faults.length === 0 || round === MAX_ROUNDS)) return readable;
    if (round === MAX_ROUNDS) {
      throw new ThymusError(
        `${answerer.name} gave no answer that could be read as the ${role}, in ${count(round, "round")}.`,
        `Nothing was changed. "--brief ${role}" prints what it was asked.`,
        { diagnostics: isUnreadable(answer) ? answer.diagnostics.slice(0, 3) : [] },
      );
    }
    brief = renderRetry(first, yaml, faults.slice(0, MAX_FAULTS_TOLD));
  }
}
