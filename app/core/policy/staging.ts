/** Follows Git's index through a call's commands, to tell which files a commit would add or change. */
import { posix } from "node:path";
import { type Effect, hasFlag, type RunEffect } from "../effects/effect.ts";
import { checkoutOf, folderOfEffect } from "../effects/folders.ts";
import { isAtOrBelow, resolvePath } from "../effects/paths.ts";
import { matchesAny } from "./glob/glob.ts";
import type { Need, Sight } from "../facts/facts.ts";
import { isOnePath } from "../facts/file-text.ts";

/** What a file is to Git when it is not staged. */
export type FileStanding = "tracked" | "untracked" | "ignored";

/** What is known of a checkout. Paths are absolute. */
export interface Uncommitted {
  /** Files that the index adds or changes. */
  staged: Iterable<string>;
  /** Files that differ from the index, or are not in it. */
  edited: Iterable<string>;
  /** Files that are in the index and not on disk. */
  gone?: Iterable<string>;
  /** Files whose deletion is staged. */
  removed?: Iterable<string>;
  standingOf(path: string): FileStanding | undefined;
  /** Other files may be edited too, so one that a command names is taken to be. */
  isPartial?: boolean;
}

/** Commands that fill the index with what their text does not show. */
const FILLS_INDEX = /^(merge|cherry-pick|revert|rebase|am|update-index|read-tree|stash (pop|apply))$/;
/** With these, `git add` needs no operand. */
const ADDS_UNNAMED = [
  "-A",
  "--all",
  "-u",
  "--update",
  "-p",
  "--patch",
  "-i",
  "--interactive",
  "-e",
  "--edit",
  "--pathspec-from-file",
];
/** Files times commands. Past it the index is unknown, so that the work stays linear. */
const MAX_WORK = 2_000_000;

/** Tells whether a command is `git add`. */
export function isAdd({ program, subcommand }: RunEffect): boolean {
  return program === "git" && subcommand[0] === "add";
}

export class Staging {
  readonly staged: Set<string>;
  /** The index may hold more than `staged`. */
  isOpen = false;
  readonly #edited: Set<string>;
  readonly #gone: Set<string>;
  readonly #removed: Set<string>;
  readonly #root: string;
  readonly #known: Uncommitted;
  readonly #matters: (path: string) => boolean;
  #ignoresChanged = false;
  /** The call writes files that it does not name one by one. */
  #writesMore = false;
  #work = 0;

  /** Only the files for which `matters` holds are followed. */
  constructor(root: string, known: Uncommitted, matters: (path: string) => boolean = () => true) {
    this.#root = root;
    this.#known = known;
    this.#matters = matters;
    this.staged = new Set([...known.staged].filter(matters));
    this.#edited = new Set([...known.edited].filter(matters));
    this.#gone = new Set(known.gone);
    this.#removed = new Set(known.removed);
  }

