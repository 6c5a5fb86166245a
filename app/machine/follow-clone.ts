/** Keeps a clone and its state tied to each other: the id in its Git config, and its place in the state. */
import { existsSync } from "node:fs";
import { ENROLLED_KEY } from "../agents/hook-command.ts";
import { ThymusError } from "../core/base/errors.ts";
import { isAtOrBelow } from "../core/effects/paths.ts";
import { REMOTE_KEY } from "../git/own-remote.ts";
import { git, tryGit } from "../git/run.ts";
import { type Checkout, inodeOf, mainCheckoutOf, markedIds, wasEnrolled } from "./checkout.ts";
import { type Clone, findEnrolment, idOf, isSupplanted, saveEnrolment } from "./clone.ts";
import { loadDelivery, saveDelivery } from "./skill-copies.ts";
import { moveSaves } from "./work/saves.ts";

/** In an enrolled clone's Git config, so that it goes wherever the clone goes. */
const ID_KEY = "thymus.id";

/** Writes a clone's id, and the mark of enrolment, into its Git config where they are missing. */
export async function markClone(clone: Clone): Promise<void> {
  const { gitDir } = clone;
  if (!wasEnrolled(clone)) await git({ gitDir }, ["config", "--local", ENROLLED_KEY, "true"]);
  if (!markedIds(gitDir).includes(idOf(clone)))
    await git({ gitDir }, ["config", "--local", "--add", ID_KEY, idOf(clone)]);
}

/** Takes thymus's keys out of a clone's Git config. The id of another machine that shares the clone stays. */
export async function unmarkClone(clone: Clone): Promise<void> {
  for (const key of [[ENROLLED_KEY], [REMOTE_KEY], [ID_KEY, idOf(clone)]])
    await tryGit({ gitDir: clone.gitDir }, ["config", "--local", "--unset-all", ...key]);
}

/**
 * Brings an enrolled clone's state to where the clone is now, and gives an id to one that has none, as after
 * release 0.1. The enrolment is written last, so that a run that is killed is finished by the next.
 */
export async function followClone(clone: Clone): Promise<void> {
  const pinned = findEnrolment(clone);
  if (!pinned || !existsSync(clone.gitDir) || isSupplanted(clone)) return;
  await markClone(clone).catch((thrown: unknown) => {
    // Where the config is read-only or busy, the clone is still known by its place.
    if (!(thrown instanceof ThymusError)) throw thrown;
  });
  if (pinned.gitDir !== clone.gitDir) saveEnrolment(clone, { ...pinned, ...moveState(clone, pinned) });
  else if (pinned.inode !== inodeOf(clone.gitDir)) saveEnrolment(clone, pinned);
}

/** Rewrites the paths that the state holds, and returns the enrolled checkout's new place. */
function moveState(clone: Clone, was: Checkout): Checkout {
  const [from, to] = [mainCheckoutOf(was), mainCheckoutOf(clone)];
  const movedPath = (file: string): string => (isAtOrBelow(file, from) ? to + file.slice(from.length) : file);
  const moved = ({ root }: Checkout): Checkout => ({ root: movedPath(root), gitDir: clone.gitDir });
  moveSaves(clone.state, was.gitDir, moved);
  const delivery = loadDelivery(clone);
  if (delivery) {
    saveDelivery(clone, {
      ...delivery,
      roots: delivery.roots.map(movedPath),
      copies: delivery.copies.map((copy) => ({
        ...copy,
        root: movedPath(copy.root),
        folder: movedPath(copy.folder),
      })),
    });
  }
  return moved(was);
}
