/** Follows one checkout through the Git commands of a transcript, and says what a discard there would lose. */
import { type Discard, discardsOf, EVERYTHING } from "../../effects/discards.ts";
import { hasFlag, type RunEffect } from "../../effects/effect.ts";
import { resolvePath } from "../../effects/paths.ts";
import { branchAfter } from "../../facts/branch.ts";
import type { Work } from "../../facts/loss.ts";
import { branchIn, conflictsIn, isLevel, parseStatus } from "./git-output.ts";
import { BOTH, ownerOfTaken, type FileReach, SeenFiles, type Sort } from "./seen-files.ts";
import { SeenIndex } from "./seen-index.ts";
import type { SeenRefs } from "./seen-refs.ts";

/** How the call that held a command ended. */
export interface Aftermath {
  /** The whole call's output, if the transcript has it. */
  output: string | undefined;
  failed: boolean;
  /** The output may have been cut or filtered, or may hold two statuses. */
  partial: boolean;
}

const STASH_KEPT = /stash entry is kept|^CONFLICT |would be overwritten/m;

export class SeenCheckout {
  readonly files: SeenFiles;
  readonly index: SeenIndex;
  /** Undefined when it is not known. */
  branch: string | undefined;
  readonly #root: string;
  readonly #refs: SeenRefs;
  #staged: string[] = [];

  constructor(root: string, refs: SeenRefs) {
    this.#root = root;
    this.#refs = refs;
    this.files = new SeenFiles(root);
    this.index = new SeenIndex(root, this.files);
  }

