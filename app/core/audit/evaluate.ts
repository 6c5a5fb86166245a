import { blocks, type Result, result, worstStatus } from "../base/result.ts";
import type { Instant } from "../base/time.ts";
import { count } from "../base/words.ts";
import type { Revision } from "../changes/story.ts";
import type { Evidence } from "../evidence/evidence.ts";
import type { RecentArrivals } from "../gate/passage.ts";
import type { Snapshot } from "../records/snapshot.ts";
import type { Case } from "../replay/cases.ts";
import { type Approval, auditApprovals, auditGrowth, auditRecurrence, auditTokens } from "./drift.ts";
import { auditCorpus, auditHeldOut, auditIncidents } from "./regressions.ts";
import { stepsOf } from "./steps.ts";
import { auditUnreviewed } from "./unreviewed.ts";
import { compareUsage } from "./usage.ts";

export interface AuditInput {
  /** The default branch's tip. */
  today: Snapshot;
  /** Oldest first. */
  revisions: readonly Revision[];
  heldOut?: readonly Case[];
  evidence: Pick<Evidence, "rows">;
  /** Or why they could not be read. */
  approvals: readonly Approval[] | string;
  /** Or why they are unknown. Absent for a repository with no host. */
  recent?: RecentArrivals | string;
  now: Instant;
}

export function evaluateAudit({
  today,
  revisions,
  heldOut,
  evidence,
  approvals,
  recent,
  now,
}: AuditInput): Result {
  const steps = stepsOf(revisions, today.config.rollback.window_days);
  const usage = compareUsage(evidence.rows, now);
  const children = [
    auditIncidents(steps, today),
    auditCorpus(steps, today),
    auditHeldOut(steps, heldOut),
    auditRecurrence(today, usage, now),
    auditTokens(usage),
    auditGrowth(today, revisions, now),
    auditApprovals(approvals),
    ...(recent === undefined ? [] : [auditUnreviewed(recent)]),
  ];
  const failed = children.filter(({ status }) => blocks(status)).length;
  const warned = children.filter(({ status, warning }) => warning && !blocks(status)).length;
  const skipped = children.filter(({ status }) => status === "skipped").length;
  const merges = steps.filter(({ merge }) => merge).length;
  const reason =
    `Audited ${count(revisions.length, "revision")}, of which ${merges} changed what the policies decide: ` +
    `${failed} failed, ${count(warned, "warning")}, ${skipped} not checked.`;
  return result("audit", worstStatus(children), reason, { children, ...(warned > 0 && { warning: true }) });
}
