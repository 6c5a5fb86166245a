/** Whose work a file, a stash or a commit is. It only chooses between asking and not asking: all of them are saved. */
import { statSync, type Stats } from "node:fs";
import path from "node:path";
import type { Instant } from "../../core/base/time.ts";
import type { Owner } from "../../core/facts/loss.ts";
import { unlessMissing } from "../../core/base/errors.ts";
import { ownGitDirOf } from "../checkout.ts";
import type { Clone } from "../clone.ts";
import { type CheckoutGit, withFoldersAbove } from "./checkout-git.ts";
import type { Dirty } from "./dirty.ts";
import type { Grounds } from "./grounds.ts";
import { headLogOf, madeBetween, type RefMove, stashLogOf } from "./reflog.ts";
import { restoredIn } from "./restored.ts";
import { type CheckoutNote, isShared, type TurnNote } from "./turns.ts";

export const stampOf = ({ ino, mtimeMs }: Stats): string => `${ino} ${mtimeMs}`;

/** The moves of `HEAD` that make a commit of new work, and those that make an older commit anew. */
const COMMITS = /^(commit|revert|cherry-pick)\b|^(merge|pull)\b.*: Merge made/;
const REBASED = /^(rebase|pull)\b[^:]*\((pick|continue)\):/;

/** Finds the rebased commits whose originals are among `own`. A rebase keeps a commit's author, date and subject. */
function rebasedFrom(git: CheckoutGit, rebased: string[], own: string[]): string[] {
  if (rebased.length === 0 || own.length === 0) return [];
  const describe = (ids: string[]): string[][] =>
    git
      .lines(["log", "-z", "--no-walk", "--ignore-missing", "--stdin", "--format=%H%n%at %ae %s"], ids)
      .map((entry) => entry.split("\n"));
  const originals = new Set(describe(own).map(([, authorship]) => authorship));
  return describe(rebased).flatMap(([id = "", authorship]) => (originals.has(authorship) ? id : []));
}

/** The paths that each commit changes, given as `ID` or as `ID PARENT`. */
function pathsOf(git: CheckoutGit, commits: string[]): Map<string, string[]> {
  const paths = new Map(commits.map((commit): [string, string[]] => [commit.split(" ")[0] ?? "", []]));
  if (commits.length === 0) return paths;
  let current: string[] = [];
  for (const field of git.lines(
    ["diff-tree", "--stdin", "-r", "--root", "--always", "--name-only", "-z"],
    commits,
  )) {
    const next = paths.get(field);
    if (next) current = next;
    else current.push(field);
  }
  return paths;
}

/** A stash is a merge of `HEAD`, the index and, if it has them, the untracked files. */
function pathsInStash(git: CheckoutGit, id: string): string[] {
  const [, base, index, untracked] =
    git.lines(["rev-list", "--no-walk", "--parents", "--ignore-missing", id, "--"])[0]?.split(" ") ?? [];
  if (base === undefined) return [];
  return [...pathsOf(git, [`${id} ${base}`, ...[index ?? [], untracked ?? []].flat()]).values()].flat();
}

/** One checkout's part in a turn. */
interface Turn {
  others: Set<string>;
  stamps: Set<string>;
  /** Others' paths that have since been committed or stashed, so that a later change is the session's. */
  released: Set<string>;
  /** The commits and stashes that the session made of its own work. */
  own: Set<string>;
}

/** Who owns what in a clone, as one session sees it. */
export class Ownership {
  readonly #clone: Clone;
  readonly #session: string;
  readonly #note: TurnNote | undefined;
  readonly #checkouts: readonly CheckoutGit[];
  readonly #until: Instant;
  readonly #turns = new Map<CheckoutGit, Turn | undefined>();
  readonly #restored = new Map<CheckoutGit, Map<string, Instant>>();

  /** `until` is when the session was last at work. Nothing later is its own. */
  constructor({ clone, checkouts }: Grounds, session: string, note: TurnNote | undefined, until = Infinity) {
    this.#clone = clone;
    this.#session = session;
    this.#note = note;
    this.#checkouts = checkouts;
    this.#until = until;
  }

