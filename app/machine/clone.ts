import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { ThymusError } from "../core/base/errors.ts";
import { checkoutsAround, configOf, inodeOf, markedIds, wasEnrolled, type Checkout } from "./checkout.ts";
import {
  listFolder,
  loadStored,
  readText,
  saveStored,
  type Stored,
  writeAtomically,
} from "./private-files.ts";
import { fileKey, stateFolder } from "./state.ts";

/** A checkout of a clone, and where this machine keeps what it knows of that clone. */
export interface Clone extends Checkout {
  /** The state folder. */
  state: string;
  /** The clone's own folder in it, which is named by its id. */
  folder: string;
  /** Its state still names the place where it was, until `followClone` has run. */
  moved?: true;
}

/** What a person pinned by running `install`. Nothing in the clone can change it. */
export interface Enrolment extends Stored, Checkout {
  /** Absent when the clone had no remote: the local branch is then adopted, by `sync` alone. */
  url?: string;
  branch: string;
  /** The clone's own settings for reaching the remote, such as a credential helper. */
  transport: [key: string, value: string][];
  /** `owner/name` of the remote, for scopes. */
  project?: string;
  /** The names that the person goes by, for scopes. */
  users: string[];
  /** Minutes between background fetches, if the person chose them. */
  fetchEvery?: number;
  /** The trusted owner for whose sake it was enrolled, until a person runs `install` in it. */
  byTrust?: string;
  /** Of the Git folder. Release 0.1 stored none, and gave the clone no id. */
  inode?: string;
}

const enrolmentFile = (folder: string): string => path.join(folder, "enrolment.json");

/** The private copy of the default branch, and its one ref. */
export const mirrorOf = (clone: Clone): string => path.join(clone.folder, "mirror.git");
export const MERGED_REF = "refs/heads/merged";

export const idOf = (clone: Clone): string => path.basename(clone.folder);

const folderOf = (state: string, id: string): string => path.join(state, "clones", id);

/** An id begins as the key of the clone's path. Where the two differ, this file holds the id that is at a path. */
const placeFile = (state: string, gitDir: string): string => path.join(state, "places", fileKey(gitDir));

/** Finds which clone a checkout belongs to, wherever that was enrolled. One that is not enrolled gets a free id. */
export function cloneAt(state: string, checkout: Checkout): Clone {
  const { root, gitDir } = checkout;
  const withId = (id: string): Clone => ({ root, gitDir, state, folder: folderOf(state, id) });
  const marked = markedIds(gitDir).map(withId);
  const settled = marked.find((clone) => {
    const pinned = findEnrolment(clone);
    return pinned ? pinned.gitDir === gitDir : isEnrolled(clone);
  });
  if (settled) return settled;

  // The folder goes before the id: an agent can write that, and must not choose its own policy.
  const placed = lastAt(state, checkout);
  const pinned = findEnrolment(placed);
  const inode = inodeOf(gitDir);
  if (pinned?.gitDir === gitDir && pinned.inode === inode) return placed;
  const moved = marked.find((clone) => wasEnrolled(checkout) && hasLeft(clone, inode));
  if (moved) return { ...moved, moved: true };
  const isItsOwn = !pinned || (pinned.gitDir === gitDir && (inode === undefined || standsInFor(pinned)));
  return isItsOwn ? placed : withId(fileKey(`${gitDir} ${inode}`));
}

function lastAt(state: string, { root, gitDir }: Checkout): Clone {
  const id = readText(placeFile(state, gitDir)) ?? fileKey(gitDir);
  return { root, gitDir, state, folder: folderOf(state, id) };
}

/** Tells a clone that has moved from a copy of one, whose original is still in its place. */
function hasLeft(clone: Clone, inode: string | undefined): boolean {
  const pinned = findEnrolment(clone);
  return pinned !== undefined && (pinned.inode === inode || !markedIds(pinned.gitDir).includes(idOf(clone)));
}