  /** Takes in a write or a delete in the checkout. */
  change(effect: Effect): void {
    if (effect.kind !== "write" && effect.kind !== "delete") return;
    const { kind, path, by } = effect;
    if (!isAtOrBelow(path, this.#root) || by?.program === "mkdir") return;
    this.#ignoresChanged ||= /\/(\.gitignore|info\/exclude)$/.test(path);
    const byGit = by?.program === "git" ? by.subcommand[0] : undefined;
    const isMany = !isOnePath(effect);
    const mayBeFolder = /^(cp|mv|rsync)$/.test(by?.program ?? "") && posix.extname(path) === "";
    this.#writesMore ||= kind === "write" && !byGit && (isMany || mayBeFolder || effect.recursive === true);
    if (isMany) return;
    if (kind === "write") this.#gone.delete(path);
    else
      for (const file of [path, ...this.#among(this.staged, (each) => isAtOrBelow(each, path))])
        this.#gone.add(file);
    if (kind === "delete" || byGit === "checkout" || byGit === "restore") {
      for (const file of this.#among(this.#edited, (each) => isAtOrBelow(each, path)))
        this.#edited.delete(file);
      if (kind === "delete" && byGit) this.#unstage((each) => isAtOrBelow(each, path), false);
    } else if (this.#matters(path)) (byGit === "mv" ? this.staged : this.#edited).add(path);
  }

  /** Takes in a Git command that runs in `folder`. Returns the files of the commit, if it makes one. */
  follow(run: RunEffect, folder: string): string[] | undefined {
    const name = run.subcommand.join(" ");
    if (name === "commit") return this.#commit(run, folder);
    if (hasFlag(run, "--continue", "--abort", "--skip")) {
      this.staged.clear();
      this.isOpen = false;
      return undefined;
    }
    if (hasFlag(run, "--dry-run") || (hasFlag(run, "-n") && !FILLS_INDEX.test(name))) return undefined;
    const picks = (): ((path: string) => boolean) => this.#picker(run.operands, folder);
    if (isAdd(run)) {
      if (run.operands.length > 0 || hasFlag(run, ...ADDS_UNNAMED) || run.partial)
        this.#add(run, folder, run.operands, hasFlag(run, "-u", "--update"));
    } else if (name === "rm") this.#unstage(picks(), false);
    else if (name === "restore" && hasFlag(run, "-S", "--staged"))
      this.#unstage(picks(), !hasFlag(run, "-W", "--worktree"));
    else if (name === "reset") this.#reset(run, folder);
    else if (/^stash (push|save)$/.test(name) && !hasFlag(run, "-k", "--keep-index"))
      this.#unstage(this.#picker(name === "stash push" ? run.operands : [], folder), false);
    else if (
      FILLS_INDEX.test(name) ||
      (name === "apply" && hasFlag(run, "--cached", "--index", "-3", "--3way"))
    )
      this.isOpen = true;
    else if (name === "checkout" && hasFlag(run, "--") && run.operands.length > 1) this.isOpen = true;
    return undefined;
  }

  #reset(run: RunEffect, folder: string): void {
    const [first = "", ...rest] = run.operands;
    const isHead = first === "HEAD" || first === "@";
    const moves = /[~^]|^[0-9a-f]{7,}$|^(origin|upstream)\/|^(main|master|\w+_HEAD)$/.test(first);
    if (hasFlag(run, "--soft")) {
      this.isOpen ||= !isHead;
      return;
    }
    const pathspecs = isHead || moves ? rest : run.operands;
    this.#unstage(this.#picker(pathspecs, folder), !hasFlag(run, "--hard"));
    // What the undone commits held is edited again, and not listed.
    if (pathspecs.length === 0) this.isOpen = moves && !hasFlag(run, "--hard");
    if (hasFlag(run, "--hard"))
      for (const file of this.#among(this.#edited, (each) => this.#known.standingOf(each) === "tracked"))
        this.#edited.delete(file);
  }

  #commit(run: RunEffect, folder: string): string[] {
    if (hasFlag(run, "--dry-run")) return [];
    const { operands } = run;
    if (operands.length > 0 || hasFlag(run, "-a", "--all")) this.#add(run, folder, operands, true);
    const isOnly = operands.length > 0 ? !hasFlag(run, "-i", "--include") : hasFlag(run, "-o", "--only");
    const picks = isOnly ? this.#picker(operands, folder) : () => true;
    const held = isOnly && operands.length === 0 ? [] : this.#among(this.staged, picks);
    for (const file of held) this.staged.delete(file);
    const mayNameMore = run.partial === true && run.message?.every((part) => typeof part === "string");
    this.isOpen ||= hasFlag(run, "--amend", "--pathspec-from-file") || mayNameMore === true;
    return held;
  }

  #add(run: RunEffect, folder: string, pathspecs: string[], trackedOnly: boolean): void {
    const isCommit = !isAdd(run);
    const asksPerson =
      hasFlag(run, "-p", "--patch", "--interactive") || (!isCommit && hasFlag(run, "-i", "-e", "--edit"));
    // A commit is partly known more often for its message than for its files.
    this.isOpen ||= asksPerson || hasFlag(run, "--pathspec-from-file") || (!isCommit && run.partial === true);
    if (
      asksPerson ||
      hasFlag(run, "-N", "--intent-to-add") ||
      (!isCommit && run.partial && pathspecs.length === 0)
    )
      return;
    if (this.#known.isPartial) this.#assumeEdited(pathspecs, folder);
    const isForced = !isCommit && hasFlag(run, "-f", "--force");
    const picks = this.#picker(pathspecs, folder);
    this.isOpen ||= this.#writesMore;
    for (const file of this.#among(this.#gone, picks)) {
      this.staged.delete(file);
      this.#removed.add(file);
    }
    for (const file of this.#among(this.#edited, picks)) {
      const standing = this.#standingOf(file);
      const isNew = standing !== "tracked";
      if (standing === undefined || (isNew && !trackedOnly && !isForced && this.#ignoresChanged))
        this.isOpen = true;
      else if (!isNew || (!trackedOnly && (isForced || standing === "untracked"))) {
        this.staged.add(file);
        this.#edited.delete(file);
      }
    }
  }

  #standingOf(file: string): FileStanding | undefined {
    if (this.staged.has(file)) return "tracked";
    const standing = this.#known.standingOf(file);
    return standing === "tracked" && this.#removed.has(file) ? "untracked" : standing;
  }

  /** A name with no extension may be a folder, of which nothing is known. */
  #assumeEdited(pathspecs: string[], folder: string): void {
    const files = pathspecs.filter((each) => !/^:|[*?[…]|\/$/.test(each) && posix.extname(each) !== "");
    this.isOpen ||= pathspecs.length === 0 || files.length < pathspecs.length;
    for (const path of files.map((file) => resolvePath(folder, file)))
      if (this.#matters(path)) this.#edited.add(path);
  }

  #unstage(picks: (path: string) => boolean, staysEdited: boolean): void {
    for (const file of this.#among(this.staged, picks)) {
      this.staged.delete(file);
      if (staysEdited && !this.#gone.has(file)) this.#edited.add(file);
    }
    for (const file of this.#among(this.#removed, picks)) this.#removed.delete(file);
    if (!staysEdited) for (const file of this.#among(this.#edited, picks)) this.#edited.delete(file);
  }

  #among(files: Set<string>, picks: (path: string) => boolean): string[] {
    if (this.#work > MAX_WORK) return [];
    return [...files].filter((file) => ++this.#work <= MAX_WORK && picks(file));
  }

  get isExhausted(): boolean {
    return this.#work > MAX_WORK;
  }

  /** Makes a test for being among what pathspecs name. With none, or only exclusions, that is every file. */
  #picker(pathspecs: readonly string[], folder: string): (path: string) => boolean {
    const parsed = pathspecs.map((pathspec) => {
      const [, magic = "", rest = ""] = /^(:\([^)]*\)|:[/!^]*:?)?(.*)$/s.exec(pathspec) ?? [];
      const path = resolvePath(/\/|top/.test(magic) ? this.#root : folder, rest || ".");
      return { path, excludes: /[!^]|exclude/.test(magic) };
    });
    const tester = (excludes: boolean): ((path: string) => boolean) | undefined => {
      const paths = new Set(parsed.filter((each) => each.excludes === excludes).map(({ path }) => path));
      const globs = [...paths]
        .filter((path) => /[*?[]/.test(path))
        .flatMap((glob) => [glob, `${glob}/*`, glob.replaceAll("/**/", "/")]);
      if (paths.size === 0) return undefined;
      return (path) => {
        for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1))
          if (paths.has(path.slice(0, end))) return true;
        this.#work += globs.length;
        return matchesAny(globs, path);
      };
    };
    const [includes, excludes] = [tester(false), tester(true)];
    return (path) => (includes?.(path) ?? true) && !excludes?.(path);
  }
}

/** Lists the effects of a call that come before a commit and happen in its checkout, or may. */
export function effectsBefore({ commit, root }: Need<"commits">, { effects, place }: Sight): Effect[] {
  return effects.slice(0, effects.indexOf(commit)).filter((effect) => {
    const folder = "path" in effect ? effect.path : folderOfEffect(effect, place);
    return folder === undefined || checkoutOf(folder, place) === root;
  });
}

/** How many files a fact names. */
const MAX_NAMED = 20;

/** Names, from the root, files that matter and that the commit would hold. Returns undefined if there may be some. */
export function heldByCommit(
  need: Need<"commits">,
  sight: Sight,
  known: Uncommitted,
  isOpen = false,
): string[] | undefined {
  const { commit, root, folder, matters } = need;
  const staging = new Staging(root, known, matters);
  staging.isOpen = isOpen;
  for (const effect of effectsBefore(need, sight)) {
    staging.change(effect);
    if (effect.kind !== "run" || effect.program !== "git") continue;
    const from = folderOfEffect(effect, sight.place);
    if (from === undefined) staging.isOpen = true;
    else staging.follow(effect, from);
  }
  const held = staging.follow(commit, folder) ?? [];
  if (staging.isExhausted || (held.length === 0 && staging.isOpen)) return undefined;
  return held.slice(0, MAX_NAMED).map((path) => posix.relative(root, path));
}
