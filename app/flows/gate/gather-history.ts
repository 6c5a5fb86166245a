import { addDays, DAY_MS, dayOf, type Instant } from "../../core/base/time.ts";
import { changesBetween, newlyNamedControls, type ControlChange } from "../../core/changes/changes.ts";
import { kindOfKey, nextKeyOf } from "../../core/records/control-key.ts";
import { sameStanding, stateIn, stateOf, versionsOf } from "../../core/records/control-state.ts";
import type { ControlHistory, BranchHistory, PastChange } from "../../core/changes/history.ts";
import type { Debut } from "../../core/changes/debuts.ts";
import { rollbackCandidates } from "../../core/changes/rollback.ts";
import { evaluateUndoing, historyDays, withinWindow } from "../../core/changes/undoing.ts";
import { ROOT, type Files } from "../../core/records/files.ts";
import type { Control, Snapshot } from "../../core/records/snapshot.ts";
import type { Commit, Repository } from "../../git/repository.ts";
import { landingsOf, type Landing } from "../history/landings.ts";
import { onCallFor } from "../../core/gate/approvals/on-call.ts";
import { gatherPauses } from "./gather-pauses.ts";

/** A control that went back and forth more often than this is judged as a proposal. */
const MAX_COMMITS = 30;

/** The subjects that GitHub gives the merge of a pull request, whose first parent is always the base. */
const MERGED_BY_GITHUB = /^Merge pull request #\d+ from |\(#\d+\)$/;

export interface Past {
  repository: Repository;
  /** The base's tip. */
  tip: string;
  /** The governed files of a commit. */
  filesAt(commit: string): Promise<Files>;
  now: Instant;
}

/** Reads as much of the branch's history as the change needs. Most changes need none. */
export async function gatherHistory(past: Past, base: Snapshot, head: Snapshot): Promise<BranchHistory> {
  const changes = changesBetween(base, head);
  const windowDays = base.config.rollback.window_days;
  const controls = new Map<string, ControlHistory>();
  for (const change of rollbackCandidates(changes)) {
    const history = await gatherControlHistory(past, change, windowDays);
    controls.set(change.ref, history);
    if (!("undoes" in evaluateUndoing(change, history, past.now, windowDays))) break;
  }

  const formerControls: string[] = [];
  for (const ref of newlyNamedControls(changes)) {
    if ([base, head].some((snapshot) => versionsOf(stateOf(snapshot, ref)).length > 0)) continue;
    if ((await logsOf(past, pathsOf(ref), { limit: 1 })).length > 0) formerControls.push(ref);
  }
  return {
    controls,
    formerControls,
    ...(onCallFor(base, changes).length > 0 && {
      pauses: await gatherPauses(past.repository, past.tip, past.now),
    }),
  };
}

async function gatherControlHistory(
  past: Past,
  change: ControlChange,
  windowDays: number,
): Promise<ControlHistory> {
  const changes: PastChange[] = [];
  const { landings, whole } = await gatherLandings(past, change.ref, windowDays);
  let landed: Files | undefined;
  let state = change.before;
  for (const landing of landings.slice(0, MAX_COMMITS)) {
    const { sha, time, commits } = landing;
    if (!withinWindow(time, changes.at(-1)?.time ?? past.now, windowDays))
      return { changes, landed, complete: true };
    const parent = await past.repository.firstParent(commits[0]);
    if (parent === undefined && (await past.repository.isCutOff?.(commits[0])))
      return { changes, landed, complete: false, obscured: "shallow" };
    const before: Files = parent === undefined ? new Map() : await past.filesAt(parent);
    const earlier = stateIn(before, change.ref);
    // A new test or comment is no change to roll back, and does not reopen the window.
    if (sameStanding(earlier, state)) continue;
    if (parent !== undefined && (await bringsOldCommits(past, landing, parent, change.ref, windowDays)))
      return { changes, landed, complete: true, obscured: "merge" };
    state = earlier;
    changes.push({ sha, time, before });
    const { is } = evaluateUndoing(change, { changes, complete: false }, past.now, windowDays);
    if (is !== "no") landed ??= await past.filesAt(sha);
    if (is !== "undecided") return { changes, landed, complete: false };
  }
  return { changes, landed, complete: whole };
}

/**
 * Tells whether a merge brought in commits to the control from before the window. Whoever merges the branch into their
 * own and pushes that makes its past the second parent, and all that it held then looks new along first parents.
 */
async function bringsOldCommits(
  { repository, now }: Past,
  { sha, time, merges, subject }: Landing,
  parent: string,
  ref: string,
  windowDays: number,
): Promise<boolean> {
  if (!merges || MERGED_BY_GITHUB.test(subject) || !withinWindow(time, now, windowDays)) return false;
  const opened = Date.parse(addDays(dayOf(now), -windowDays));
  for (const path of [ref, nextKeyOf(ref)].flatMap(pathsOf)) {
    const old = await repository.lastChange(sha, path, opened - 1);
    if (old !== undefined && (await repository.mergeBase(old, parent)) !== old) return true;
  }
  return false;
}

/** What landed on the control or its next version, newest first. */
async function gatherLandings(
  past: Past,
  ref: string,
  windowDays: number,
): Promise<{ landings: Landing[]; whole: boolean }> {
  const since = past.now - historyDays(windowDays) * DAY_MS;
  const logs = await logsOf(past, [ref, nextKeyOf(ref)].flatMap(pathsOf), { since, limit: MAX_COMMITS });
  const own = logs.flat();
  // The whole folder's log puts several paths' commits in order, and shows what else a rebase brought.
  const needsFolder = logs.length > 1 || own.some(({ rebased }) => rebased);
  const all = needsFolder ? await past.repository.log(past.tip, ROOT, { since }) : own;
  return {
    landings: landingsOf(all).filter(({ commits }) => own.some(({ sha }) => commits.includes(sha))),
    whole: own.length < MAX_COMMITS,
  };
}

/** Finds when a version was first merged, if that was after `since`. Only the control's own commits are read. */
export async function gatherDebut(
  past: Pick<Past, "repository" | "tip">,
  { ref, hash }: Pick<Control, "ref" | "hash">,
  since: Instant,
): Promise<Debut | undefined> {
  const paths = [ref, nextKeyOf(ref)].flatMap(pathsOf);
  const commits = (await logsOf(past, paths, { since }))
    .flat()
    .reverse()
    .sort((a, b) => a.time - b.time);
  const hasIt = async (commit: string | undefined): Promise<boolean> =>
    commit !== undefined &&
    versionsOf(stateIn(await past.repository.readFiles(commit, paths), ref)).some(
      (each) => each.hash === hash,
    );
  for (const { sha, time } of commits) {
    if ((await past.repository.isCutOff?.(sha)) || (await hasIt(await past.repository.firstParent(sha))))
      return undefined;
    if (await hasIt(sha)) return { ref, hash, time };
  }
  return undefined;
}

/** Those that are not empty. */
async function logsOf(
  { repository, tip }: Pick<Past, "repository" | "tip">,
  paths: string[],
  options: Parameters<Repository["log"]>[2],
): Promise<Commit[][]> {
  const logs = await Promise.all(paths.map((path) => repository.log(tip, path, options)));
  return logs.filter((log) => log.length > 0);
}

/** A policy may have had either extension, whichever it has now. */
function pathsOf(key: string): string[] {
  const path = `${ROOT}/${key}`;
  return kindOfKey(key) === "policy" ? [`${path}.yaml`, `${path}.yml`] : [path];
}
