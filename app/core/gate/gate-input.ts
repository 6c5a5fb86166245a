import type { Instant } from "../base/time.ts";
import type { Follower } from "../central/followers.ts";
import type { Changes } from "../changes/changes.ts";
import type { FixEdits } from "../changes/digest.ts";
import type { BranchHistory } from "../changes/history.ts";
import type { RollbackProof } from "../changes/rollback.ts";
import type { Evidence } from "../evidence/evidence.ts";
import type { TrialEvidence } from "../evidence/trial.ts";
import type { Snapshot } from "../records/snapshot.ts";
import type { Case } from "../replay/cases.ts";
import type { CorpusImpact } from "./proof/corpus-impact.ts";
import type { FixFiles } from "./proof/outside-fixes.ts";
import type { Proof } from "./proof/revisions.ts";
import type { GateResult } from "./gate-result.ts";
import type { PullRequestFacts } from "./pull-request.ts";
import type { Raised } from "./skill-review.ts";

export interface GateInput {
  base: Snapshot;
  /** The governed files as they would be after merging. */
  head: Snapshot;
  /** Governed files that both sides changed and that cannot be merged. */
  conflicts?: readonly string[];
  /** Those of them on which several merge bases differ. */
  ambiguous?: readonly string[];
  history: BranchHistory;
  /** From the base repository's evidence branch. Only a promotion needs it. */
  evidence?: Evidence;
  /** From the same branch. Only resolving an incident needs them. */
  trials?: readonly TrialEvidence[];
  /** The files outside thymus that changed incidents name as their fixes. */
  fixFiles?: FixFiles;
  /** What merging would do to them. Approvals are bound to it. */
  fixEdits?: FixEdits;
  /** In a central repository, where the projects that the base lists stand. */
  followers?: readonly Follower[];
  /** Absent offline, where `approvals` only says who must approve. */
  pullRequest?: PullRequestFacts;
  /** Cases that the author does not see. Only their counts are reported. */
  heldOut?: readonly Case[];
  now: Instant;
}

/** What every check is given: the input, and what is worked out once for all of them. */
export interface Proposal extends GateInput, Pick<GateResult, "kind" | "digest" | "loosens"> {
  changes: Changes;
  rollback: RollbackProof;
  /** What the reviewer should see in the skills, hooks and servers that it brings. */
  concerns: Raised[];
  /** The policies whose verdicts the change can alter. Undefined stands for all of them. */
  affected: Set<string> | undefined;
  /** These replay, so they run on first use. */
  proof: () => Proof;
  corpusImpact: () => CorpusImpact;
}
