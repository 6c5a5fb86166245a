/** Notes, as a turn begins, which work in a clone is not the session's. */
import { EVERYTHING } from "../../core/effects/discards.ts";
import type { CheckoutGit } from "./checkout-git.ts";
import { listDirty } from "./dirty.ts";
import type { Grounds } from "./grounds.ts";
import { Ownership, stampOf } from "./ownership.ts";
import { headLogOf, stashLogOf } from "./reflog.ts";
import {
  type CheckoutNote,
  forgetNote,
  hasCalledIn,
  lastSeen,
  loadNote,
  markTurn,
  saveNote,
} from "./turns.ts";

/** Bounds on what a note holds. Past them a moved file is taken for a new one, and an old commit for someone else's. */
const MAX_STAMPS = 2_000;
const MAX_OWN = 1_000;

function noteCheckout(git: CheckoutGit, ownership: Ownership): CheckoutNote {
  const reflogSize = headLogOf(git).size();
  const others = listDirty(git, { pathspecs: [EVERYTHING] }, "untracked")
    .filter((file) => {
      git.mindTime();
      return ownership.ofFile(git, file) !== "own";
    })
    .map((file) => file.path);
  const stamps = others
    .slice(0, MAX_STAMPS)
    .flatMap((file) => git.stats(file) ?? [])
    .map(stampOf);
  return { others, stamps, reflogSize };
}

/** Takes the note for the checkouts that the session works in, `current` first. What cannot be read stays unknown. */
export function takeNote(grounds: Grounds, session: string, current: string): void {
  const { clone, checkouts } = grounds;
  const before = loadNote(clone, session);
  const until = lastSeen(
    clone,
    session,
    checkouts.map(({ root }) => root),
  );
  // The old note must not outlive a failure: it would make the session the owner of all that came since.
  forgetNote(clone, session);
  const time = markTurn(clone, session);
  const ownership = new Ownership(grounds, session, before, until);
  const note = {
    began: before?.began ?? time,
    time,
    checkouts: {} as Record<string, CheckoutNote>,
    stashes: [] as string[],
    own: before?.own ?? [],
  };
  const isUsed = (git: CheckoutGit): boolean =>
    git.root === clone.root || ownership.noteOf(git) !== undefined || hasCalledIn(clone, session, git.root);
  const used = [
    ...checkouts.filter(({ root }) => root === current),
    ...checkouts.filter((git) => git.root !== current && isUsed(git)),
  ];
  try {
    if (checkouts[0])
      note.stashes = stashLogOf(checkouts[0], clone.gitDir)
        .moves()
        .map(({ to }) => to);
    for (const git of used) note.checkouts[git.root] = noteCheckout(git, ownership);
    note.own = [...new Set(ownership.ownCommits())].slice(-MAX_OWN);
  } catch {
    // Git failed or the time is up. A discard of that work is then asked about.
  }
  saveNote(clone, session, note);
}
