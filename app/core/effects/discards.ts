/** What an effect would throw away, as far as the call's text tells. Whether anything is there is a fact: `loses`. */
import type { Effect, PathEffect } from "./effect.ts";
import { ELLIPSIS } from "./marks.ts";

export type Discard = GitDiscard | PathDiscard;

export type GitDiscard = Qualities & {
  /** Where Git runs, or `…`. */
  folder: string;
} & Discarded;

interface Qualities {
  /** An upper bound: the call picks some of this at run time. */
  inexact?: true;
  /** It is saved, and counts as no loss: an earlier stash or copy of the call holds it, or Git would refuse. */
  kept?: true;
}

export type Discarded = UncommittedChanges | Untracked | BranchCommits | Stash | Worktree;

/** The pathspec for a whole checkout. */
export const EVERYTHING = ":/";

/** Uncommitted changes to tracked files. */
export interface UncommittedChanges {
  of: "changes";
  /** As Git is given them. */
  pathspecs: string[];
  /** Staged changes go too. */
  staged?: true;
  /** The revision whose files take their place, and overwrite any untracked file in the way. */
  source?: string;
  /** `HEAD` moves to `source` as well. */
  switches?: true;
  /** The files themselves are deleted. */
  removes?: true;
  /** The stash that goes in their place if there are none, since `git stash` then made no entry to drop. */
  orStash?: number;
  /** One side of a conflict is taken. */
  side?: true;
  /** The changes in submodules go too. */
  submodules?: true;
}

export interface Untracked {
  of: "untracked";
  pathspecs: string[];
  /** Untracked folders are entered. */
  folders?: true;
  /** So are repositories of their own. */
  repositories?: true;
  ignored?: "too" | "only";
  /** Further patterns to ignore. */
  excludes?: string[];
}

/** The commits that only this branch holds. */
export interface BranchCommits {
  of: "commits";
  /** A branch's name, `HEAD`, or `…` for any branch. */
  branch: string;
  /** The revision that it is moved to, which may be `…`. Absent when it is deleted. */
  to?: string;
}

export interface Stash {
  of: "stash";
  /** Its place in the list before the call. */
  entry: number | "all";
}

export interface Worktree {
  of: "worktree";
  /** As Git is given it: a path, or the end of one. */
  name: string;
}

/** What is deleted, or wholly replaced, at a path. */
export interface PathDiscard extends Qualities, Pick<PathEffect, "path" | "glob" | "recursive" | "names"> {
  of: "path";
  /** It is written to. Of a folder, that replaces only the files that the copy also has. */
  written?: true;
}

/** The run itself says what these discard, and more exactly than its paths do. */
const SAID_BY_THE_RUN = /^(checkout|restore|rm)$/;

/** Lists what an effect would throw away. It is empty for an effect that can destroy nothing. */
export function discardsOf(effect: Effect): Discard[] {
  if (effect.kind === "run") return effect.discards ?? [];
  if (effect.kind !== "delete" && effect.kind !== "write") return [];
  const { path, glob, recursive, names, by } = effect;
  if (effect.kind === "write" ? !effect.replaces : effect.moved) return [];
  if (path.startsWith("/dev/") && !path.startsWith("/dev/shm/")) return [];
  if (by?.program === "git" && SAID_BY_THE_RUN.test(by.subcommand[0] ?? "")) return [];
  // A write to a name that is made at run time seldom meets a file, and its upper bound is a whole folder.
  if (effect.kind === "write" && path.includes(ELLIPSIS)) return [];
  const inexact = effect.some || path.includes(ELLIPSIS);
  return [
    {
      of: "path",
      path,
      ...(glob && { glob }),
      ...(recursive && { recursive }),
      ...(names && { names }),
      ...(effect.kind === "write" && { written: true }),
      ...(inexact && { inexact }),
      ...(effect.kept && { kept: true }),
    },
  ];
}
