import path from "node:path";
import type { Day, Instant } from "../../core/base/time.ts";
import { type Debut, debutsOf } from "../../core/changes/debuts.ts";
import { eventsOf } from "../../core/changes/story.ts";
import type { Evidence } from "../../core/evidence/evidence.ts";
import { evaluateTrial, readTrials, TRIALS_FOLDER } from "../../core/evidence/trial.ts";
import { changedPaths, type Files } from "../../core/records/files.ts";
import { ENFORCED_PATHS } from "../../core/records/layout.ts";
import type { StatusInput } from "../../core/status/controls.ts";
import { evaluateOverview } from "../../core/status/evaluate.ts";
import type { MachineStatus, Overview } from "../../core/status/overview.ts";
import { projectOf } from "../../git/remote.ts";
import { loadPageUrl } from "../../github/remote-url.ts";
import { findClone } from "../../machine/clone.ts";
import { loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { loadFreshness } from "../../machine/freshness.ts";
import { loadGaps } from "../../machine/in-force.ts";
import { loadTries } from "../../machine/sources.ts";
import { loadUndelivered } from "../../machine/undelivered.ts";
import {
  type DefaultBranch,
  loadDefaultBranch,
  loadEvidenceFor,
  loadPast,
  type BranchQuery,
} from "../history/default-branch.ts";
import { loadFollowers } from "../projects/load-followers.ts";
import { projectsInClone } from "../projects/project-reader.ts";
import { withCentral } from "../snapshots/follow-central.ts";
import { loadRecentArrivals } from "../history/arrivals.ts";
import { loadGoneFixFiles } from "../history/fix-files.ts";

export interface StatusRequest extends BranchQuery {
  now: Instant;
  /** It is for others to see, so it holds nothing that this machine has not shared. */
  publish: boolean;
}

export interface RepositoryStatus {
  overview: Overview;
  /** What the overview was made from. */
  input: StatusInput;
  /** The repository's page. Only a status to publish has it. */
  url: string | undefined;
  /** Null when the clone is not enrolled. */
  machine: MachineStatus | null;
}

const MOST_REVISIONS = 1_000;

export async function loadStatus(request: StatusRequest): Promise<RepositoryStatus> {
  const { env, now } = request;
  const merged = await loadDefaultBranch(request);
  const { root, repository, remote, branch, commit } = merged;
  const snapshot = withCentral(merged.snapshot, root, env, now);
  const { revisions, lacking } = await loadPast(request, merged, MOST_REVISIONS);
  const events = eventsOf(revisions, snapshot.config.rollback.window_days);
  const debuts = merged.isShallow ? [] : debutsOf(snapshot, revisions, events);
  const { evidence, notices } = await loadCounts(request, merged, debuts);
  if (lacking) notices.push(lacking);
  else if (revisions[0]?.before.size)
    notices.push(`Stories go back ${MOST_REVISIONS} revisions, and no further.`);
  const trialDays = await loadTrialDays(merged, evidence);
  const goneFiles = await loadGoneFixFiles(repository, commit, snapshot);
  const project = snapshot.config.project ?? (remote ? projectOf(remote.url) : path.basename(root));
  const input = {
    snapshot,
    revisions,
    events,
    evidence,
    trialDays,
    goneFiles,
    followers: await loadFollowers(snapshot.config, projectsInClone(root, env, !request.offline)),
    reports: evidence.reports,
    recent: await loadRecentArrivals(request, merged),
    now,
    publish: request.publish,
  };
  const overview = evaluateOverview(input, {
    project,
    branch,
    commit,
    notices: [...merged.notices, ...notices],
  });
  const url = request.publish && remote ? await loadPageUrl(root, remote.url, env) : undefined;
  return { overview, input, url, machine: await loadMachine(request, merged) };
}

/** What the gate would see. Only where nobody has shared anything do this machine's own counts stand in. */
async function loadCounts(
  request: StatusRequest,
  merged: DefaultBranch,
  debuts: readonly Debut[],
): ReturnType<typeof loadEvidenceFor> {
  const shared = await loadEvidenceFor(request, merged, { unpushed: false, debuts });
  if (request.publish || shared.evidence.rows.length > 0) return shared;
  const { evidence } = await loadEvidenceFor({ ...request, offline: true }, merged, { unpushed: true });
  if (evidence.rows.length === 0) return shared;
  const notice = 'These counts are this machine\'s alone. The gate sees them after "thymus sync --share".';
  return { evidence, notices: [...shared.notices, notice] };
}

async function loadTrialDays(
  { repository, snapshot }: DefaultBranch,
  { commit }: Evidence,
): Promise<Map<string, Day[]>> {
  const trials = commit === undefined ? [] : readTrials(await repository.readFiles(commit, [TRIALS_FOLDER]));
  const passed = trials.filter(
    (trial) => evaluateTrial(trial, snapshot.config.canary.confidence).status === "pass",
  );
  const days = new Map<string, Day[]>();
  for (const { fix, date } of passed) {
    if ("content_hash" in fix) days.set(fix.content_hash, [...(days.get(fix.content_hash) ?? []), date]);
  }
  return days;
}

async function loadMachine(
  { env, now }: StatusRequest,
  { root, repository, commit }: DefaultBranch,
): Promise<MachineStatus | null> {
  const clone = findClone(env, root);
  if (!clone) return null;
  const copy = loadCompiledCopy(clone);
  const { fetched, error } = loadFreshness(clone);
  const gaps = copy ? loadGaps(clone, copy, now) : [];
  const failure = gaps.some(({ kind }) => kind === "stale") ? undefined : error;
  // A newer commit matters only if it changed the config or a control.
  const held = copy?.commit && (await repository.resolve(copy.commit));
  const enforcedAt = (at: string): Promise<Files> => repository.readFiles(at, ENFORCED_PATHS);
  return {
    commit: copy?.commit ?? null,
    current: held ? changedPaths(await enforcedAt(held), await enforcedAt(commit)).length === 0 : false,
    fetched_at: fetched === undefined ? null : new Date(fetched).toISOString(),
    notices: [...(failure ? [failure] : []), ...gaps.map(({ text }) => text)],
    tries: loadTries(clone, now).map(({ id, expires }) => ({
      policy: id,
      expires_at: new Date(expires).toISOString(),
    })),
    undelivered: loadUndelivered(clone, env),
  };
}
