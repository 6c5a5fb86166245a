/** How a commit reached the default branch: through a passing gate, or round it. */
import { groupBy } from "../base/collections.ts";
import { DAY_MS, dayOf, type Instant } from "../base/time.ts";
import { count, series } from "../base/words.ts";

/** A commit along the default branch's first parents that changed a governed file. */
export interface GovernedCommit {
  sha: string;
  /** The commit's own date, which whoever pushes may choose. */
  time: Instant;
  subject: string;
  /** As the commit says, which proves nothing. */
  author: string;
  paths: string[];
  /** It first added `.thymus/`, so there was no gate to pass. */
  adopts: boolean;
}

/** What the forge remembers of a merged pull request. */
export interface MergedPull {
  number: number;
  base: string;
  time: Instant;
  mergedBy: string | undefined;
  /**
   * The gate's last word before the merge. `unknown`: the forge could not show it. `from` names who gave it, if the
   * branch now requires another source.
   */
  check: { passes: boolean; title: string; from?: string } | "unknown" | undefined;
  /** The people whose approving review stood at the merge, whether or not it counted. */
  approving: string[];
}

/** A move of the default branch that no pull request made. */
export interface Push {
  before: string;
  after: string;
  time: Instant;
  by: string | undefined;
}

/** What the forge remembers of a default branch. */
export interface Remembered {
  /** By commit. One that the forge was not asked about, or does not know, is absent. */
  pulls: ReadonlyMap<string, readonly MergedPull[]>;
  /** By commit, for those that no pull request brought. */
  pushes: ReadonlyMap<string, Push>;
  rewrites: readonly Push[];
  /** Pushes of a merge that took the branch as its second parent, as `git pull` makes. They hide what came between. */
  detours: readonly Push[];
}

interface Passage {
  /** `adoption`: there was no gate yet. Undefined when it cannot be told. */
  gate: "passed" | "bypassed" | "adoption" | undefined;
  pull?: number;
  /** Undefined when the forge was not asked. */
  approvers?: string[];
  /** Who merged or pushed it. */
  by?: string;
  /** How it went round the gate. */
  why?: string;
  /** Who passed it, where that may not have been the gate. */
  passedBy?: string;
}

/** A governed commit, at the time when it reached the branch. */
export interface Arrival extends Omit<GovernedCommit, "adopts">, Passage {}

/** How far back `status` and `audit` look. The report has the rest. */
export const RECENT_DAYS = 30;

export interface RecentArrivals {
  /** Those of the recent days that had no passing gate. */
  unreviewed: readonly Arrival[];
  /** Those of the recent days whose pull request does not show whether it passed. */
  untold: readonly Arrival[];
  /** The whole history, oldest first. How the older ones arrived was not asked. */
  arrivals: readonly Arrival[];
}

/** GitHub deletes check runs after that. */
const CHECKS_KEPT_DAYS = 400;
const MOST_PATHS = 3;

/**
 * Works out when and how each commit arrived. The forge's time stands where it has one. Otherwise the commit's own
 * date does, held between its neighbours' times.
 */
export function arrivalsOf(
  commits: readonly GovernedCommit[],
  branch: string,
  remembered: Remembered | undefined,
  now: Instant,
): Arrival[] {
  const pullOf = (sha: string): MergedPull | undefined =>
    remembered?.pulls.get(sha)?.find(({ base }) => base === branch);
  const seenAt = (sha: string): Instant | undefined => (pullOf(sha) ?? remembered?.pushes.get(sha))?.time;
  const adopting = commits[0]?.adopts ? pullOf(commits[0].sha)?.number : undefined;
  let [earliest, latest] = [0, now];
  const ceilings = commits.toReversed().map(({ sha }) => (latest = Math.min(seenAt(sha) ?? latest, now)));
  return commits.map(({ sha, time, subject, author, paths, adopts }) => {
    // A date far ahead would drag every later commit with it.
    const own = time > now + DAY_MS ? earliest : time;
    earliest = Math.max(earliest, Math.min(seenAt(sha) ?? own, ceilings.pop() ?? now));
    const pull = pullOf(sha);
    let passage: Passage = { gate: undefined };
    if (pull) passage = passageBy(pull, now);
    else if (remembered?.pulls.has(sha)) passage = passageAround(remembered.pushes.get(sha), branch);
    const isFirst = adopts || (pull !== undefined && pull.number === adopting);
    return { sha, time: earliest, subject, author, paths, ...passage, ...(isFirst && { gate: "adoption" }) };
  });
}

