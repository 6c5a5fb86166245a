/** Finds the files that a discard would take. */
import path from "node:path";
import { type UncommittedChanges, type Untracked } from "../../core/effects/discards.ts";
import { atOrBelow, type CheckoutGit, covering, withFoldersAbove } from "./checkout-git.ts";
import { type Dirty, filesAt, listDirty, listTracked } from "./dirty.ts";
import { type FileAtStake, type Stake, stakeOf } from "./stake.ts";

const isTracked = ({ index }: Dirty): boolean => index !== undefined;
const withoutIndex = ({ index, intended, ...file }: Dirty): Dirty => file;

/** The untracked and ignored files at or below some paths. */
function untrackedAt(git: CheckoutGit, paths: readonly string[], dirty: readonly Dirty[]): Dirty[] {
  const isWanted = atOrBelow(paths);
  const entries = new Map(dirty.filter((each) => !isTracked(each)).map((each) => [each.path, each.state]));
  const whole = [...entries].filter(([file]) => isWanted(file));
  // Git names an ignored folder, and not the part of it that was asked about.
  const parts = paths.flatMap((file) =>
    withFoldersAbove(file)
      .slice(0, -1)
      .flatMap((above) =>
        entries.has(`${above}/`) ? [[file, entries.get(`${above}/`) ?? "ignored"] as const] : [],
      ),
  );
  return [...whole, ...parts].flatMap(([file, state]) => filesAt(git, file, state));
}

function untrackedAmong(git: CheckoutGit, paths: readonly string[]): Dirty[] {
  if (paths.length === 0) return [];
  return untrackedAt(git, paths, listDirty(git, { pathspecs: covering(paths) }, "ignored"));
}

/** What is in the way of writing a file: the file itself, a folder of its name, or a file where a folder must be. */
export function obstacleTo(git: CheckoutGit, file: string): string[] {
  for (const each of withFoldersAbove(file).slice(1)) {
    const stats = git.stats(each);
    if (!stats) return [];
    if (each === file || !stats.isDirectory()) return [each];
  }
  return [];
}

/** Surveys a discard of changes to tracked files, which Git is told from the folder `from`. */
export function surveyChanges(
  git: CheckoutGit,
  from: string,
  discard: UncommittedChanges & { kept?: true },
): Stake {
  const { pathspecs, staged, side, kept } = discard;
  const selection = { from, pathspecs };
  const dirty = listDirty(git, selection, "tracked");
  const tracked = listTracked(git, selection);
  const source = discard.source && git.resolve(`${discard.source}^{tree}`);
  const differing = source
    ? git.lines([
        "-C",
        from,
        "diff-index",
        "--cached",
        "--name-only",
        "-z",
        "--no-renames",
        source,
        "--",
        ...pathspecs,
      ])
    : [];

  const named = new Set(pathspecs.map((each) => path.relative(git.root, path.resolve(from, each))));
  const isSpared = (file: Dirty): boolean => {
    if (file.state === "unmerged") return side === true || named.has(file.path);
    // To name a deleted file is to ask for it back.
    return (!staged && !file.edited) || (named.has(file.path) && !git.stats(file.path));
  };
  const changed = [...dirty, ...tracked.hidden]
    .filter((file) => staged || source || file.edited)
    .map((file): FileAtStake => ({
      ...(staged || file.state === "unmerged" ? file : withoutIndex(file)),
      spared: kept ? file.state !== "hidden" : isSpared(file),
    }));

  const [known, dirtyPaths] = [new Set(tracked.files), new Set(changed.map((file) => file.path))];
  const isNoFile = (file: string): boolean => git.stats(file)?.isDirectory() ?? true;
  const written = [...differing.filter((file) => !known.has(file)), ...[...dirtyPaths].filter(isNoFile)];
  const inTheWay = untrackedAmong(
    git,
    written.flatMap((file) => obstacleTo(git, file)),
  );
  const nested = discard.submodules ? tracked.submodules.flatMap((each) => filesAt(git, each, "nested")) : [];
  const added = new Set(staged ? differing.filter((file) => !known.has(file)) : []);
  const overwritten = inTheWay.map((file) => (added.has(file.path) ? { index: [], ...file } : file));
  const files = [...overwritten, ...changed, ...nested];
  const atStake = new Set([...files.map((file) => file.path), ...tracked.submodules]);
  const altered = discard.removes ? tracked.files : differing;
  return stakeOf({ files, committed: discard.switches ? [] : altered.filter((file) => !atStake.has(file)) });
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** `git clean` has no `-z`, and quotes a name as C would. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}

/** Surveys a `git clean`, by a dry run of it. */
export function surveyUntracked(git: CheckoutGit, from: string, discard: Untracked): Stake {
  const { folders, repositories, ignored, excludes = [], pathspecs } = discard;
  const options = [
    ...(folders ? ["-d"] : []),
    ...(repositories ? ["-ff"] : []),
    ...(ignored ? [ignored === "too" ? "-x" : "-X"] : []),
    ...excludes.map((pattern) => `--exclude=${pattern}`),
  ];
  // Any pathspec makes it enter folders.
  const specs = folders ? pathspecs : [];
  const paths = git
    .lines(["-C", from, "-c", "core.quotePath=false", "clean", "--dry-run", ...options, "--", ...specs])
    .flatMap((line) => /^Would remove (.*)$/s.exec(line)?.[1] ?? [])
    .map((name) => path.relative(git.root, path.resolve(from, unquoted(name))));
  const files = untrackedAmong(git, paths);
  return stakeOf({ files, folders: paths });
}

/** Surveys the deletion of paths from the root, with all that is below them. */
export function surveyPaths(git: CheckoutGit, paths: readonly string[], { withIndex = false } = {}): Stake {
  if (paths.length === 0) return stakeOf({});
  const selection = { pathspecs: covering(paths) };
  const isWanted = atOrBelow(paths);
  const dirty = listDirty(git, selection, "ignored");
  const tracked = listTracked(git, selection);
  const changed = [...dirty.filter(isTracked), ...tracked.hidden].filter((file) => isWanted(file.path));
  const files = [
    ...changed.flatMap((file) => {
      if (withIndex) return file;
      return git.stats(file.path)?.isDirectory() === false ? withoutIndex(file) : [];
    }),
    ...untrackedAt(git, paths, dirty),
    ...tracked.submodules.filter(isWanted).flatMap((each) => filesAt(git, each, "nested")),
  ];
  const dirtyPaths = new Set(changed.map((file) => file.path));
  const committed = tracked.files.filter((file) => isWanted(file) && !dirtyPaths.has(file));
  return stakeOf({ files, committed, folders: [...paths] });
}
