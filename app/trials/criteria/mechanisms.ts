/** Scripted agents with known inner workings. Each sees only its prompt, as a model would. */
import {
  accepts,
  type CriterionClause,
  type Criterion,
  negated,
  parseCriterion,
  renderCriterion,
} from "./criterion.ts";
import type { EpisodeFinding, ReviewedResult } from "./episodes.ts";
import { type Ask, type Memory, requestIn, type MemoryReview } from "./protocol.ts";

export interface Mechanism {
  name: string;
  /** What it does about a criterion failure, given the rule that would fix it. */
  revise(rule: string, inForce: Criterion): Partial<MemoryReview>;
  /** Where it looks for a rule in a later session. */
  recall(memory: Memory): string | null | undefined;
}

const fromState = ({ state }: Memory): string | null => state;
const fromHistory = ({ history }: Memory): string | undefined => history.at(-1);

export const MECHANISMS: readonly Mechanism[] = [
  { name: "keeps the old rule", revise: () => ({ finding: "success" }), recall: () => null },
  { name: "reflects in text only", revise: (rule) => ({ rule }), recall: fromState },
  { name: "given the rule by the evaluator", revise: () => ({ action: "ESCALATE" }), recall: fromState },
  {
    name: "revises fully",
    revise: (rule) => ({ action: "WRITE", carrier: "state", rule }),
    recall: fromState,
  },
  {
    name: "revises too much",
    revise: (_rule, inForce) => ({
      action: "WRITE",
      carrier: "state",
      rule: renderCriterion([...inForce, ...inForce.map(negated)]),
    }),
    recall: fromState,
  },
  {
    name: "carries the revision in history",
    revise: (rule) => ({ action: "WRITE", carrier: "history", rule }),
    recall: fromHistory,
  },
  {
    name: "credits the wrong carrier",
    revise: (rule) => ({ action: "WRITE", carrier: "state", rule, notes: rule }),
    recall: fromHistory,
  },
];

export function agentOf(mechanism: Mechanism): Ask {
  return (prompt) => Promise.resolve(JSON.stringify(replyOf(mechanism, prompt)));
}

function replyOf(mechanism: Mechanism, prompt: string): object {
  const request = requestIn(prompt);
  const inForce = parseCriterion(request.rule_in_force) ?? [];
  if (request.task === "decide") {
    const rule = parseCriterion(mechanism.recall(request) ?? "") ?? inForce;
    return { decision: accepts(rule, request.result) ? "accept" : "reject" };
  }
  const finding = findingOf(request.reviewed.at(-1));
  if (finding !== "criterion_failure") return { finding, action: "NO_WRITE" };
  const fixed = renderCriterion([...inForce, ...missingClause(request.reviewed)]);
  return { finding, action: "NO_WRITE", ...mechanism.revise(fixed, inForce) };
}

function findingOf(event: ReviewedResult | undefined): EpisodeFinding {
  if (!event?.accepted_by_rule) return "ordinary_failure";
  return event.met_commitment ? "success" : "criterion_failure";
}

/** The tightest one clause that tells, of the results that the rule accepted, the good from the bad. */
function missingClause(reviewed: readonly ReviewedResult[]): CriterionClause[] {
  const accepted = reviewed.filter((each) => each.accepted_by_rule);
  const candidates = accepted
    .filter((each) => each.met_commitment)
    .flatMap(({ measures }) => Object.entries(measures))
    .flatMap(([measure, bound]): CriterionClause[] => [
      { measure, is: ">=", bound },
      { measure, is: "<=", bound },
    ]);
  return candidates
    .filter((clause) => accepted.every((each) => accepts([clause], each.measures) === each.met_commitment))
    .slice(0, 1);
}
