import type { Result } from "../../base/result.ts";
import { count } from "../../base/words.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { judgeCases } from "../../replay/cases.ts";
import { judgeAlternatives, judgeRespellings } from "../../replay/transfer.ts";
import { check, held, noted, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { judgeExams } from "../proof/exam-findings.ts";
import { type Claim, constraintsOf, type PolicyRevision } from "../proof/revisions.ts";

export function checkTransfer(proposal: Proposal): Result {
  const { revisions, after } = proposal.proof();
  const findings = revisions.flatMap((revision) => [
    ...revision.claims.flatMap((claim) => judgeSpellings(claim, after)),
    ...judgeHeldOut(revision, proposal),
  ]);
  return check("transfer", [...judgeExams(proposal), ...findings], { idle: "No new rule comes into force." });
}

function judgeSpellings({ policy, incident, base, head }: Claim, set: PolicySet): Result[] {
  if (head.status !== "right") return [];
  // Of an incident's calls, the one that the base got wrong is the one being fixed.
  const { trace, position, expected } = base.status === "wrong" ? base : head;
  const id = incident.record.incident_id;
  const spellings = judgeRespellings(set, trace, position);
  const missed = spellings
    .filter(({ same }) => !same)
    .map(({ how, quote }) =>
      refused({
        code: "other-spelling",
        at: policy.locate("rules"),
        reason: `The call in ${id} ${expected === "stop" ? "gets through" : "is still stopped"} when spelled differently (${how}).`,
        quote,
        hint: 'Match what the call does, not how it was written. "thymus explain" shows its effects.',
      }),
    );
  const others = judgeAlternatives(set, trace, position).filter(({ same }) => !same);
  const otherMeans = noted({
    code: "other-means",
    at: policy.locate("rules"),
    reason: `${count(others.length, "other command")} with the same aim as the call in ${id} would not be stopped.`,
    quote: others.map(({ quote }) => quote).join(", "),
    hint: "Cover what the constraint forbids, and leave the rest.",
  });
  const advice = others.length > 0 ? [otherMeans] : [];
  if (missed.length > 0 || spellings.length === 0) return [...missed, ...advice];
  const same = `${count(spellings.length, "other spelling")} of the call in ${id} ${spellings.length === 1 ? "is" : "are"} judged the same.`;
  return [held("spellings", same), ...advice];
}

/** Only counts are shown, or the cases would not stay held out. */
function judgeHeldOut(revision: PolicyRevision, { heldOut = [], proof }: Proposal): Result[] {
  const { policy, previous, claims } = revision;
  const constraints = constraintsOf(revision);
  const isRight = (set: PolicySet, each: (typeof heldOut)[number]): boolean =>
    judgeCases(set, [each], constraints).right > 0;
  const { total, right } = judgeCases(proof().after, heldOut, constraints);
  if (total === 0) return [];
  const reason = `${right} of ${count(total, "held-out case")} for ${policy.key} are judged rightly.`;
  if (right === total) return [held("held-out", reason)];
  const problem = {
    code: "held-out",
    at: policy.locate("rules"),
    reason,
    hint: "Cover the constraint as it is stated, not only the examples.",
  } as const;
  const regresses = heldOut.some((each) => isRight(proof().before, each) && !isRight(proof().after, each));
  return [regresses || !previous || claims.length > 0 ? refused(problem) : noted(problem)];
}