  ofFile(git: CheckoutGit, { path: file, state }: Dirty): Owner {
    const note = this.#note;
    if (!note) return "unknown";
    const stats = git.stats(file);
    const isUnlisted = state === "ignored" || state === "nested";
    if (this.#restoredAt(git, file) >= (isUnlisted ? note.began : note.time)) return "others";
    if (isUnlisted) {
      if (stats && (stats.birthtimeMs || stats.mtimeMs) > note.began) return "own";
      return state === "ignored" ? "others" : "unknown";
    }
    const turn = this.#turnIn(git);
    const listed = turn?.others ?? new Set(note.checkouts[git.root]?.others);
    const isListed = withFoldersAbove(file).some((each) => listed.has(each) || listed.has(`${each}/`));
    if (!turn) return isListed ? "others" : "unknown";
    const changed = changeTimeOf(git, file);
    if (changed > this.#until || state === "hidden") return "others";
    if (isListed) return turn.released.has(file) && changed > note.time ? "own" : "others";
    // It was moved here, or was ignored until now.
    if (stats && (turn.stamps.has(stampOf(stats)) || (state === "untracked" && changed < note.began)))
      return "others";
    return "own";
  }

  /** Of a commit or a stash. */
  ofCommit(git: CheckoutGit, id: string): Owner {
    if (this.ownCommits().includes(id)) return "own";
    return this.#turnIn(git) ? "others" : "unknown";
  }

  ownCommits(): string[] {
    return [
      ...(this.#note?.own ?? []),
      ...this.#checkouts.flatMap((git) => [...(this.#turnIn(git)?.own ?? [])]),
    ];
  }

  /** A worktree that was added during the turn began it clean. */
  noteOf({ root }: CheckoutGit): CheckoutNote | undefined {
    const note = this.#note;
    if (!note || Object.hasOwn(note.checkouts, root)) return note?.checkouts[root];
    const added = unlessMissing(() => statSync(path.join(ownGitDirOf(root), "commondir")))?.mtimeMs ?? 0;
    return added > note.time && added <= this.#until ? { others: [], stamps: [], reflogSize: 0 } : undefined;
  }

  #restoredAt(git: CheckoutGit, file: string): Instant {
    const restored = this.#restored.get(git) ?? restoredIn(this.#clone, git.root);
    this.#restored.set(git, restored);
    return restored.get(file) ?? 0;
  }

  #turnIn(git: CheckoutGit): Turn | undefined {
    if (!this.#turns.has(git)) {
      const [note, noted] = [this.#note, this.noteOf(git)];
      const isKnown = note && noted && !isShared(this.#clone, this.#session, git.root, note.time);
      this.#turns.set(git, isKnown ? this.#follow(git, note, noted) : undefined);
    }
    return this.#turns.get(git);
  }

  /** Follows the work that was there at the prompt through the turn's stashes, commits and resets. */
  #follow(git: CheckoutGit, note: TurnNote, noted: CheckoutNote): Turn {
    const turn: Turn = {
      others: new Set(noted.others),
      stamps: new Set(noted.stamps),
      released: new Set(),
      own: new Set(),
    };
    const isOwn = (id: string): boolean => turn.own.has(id) || note.own.includes(id);
    const unpack = (paths: string[]): void => {
      for (const file of paths) {
        turn.others.add(file);
        turn.released.delete(file);
      }
    };
    const putAway = (id: string, paths: string[], madeBySession: boolean): void => {
      const taken = paths.filter((file) => turn.others.has(file) && !turn.released.has(file));
      if (madeBySession && taken.length === 0) turn.own.add(id);
      for (const file of taken) turn.released.add(file);
    };

    const [headLog, stashLog] = [headLogOf(git), stashLogOf(git, this.#clone.gitDir)];
    const stashes = stashLog.moves();
    const popped = note.stashes.filter((id) => !isOwn(id) && !stashes.some(({ to }) => to === id));
    unpack(popped.flatMap((id) => pathsInStash(git, id)));

    const moves = headLog.moves(noted.reflogSize);
    const made = pathsOf(
      git,
      moves.filter(({ message }) => COMMITS.test(message)).map(({ to }) => to),
    );
    const pushed = stashes.filter(({ to }) => !note.stashes.includes(to) && this.#isStashOf(git, to, moves));
    const inHeadLog = madeBetween(headLog, note.time, this.#until);
    const inStashLog = madeBetween(stashLog, note.time, this.#until);
    // Within one second the order is not known. A stash then counts first, as it takes all that a commit could.
    for (const move of [...pushed, ...moves].sort((a, b) => a.time - b.time)) {
      const { from, to, message } = move;
      if (pushed.includes(move)) putAway(to, pathsInStash(git, to), inStashLog(move));
      else if (COMMITS.test(message)) {
        const amendsOthers = message.startsWith("commit (amend)") && !isOwn(from);
        putAway(to, made.get(to) ?? [], inHeadLog(move) && !amendsOthers);
      } else if (message.startsWith("reset:") && from !== to && /[^0]/.test(from)) {
        const undone = git
          .lines(["rev-list", from, "--not", to, "--remotes", "--"])
          .filter((id) => !isOwn(id));
        unpack([...pathsOf(git, undone).values()].flat());
      }
    }
    const rebased = moves.filter((move) => REBASED.test(move.message) && inHeadLog(move)).map(({ to }) => to);
    for (const id of rebasedFrom(git, rebased, [...note.own, ...turn.own])) turn.own.add(id);
    return turn;
  }

  /** Worktrees share their stashes. One belongs to the checkout whose `HEAD` it was made on. */
  #isStashOf(git: CheckoutGit, id: string, moves: RefMove[]): boolean {
    if (this.#checkouts.length === 1) return true;
    const base = git.resolve(`${id}^`);
    return base === git.resolve("HEAD") || moves.some(({ from }) => from === base);
  }
}

/** A deletion shows in the time of the nearest folder that is left. */
function changeTimeOf(git: CheckoutGit, file: string): Instant {
  for (const each of withFoldersAbove(file).reverse()) {
    const stats = git.stats(each);
    if (stats) return Math.max(stats.ctimeMs, stats.mtimeMs);
  }
  return Infinity;
}
