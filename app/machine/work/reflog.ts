/** Reads reflogs from their files, which costs no Git. A reftable has no such files, so there Git is asked. */
import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { Instant } from "../../core/base/time.ts";
import { unlessMissing } from "../../core/base/errors.ts";
import { ownGitDirOf, reftableOf } from "../checkout.ts";
import type { CheckoutGit } from "./checkout-git.ts";

export interface RefMove {
  from: string;
  to: string;
  /** Rounded down to the second. */
  time: Instant;
  message: string;
}

export interface Reflog {
  /** Tells where the log now ends, as an offset for `moves`. */
  size(): number;
  /** Lists the moves after an offset, oldest first. */
  moves(offset?: number): RefMove[];
  /** It has not changed since. */
  changed(): Instant;
}

export const headLogOf = (git: CheckoutGit): Reflog => reflogOf(git, ownGitDirOf(git.root), "HEAD");
export const stashLogOf = (git: CheckoutGit, gitDir: string): Reflog => reflogOf(git, gitDir, "refs/stash");

function reflogOf(git: CheckoutGit, gitDir: string, ref: string): Reflog {
  const tables = reftableOf(gitDir);
  const file = tables ?? path.join(gitDir, "logs", ref);
  const stats = (): { size: number; mtimeMs: number } =>
    unlessMissing(() => statSync(file)) ?? { size: 0, mtimeMs: 0 };
  const changed = (): Instant => stats().mtimeMs;
  if (tables) {
    return {
      changed,
      size: () => movesByGit(git, ref).length,
      moves: (offset) => movesByGit(git, ref).slice(offset),
    };
  }
  return {
    changed,
    size: () => stats().size,
    moves: (offset = 0) =>
      stats().size <= offset ? [] : parseMoves(readFileSync(file).toString("utf8", offset)),
  };
}

function parseMoves(lines: string): RefMove[] {
  return [...lines.matchAll(/^(\w{40,}) (\w{40,}) [^\t\n]* (\d+) [+-]\d{4}(?:\t(.*))?$/gm)].map(
    ([, from = "", to = "", seconds, message = ""]) => ({ from, to, time: Number(seconds) * 1000, message }),
  );
}

/** Git shows only where each move led, which is where the next began. */
function movesByGit(git: CheckoutGit, ref: string): RefMove[] {
  const log = ["log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", "--ignore-missing", ref, "--"];
  const entries = git
    .lines(log)
    .toReversed()
    .map((line) => /^(\w+) \S*\{(\d+)\} (.*)/.exec(line) ?? []);
  return entries.map(([, to = "", seconds, message = ""], index) => ({
    from: entries[index - 1]?.[1] ?? "0",
    to,
    time: Number(seconds) * 1000,
    message,
  }));
}

/** Returns a test for the moves of a log that surely came between two times. */
export function madeBetween(log: Reflog, since: Instant, until: Instant): (move: RefMove) => boolean {
  const isUntouchedSince = log.changed() <= until;
  return ({ time }) => isUntouchedSince || (time + 1000 > since && time + 1000 <= until);
}
