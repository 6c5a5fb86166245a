/** What a transcript has shown of one checkout's index. Paths are absolute. */
import type { PathEffect, RunEffect } from "../../effects/effect.ts";
import type { Need, Sight } from "../../facts/facts.ts";
import { heldByCommit, Staging, type Uncommitted } from "../../policy/staging.ts";
import type { Aftermath } from "./seen-checkout.ts";
import type { SeenFiles } from "./seen-files.ts";

const LEAVES_INDEX = /^(status|diff|log|show|push|fetch|branch|rev-parse|grep|ls-files|blame)$/;

/** The index is taken to be empty when the session begins. */
export class SeenIndex {
  readonly #root: string;
  readonly #files: SeenFiles;
  #staged = new Set<string>();
  /** It may hold more than `staged`. */
  #isOpen = false;
  readonly #deleted = new Set<string>();
  /** Files that the session has committed, and not written since. */
  readonly #committed = new Set<string>();

  constructor(root: string, files: SeenFiles) {
    this.#root = root;
    this.#files = files;
  }

  /** No transcript shows what is ignored, so a file that no status has listed is taken to be tracked. */
  #known(): Uncommitted {
    const dirty = this.#files.listDirty();
    return {
      staged: this.#staged,
      edited: [...dirty.keys()].filter((path) => !this.#deleted.has(path) && !this.#committed.has(path)),
      standingOf: (path) => (dirty.get(path) === "untracked" ? "untracked" : "tracked"),
      isPartial: true,
    };
  }

  change({ kind, path, by }: PathEffect): void {
    if (kind === "read") return;
    this.#committed.delete(path);
    if (kind === "write") this.#deleted.delete(path);
    else this.#deleted.add(path);
    if (by?.program !== "git" || by.subcommand[0] !== "mv") return;
    if (kind === "write") this.#staged.add(path);
    else this.#staged.delete(path);
  }

  follow(run: RunEffect, folder: string, { failed, output = "" }: Aftermath): void {
    const [name = ""] = run.subcommand;
    const isRefused =
      name === "commit"
        ? failed && !/^\[.+ [0-9a-f]{7,}\]/m.test(output)
        : /^(fatal: pathspec|The following paths are ignored)/m.test(output);
    if (LEAVES_INDEX.test(name) || isRefused) return;
    const staging = new Staging(this.#root, this.#known());
    staging.isOpen = this.#isOpen;
    const held = staging.follow(run, folder);
    for (const path of held ?? []) this.#committed.add(path);
    this.#staged = staging.staged;
    this.#isOpen = staging.isOpen && !(held && run.operands.length === 0);
  }

  /** Names the files that matter among those that a commit is seen to hold. */
  heldBy(need: Need<"commits">, sight: Sight): string[] | undefined {
    const known = this.#known();
    // Git refuses a commit of nothing, so something was staged out of sight.
    const isEmpty = heldByCommit({ ...need, matters: () => true }, sight, known)?.length === 0;
    return heldByCommit(need, sight, known, this.#isOpen || isEmpty);
  }
}
