/**
 * Enrols a trusted owner's clone with no person at hand. An agent can make such a folder, and this runs outside its
 * sandbox, so the clone gives the URL of its remote and nothing else.
 */
import { lstatSync } from "node:fs";
import path from "node:path";
import { messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { findRemote, projectOf } from "../../git/remote.ts";
import { mainCheckoutOf } from "../../machine/checkout.ts";
import { type Clone, idOf, isEnrolled, removeState, saveEnrolment } from "../../machine/clone.ts";
import { markClone } from "../../machine/follow-clone.ts";
import { holding } from "../../machine/lock.ts";
import { askSource, readMirror } from "../../machine/mirror.ts";
import { ownerOf } from "../../machine/owners.ts";
import { attemptsFolder, saveAttempt } from "../../machine/trust.ts";
import { loadUsers, type Pins } from "./enrol.ts";
import { refreshPolicy } from "./refresh-policy.ts";

const LONGEST_WAIT_MS = 15 * 60_000;

/** Finds which of these owners has the clone's own remote. One that is only a guess is nobody's. */
export async function findOwner({ root }: Clone, owners: string[]): Promise<ReturnType<typeof ownerOf>> {
  const remote = await findRemote(root);
  return remote && !remote.guessed ? ownerOf(remote.url, owners) : undefined;
}

/** Enrols a clone if it is one of these owners' and its default branch is governed, and records how that ended. */
export async function enrolTrusted(clone: Clone, owners: string[], now: Instant): Promise<void> {
  const beside = { ...clone, folder: attemptsFolder(clone.state) };
  await holding(beside, `${idOf(clone)}.lock`, LONGEST_WAIT_MS, async () => {
    if (isEnrolled(clone)) return;
    const failure = await enrolIfGoverned(clone, owners, now).then(() => undefined, messageOf);
    if (isEnrolled(clone)) return;
    removeState(clone);
    saveAttempt(clone, { time: now, failure });
  });
}

async function enrolIfGoverned(clone: Clone, owners: string[], now: Instant): Promise<void> {
  const found = await findOwner(clone, owners);
  if (!found) return;
  const { owner, url } = found;
  const { gitDir, state } = clone;
  // Git would follow it, and write the mark of enrolment into another file.
  if (lstatSync(path.join(gitDir, "config")).isSymbolicLink())
    throw new ThymusError("Its Git config is a link.", 'Run "thymus install".');
  const { head, failure } = await askSource(clone, { url, transport: [], background: true });
  if (failure !== undefined)
    throw new ThymusError(`Could not reach ${url}: ${failure}`, 'Run "thymus install".');
  if (head === undefined) return;
  const pins: Pins = {
    root: mainCheckoutOf(clone),
    gitDir,
    url,
    branch: head,
    transport: [],
    project: projectOf(url),
    users: await loadUsers(state, process.env, ["--global", "--includes"]),
    byTrust: owner,
  };
  const { error, incomplete } = await refreshPolicy(clone, "background", now, pins);
  const refusal = error ?? incomplete;
  if (refusal) throw refusal;
  if (!(await readMirror(clone))?.files.size) return;
  await markClone(clone);
  saveEnrolment(clone, pins);
}
