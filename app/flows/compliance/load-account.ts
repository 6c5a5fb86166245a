import type { Instant } from "../../core/base/time.ts";
import { chronicleOf } from "../../core/compliance/chronicle.ts";
import type { RepositoryReading } from "../../core/compliance/evaluate.ts";
import { EVIDENCE_BRANCH } from "../../core/evidence/evidence.ts";
import { OVERRIDES, parseNamedOverride } from "../../core/evidence/named-overrides.ts";
import { arrivalsOf, describeDetour, unreviewedIn } from "../../core/gate/passage.ts";
import { ENFORCED_PATHS } from "../../core/records/layout.ts";
import { listGovernedCommits, loadEdits, loadFirstVersions } from "../../git/governed-history.ts";
import type { Api } from "../../github/client.ts";
import { type BranchTip, loadRemembered } from "../history/arrivals.ts";

export interface AccountSource extends BranchTip {
  project: string;
  /** The tip of the evidence branch. */
  evidence: string | undefined;
  /** Or why GitHub cannot be asked. */
  api: Api | string;
  notices: readonly string[];
}

/** Reads one repository's history up to `at`, and its named overrides. Nothing is read from `place` afterwards. */
export async function loadAccount(
  source: AccountSource,
  at: Instant,
  now: Instant,
): Promise<RepositoryReading> {
  const { project, place, branch, commit, evidence, api } = source;
  const commits = await listGovernedCommits(place, commit);
  const remembered = typeof api === "string" ? api : await loadRemembered(api, source, commits, 0);
  const arrivals = arrivalsOf(commits, branch, typeof remembered === "string" ? undefined : remembered, now);
  const edits = await loadEdits(
    place,
    commits.map(({ change }) => change),
    ENFORCED_PATHS,
  );
  const chronicle = chronicleOf(
    arrivals.map((arrival, index) => ({ ...arrival, edits: edits[index] ?? new Map() })),
    at,
  );
  const files = evidence === undefined ? [] : [...(await loadFirstVersions(place, evidence, OVERRIDES))];
  const overrides = files.map(([path, file]) => ({ path, override: parseNamedOverride(file) }));
  return {
    project,
    branch,
    chronicle,
    arrivals,
    unreviewed: typeof remembered === "string" ? remembered : unreviewedIn(arrivals, branch, remembered),
    overrides: overrides.flatMap(({ override }) => override ?? []),
    notices: [
      ...source.notices,
      ...(typeof remembered === "string" ? [] : remembered.detours.map(describeDetour)),
      ...overrides.flatMap(({ path, override }) =>
        override ? [] : `${path} on ${EVIDENCE_BRANCH} is malformed.`,
      ),
    ],
  };
}
