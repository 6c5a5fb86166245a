/** Saves, as the hook announces them and `thymus undo` lists them. */
import { groupBy, unique } from "../core/base/collections.ts";
import { describeTime, type Instant } from "../core/base/time.ts";
import { count, excerpt, series } from "../core/base/words.ts";
import type { Work } from "../core/facts/loss.ts";
import { plainText } from "./diagnostics.ts";

export interface ShownSave {
  id: string;
  time: Instant;
  cause: string;
  root: string;
  bytes: number;
  files: { path: string }[];
  stashes: { id: string; message: string }[];
  branches: { ref: string; id: string; commits: number }[];
}

const MAX_NAMES = 3;
const branchName = (ref: string): string => ref.replace(/^refs\/heads\//, "");

function someOf(names: string[]): string[] {
  const shown = names.slice(0, MAX_NAMES).map((name) => excerpt(name, 80));
  return names.length > MAX_NAMES ? [...shown, count(names.length - MAX_NAMES, "more file")] : shown;
}

/** Says in a few words what a save holds. */
export function renderContents({ files, stashes, branches }: ShownSave): string {
  const parts = [
    ...someOf(files.map(({ path }) => path)),
    ...(stashes.length > 0 ? [count(stashes.length, "stash", "stashes")] : []),
    ...branches
      .filter(({ commits }) => commits > 0)
      .map(({ ref, commits }) => `${count(commits, "commit")} on ${branchName(ref)}`),
  ];
  return plainText(series(parts));
}

/** Writes the line that tells the person of a save. */
export function renderSaved(save: ShownSave): string {
  return `thymus saved ${renderContents(save)} first. To restore, run "thymus undo ${save.id}".`;
}

/** Writes a line for each reason that some work could not be saved. */
export function renderUnsaved(work: readonly Work[]): string[] {
  return [...groupBy(work, ({ unsaved }) => unsaved)].flatMap(([reason, pieces]) =>
    reason === undefined
      ? []
      : plainText(
          `thymus could not save ${series(someOf(unique(pieces.map(({ name }) => name))))} (${reason}).`,
        ),
  );
}

/** Writes a save's entry in the list. `withRoot` names its checkout. */
export function renderSave(save: ShownSave, withRoot: boolean): string {
  const time = describeTime(save.time);
  const where = withRoot ? `, in ${save.root}` : "";
  return plainText(
    `${save.id}  ${time}  before ${excerpt(save.cause, 80)}${where}\n  ${renderContents(save)}`,
  );
}

export function saveJson({ id, time, cause, root, bytes, files, stashes, branches }: ShownSave): object {
  return {
    id,
    time: new Date(time).toISOString(),
    cause,
    root,
    bytes,
    files: files.map(({ path }) => path),
    stashes: stashes.map(({ id: commit, message }) => ({ commit, message })),
    branches: branches.map(({ ref, id: commit, commits }) => ({ name: branchName(ref), commit, commits })),
  };
}
