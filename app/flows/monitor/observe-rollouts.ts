/** Reads what the monitor decides by, and decides. It writes nothing. */
import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { debutsOf } from "../../core/changes/debuts.ts";
import { eventsOf } from "../../core/changes/story.ts";
import {
  type RolloutChange,
  type RolloutAction,
  evaluateRollouts,
  type Observed,
} from "../../core/rollout/decisions.ts";
import { planRestoration, revertedIncidents } from "../../core/rollout/restoration.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import type { Evidence } from "../../core/evidence/evidence.ts";
import { screenDays } from "../../core/evidence/impossible.ts";
import { type Edits, ROOT } from "../../core/records/files.ts";
import { classifyPath } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Central, Snapshot } from "../../core/records/snapshot.ts";
import type { Repository } from "../../git/repository.ts";
import { rehearse } from "../gate/rehearse.ts";
import { loadGoneFixFiles } from "../history/fix-files.ts";
import { HISTORY_PATHS, loadRevisions, STORY_PATHS } from "../history/load-revisions.ts";
import { loadFollowers } from "../projects/load-followers.ts";
import { observeOffers } from "./observe-offers.ts";
import { withProjects } from "../evidence/project-evidence.ts";
import type { ProjectReader } from "../projects/project-reader.ts";

export interface Watched {
  repository: Repository;
  /** The default branch's commit. */
  tip: string;
  loadEvidence(): Promise<Evidence>;
  projects: ProjectReader;
  /** Finds the layer that the config's `extends` names. */
  loadCentral(snapshot: Snapshot): Central | undefined | Promise<Central | undefined>;
  now: Instant;
}

export interface Observation {
  snapshot: Snapshot;
  decisions: RolloutAction[];
  warnings: string[];
  /** The central repository could not be read, so nothing is known of the skills that it offers. */
  offersUnknown: boolean;
  /** The gate's verdict on edits that are not committed yet. */
  rehearse(edits: Edits): Promise<GateResult>;
}

/** Each costs a few requests to GitHub. */
const MAX_REVISIONS = 100;

/** The records that rollouts are decided by. The corpus, which is large, is not among them. */
const RECORD_PATHS = [...HISTORY_PATHS, `${ROOT}/constraints`, `${ROOT}/traces`];

/** Decides what each rollout calls for. Returns undefined when the repository does not use thymus. */
export async function observeRollouts(watched: Watched): Promise<Observation | undefined> {
  const { repository, tip, now } = watched;
  const snapshot = parseSnapshot(await repository.readFiles(tip, RECORD_PATHS));
  if (!snapshot.present) return undefined;
  const faults = errorsOf(snapshot.diagnostics).filter(({ file }) => classifyPath(file).kind === "config");
  if (faults.length > 0) {
    const hint = "Fix it: without it the monitor would judge by limits that you did not set.";
    throw new ThymusError("The default branch's config cannot be read.", hint, { diagnostics: faults });
  }

  const windowDays = snapshot.config.rollback.window_days;
  const since = now - 2 * (windowDays + 1) * DAY_MS;
  const revisions = await loadRevisions(repository, tip, { since, limit: MAX_REVISIONS, paths: STORY_PATHS });
  const isCut = (await repository.log(tip, ROOT, { since, limit: MAX_REVISIONS + 1 })).length > MAX_REVISIONS;
  const events = eventsOf(revisions, windowDays);
  const isShallow = revisions[0] && (await repository.isCutOff?.(revisions[0].sha));
  const counted = await withProjects(await watched.loadEvidence(), snapshot, watched.projects);
  const evidence = screenDays(counted, now, isShallow ? [] : debutsOf(snapshot, revisions, events));
  const goneFiles = await loadGoneFixFiles(repository, tip, snapshot);
  const observed = { snapshot, revisions, events, evidence, goneFiles, now };
  const offers = await observeOffers(watched, snapshot);
  const left = (await loadFollowers(snapshot.config, watched.projects)).filter(
    ({ standing }) => standing === "left",
  );
  return {
    snapshot,
    decisions: [
      ...evaluateRollouts(observed),
      ...(await restorations(repository, observed)),
      ...offers.changes,
    ],
    offersUnknown: offers.unknown,
    warnings: [
      ...(isCut
        ? [`Only the last ${MAX_REVISIONS} changes were read, so an older revert or rollback is not seen.`]
        : []),
      ...snapshot.unreadable.map(({ path }) => `${path} cannot be read, so its control is not watched.`),
      ...evidence.diagnostics.map(({ file, message }) => `Evidence ${file}: ${message}`),
      ...left.map(({ project, reason }) => `${project} does not follow this repository. ${reason}`),
      ...offers.warnings,
    ],
    rehearse: (edits) => rehearse({ ...watched, evidence, central: offers.central }, edits),
  };
}

async function restorations(
  repository: Repository,
  { snapshot, events }: Observed,
): Promise<RolloutChange[]> {
  const changes: RolloutChange[] = [];
  for (const { id, commit: sha, time } of revertedIncidents(events, snapshot)) {
    const parent = await repository.firstParent(sha);
    const before = parent && (await repository.readFiles(parent, RECORD_PATHS));
    const plan = before && planRestoration(snapshot, id, { sha, time, before });
    const reason = "The failure happened, and now has no fix.";
    if (plan) changes.push({ action: "restore", subject: id, reason, occasion: sha, plan });
  }
  return changes;
}
