/** What a discard would take from one checkout. */
import type { CheckoutGit } from "./checkout-git.ts";
import type { Dirty } from "./dirty.ts";

interface Part {
  /** It is saved, and yet no loss: Git will still hold it, or it is one side of a conflict. */
  spared?: boolean;
}

export type FileAtStake = Dirty & Part;

export interface StashAtStake {
  id: string;
  /** As `stash@{0}`. */
  name: string;
  message: string;
}

export interface BranchAtStake extends Part {
  /** In full, or `HEAD` when that is detached. */
  ref: string;
  id: string;
  /** The commits that no other branch, tag or remote branch will hold. */
  commits: readonly string[];
}

export interface Stake {
  /** A file has `index` only if the discard changes that too. */
  files: FileAtStake[];
  stashes: StashAtStake[];
  branches: BranchAtStake[];
  /** Files that go with the rest, and are as in `HEAD`. One that `HEAD` lacks is about to be made. */
  committed: string[];
  /** Folders that go whole. */
  folders: string[];
  /** It is an upper bound, though the call's text is exact. */
  inexact?: boolean;
}

export interface StakeFinding {
  git: CheckoutGit;
  stake: Stake;
  /** The repository itself would go. */
  repository?: boolean;
}

/** Makes a stake of some parts. */
export function stakeOf(parts: Partial<Stake>): Stake {
  return { files: [], stashes: [], branches: [], committed: [], folders: [], ...parts };
}
