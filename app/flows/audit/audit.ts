import type { Approval } from "../../core/audit/drift.ts";
import { evaluateAudit } from "../../core/audit/evaluate.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { type Result, result } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Revision } from "../../core/changes/story.ts";
import { changedPaths } from "../../core/records/files.ts";
import { classifyPath } from "../../core/records/layout.ts";
import type { Case } from "../../core/replay/cases.ts";
import { loadRecentArrivals } from "../history/arrivals.ts";
import {
  type DefaultBranch,
  loadDefaultBranch,
  loadEvidenceFor,
  loadPast,
  type BranchQuery,
} from "../history/default-branch.ts";

/** Each costs two requests. */
const MOST_MERGES_ASKED_ABOUT = 20;

export interface AuditRequest extends BranchQuery {
  heldOut?: readonly Case[];
  /** How many of the latest revisions. */
  limit: number;
  now: Instant;
}

export async function auditHistory(request: AuditRequest): Promise<Result> {
  const { heldOut, limit, now } = request;
  const merged = await loadDefaultBranch(request);
  const { revisions, lacking } = await loadPast(request, merged, limit);
  const { evidence, notices } = await loadEvidenceFor(request, merged, { unpushed: false });
  const approvals = await loadApprovals(request, merged, revisions);
  const recent = await loadRecentArrivals(request, merged);
  const audit = evaluateAudit({
    today: merged.snapshot,
    revisions,
    heldOut,
    evidence,
    approvals,
    recent,
    now,
  });
  const cut =
    (revisions[0]?.before.size ?? 0) > 0
      ? ["Older revisions are left out. Raise --revisions to audit them."]
      : [];
  const gaps = [...merged.notices, ...notices, ...(lacking ? [lacking] : cut)].map((notice) =>
    result("sources", "skipped", notice, { warning: true }),
  );
  return { ...audit, children: [...gaps, ...audit.children] };
}

async function loadApprovals(
  { cwd, env, offline }: BranchQuery,
  { remote, snapshot }: DefaultBranch,
  revisions: readonly Revision[],
): Promise<Approval[] | string> {
  if (snapshot.config.approvals.solo) return "one person approves their own changes here.";
  if (!remote) return "there is no remote.";
  if (offline) return "GitHub was not asked.";
  const merges = revisions
    .filter(({ before, files }) =>
      changedPaths(before, files).some((path) => classifyPath(path).kind === "control"),
    )
    .slice(-MOST_MERGES_ASKED_ABOUT);
  const { connectToRemote } = await import("../../github/connect.ts");
  const { loadApprovalTimes } = await import("../../github/approval-times.ts");
  try {
    return await loadApprovalTimes(
      await connectToRemote(cwd, remote.url, env),
      merges.map(({ sha }) => sha),
    );
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return `${thrown.message} ${thrown.hint}`;
  }
}
