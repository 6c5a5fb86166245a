/** What the earlier commands of a call have done to a repository. Facts are of the moment before the call. */
import type { Discarded } from "../discards.ts";

/** A stash as the call sees it: one that was there before, by its place then, or what the call has put in a new one. */
export type StashEntry = number | Discarded[];

export class GitPast {
  /** The branch that is checked out, if the call has chosen one. */
  head = "HEAD";
  /** Commits made on `head`. */
  commits = 0;
  /** Uncommitted work that is now in a commit. */
  committed: Discarded[] = [];
  /** Untracked files that are now in the index. */
  added: Discarded[] = [];
  /** Stashes and commits that are now uncommitted changes. */
  unpacked: Discarded[] = [];
  /** The stash that the last command has applied, by its place. Dropping it next amounts to a `pop`. */
  applied: number | undefined;
  /** Staged changes are now only in the files. */
  unstaged = false;
  /** Branches that the call made, merged, pushed or marked, so that their commits are held elsewhere. */
  readonly held = new Set<string>();
  readonly #stashes: StashEntry[] = [];
  /** How many of the stashes from before the call have been put in `#stashes`. */
  #listed = 0;

  /** Uncommitted work that is now in a stash. */
  get stashed(): Discarded[] {
    return this.#stashes.flatMap((entry) => (typeof entry === "number" ? [] : entry));
  }

  /** How much a command may have to look through. */
  get size(): number {
    return this.#stashes.length + this.committed.length + this.added.length + this.unpacked.length;
  }

  pushStash(work: Discarded[]): void {
    this.#stashes.unshift(work);
  }

  takeStash(place: number): StashEntry {
    while (this.#stashes.length <= place) this.#stashes.push(this.#listed++);
    return this.#stashes.splice(place, 1)[0] ?? place;
  }

  /** The place, before the call, of the stash that is now at `place`. */
  stashAt(place: number): number | undefined {
    const entry = this.#stashes[place] ?? this.#listed + place - this.#stashes.length;
    return typeof entry === "number" ? entry : undefined;
  }

  switchTo(branch: string): void {
    this.head = branch;
    this.commits = 0;
  }
}