/** What is now at an enrolment's path stands in for it if it is a new clone of the same remote, or 0.1 marked it. */
function standsInFor(pinned: Enrolment): boolean {
  if (pinned.inode === undefined && wasEnrolled(pinned)) return true;
  return pinned.url !== undefined && configOf(pinned.gitDir).includes(`url = ${pinned.url}\n`);
}

/**
 * Finds the enrolled clone in which a session began, whatever has become of its Git folder since. Returns undefined
 * when the clone has moved, since the session's workspace is then no more.
 */
export function cloneOfSession(state: string, began: Checkout, cwd: string | undefined): Clone | undefined {
  const clone = cloneAt(state, began);
  if (!isEnrolled(clone)) {
    const former = lastAt(state, began);
    return findEnrolment(former)?.gitDir === began.gitDir ? former : undefined;
  }
  if (cwd === undefined || existsSync(began.gitDir)) return clone;
  return enrolledAround(state, cwd)?.folder === clone.folder ? undefined : clone;
}

/** Tells whether a clone is enrolled. A damaged enrolment still counts: the hook must not fall silent over it. */
export function isEnrolled(clone: Clone): boolean {
  return existsSync(enrolmentFile(clone.folder));
}

export function enrolledAround(state: string, cwd: string): Clone | undefined {
  return checkoutsAround(cwd)
    .map((checkout) => cloneAt(state, checkout))
    .find(isEnrolled);
}

/** Finds the enrolled clone that holds a folder, if there is one. */
export function findClone(env: NodeJS.ProcessEnv, cwd: string): Clone | undefined {
  return enrolledAround(stateFolder(env), cwd);
}

export function requireClone(env: NodeJS.ProcessEnv, cwd: string): Clone {
  const clone = findClone(env, cwd);
  if (clone) return clone;
  throw new ThymusError(
    "This folder is not in an enrolled clone.",
    'Run "thymus install" in the repository.',
  );
}

/** Lists every clone that has state, at the place where it was last seen. */
export function recordedClones(state: string): Clone[] {
  return listFolder(path.join(state, "clones")).flatMap((id) => {
    const folder = folderOf(state, id);
    const pinned = loadStored<Enrolment>(enrolmentFile(folder));
    return pinned ? [{ root: pinned.root, gitDir: pinned.gitDir, state, folder }] : [];
  });
}

/** Tells whether another repository has taken a recorded clone's place. */
export function isSupplanted(clone: Clone): boolean {
  return cloneAt(clone.state, clone).folder !== clone.folder;
}

export function enrolledClones(state: string): Clone[] {
  return recordedClones(state).filter((clone) => !isSupplanted(clone));
}

export function findEnrolment(clone: Clone): Enrolment | undefined {
  return loadStored<Enrolment>(enrolmentFile(clone.folder));
}

export function loadEnrolment(clone: Clone): Enrolment {
  const enrolment = findEnrolment(clone);
  if (enrolment) return enrolment;
  throw new ThymusError(`${enrolmentFile(clone.folder)} is damaged.`, 'Run "thymus install" to enrol again.');
}

export function saveEnrolment(clone: Clone, enrolment: Omit<Enrolment, "format">): void {
  const { state, gitDir } = clone;
  if (idOf(clone) === fileKey(gitDir)) rmSync(placeFile(state, gitDir), { force: true });
  else writeAtomically(placeFile(state, gitDir), idOf(clone));
  saveStored<Enrolment>(enrolmentFile(clone.folder), { ...enrolment, inode: inodeOf(gitDir) });
}

/** Deletes all that this machine knows of a clone. */
export function removeState(clone: Clone): void {
  const place = placeFile(clone.state, clone.gitDir);
  if (readText(place) === idOf(clone)) rmSync(place);
  rmSync(clone.folder, { recursive: true, force: true, maxRetries: 3 });
}
