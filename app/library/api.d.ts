// The whole of the library's public surface. It ships as it is, so it may import nothing.

/**
 * Loads the merged policy of the enrolled clone that holds `directory` (default: the current one). It fetches first
 * if the copy is over five minutes old, and keeps the last good copy if that fails. Rejects when there is none.
 */
export function loadPolicy(directory?: string): Promise<Policy>;

/** It never changes. Load it again to take up later merges. */
export interface Policy {
  /** The commit of the default branch. Undefined while there is no such branch. */
  readonly commit: string | undefined;
  /** What a person should hear, such as that a central repository has never been read. */
  readonly notices: readonly string[];
  startSession(options?: SessionOptions): Session;
}

export interface SessionOptions {
  /** Decides which canaries apply. Default: a random one. */
  id?: string;
  /** For scopes. A scope that names something left out here does not match. */
  agent?: string;
  model?: string;
}

/** One conversation of one agent. It remembers what `requires` needs. */
export interface Session {
  /** The policies' words for the model, to go in its system prompt. Empty when there are none. */
  readonly context: string;
  /**
   * Ask before a call runs. The call is not executed. A fact that a rule needs and `facts` does not give is looked up
   * in the clone, with Git if need be, for two seconds at most.
   */
  judge(call: ToolCall, facts?: Facts): Verdict;
  /** Tell it of each call that ran. */
  record(call: ToolCall, outcome?: CallOutcome): void;
  /** Ask before the agent stops. After three refusals in a row, the next is only a warning. */
  finish(): Verdict;
}

export interface ToolCall {
  /** A neutral name such as `shell` or `write_file`, a vendor's name for one, or a tool of your own. */
  tool: string;
  /** The parsed arguments. */
  input: Record<string, unknown>;
  /** Where it runs, absolute or from the clone's root. Default: that root. */
  cwd?: string;
}

/** What the call's text does not show. Give these when the call runs elsewhere, or when you know whose work it is. */
export interface Facts {
  /** The branch that is checked out. */
  branch?: string;
  default_branch?: string;
  /** The remote branches that a push with no refspec updates. */
  pushes?: string[];
  /** The files that a commit would add or change, from the clone's root. */
  commits?: string[];
  /** Whether every path exists, or the only ones that do: absolute, or from the clone's root. */
  exists?: boolean | string[];
  /** The same, for being in the merged default branch. */
  tracked?: boolean | string[];
  /** The text of a file before the call changes it. */
  before?: string;
  /** Whose work a discard would destroy, or the files that are others' work. The library cannot tell whose it is. */
  loses?: "nothing" | "own" | "others" | "unsaved" | string[];
}

export interface CallOutcome {
  succeeded?: boolean;
  /** What the tool answered. */
  result?: string;
}

export interface Verdict {
  /** Run the call on `pass` and `warn`. On `ask`, run it only if a person agrees. */
  decision: "pass" | "warn" | "ask" | "deny";
  /** What to tell the model. Empty on `pass`. */
  reason: string;
  /** The rules that fired and are enforced, strictest first. */
  matches: RuleMatch[];
}

export interface RuleMatch {
  policy: string;
  rule: string;
  decision: "warn" | "ask" | "deny";
  /** The central repository, when the policy comes from one. */
  central?: string;
  /** The rule asks because it cannot tell whether it applies. */
  unresolved?: true;
  /** The files, stashes and commits that the call would destroy, for a rule about `loses`. */
  atRisk?: string[];
}
