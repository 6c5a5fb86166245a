/** Finds what a call's deletes and replacing writes would take. */
import { lstatSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { unlessMissing, unlessRefused } from "../../core/base/errors.ts";
import type { PathDiscard } from "../../core/effects/discards.ts";
import { ELLIPSIS } from "../../core/effects/marks.ts";
import { isAtOrBelow } from "../../core/effects/paths.ts";
import { matchesAny, matchesGlob, parseGlob } from "../../core/policy/glob/glob.ts";
import { realPathOf } from "../checkout.ts";
import { atOrBelow, type CheckoutGit, isMisread } from "./checkout-git.ts";
import { type Dirty, filesAt, isAsIndexed } from "./dirty.ts";
import type { Grounds } from "./grounds.ts";
import { type StakeFinding, type Stake, stakeOf } from "./stake.ts";
import { surveyPaths } from "./survey-files.ts";
import { surveyLostCommits } from "./survey-history.ts";

/** With more files than this, Git is quicker than reading the index for each. */
const MAX_LOOKUPS = 8;

const isFolder = (file: string): boolean => unlessMissing(() => statSync(file))?.isDirectory() ?? false;

/** Git compares names exactly, also where the file system ignores their case. */
function asOnDisk(file: string): string {
  const stats = unlessRefused(() => lstatSync(file));
  return stats && !stats.isSymbolicLink() ? realPathOf(file) : file;
}

/** Expands a glob as the shell would. */
function expand(glob: string, mindTime: () => void): string[] {
  let found = ["/"];
  for (const part of glob.split("/").filter(Boolean)) {
    const pattern = parseGlob(part);
    const isMatch = (name: string): boolean =>
      (part.startsWith(".") || !name.startsWith(".")) && matchesGlob(pattern, name);
    found = found.filter(isFolder).flatMap((folder) => {
      mindTime();
      const names = typeof pattern === "string" ? [pattern] : readdirSync(folder).filter(isMatch);
      return names.map((name) => path.join(realPathOf(folder), name));
    });
  }
  return found;
}

/** The paths that a discard starts from, and the names below them that it is limited to. */
function startsOf(
  grounds: Grounds,
  discard: PathDiscard,
): Pick<PathDiscard, "names" | "recursive"> & { starts: string[] } {
  const parts = discard.path.split("/");
  // zsh's `**` crosses folders.
  const open = parts.findIndex((part) => part.includes(ELLIPSIS) || (discard.glob && part === "**"));
  const known = open === -1 ? discard.path : parts.slice(0, open).join("/") || "/";
  const wild = known.search(/[*?[\\]/);
  const above = discard.glob && wild !== -1 ? path.dirname(`${known.slice(0, wild)}x`) : known;
  const near = grounds.checkouts.find(({ root }) => isAtOrBelow(above, root) || isAtOrBelow(root, above));
  if (!near) return { starts: [] };
  const starts = (discard.glob ? expand(known, () => near.mindTime()) : [known]).map(asOnDisk);
  if (open === -1) return { starts, names: discard.names, recursive: discard.recursive };
  return { starts, names: [(parts.at(-1) ?? "").replaceAll(ELLIPSIS, "*")], recursive: true };
}

/** Surveys the removal of a whole checkout, which takes a detached `HEAD` with it. */
export function surveyCheckout(grounds: Grounds, git: CheckoutGit): Stake {
  const stake = surveyPaths(git, [""], { withIndex: true });
  if (git.resolve("HEAD", "--symbolic-full-name") !== "HEAD") return stake;
  const surroundings = { going: [], mainlines: () => grounds.mainlines(git) };
  return {
    ...stake,
    branches: surveyLostCommits(git, { of: "commits", branch: "HEAD" }, surroundings).branches,
  };
}

/** Git is started only if some of the paths may hold work. */
function surveyIn(git: CheckoutGit, paths: string[]): Stake {
  const isPresent = (file: string): boolean => {
    const stats = git.stats(file);
    if (!stats) return isMisread(file);
    return file.split("/")[0] !== ".git" && (stats.isDirectory() || stats.isSymbolicLink() || stats.isFile());
  };
  const mayHoldWork = (file: string): boolean => {
    const stats = git.stats(file);
    return !stats || stats.isDirectory() || (stats.size > 0 && !isAsIndexed(git.root, file));
  };
  const present = paths.filter(isPresent);
  const nested = new Set(present.filter((file) => git.isNested(path.dirname(`/${file}`))));
  const own = present.filter((file) => !nested.has(file));
  const stake = own.length > MAX_LOOKUPS || own.some(mayHoldWork) ? surveyPaths(git, own) : stakeOf({});
  return {
    ...stake,
    files: [...stake.files, ...[...nested].flatMap((file) => filesAt(git, file, "nested"))],
  };
}

/** The part of a stake that a search picks. With no names to go by, ignored files would make it needlessly large. */
function narrowed({ files }: Stake, starts: string[], names: string[] | undefined, inexact: boolean): Stake {
  const isPicked = ({ path: file, state }: Dirty): boolean => {
    if (!names || names.includes("*")) return state !== "ignored" && state !== "nested";
    const depth = starts.find((start) => start === "" || isAtOrBelow(file, start))?.split("/").length ?? 1;
    return file
      .split("/")
      .slice(depth - 1)
      .some((name) => matchesAny(names, name));
  };
  return stakeOf({ files: files.filter(isPicked), inexact });
}

/** Where a discard reaches into one checkout. */
interface Reach {
  git: CheckoutGit;
  /** From the root, which is "". */
  paths: string[];
  repository: boolean;
  /** It takes only some of what is below `paths`. */
  part?: { names: string[] | undefined; inexact: boolean };
}

/** Undefined when the discard is outside the clone's checkouts. */
function reachOf(grounds: Grounds, discard: PathDiscard): Reach[] | undefined {
  const { starts, names, recursive } = startsOf(grounds, discard);
  const isRealFolder = (file: string): boolean =>
    unlessMissing(() => lstatSync(file))?.isDirectory() ?? false;
  const taken = recursive || discard.written ? starts : starts.filter((file) => !isRealFolder(file));
  const merges = discard.written === true && taken.some(isRealFolder);
  const part = names || discard.inexact || merges ? { names, inexact: merges } : undefined;
  const reaches = grounds.checkouts.flatMap((git): Reach[] => {
    const inside = taken.filter((start) => grounds.checkoutOf(start) === git);
    const isWhole = taken.some((start) => isAtOrBelow(git.root, start));
    const paths = isWhole ? [""] : inside.map((start) => path.relative(git.root, start));
    const repository = !part && taken.some((start) => isAtOrBelow(grounds.clone.gitDir, start));
    return paths.length > 0 ? [{ git, paths, repository, part }] : [];
  });
  return reaches.length > 0 || grounds.checkoutOf(discard.path) ? reaches : undefined;
}

function shareOf({ files, committed, folders }: Stake, paths: string[]): Stake {
  const isReached = atOrBelow(paths);
  return stakeOf({
    files: files.filter((file) => isReached(file.path)),
    committed: committed.filter(isReached),
    folders: folders.filter(isReached),
  });
}

/** Makes the surveyor for a call's deletes. Git is asked once for each checkout, however many paths the call names. */
export function deleteSurveyor(
  grounds: Grounds,
  discards: readonly PathDiscard[],
): (discard: PathDiscard) => StakeFinding[] | undefined {
  const reaches = new Map<PathDiscard, Reach[] | undefined>();
  const reached = (discard: PathDiscard): Reach[] | undefined => {
    if (!reaches.has(discard)) reaches.set(discard, reachOf(grounds, discard));
    return reaches.get(discard);
  };
  const stakes = new Map<CheckoutGit, Stake>();
  const isPlain = ({ paths, part }: Reach): boolean => !part && paths[0] !== "";
  const allIn = (git: CheckoutGit): Stake => {
    const named = (): Reach[] =>
      discards.flatMap((each) => reached(each) ?? []).filter((each) => each.git === git && isPlain(each));
    const stake = stakes.get(git) ?? surveyIn(git, [...new Set(named().flatMap(({ paths }) => paths))]);
    stakes.set(git, stake);
    return stake;
  };
  const stakeIn = (reach: Reach): Stake => {
    const { git, paths, part } = reach;
    git.mindTime();
    if (part) return narrowed(surveyIn(git, paths), paths, part.names, part.inexact);
    return isPlain(reach) ? shareOf(allIn(git), paths) : surveyCheckout(grounds, git);
  };
  return (discard) =>
    reached(discard)?.map((reach) => ({
      git: reach.git,
      stake: stakeIn(reach),
      repository: reach.repository,
    }));
}
