import { DAY_MS, type Instant } from "../core/base/time.ts";
import { changesBetween, newlyNamedControls, type ControlChange } from "../core/changes/changes.ts";
import { sameStanding, stateIn, stateOf, versionsOf } from "../core/changes/control-state.ts";
import type { ControlHistory, History, PastChange } from "../core/changes/history.ts";
import { rollbackCandidates } from "../core/changes/rollback.ts";
import { evaluateUndoing, withinWindow } from "../core/changes/undoing.ts";
import { ROOT, type Files } from "../core/records/files.ts";
import type { Snapshot } from "../core/records/snapshot.ts";
import type { Commit, Repository } from "../git/repository.ts";

/** A control that went back and forth more often than this is judged as a proposal. */
const MAX_COMMITS = 30;

export interface Past {
  repository: Repository;
  /** The base's tip. */
  tip: string;
  /** The governed files of a commit. */
  filesAt(commit: string): Promise<Files>;
  now: Instant;
}

/** Reads no further than it must: most changes need no history at all. */
export async function gatherHistory(past: Past, base: Snapshot, head: Snapshot): Promise<History> {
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
    const commits = await past.repository.log(past.tip, pathOf(ref), { limit: 1 });
    if (commits.length > 0) formerControls.push(ref);
  }
  return { controls, formerControls };
}

async function gatherControlHistory(
  past: Past,
  change: ControlChange,
  windowDays: number,
): Promise<ControlHistory> {
  const changes: PastChange[] = [];
  const commits = await commitsOf(past, change, windowDays);
  let landed: Files | undefined;
  let state = change.before;
  for (const { sha, time } of commits.slice(0, MAX_COMMITS)) {
    if (!withinWindow(time, changes.at(-1)?.time ?? past.now, windowDays))
      return { changes, landed, complete: true };
    const parent = await past.repository.firstParent(sha);
    const before: Files = parent === undefined ? new Map() : await past.filesAt(parent);
    const earlier = stateIn(before, change.ref);
    // A new test or comment is no change to roll back, and does not reopen the window.
    if (sameStanding(earlier, state)) continue;
    state = earlier;
    changes.push({ sha, time, before });
    const { is } = evaluateUndoing(change, { changes, complete: false }, past.now, windowDays);
    if (is !== "no") landed ??= await past.filesAt(sha);
    if (is !== "undecided") return { changes, landed, complete: false };
  }
  return { changes, landed, complete: commits.length < MAX_COMMITS };
}

/** The commits that touched the control or its next version, newest first. */
async function commitsOf(
  { repository, tip, now }: Past,
  change: ControlChange,
  windowDays: number,
): Promise<Commit[]> {
  const known = [...versionsOf(change.before), ...versionsOf(change.after)];
  // Far enough back for a rollback, its undoing and the change that it undid, each a whole window apart.
  const since = now - 4 * (windowDays + 1) * DAY_MS;
  const [live = [], next = []] = await Promise.all(
    [change.ref, `${change.ref}.next`].map((key) => {
      const policy = known.find((control) => control.key === key && control.kind === "policy");
      return repository.log(tip, policy?.path ?? pathOf(key), { since, limit: MAX_COMMITS });
    }),
  );

  const merged: Commit[] = [];
  while (live[0] && next[0]) {
    const [a, b] = [live[0], next[0]];
    // Commit times count whole seconds, so ancestry settles a tie.
    const liveIsNewer =
      a.sha === b.sha ||
      (a.time === b.time ? (await repository.mergeBase(a.sha, b.sha)) === b.sha : a.time > b.time);
    merged.push(liveIsNewer ? a : b);
    if (liveIsNewer) live.shift();
    if (!liveIsNewer || a.sha === b.sha) next.shift();
  }
  return [...merged, ...live, ...next];
}

function pathOf(key: string): string {
  return key.startsWith("policies/") ? `${ROOT}/${key}.yaml` : `${ROOT}/${key}`;
}