function passageBy({ check, number, time, mergedBy: by, approving }: MergedPull, now: Instant): Passage {
  const merged = { pull: number, by, approvers: approving };
  if (check === "unknown" || (!check && now - time > CHECKS_KEPT_DAYS * DAY_MS))
    return { ...merged, gate: undefined };
  // It may have been the gate before a move between the Actions and the App, or only have used its name.
  if (check?.passes && check.from) return { ...merged, gate: undefined, passedBy: check.from };
  if (check?.passes)
    return { ...merged, gate: "passed", approvers: approversNamedIn(check.title) ?? approving };
  const state = check ? `while its gate said "${check.title}"` : "with no verdict from the gate.";
  return { ...merged, gate: "bypassed", why: `#${number} was merged${byWhom(by)} ${state}` };
}

function passageAround(push: Push | undefined, branch: string): Passage {
  const why = `It was pushed to ${branch}${byWhom(push?.by)} with no pull request.`;
  return { gate: "bypassed", approvers: [], by: push?.by, why };
}

const byWhom = (login: string | undefined): string => (login === undefined ? "" : ` by ${login}`);

/** Lists what reached the branch with no passing gate, oldest first. A force-push may have removed anything. */
export function unreviewedIn(
  arrivals: readonly Arrival[],
  branch: string,
  { rewrites }: Remembered,
): Arrival[] {
  const adopted = arrivals[0]?.time ?? Infinity;
  const forced = rewrites
    .filter(({ time }) => time >= adopted)
    .map(({ before, after, time, by }): Arrival => {
      const why = `${branch} was force-pushed${byWhom(by)}, so what it held at ${before.slice(0, 8)} may be lost.`;
      return {
        sha: after,
        time,
        subject: "",
        author: "",
        paths: [],
        gate: "bypassed",
        approvers: [],
        by,
        why,
      };
    });
  return [...arrivals.filter(({ gate }) => gate === "bypassed"), ...forced].sort((a, b) => a.time - b.time);
}

/** Finds the push that brought each commit. `line` is the branch along first parents, newest first. */
export function pushesByCommit(line: readonly string[], pushes: readonly Push[]): Map<string, Push> {
  const places = new Map(line.map((sha, place) => [sha, place]));
  const brought = new Map<string, Push>();
  for (const push of pushes.toSorted((a, b) => a.time - b.time)) {
    const from = places.get(push.after);
    if (from === undefined) continue;
    // Where the old tip is gone, the new one came with this push, unless the branch was only wound back to it.
    const moved = line.slice(from, places.get(push.before) ?? from + 1);
    for (const sha of moved) if (!brought.has(sha)) brought.set(sha, push);
  }
  return brought;
}

/** Reads whom the gate counted from the end of its title. Roles and teams change, so only it can say who did then. */
function approversNamedIn(title: string): string[] | undefined {
  const named = /approved by (@[\w-]+(?:(?:, | and )@[\w-]+)*)\.$/i.exec(title)?.[1];
  return named?.match(/(?<=@)[\w-]+/g) ?? undefined;
}

/** Picks the pushes that left the branch's old tip off its line of first parents. */
export function detoursIn(line: readonly string[], pushes: readonly Push[]): Push[] {
  const onLine = new Set(line);
  return pushes.filter(({ before, after }) => onLine.has(after) && !onLine.has(before));
}

/** Says which changes a detour has hidden. */
export function describeDetour({ before, after, time }: Push): string {
  return `The push of ${after.slice(0, 8)} on ${dayOf(time)} merged the branch, at ${before.slice(0, 8)}, into another line. What had landed since the two parted is shown as part of that push.`;
}

/** Says why it cannot be told whether these changes passed the gate. */
export function describeUntold(untold: readonly Arrival[]): string[] {
  return [...groupBy(untold, ({ passedBy = "" }) => passedBy)].map(([source, changes]) => {
    const [some, commits] = [
      count(changes.length, "change"),
      changes.map(({ sha }) => sha.slice(0, 8)).join(", "),
    ];
    return source === ""
      ? `GitHub no longer shows whether ${some} passed the gate: ${commits}.`
      : `${source} passed ${some}, but the branch now requires the check from another source: ${commits}.`;
  });
}

/** Says what an unreviewed change touched, and how it got in. Published, it names nobody and quotes no check. */
export function describeUnreviewed({ sha, time, paths, why = "" }: Arrival, publish = false): string {
  if (publish) why = paths.length > 0 ? "It had no passing gate." : "the branch was force-pushed.";
  const what =
    paths.length > 0
      ? `${sha.slice(0, 8)} changed ${describePaths(paths)} on ${dayOf(time)}.`
      : `On ${dayOf(time)},`;
  return `${what} ${why}`;
}

/** Names the first few of a commit's paths, and counts the rest. */
export function describePaths(paths: readonly string[]): string {
  const more = paths.length - MOST_PATHS;
  return series(more > 1 ? [...paths.slice(0, MOST_PATHS), `${more} other files`] : paths);
}
