/** Who must approve a change: the rows of the table that apply to it. Everything here comes from the base. */
import { groupBy, unique } from "../../base/collections.ts";
import { asObject } from "../../base/json.ts";
import { addDays, dayOf, type Instant } from "../../base/time.ts";
import { newBehaviour, type Changes, type ControlChange } from "../../changes/changes.ts";
import { sameStanding, versionsOf } from "../../records/control-state.ts";
import { endsSooner, reachRank } from "../../changes/coverage.ts";
import { droppedTests, onlyShortens } from "../../changes/loosening.ts";
import { canaryWaiverOf } from "../../changes/waiver.ts";
import { reach, type Reach } from "../../records/fields.ts";
import { EXCEPTIONS_FOLDER, PAUSE_PATHS } from "../../records/layout.ts";
import type { Snapshot } from "../../records/snapshot.ts";
import { codeownersOf, ownersOf } from "../codeowners.ts";
import { resolveNames } from "./people.ts";

export interface Seat {
  role: "maintainer" | "security owner" | "owner" | "named reviewer" | "person on call";
  /** Any one of these may fill it: resolved logins and teams. */
  names: string[];
  /** Who takes their place when none of them can approve. */
  deputies?: string[];
  /** An administrator of the repository may fill it too. */
  administrators?: true;
}

/** Each seat takes a different person. One person may serve in several requirements. */
export interface Requirement {
  seats: Seat[];
  /** What calls for it. */
  subjects: string[];
  /** Whose place its deputies take, and why. */
  instead?: string;
}

export interface Tiering {
  base: Snapshot;
  changes: Changes;
  rollback: boolean;
  loosens: boolean;
  /** Lower-case logins of those who wrote the change, and so cannot approve it. */
  authors: readonly string[];
  now: Instant;
}

/** The longest that a control may last on its owner's word alone. */
const MAX_TASK_DAYS = 30;

/** The kinds of file that take a maintainer and a security owner, and that no rollback may touch. */
export const TOP_TIER = ["config", "codeowners", "automation"];

export function requirementsOf(tiering: Tiering): Requirement[] {
  const { base, changes } = tiering;
  const seats = seatsOf(base);
  const rows: { subject: string; seats: Seat[] }[] = [];
  const require = (subject: string, ...needed: Seat[]): void => void rows.push({ subject, seats: needed });

  const moved = changes.controls.filter(
    (change) => !sameStanding(change.before, change.after) || (!tiering.rollback && weakensGuard(change)),
  );
  for (const change of moved) {
    const widest = widestReach(change);
    const wide = widest === "global" || widest === "cross_user";
    const excess = widest === "task" ? excessOfTask(change, tiering) : undefined;
    const subject = tiering.rollback
      ? `the rollback of ${change.ref}`
      : `${change.ref} (${excess ? `task, but ${excess}` : widest})`;
    // A next version replaces the live one in its cohort, so the live one's owner has a say whatever the file is called.
    const paths = tiering.rollback
      ? change.paths
      : unique([...change.paths, change.before.live?.path ?? []].flat());
    for (const path of paths) {
      if (tiering.rollback) require(subject, wide ? seats.security : seats.maintainer(path));
      else if (widest === "cross_user")
        require(subject, seats.maintainer(path), seats.security, seats.security);
      else if (widest === "global") require(subject, seats.maintainer(path), seats.security);
      else if (widest === "project" || excess) require(subject, seats.codeowner(path));
      else {
        for (const owner of taskOwners(change, base)) {
          // An author never counts, so an owner's own proposal goes to a maintainer.
          const seat: Seat = { role: "owner", names: [owner], deputies: seats.maintainer(path).names };
          require(subject, tiering.authors.includes(owner) ? seats.maintainer(path) : seat);
        }
      }
    }
    if (tiering.rollback) continue;
    const { live } = change.after;
    if (live && canaryWaiverOf(change) !== undefined)
      require(`the waived canary of ${change.ref}`, seats.maintainer(live.path), seats.security);
    for (const name of namedReviewers(change, base)) {
      require(`reviewed_by in ${change.ref}`, { role: "named reviewer", names: [name] });
    }
  }

  if (!tiering.rollback) {
    const covered = new Set(moved.flatMap(({ paths }) => paths));
    const grants = changes.exceptions.filter((change) => !onlyShortens(change)).flatMap(({ paths }) => paths);
    for (const { path, kind } of changes.files.filter(({ path }) => !covered.has(path))) {
      if (TOP_TIER.includes(kind) || grants.includes(path))
        require(path, seats.maintainer(path), seats.security);
      else require(path, seats.maintainer(path));
    }
    if (tiering.loosens) require("what may loosen", seats.security);
  }

  return [...groupBy(rows, (row) => JSON.stringify(row.seats)).values()].map((group) => ({
    seats: group[0]?.seats ?? [],
    subjects: unique(group.map(({ subject }) => subject)),
  }));
}