  /** A branch whose name is not known is still one branch. */
  get #head(): string {
    return this.branch ?? "HEAD";
  }

  /** Lists what a discard would lose. Returns undefined when the transcript does not show it. */
  workLost(discard: Discard): Work[] | undefined {
    if (discard.kept || (discard.of === "changes" && discard.side)) return [];
    if (discard.of === "stash") return this.#refs.stashesLost(discard);
    if (discard.of === "commits") return this.#refs.commitsLost(this.#named(discard.branch), discard);
    if (discard.of === "worktree") return this.files.workIn({ paths: [this.#root], sorts: BOTH }, false);
    if (discard.of === "path" && discard.names) return undefined;
    const ignoredToo = discard.of === "path" || (discard.of === "untracked" && discard.ignored !== undefined);
    const work = this.files.workIn(this.#reachOf(discard), ignoredToo);
    // Of an upper bound, the call may pick only what is the session's own.
    return discard.inexact
      ? work.map((each) => (each.owner === "own" ? each : { ...each, owner: "unknown" }))
      : work;
  }

  #named(branch: string): string {
    return branch === "HEAD" ? this.#head : branch;
  }

  #reachOf(discard: Extract<Discard, { of: "changes" | "untracked" | "path" }>): FileReach {
    if (discard.of === "path") return { paths: [discard.path], sorts: BOTH };
    return { paths: this.#locate(discard.folder, discard.pathspecs), sorts: [discard.of] };
  }

  /** An excluding pathspec is left out, which errs towards more. */
  #locate(folder: string, pathspecs: readonly string[]): string[] {
    const paths = pathspecs
      .filter((pathspec) => !/^:(!|\^|\(exclude)/.test(pathspec))
      .map((pathspec) =>
        pathspec.startsWith(":")
          ? resolvePath(this.#root, /^:\/(.+)/.exec(pathspec)?.[1] ?? ".")
          : resolvePath(folder, pathspec),
      );
    return paths.length > 0 ? paths : [this.#root];
  }

  /** Takes in a Git or gh command that ran in `folder`. */
  follow(run: RunEffect, folder: string, aftermath: Aftermath): void {
    const { output = "", failed } = aftermath;
    const name = run.subcommand.join(" ");
    if (run.program === "git") this.index.follow(run, folder, aftermath);
    if (name === "status") return this.#sight(run, folder, aftermath);
    for (const file of conflictsIn(output)) this.files.changed(resolvePath(this.#root, file));
    if (name.startsWith("stash")) return this.#stash(run, folder, aftermath);
    if (failed) {
      if (branchAfter(run) !== undefined) this.branch = undefined;
      return;
    }
    for (const discard of discardsOf(run)) this.#discard(discard);
    this.#move(run, output);
    if (name === "add" && !hasFlag(run, "-n", "--dry-run", "-u", "--update") && !run.partial)
      this.#staged.push(...this.#locate(folder, run.operands));
    if (name === "commit" && !hasFlag(run, "--dry-run"))
      this.#commit(hasFlag(run, "-a", "--all"), hasFlag(run, "--amend"));
    if (name === "push" && run.operands.slice(1).every((each) => each === "HEAD" || each === this.branch))
      this.#refs.held(this.#head);
    if (
      name === "rebase" ||
      (name === "reset" && !hasFlag(run, "--hard") && /[~^]/.test(run.operands[0] ?? ""))
    ) {
      this.#refs.rewritten(this.#head);
      this.files.prompted();
    }
    if (/^(merge|pull|rebase|cherry-pick|revert|am|apply)$/.test(name)) this.files.ran(false);
  }

  #discard(discard: Discard): void {
    if (discard.of === "commits") this.#refs.rewritten(this.#named(discard.branch));
    else if ((discard.of === "changes" || discard.of === "untracked") && !discard.inexact)
      this.files.take(this.#reachOf(discard));
  }

  #move(run: RunEffect, output: string): void {
    const moved = branchAfter(run);
    if (moved === undefined) return;
    this.#refs.rewritten("HEAD");
    this.branch = moved ?? undefined;
    const isNew = ["-b", "-c", "--create"].some((option) => run.options[option]?.includes(this.#head));
    if (isNew || output.includes(`Switched to a new branch '${this.#head}'`) || isLevel(output))
      this.#refs.held(this.#head);
  }

  #commit(all: boolean, amends: boolean): void {
    const added = this.files.take({ paths: this.#staged.splice(0), sorts: BOTH });
    const edited = this.files.take({ paths: all ? [this.#root] : [], sorts: ["changes"] });
    const owner = ownerOfTaken({ files: new Map([...added.files, ...edited.files]), rest: {} });
    if (!amends) this.#refs.committed(this.#head, owner);
  }

  #stash(
    { subcommand: [, action], flags, operands }: RunEffect,
    folder: string,
    { output = "", failed }: Aftermath,
  ): void {
    const { stashes } = this.#refs;
    const place = Number(/\d+/.exec(operands[0] ?? "")?.[0] ?? 0);
    if (action === "push" || action === "save") {
      if (/^No local changes to save/m.test(output)) return;
      const untrackedToo = flags.some((flag) => /^(-u|-a|--include-untracked|--all)$/.test(flag));
      const sorts: readonly Sort[] = untrackedToo ? BOTH : ["changes"];
      const paths = this.#locate(folder, action === "save" ? [EVERYTHING] : operands);
      stashes.unshift(this.files.take({ paths, sorts }));
    }
    if (action === "pop" || action === "apply")
      this.files.putBack(
        stashes[place] ?? { files: new Map(), rest: { changes: "unknown", untracked: "unknown" } },
      );
    const isDropped = /^Dropped /m.test(output) || (!failed && !STASH_KEPT.test(output));
    if ((action === "pop" || action === "drop") && isDropped) stashes.splice(place, 1);
    if (action === "clear") stashes.length = 0;
  }

  #sight({ flags, operands }: RunEffect, folder: string, { output, failed, partial }: Aftermath): void {
    if (output === undefined) return;
    const isPorcelain = flags.includes("--porcelain");
    const isShort = isPorcelain || flags.includes("-s") || flags.includes("--short");
    const { listed, ended } = parseStatus(output, isShort);
    const isNarrowed = operands.length > 0 || flags.some((flag) => /^(-u|--untracked-files|-z)$/.test(flag));
    this.files.sighted(
      listed.map(({ name, untracked }) => ({
        path: resolvePath(isPorcelain ? this.#root : folder, name),
        sort: untracked ? "untracked" : "changes",
      })),
      !partial && !isNarrowed && (isShort ? !failed : ended),
    );
    if (partial) return;
    this.branch = branchIn(output) ?? this.branch;
    if (isLevel(output)) this.#refs.held(this.#head);
  }
}
