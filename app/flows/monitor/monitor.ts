/** Brings the monitor's pull requests in line with the evidence. The command, the Action and the App all come here. */
import { digestOf } from "../../core/base/digest.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { blocks } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import { changeDigest } from "../../core/changes/digest.ts";
import { type RolloutChange, CHANGES, type Remark } from "../../core/rollout/decisions.ts";
import { SKILL_OFFER } from "../../core/rollout/skill-offers.ts";
import { withEdits } from "../../core/records/files.ts";
import type { Connection } from "../../github/connect.ts";
import { RateLimitError } from "../../github/errors.ts";
import { openOwnBranches, type OwnBranches } from "../../github/own-branches.ts";
import { type MonitorItem, type MonitorReport, renderMonitorBody } from "../../report/monitor.ts";
import { gatherCentral } from "../gate/gather-central.ts";
import { gatherDigest } from "../gate/gather-change.ts";
import { loadEvidence } from "../evidence/load-evidence.ts";
import { type Observation, observeRollouts, type Watched } from "./observe-rollouts.ts";
import { projectsOnGitHub } from "../projects/project-reader.ts";
import { BRANCH_PREFIX, branchFor } from "../proposals/proposal-branches.ts";

const MONITOR_PREFIX = `${BRANCH_PREFIX}monitor/`;

/** Reviewers are not flooded, and GitHub's limit on new content is not met. */
const MAX_OPENED = 10;

const NOT_CALLED_FOR = "The evidence or the default branch has changed, so this is no longer called for.";

interface Run extends Pick<Connection, "repository" | "forge" | "name"> {
  branches: OwnBranches;
  base: string;
  tip: string;
  observation: Observation;
  dryRun: boolean;
}

type Handled = Pick<MonitorItem, "outcome" | "pull_request" | "problem">;

/** Keeps the rollouts' pull requests current. Safe to repeat from several places. Undefined where thymus is unused. */
export async function monitor(
  connection: Connection,
  { now, dryRun = false }: { now: Instant; dryRun?: boolean },
): Promise<MonitorReport | undefined> {
  const { repository, forge } = connection;
  const base = await forge.defaultBranch();
  const tip = await forge.branchTip(base);
  if (tip === undefined) return undefined;
  const observation = await observeRollouts({
    repository,
    tip,
    now,
    loadEvidence: () => loadEvidence(repository),
    projects: projectsOnGitHub(forge),
    loadCentral: (snapshot) => gatherCentral(forge, snapshot, now),
  });
  if (!observation) return undefined;

  const run = { ...connection, branches: openOwnBranches(connection), base, tip, observation, dryRun };
  const items: MonitorItem[] = [];
  for (const change of changesCalledFor(observation)) {
    const mayOpen = items.filter(({ outcome }) => outcome === "opened").length < MAX_OPENED;
    items.push({ ...itemOf(change), ...(await apart(() => ensureProposed(run, change, mayOpen))) });
  }
  const wanted = items.flatMap(({ outcome, branch }) => (outcome === "refused" ? [] : (branch ?? [])));
  items.push(...(await withdrawAllBut(run, wanted)), ...remarksOf(observation));
  return { dry_run: dryRun, items, warnings: observation.warnings };
}

/** Reports what the monitor would propose, for a clone that cannot ask GitHub what is open already. */
export async function previewMonitor(watched: Watched): Promise<MonitorReport | undefined> {
  const observation = await observeRollouts(watched);
  if (!observation) return undefined;
  const items: MonitorItem[] = [];
  for (const change of changesCalledFor(observation)) {
    items.push({ ...itemOf(change), ...((await refusalOf(observation, change)) ?? { outcome: "planned" }) });
  }
  return { dry_run: true, items: [...items, ...remarksOf(observation)], warnings: observation.warnings };
}

function changesCalledFor({ decisions }: Observation): RolloutChange[] {
  return CHANGES.flatMap((action) =>
    decisions.filter((each): each is RolloutChange => each.action === action),
  );
}

function remarksOf({ decisions }: Observation): Remark[] {
  return decisions.filter((each): each is Remark => !("plan" in each));
}

/** One occasion has one branch, which is all the memory that the monitor has. */
function monitorBranchFor({ subject, occasion, plan }: RolloutChange): string {
  const name = branchFor(plan.name).slice(BRANCH_PREFIX.length);
  return `${MONITOR_PREFIX}${name}-${digestOf([subject, occasion]).slice(-8)}`;
}

