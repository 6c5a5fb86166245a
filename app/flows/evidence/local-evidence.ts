/** The evidence as one clone sees it, enrolled or not. */
import { startOf, warning } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { type Evidence, EVIDENCE_BRANCH, NO_EVIDENCE } from "../../core/evidence/evidence.ts";
import { COUNTS, parseEvidence } from "../../core/evidence/format.ts";
import { TRIALS_FOLDER } from "../../core/evidence/trial.ts";
import { type Files, withEdits } from "../../core/records/files.ts";
import { fetchEvidence, findEvidenceBranch } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import { fetchFiles, missingFiles } from "../../git/partial-clone.ts";
import { findRemote } from "../../git/remote.ts";
import { findRoot } from "../../git/working-tree.ts";
import { findClone } from "../../machine/clone.ts";
import { loadOwnRows } from "../../machine/ledger.ts";
import { loadSharing } from "../../machine/sharing.ts";
import { planCounts } from "./share-counts.ts";

export interface LocalEvidence extends Evidence {
  /** Why the fetch failed. The branch is then read as it was last fetched. */
  stale?: string;
}

export interface LocalQuery {
  fetch?: boolean;
  /** Whether to add what this machine has not pushed, as is the default. The gate never sees that. */
  unpushed?: boolean;
}

/** Stands in for the writer's name on a machine that has never shared. */
const UNNAMED = "0".repeat(16);

export async function loadLocalEvidence(
  cwd: string,
  env: NodeJS.ProcessEnv,
  { fetch = false, unpushed = true }: LocalQuery = {},
): Promise<LocalEvidence> {
  const root = await findRoot(cwd);
  const branch = await findEvidenceBranch(root);
  let stale: string | undefined;
  try {
    if (fetch) await fetchEvidence(branch);
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    stale = thrown.message;
  }
  const repository = openRepository(root);
  const commit = await repository.resolve(branch.ref);
  const missing = commit ? await missingFiles(root, commit, [COUNTS, TRIALS_FOLDER], 1) : [];
  const remote = missing.length > 0 && fetch ? await findRemote(root) : undefined;
  if (missing.length > 0 && !(remote && (await fetchFiles(root, remote, missing)))) {
    const message = "The evidence is left out, since this partial clone lacks its files.";
    const lacking = warning(
      startOf(EVIDENCE_BRANCH),
      "missing-evidence",
      message,
      "Run this with the network.",
    );
    return { ...NO_EVIDENCE, stale, diagnostics: [lacking] };
  }
  const pushed: Files = commit ? await repository.readFiles(commit, [COUNTS]) : new Map();
  const clone = unpushed ? findClone(env, root) : undefined;
  const own = clone && planCounts(loadOwnRows(clone), loadSharing(clone)?.writer ?? UNNAMED, pushed);
  return { commit, stale, ...parseEvidence(own ? withEdits(pushed, own) : pushed) };
}
