/** What a transcript has shown of one checkout's uncommitted files. Paths are absolute. */
import { posix } from "node:path";
import { isAtOrBelow } from "../../effects/paths.ts";
import { isDisposable } from "../../facts/file-kinds.ts";
import type { Owner, Work } from "../../facts/loss.ts";
import { matchesAny } from "../../policy/glob/glob.ts";

/** Changes to tracked files, or untracked files. */
export type Sort = "changes" | "untracked";

/** Files by their paths or globs, each with all that is below it. */
export interface FileReach {
  paths: string[];
  sorts: readonly Sort[];
}

interface Dirty {
  owner: Owner;
  /** Absent when no status has listed it. */
  sort?: Sort;
}

/** The state of every file that is not known to be dirty. `own` is clean but for what the session's programs did. */
type Rest = "clean" | "own" | "unknown";

/** Files that were taken out of the checkout, into a commit or a stash. */
export interface Taken {
  files: Map<string, Dirty>;
  rest: Partial<Record<Sort, Rest>>;
}

export const BOTH: readonly Sort[] = ["changes", "untracked"];

/** Says whose a stash or a commit is. One that the session made is its own unless it is seen to hold other work. */
export function ownerOfTaken({ files }: Taken): Owner {
  const owners = [...files.values()].map(({ owner }) => owner);
  return (["others", "unknown"] as const).find((owner) => owners.includes(owner)) ?? "own";
}

export class SeenFiles {
  readonly #root: string;
  readonly #dirty = new Map<string, Dirty>();
  readonly #rest: Record<Sort, Rest> = { changes: "unknown", untracked: "unknown" };
  /** The extensions of the files that the session has written. */
  readonly #languages = new Set<string>();
  #hasRun = false;
  /** A formatter has run since the checkout was last seen whole. */
  #isFormatted = false;

  constructor(root: string) {
    this.#root = root;
  }

  /** Between turns a person may change any file. */
  prompted(): void {
    for (const sort of BOTH) this.#rest[sort] = "unknown";
  }

  /** A program ran whose writes are not known. */
  ran(formats: boolean): void {
    this.#hasRun = true;
    this.#isFormatted ||= formats;
    for (const sort of BOTH) if (this.#rest[sort] === "clean") this.#rest[sort] = "own";
  }

  changed(path: string): void {
    this.#languages.add(posix.extname(path));
    if (!this.#dirty.has(path)) this.#dirty.set(path, { owner: "own" });
  }

  /** Lists the files that are known to be dirty, each with its sort if a status has listed it. */
  listDirty(): Map<string, Sort | undefined> {
    return new Map(Array.from(this.#dirty, ([path, { sort }]) => [path, sort]));
  }

  /** Takes in a status. If it is `whole`, every other file is clean. */
  sighted(listed: readonly { path: string; sort: Sort }[], whole: boolean): void {
    const seen = listed.map(
      ({ path, sort }) => [path, { owner: this.#ownerOfSeen(path, sort), sort }] as const,
    );
    if (whole) {
      this.take({ paths: [this.#root], sorts: BOTH });
      this.#isFormatted = false;
    }
    for (const [path, dirty] of seen) this.#dirty.set(path, dirty);
  }

  #ownerOfSeen(path: string, sort: Sort): Owner {
    const known =
      this.#dirty.get(path) ??
      (sort === "untracked" ? this.#within({ paths: [path], sorts: BOTH })[0]?.[1] : undefined);
    if (known) return known.owner;
    if (this.#restAt(path, sort) !== "unknown") return "own";
    return this.#hasRun ? "unknown" : "others";
  }

  /** A formatter that the session ran accounts for changes to a named folder, or to a file of a kind that it edits. */
  #restAt(path: string, sort: Sort): Rest {
    const extension = posix.extname(path);
    const isSource = path !== this.#root && (extension === "" || this.#languages.has(extension));
    const rest = this.#rest[sort];
    return rest === "unknown" && sort === "changes" && this.#isFormatted && isSource ? "own" : rest;
  }

  #within({ paths, sorts }: FileReach): [string, Dirty][] {
    const globs = paths.filter((path) => /[*?[]/.test(path));
    return [...this.#dirty].filter(
      ([file, { sort }]) =>
        (sort === undefined || sorts.includes(sort)) &&
        (paths.some((path) => isAtOrBelow(file, path) || (sort === "untracked" && isAtOrBelow(path, file))) ||
          matchesAny(globs, file)),
    );
  }

  /** Lists what is at risk. With `ignoredToo`, no status can show that a path holds nothing. */
  workIn(reach: FileReach, ignoredToo: boolean): Work[] {
    const workAt = (path: string, owner: Owner): Work => ({
      kind: "file",
      name: posix.relative(this.#root, path) || "any uncommitted change",
      owner,
    });
    const unlisted = reach.paths
      .filter((path) => !this.#dirty.has(path))
      .flatMap((path) => {
        const rests = ignoredToo ? ["unknown"] : reach.sorts.map((sort) => this.#restAt(path, sort));
        const owner = (["unknown", "own"] as const).find((each) => rests.includes(each));
        return owner ? [workAt(path, owner)] : [];
      });
    const listed = this.#within(reach).map(([path, { owner }]) => workAt(path, owner));
    const holdsWork = ({ name }: Work): boolean =>
      !reach.sorts.includes("untracked") || !isDisposable(`${name}/`, false);
    return [...listed, ...unlisted].filter(holdsWork);
  }

  /** Makes files clean, and returns what they held. */
  take(reach: FileReach): Taken {
    const files = new Map(this.#within(reach));
    for (const path of files.keys()) this.#dirty.delete(path);
    const rest: Taken["rest"] = {};
    for (const sort of reach.paths.includes(this.#root) ? reach.sorts : []) {
      rest[sort] = this.#rest[sort];
      this.#rest[sort] = "clean";
    }
    return { files, rest };
  }

  putBack({ files, rest }: Taken): void {
    for (const [path, dirty] of files) this.#dirty.set(path, dirty);
    for (const sort of BOTH)
      if (this.#rest[sort] !== "unknown") this.#rest[sort] = rest[sort] ?? this.#rest[sort];
  }
}