function itemOf(change: RolloutChange): MonitorItem {
  const { action, subject, reason, plan } = change;
  return { action, subject, reason, title: plan.subject, branch: monitorBranchFor(change) };
}

/** One pull request's failure must not keep back another, which may be a rollback. */
async function apart(handle: () => Promise<Handled>): Promise<Handled> {
  try {
    return await handle();
  } catch (thrown) {
    if (!(thrown instanceof ThymusError) || thrown instanceof RateLimitError) throw thrown;
    return { outcome: "failed", problem: `${thrown.message} ${thrown.hint}` };
  }
}

/** A rollback is opened whatever the gate says: people are being blocked, and someone must hear of it. */
async function refusalOf(
  observation: Observation,
  { action, plan }: RolloutChange,
): Promise<Handled | undefined> {
  const gate = action === "roll_back" ? undefined : await observation.rehearse(plan.edits);
  return gate && blocks(gate.status) ? { outcome: "refused", problem: gate.reason } : undefined;
}

async function ensureProposed(run: Run, change: RolloutChange, mayOpen: boolean): Promise<Handled> {
  const { repository, forge, branches, base, tip, observation } = run;
  const { plan, reason } = change;
  const branch = monitorBranchFor(change);
  const past = await branches.latestPullRequest(branch);
  const open = past?.state === "open";
  const known = past &&
    (open || past.state === "declined") && { pull_request: { number: past.number, url: past.url } };
  if (past?.state === "declined") return { outcome: "declined", ...known };
  const head = await forge.branchTip(branch);
  // What was pushed to a branch that has since been merged is safe on the default branch.
  const isSpent = head !== undefined && past?.state === "merged" && past.head === head;
  if (head !== undefined && !isSpent && !(await branches.isOwn(head)))
    return { outcome: "taken_over", ...known };
  if (!open && !mayOpen) return { outcome: "deferred" };
  const refusal = await refusalOf(observation, change);
  if (refusal) return refusal;

  // Only a change of meaning moves the branch, since a push dismisses GitHub's own reviews.
  const before = observation.snapshot.files;
  const after = withEdits(before, plan.edits);
  const current =
    head && open && (await gatherDigest(repository, { base: tip, head })) === changeDigest(before, after);
  if (run.dryRun && !open) return { outcome: "opened", ...known };
  if (run.dryRun) return { outcome: current ? "unchanged" : "updated", ...known };
  if (!current) {
    const message = `${plan.subject}\n\n${reason}\n${plan.body}`;
    const written = await branches.write({ branch, expected: head, parent: tip, before, after, message });
    if (written === undefined) return { outcome: "deferred", ...known };
  }
  const proposal = { head: branch, base, title: plan.subject, body: renderMonitorBody(change) };
  const { action, number, url } = await forge.ensurePullRequest(proposal);
  if (action === "created") return { outcome: "opened", pull_request: { number, url } };
  return { outcome: current ? action : "updated", pull_request: { number, url } };
}

async function withdrawAllBut(run: Run, wanted: readonly string[]): Promise<MonitorItem[]> {
  const { forge, branches, name } = run;
  const here = `${name.owner}/${name.repo}`.toLowerCase();
  const items: MonitorItem[] = [];
  for (const { number, url, head } of await forge.openPullRequests(run.base)) {
    const { branch, sha, repository } = head;
    if (!branch.startsWith(MONITOR_PREFIX) || repository?.toLowerCase() !== here || wanted.includes(branch))
      continue;
    if (run.observation.offersUnknown && branch.startsWith(MONITOR_PREFIX + SKILL_OFFER)) continue;
    const handled = await apart(async () => {
      const revived = (await branches.latestPullRequest(branch))?.revived;
      if (revived || !(await branches.isOwn(sha))) return { outcome: "taken_over" };
      if (!run.dryRun) await branches.withdraw({ number, branch, sha }, NOT_CALLED_FOR);
      return { outcome: "closed" };
    });
    const item = { subject: branch, reason: NOT_CALLED_FOR, branch, pull_request: { number, url } };
    items.push({ action: "withdraw", ...item, ...handled });
  }
  return items;
}
