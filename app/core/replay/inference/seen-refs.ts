/** What a transcript has shown of a repository's branches and stashes. */
import type { BranchCommits, Stash } from "../../effects/discards.ts";
import type { Owner, Work } from "../../facts/loss.ts";
import { ownerOfTaken, type Taken } from "./seen-files.ts";

interface Branch {
  /** The commits that the session has put on it, oldest first. */
  commits: Owner[];
  /** What lies below those is also on the remote, or on the branch that this one was made from. */
  isBaseHeld: boolean;
}

export class SeenRefs {
  /** Those that the session made, newest first. Older ones lie below them. */
  readonly stashes: Taken[] = [];
  readonly #branches = new Map<string, Branch>();

  /** The branch was just made, pushed, or seen to be level with its upstream. */
  held(name: string): void {
    this.#branches.set(name, {
      commits: this.#branches.get(name)?.commits.map(() => "own") ?? [],
      isBaseHeld: true,
    });
  }

  committed(name: string, owner: Owner): void {
    const { commits = [], isBaseHeld = false } = this.#branches.get(name) ?? {};
    this.#branches.set(name, { commits: [...commits, owner], isBaseHeld });
  }

  /** The branch was reset, rebased or deleted. */
  rewritten(name: string): void {
    this.#branches.delete(name);
  }

  /** Lists what moving or deleting a branch would lose. Returns undefined when the transcript does not show it. */
  commitsLost(name: string, { to }: BranchCommits): Work[] | undefined {
    const { commits = [], isBaseHeld = false } = this.#branches.get(name) ?? {};
    const [, steps] = /^HEAD(~\d*|\^+)$/.exec(to ?? "") ?? [];
    const back = steps === undefined ? Infinity : Number(/\d+/.exec(steps)?.[0] ?? steps.length);
    if (back > commits.length && !isBaseHeld) return undefined;
    return commits
      .slice(-back)
      .map((owner, at) => ({ kind: "commit", name: `commit ${at + 1} on ${name}`, owner }));
  }

  /** Lists what dropping stashes would lose. */
  stashesLost({ entry }: Stash): Work[] {
    const places = entry === "all" ? [...this.stashes.keys(), this.stashes.length] : [entry];
    return places.map((place) => {
      const taken = this.stashes[place];
      return { kind: "stash", name: `stash@{${place}}`, owner: taken ? ownerOfTaken(taken) : "unknown" };
    });
  }
}
