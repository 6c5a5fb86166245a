/** Finds the stashes and commits that a discard would take. */
import type { BranchCommits, Stash } from "../../core/effects/discards.ts";
import { ELLIPSIS } from "../../core/effects/marks.ts";
import type { CheckoutGit } from "./checkout-git.ts";
import { type BranchAtStake, type Stake, stakeOf } from "./stake.ts";

export const BRANCHES = "refs/heads/";

export function surveyStash(git: CheckoutGit, { entry }: Stash): Stake {
  if (!git.resolve("refs/stash")) return stakeOf({});
  const stashes = git
    .lines(["log", "-z", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--"])
    .map((line, at) => {
      const [id = "", ...words] = line.split(" ");
      return { id, name: `stash@{${at}}`, message: words.join(" ") };
    });
  return stakeOf({ stashes: entry === "all" ? stashes : stashes.slice(entry, entry + 1) });
}

/** Lists the refs that a discard would move or delete. */
export function refsOf(git: CheckoutGit, { branch }: BranchCommits): readonly string[] {
  if (branch === ELLIPSIS) return git.lines(["for-each-ref", "--format=%(refname)", BRANCHES]);
  const isIndirect = branch === "HEAD" || branch.startsWith("@");
  const ref = isIndirect ? git.resolve(branch, "--symbolic-full-name") : BRANCHES + branch;
  return ref ? [ref] : [];
}

/** Makes the arguments for `rev-list` that leave out all that other refs than these hold. */
export function notHeldBesides(refs: readonly string[]): string[] {
  const excluded = refs.map((ref) => `--exclude=${ref.replace(BRANCHES, "")}`);
  return ["--not", ...excluded, "--branches", "--tags", "--remotes"];
}

const PATCH = ["--no-ext-diff", "--no-textconv", "--no-renames", "--no-color", "--full-index", "-p", "-U0"];

function patchIds(git: CheckoutGit, args: string[], paths: string[] = []): string[] {
  const ids = git.bytes(["patch-id", "--stable"], git.bytes([...args, ...PATCH, "--", ...paths]));
  return ids.toString().match(/^\w+/gm) ?? [];
}

/** Tells whether a branch's changes reached one of `targets` by a squash or a rebase, which leave its commits behind. */
function isMerged(git: CheckoutGit, tip: string, targets: string[]): boolean {
  return targets.some((target) => {
    const base = git.lines(["merge-base", tip, target], undefined, [0, 1])[0];
    if (base === undefined || base === target) return false;
    const changed = git.lines(["diff-tree", "-r", "--name-only", "-z", base, tip]);
    if (changed.length === 0) return false;
    const differing = new Set(git.lines(["diff-tree", "-r", "--name-only", "-z", target, tip]));
    if (!changed.some((file) => differing.has(file))) return true;
    const log = ["log", "--no-merges", "--format=commit %H"];
    const paths = changed.slice(0, 1).map((file) => `:(top,literal)${file}`);
    const [squashed = ""] = patchIds(git, ["diff-tree", "-r", base, tip]);
    if (patchIds(git, [...log, "--full-diff", `${base}..${target}`], paths).includes(squashed)) return true;
    const each = git.lines([
      "rev-list",
      "--cherry-pick",
      "--right-only",
      "--no-merges",
      `${target}...${tip}`,
      "--",
    ]);
    return each.length === 0;
  });
}

export interface HistorySurroundings {
  /** Every ref that the call moves or deletes. None of them keeps a commit. */
  going: string[];
  /** Lists the commits into which work is merged. */
  mainlines: () => string[];
}

export function surveyLostCommits(
  git: CheckoutGit,
  discard: BranchCommits & { kept?: true },
  { going, mainlines }: HistorySurroundings,
): Stake {
  const commitOf = (revision: string): string[] => [git.resolve(`${revision}^{commit}`) ?? []].flat();
  const to = discard.to === undefined ? [] : commitOf(discard.to);
  const branches = refsOf(git, discard).flatMap((ref): BranchAtStake[] => {
    const [id] = commitOf(ref);
    if (id === undefined || to.includes(id)) return [];
    const commits = git.lines(["rev-list", id, ...notHeldBesides(going), ...to, "--"]);
    if (commits.length === 0 || discard.kept) return [{ ref, id, commits, spared: true }];
    const targets = new Set([...to, ...mainlines()]);
    targets.delete(id);
    return [{ ref, id, commits, spared: isMerged(git, id, [...targets]) }];
  });
  return stakeOf({ branches, inexact: discard.to !== undefined && to.length === 0 });
}
