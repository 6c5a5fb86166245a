/** A machine that never saw a policy whole takes it from history, so that it enforces what older machines do. */
import { ThymusError } from "../../core/base/errors.ts";
import { series } from "../../core/base/words.ts";
import { type LastGood, mergedControls } from "../../core/central/compile-merged.ts";
import { ROOT } from "../../core/records/files.ts";
import { CONFIG_PATHS } from "../../core/records/layout.ts";
import { openRepository } from "../../git/local-repository.ts";
import type { Repository } from "../../git/repository.ts";
import type { Merged } from "../../machine/mirror.ts";

const PATHS = [...CONFIG_PATHS, `${ROOT}/policies`];
const MOST_REVISIONS = 200;

export interface Recalled {
  lastGood: LastGood;
  /** History was out of reach before it showed whether these records were ever good. */
  unknown?: ThymusError;
}

/**
 * Adds to `known` the last good text of each record that cannot be read at the merged commit. The mirror has no
 * history, so the clone's objects are read. They are reached by that commit's id, and none of its refs plays a part.
 */
export async function recallFromHistory(root: string, merged: Merged, known: LastGood): Promise<Recalled> {
  const lastGood = { ...known, controls: { ...known.controls } };
  let wanted = mergedControls(merged.files, known).unrecalled;
  if (wanted.length === 0) return { lastGood };
  const repository = openRepository(root);
  try {
    const revisions = await repository.log(merged.commit, ROOT, { limit: MOST_REVISIONS });
    for (const { sha } of revisions) {
      const then = mergedControls(await repository.readFiles(sha, PATHS), { controls: {} });
      for (const key of wanted) {
        const text = then.lastGood.controls[key];
        if (key === "config") lastGood.config = then.lastGood.config;
        else if (text !== undefined) lastGood.controls[key] = text;
      }
      // One that was absent then has never been good since it was added.
      wanted = wanted.filter((key) => then.unrecalled.includes(key));
      if (wanted.length === 0) return { lastGood };
    }
    if (await isWhole(repository, revisions)) return { lastGood };
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
  }
  const unknown = new ThymusError(
    `The merged ${series(wanted)} cannot be read, and this clone lacks the history that would show what other machines enforce.`,
    'Run "git fetch" (in a shallow clone, with --unshallow) and try again, or fix what "thymus validate" reports on that branch.',
  );
  return { lastGood, unknown };
}

async function isWhole(repository: Repository, revisions: readonly { sha: string }[]): Promise<boolean> {
  const oldest = revisions.at(-1);
  return (
    oldest !== undefined && revisions.length < MOST_REVISIONS && !(await repository.isCutOff?.(oldest.sha))
  );
}
