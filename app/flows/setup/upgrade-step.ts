/**
 * Which pull request of an upgrade is due. The Actions judge by the default branch's copy of thymus, which refuses
 * records that need a newer one, so the copy must be merged before the records change.
 */
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { ThymusError } from "../../core/base/errors.ts";
import { decodeLossy } from "../../core/base/text.ts";
import { VERSION } from "../../core/base/version.ts";
import { ACTIONS_FOLDER } from "../../core/records/layout.ts";
import { openRepository } from "../../git/local-repository.ts";

const BUNDLE = `${ACTIONS_FOLDER}/thymus.mjs`;

/** An older copy of thymus that still judges pull requests. */
export interface OlderJudge {
  version: string;
  /** As in "origin/main". */
  branch: string;
}

/** Finds the older copy of the Actions at `ref`, which holds the default branch. Throws if that copy is newer. */
export async function findOlderJudge(root: string, ref: string): Promise<OlderJudge | undefined> {
  const branch = ref.replace(/^refs\/(remotes|heads)\//, "");
  const repository = openRepository(root);
  const commit = await repository.resolve(ref);
  const bundle = commit ? (await repository.readFiles(commit, [BUNDLE])).get(BUNDLE) : undefined;
  const version = bundle && valid(/^\/\/ thymus (\S+)\. /.exec(decodeLossy(bundle.read()))?.[1]);
  if (!version || version === VERSION) return undefined;
  if (lt(version, VERSION)) return { version, branch };
  throw new ThymusError(
    `${branch} has the Actions of thymus ${version}, and this is ${VERSION}.`,
    "Upgrade thymus on this machine. Nothing was written.",
  );
}
