import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import { REMOTE_KEY } from "../../git/own-remote.ts";
import {
  askDefaultBranch,
  findRemote,
  guessDefaultBranch,
  listRemotes,
  projectOf,
  type Remote,
} from "../../git/remote.ts";
import { git, tryGit } from "../../git/run.ts";
import { findRoot } from "../../git/working-tree.ts";
import { checkoutsAround } from "../../machine/checkout.ts";
import {
  cloneAt,
  findEnrolment,
  isEnrolled,
  removeState,
  saveEnrolment,
  type Clone,
  type Enrolment,
} from "../../machine/clone.ts";
import { markClone, unmarkClone } from "../../machine/follow-clone.ts";
import { loadDelivery } from "../../machine/skill-copies.ts";
import { stateFolder } from "../../machine/state.ts";
import { loadTransport } from "../../machine/transport.ts";
import { keepAlteredSkills, withdrawSkills } from "./deliver-skills.ts";
import { refreshPolicy, type Refreshed } from "./refresh-policy.ts";

export type Pins = Omit<Enrolment, "format"> & Pick<Choices, "remote">;

/** What a person may say to `install`. Each holds until they say otherwise. */
export interface Choices extends Pick<Enrolment, "fetchEvery"> {
  /** A remote's name. */
  remote?: string;
}

/** Finds the clone that holds a folder, enrolled or not. */
export async function locateClone(env: NodeJS.ProcessEnv, cwd: string): Promise<Clone> {
  const root = await findRoot(cwd);
  const [checkout] = checkoutsAround(root);
  if (checkout) return cloneAt(stateFolder(env), checkout);
  throw new ThymusError(`${root} has no .git entry.`, "The hook finds a clone by it. Use an ordinary clone.");
}

/** A relative path is made absolute, since the mirror is elsewhere. */
function urlOf(root: string, remote: Remote | undefined): string | undefined {
  const url = remote?.url;
  return url && existsSync(path.resolve(root, url)) ? path.resolve(root, url) : url;
}

/** Finds the URL that `install` would pin. */
export async function findRemoteUrl(root: string): Promise<string | undefined> {
  return urlOf(root, await findRemote(root));
}

/** Policy is never taken from a remote on a guess: it may be a colleague's. */
async function chooseRemote(root: string, named: string | undefined): Promise<Remote | undefined> {
  const found = await findRemote(root);
  if (named === undefined && !found?.guessed) return found;
  const remotes = await listRemotes(root);
  const chosen = remotes.find(({ name }) => name === named);
  if (chosen) return chosen;
  const names = remotes.map(({ name }) => name);
  if (named === undefined) {
    throw new ThymusError(
      `The default branch tracks none of this clone's remotes, ${series(names)}.`,
      `Name the project's own with "thymus install --remote NAME".`,
    );
  }
  const hint = names.length > 0 ? `It has ${series(names)}.` : 'Add it with "git remote add".';
  throw new ThymusError(`This clone has no remote "${named}".`, didYouMean(named, names, hint));
}

/** Works out what `install` would pin. The remote is asked for its default branch, as the clone's can be moved. */
export async function loadPins(clone: Clone, env: NodeJS.ProcessEnv, choices: Choices = {}): Promise<Pins> {
  const { root, gitDir } = clone;
  const remote = await chooseRemote(root, choices.remote);
  const url = urlOf(root, remote);
  const pinned = findEnrolment(clone);
  const branch =
    (url && (await askDefaultBranch(root, url))) ||
    (url && pinned?.url === url ? pinned.branch : await guessDefaultBranch(root, remote));
  return {
    root,
    gitDir,
    url,
    branch,
    transport: await loadTransport(root),
    project: url && projectOf(url),
    users: await loadUsers(root, env),
    fetchEvery: choices.fetchEvery ?? pinned?.fetchEvery,
    remote: choices.remote,
  };
}

/** Lists the names that the person goes by, in the Git settings of a folder or of the `scope` given. */
export async function loadUsers(
  dir: string,
  env: NodeJS.ProcessEnv,
  scope: string[] = [],
): Promise<string[]> {
  const names = await Promise.all(
    ["user.email", "user.name", "github.user"].map((key) => tryGit(dir, ["config", ...scope, key])),
  );
  return unique([...names, env.USER ?? accountName()].filter((name): name is string => Boolean(name)));
}

function accountName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return undefined;
  }
}

/**
 * Does all that comes before enrolling: fetches the policy, lets `check` refuse it, and marks the clone. A session in a
 * clone that is marked and not enrolled is told to run `install`.
 */
export async function prepareClone(
  clone: Clone,
  { remote, ...pins }: Pins,
  now: Instant,
  check: () => void,
): Promise<Refreshed> {
  const known = isEnrolled(clone);
  try {
    const refreshed = await refreshPolicy(clone, "sync", now, pins);
    const refusal = refreshed.error ?? refreshed.incomplete;
    if (refusal && (!known || findEnrolment(clone)?.url !== pins.url)) throw refusal;
    // The copy is already of these pins.
    if (known) saveEnrolment(clone, pins);
    check();
    await markClone(clone);
    if (remote !== undefined) await git(clone.root, ["config", "--local", REMOTE_KEY, remote]);
    return refreshed;
  } catch (thrown) {
    if (!known) await abandon(clone);
    throw thrown;
  }
}

/** Takes back what a first fetch has left, since no hook would hold its skills to their permissions. */
async function abandon(clone: Clone): Promise<void> {
  if (loadDelivery(clone)) {
    await keepAlteredSkills(clone);
    await withdrawSkills(clone);
  }
  removeState(clone);
}

/** Enrols a clone that has been prepared, in one write. */
export function enrol(clone: Clone, { remote, ...pins }: Pins): void {
  saveEnrolment(clone, pins);
}

/** Removes a clone's enrolment, its delivered skills and its state, the log included. */
export async function unenrol(clone: Clone): Promise<void> {
  await withdrawSkills(clone);
  await unmarkClone(clone);
  removeState(clone);
}
