import { blocks, result, worstStatus, type Result } from "../base/result.ts";
import { count, series } from "../base/words.ts";
import { changesBetween } from "../changes/changes.ts";
import { describeChanges } from "../changes/describe.ts";
import { changeDigest } from "../changes/digest.ts";
import { looseningsOf } from "../changes/loosening.ts";
import { proveRollback } from "../changes/rollback.ts";
import { approvedSkillDiffsOf, skillDiffsOf } from "../changes/skill-diff.ts";
import { redactText } from "../redaction/secrets.ts";
import { checkApprovals } from "./checks/approvals.ts";
import { checkAttribution } from "./checks/attribution.ts";
import { checkCanary } from "./checks/canary.ts";
import { checkCost } from "./checks/cost.ts";
import { checkFixes } from "./checks/fixes.ts";
import { checkLayer } from "./checks/layer.ts";
import { checkPermissions } from "./checks/permissions.ts";
import { checkPreserves } from "./checks/preserves.ts";
import { checkRecords } from "./checks/records.ts";
import { checkReproduces } from "./checks/reproduces.ts";
import { checkRollback } from "./checks/rollback.ts";
import { checkTransfer } from "./checks/transfer.ts";
import { skipped } from "./findings.ts";
import type { GateInput, Proposal } from "./gate-input.ts";
import { CHECK_IDS, type CheckId, type GateResult } from "./gate-result.ts";
import { affectedRefs, corpusImpactOf } from "./proof/corpus-impact.ts";
import { proofOf } from "./proof/revisions.ts";
import { reachOf } from "./reach.ts";
import { describeGrave, reviewChange } from "./skill-review.ts";

const CHECKS: Record<Exclude<CheckId, "approvals">, (proposal: Proposal) => Result> = {
  records: checkRecords,
  layer: checkLayer,
  reproduces: checkReproduces,
  fixes: checkFixes,
  attribution: checkAttribution,
  transfer: checkTransfer,
  preserves: checkPreserves,
  permissions: checkPermissions,
  cost: checkCost,
  rollback: checkRollback,
  canary: checkCanary,
};

/** Which checks judge each kind of change, and why the others do not. */
const SCOPES: Record<GateResult["kind"], { checks: readonly CheckId[]; otherwise: string }> = {
  proposal: { checks: CHECK_IDS, otherwise: "It does not apply." },
  rollback: { checks: ["records", "rollback", "approvals"], otherwise: "A rollback needs no proof." },
  adoption: { checks: ["records", "fixes"], otherwise: "The base has no .thymus/ to judge by." },
  unrelated: { checks: [], otherwise: "Nothing governed changes." },
};

export function evaluateGate(input: GateInput): GateResult {
  const proposal = proposalOf(input);
  const { kind, digest, changes, loosens } = proposal;
  const { checks, otherwise } = SCOPES[kind];
  const approvals = checks.includes("approvals") ? checkApprovals(proposal) : undefined;
  const children = CHECK_IDS.map((id) => {
    if (id === "approvals") return approvals?.result ?? skipped(id, otherwise);
    return checks.includes(id) ? CHECKS[id](proposal) : skipped(id, otherwise);
  });
  const status = kind === "unrelated" ? "pass" : worstStatus(children);
  return {
    ...result("gate", status, headline(proposal, children)),
    kind,
    digest,
    // These quote the records, which may hold the very secret that `records` refuses.
    changes: describeChanges(changes).map(redactText),
    diffs: [...skillDiffsOf(changes), ...approvedSkillDiffsOf(input.base, input.head)],
    reaches: kind === "adoption" ? [] : reachOf(proposal),
    controls: changes.controls.map(({ ref }) => ref),
    loosens: loosens.map(redactText),
    reviewers: approvals?.reviewers ?? { users: [], teams: [] },
    children,
  };
}

function kindOfChange(
  { base, head }: GateInput,
  changedFiles: number,
  isRollback: boolean,
): Proposal["kind"] {
  if (changedFiles === 0) return "unrelated";
  if (!base.present) return head.present ? "adoption" : "unrelated";
  return isRollback ? "rollback" : "proposal";
}

function proposalOf(input: GateInput): Proposal {
  const { base, head, conflicts = [] } = input;
  const changes = changesBetween(base, head);
  const rollback = proveRollback(input, changes);
  const kind = kindOfChange(input, changes.files.length + conflicts.length, rollback.proven);
  const concerns = kind === "proposal" ? reviewChange(base, head, changes) : [];
  const loosens = kind === "proposal" ? [...looseningsOf(changes), ...describeGrave(concerns)] : [];
  const affected = affectedRefs(base, head, changes);
  return {
    ...input,
    affected,
    proof: once(() => proofOf(base, head, changes)),
    corpusImpact: once(() => corpusImpactOf(base, head, affected)),
    kind,
    changes,
    rollback,
    loosens,
    concerns,
    digest: changeDigest(base.files, head.files, conflicts, input.fixEdits),
  };
}

function once<T extends object>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

function headline({ kind, concerns }: Proposal, checks: Result[]): string {
  if (kind === "unrelated") return SCOPES.unrelated.otherwise;
  const blocking = checks.filter(({ status }) => blocks(status));
  const faults = blocking.filter(({ id, status }) => id !== "approvals" || status !== "inconclusive");
  const worst = faults.find(({ status }) => status === worstStatus(faults));
  if (worst) {
    const others = faults.filter((each) => each !== worst).map(({ id }) => id);
    return others.length > 0 ? `${worst.reason} See also ${series(others)}.` : worst.reason;
  }
  if (kind === "adoption") return "This adds thymus, and its records are valid.";
  const approvals = checks.find(({ id }) => id === "approvals")?.reason ?? "";
  const grave = concerns.filter((each) => each.grave).length;
  if (grave > 0)
    return `${count(grave, "finding calls", "findings call")} for a security review. ${approvals}`;
  return `${kind === "rollback" ? "This is a proven rollback." : "The checks hold."} ${approvals}`;
}