/** Tells whether a change is to config and CODEOWNERS alone, which is how roles that nobody can fill are fixed. */
export function changesOnlyRoles({ files }: Changes): boolean {
  return files.every(({ kind }) => kind === "config" || kind === "codeowners");
}

export function topTierSeats(snapshot: Snapshot, path: string): Seat[] {
  const seats = seatsOf(snapshot);
  return [seats.maintainer(path), seats.security];
}

/** The control acts as before, but loses a test or moves to a path that may have another owner. */
function weakensGuard(change: ControlChange): boolean {
  const pathsOf = (state: ControlChange["before"]): string =>
    versionsOf(state)
      .map(({ path }) => path)
      .join();
  return droppedTests(change).length > 0 || pathsOf(change.before) !== pathsOf(change.after);
}

/** The wider of a control's reach in the base and in the head. One that cannot be read counts as `global`. */
function widestReach({ before, after }: ControlChange): Reach {
  const reaches = [before, after].flatMap((state) => [
    ...versionsOf(state).map(({ record }) => record.reach),
    ...state.unreadable.map(({ raw }) =>
      reach.catch("global").parse(asObject(raw) && (asObject(raw)?.reach ?? "project")),
    ),
  ]);
  return reaches.reduce(
    (a, b) => (reachRank(b) > reachRank(a) ? b : a),
    ownersKnown(before, after) ? "task" : "project",
  );
}

/** Says how a task control goes beyond its owner's own affair. `reach` is only the author's word, and limits nothing. */
function excessOfTask(
  { before, after }: ControlChange,
  { base: { config }, now }: Tiering,
): string | undefined {
  const records = [...versionsOf(before), ...versionsOf(after)].map(({ record }) => record);
  const reachesOthers = records.some(({ owner = "", rollout }) => {
    const [login = "", ...others] = resolveNames([owner, ...(rollout.scope?.users ?? ["*"])], config);
    // A scope's names are globs.
    return others.length > 0 || !/^[\w-]+$/.test(login);
  });
  if (reachesOthers) return "rollout.scope.users is not its owner alone";
  const latest = addDays(dayOf(now), MAX_TASK_DAYS);
  const outlasts = records.some(({ expires_at }) => endsSooner(expires_at, latest));
  return outlasts ? `it does not expire within ${MAX_TASK_DAYS} days` : undefined;
}

function ownersKnown(...states: ControlChange["before"][]): boolean {
  return states.every(
    (state) =>
      state.unreadable.length === 0 && versionsOf(state).every(({ record }) => record.owner !== undefined),
  );
}

function seatsOf({ files, config }: Snapshot): {
  security: Seat;
  /** A code owner of the file, or anyone whom config names as a maintainer. */
  maintainer(path: string): Seat;
  /** A code owner of the file. Config's maintainers stand in only where it has none who can approve. */
  codeowner(path: string): Seat;
} {
  const codeowners = codeownersOf(files);
  const seat = (role: Seat["role"], names: string[]): Seat => ({
    role,
    names: resolveNames(names, config).sort(),
  });
  return {
    security: seat("security owner", config.roles.security),
    maintainer(path) {
      // Owning the pauses, as those on call do, makes nobody a maintainer.
      const owned = path.startsWith(PAUSE_PATHS)
        ? `${EXCEPTIONS_FOLDER}/${path.slice(PAUSE_PATHS.length)}`
        : path;
      return seat("maintainer", [...ownersOf(codeowners, owned), ...config.roles.maintainers]);
    },
    codeowner(path) {
      const owners = ownersOf(codeowners, path);
      const maintainers = seat("maintainer", config.roles.maintainers);
      return owners.length > 0 ? { ...seat("maintainer", owners), deputies: maintainers.names } : maintainers;
    },
  };
}

/** Returns the owners of a task control. When the owner changes, both approve. */
export function taskOwners({ before, after }: ControlChange, { config }: Snapshot): string[] {
  const owners = [...versionsOf(before), ...versionsOf(after)].flatMap(({ record }) => record.owner ?? []);
  return resolveNames(owners, config);
}

/** Everyone whom a skill credits with reviewing this content. */
function namedReviewers(change: ControlChange, { config }: Snapshot): string[] {
  const names = newBehaviour(change).flatMap((control) =>
    control.kind === "skill" ? control.record.reviewed_by : [],
  );
  return resolveNames(names, config);
}
