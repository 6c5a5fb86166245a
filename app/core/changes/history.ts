import type { Instant } from "../base/time.ts";
import type { Files } from "../records/files.ts";
import type { Pause } from "../records/pause.ts";

/** One commit of the base branch, or the last of several that landed together. */
export interface PastChange {
  sha: string;
  time: Instant;
  /** The governed files just before it landed. */
  before: Files;
}

export interface ControlHistory {
  /** The commits that changed what the control does or where it applies, newest first. */
  changes: readonly PastChange[];
  /** The governed files just after the newest of them. */
  landed?: Files;
  /** No older change can matter. */
  complete: boolean;
  /**
   * Why it cannot be read further back. `shallow`: the clone ends there. `merge`: a merge brought in older commits, and
   * either of its parents may have been the branch.
   */
  obscured?: "shallow" | "merge";
}

/** As much of the base branch's past as one change needs. */
export interface BranchHistory {
  /** By control ref. */
  controls: ReadonlyMap<string, ControlHistory>;
  /** Controls that a new fix names, which the base once had and no longer has. */
  formerControls: readonly string[];
  /** The pauses that the base has lately held. Only a change that adds one needs them. */
  pauses?: readonly Pause[];
}

export const NO_HISTORY: BranchHistory = { controls: new Map(), formerControls: [] };
