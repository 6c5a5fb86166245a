/** What the hooks of a team saw, as counts. Nothing here names a command, a path, a session or a person. */
import type { Diagnostic } from "../base/diagnostics.ts";
import type { Day } from "../base/time.ts";
import type { Stage } from "../records/fields.ts";
import type { TaskOutcome } from "../traces/trace.ts";

export const EVIDENCE_BRANCH = "thymus/evidence";

/** In full, so that a tag of the same name is never taken for it. */
export const EVIDENCE_REF = `refs/heads/${EVIDENCE_BRANCH}`;

/** One version of a control. A next version goes by its live one's ref, so its counts survive promotion. */
export interface ControlVersion {
  ref: string;
  version: string;
  hash: string;
}

export interface Judge extends ControlVersion {
  stage: Stage;
}

/** Stops as they are stored. Each is in exactly one of the first four. `matchesOf` says what they mean. */
export interface Stops {
  right: number;
  wrong: number;
  /** Overridden, and not labelled. */
  disputed: number;
  unlabelled: number;
  /** Of the unlabelled, the denials that a person was shown. */
  uncontested?: number;
  /** Of the unlabelled, the asks to which a person said yes. */
  approved?: number;
}

/** What one rule matched. A call counts once for a control, under the strictest rule that it matched. */
export interface RuleCount {
  ref: string;
  hash: string;
  rule: string;
  /** False in shadow, and outside a canary's cohort. */
  enforced: boolean;
  warnings: number;
  stops: Stops;
  /** Stops that a person overrode, whatever their label. */
  overrides: number;
}

/** Tasks that ended alike. What nobody supplied is absent. Tokens and cost are sums over the tasks. */
export interface SkillOutcome extends TaskOutcome {
  tasks: number;
  /** It succeeded with no correction or retry. */
  firstPass?: boolean;
}

export interface SkillCount extends ControlVersion {
  /** A short name for the kind of work or project. */
  context?: string;
  /** Sessions that activated it. */
  uses: number;
  outcomes: SkillOutcome[];
}

/** One machine's counts for one day, agent, model, set of controls and cohort. */
export interface Row {
  /** The random name of the clone that shared it. */
  writer?: string;
  day: Day;
  agent: string;
  agentVersion?: string;
  model?: string;
  /** The controls that judged every call of the row, in shadow or not. */
  controls: readonly Judge[];
  /** The hashes of the canaries whose cohort held these sessions. A skill's holds those that loaded it. */
  cohorts: readonly string[];
  /** A person was there to see these sessions' stops. Release 0.1 never says. */
  attended?: boolean;
  /** A session counts once, in the row of its first call. Its outcome and skills count there too. */
  sessions: number;
  /** Attempts to finish included. */
  calls: number;
  /** A short digest of each tool's name. */
  tools: readonly string[];
  /** Calls that were really stopped, each once however many controls stopped it. */
  stops: Stops;
  overrides: number;
  rules: RuleCount[];
  outcomes: SkillOutcome[];
  skills: SkillCount[];
}

/** What one machine of a project last shared: its latest day, and each set of inherited controls that judged on it. */
export interface MachineReport {
  day: Day;
  sets: Judge[][];
}

export interface Evidence {
  /** The tip of the evidence branch. Absent when there is no such branch. */
  commit?: string;
  rows: readonly Row[];
  /** In a central repository, for each project whose branch was read. */
  reports?: ReadonlyMap<string, readonly MachineReport[]>;
  /** A warning for whatever was skipped. */
  diagnostics: readonly Diagnostic[];
}

export const NO_EVIDENCE: Evidence = { rows: [], diagnostics: [] };

export function noStops(): Stops {
  return { right: 0, wrong: 0, disputed: 0, unlabelled: 0 };
}
