/** What passes between an agent and the hook, in no vendor's words. */
import type { JsonObject } from "../core/base/json.ts";
import type { Call } from "../core/effects/call.ts";

export const AGENT_NAMES = ["claude-code", "codex", "gemini-cli", "copilot", "cursor"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** Who the log says has called. */
export type Caller = AgentName | NonNullable<HookEvent["editor"]>;

export const MOMENTS = ["session-start", "prompt", "before-tool", "after-tool", "compact", "finish"] as const;
export type Moment = (typeof MOMENTS)[number];

/** With this set the hook judges, records nothing and then stops the call: it can never let one through. */
export const PROBE_VARIABLE = "THYMUS_PROBE";
export const PROBE_REPLY = `thymus: the hook works. This call is stopped because ${PROBE_VARIABLE} is set.`;

/** The settings entry that started the hook. Its words are the hook's command line. */
export interface Wiring {
  /** Whose settings hold the entry. Another agent may load them too. */
  agent: AgentName;
  moment: Moment;
  level: "user" | "project" | "managed";
  /** Whose clones an administrator has a session's start enrol. */
  owners?: string[];
}

export interface CallOutcome {
  /** Absent when the agent does not say. */
  succeeded?: boolean;
  result?: string;
}

export interface HookEvent {
  /** Who is calling, by the look of the payload. */
  agent: AgentName;
  moment: Moment;
  /** VS Code's own agent loads Copilot's hooks, and has a dialect of its own. */
  editor?: "vscode";
  /** It found the hook in Claude Code's settings. */
  borrowed?: boolean;
  sessionId?: string;
  cwd?: string;
  /** The folders that are open in an editor. */
  roots?: string[];
  model?: string;
  /** The agent's own name for how freely it may act. */
  permissionMode?: string;
  transcript?: string;
  /** What the agent is told, at a prompt. */
  prompt?: string;
  /** The payload shows that the prompt is the client's own, and no person's message. */
  relayed?: boolean;
  /** At a finish: the prompts that the agent has arranged to be given later. */
  scheduled?: string[];
  /** Before and after a tool. */
  call?: Call;
  callId?: string;
  /** The call that this one is a part of, which the hook has already seen. */
  parentCallId?: string;
  outcome?: CallOutcome;
  /** At a session's start: it goes on from an earlier run, or from a compaction. */
  resumed?: boolean;
  /** At a finish: the agent is only still going because a hook told it to. */
  continued?: boolean;
}

/** There is no way to say "allow": that would skip the agent's own prompt. `ask` is only for an agent that `prompts`. */
export interface Answer {
  stop?: { decision: "deny" | "ask"; reason: string };
  /** For the model. */
  context?: string;
  /** For the person. */
  notice?: string;
}

type Environment = Readonly<Record<string, string | undefined>>;

export interface AddedFolders {
  /** A row that tells of them holds one of these texts. */
  markers: string[];
  /** Returns all the added folders after this row, if it tells of them. */
  after(row: JsonObject, before: readonly string[]): string[] | undefined;
}

export interface Dialect {
  parse(payload: JsonObject, moment: Moment): Omit<HookEvent, "agent" | "moment">;
  /** Fills in what the payload leaves out, from the end of the transcript. */
  complete?(event: HookEvent, transcriptTail: () => string): HookEvent;
  /** Undefined to print nothing. */
  reply(answer: Answer, moment: Moment): JsonObject | undefined;
  /** Absent for an agent that cannot put a question to a person. `ask` would run the call there, or hang. */
  prompts?: {
    /** Whether it does so in this permission mode. */
    inMode(mode: string | undefined): boolean;
    /** Whether the transcript shows that the person said no. The question held `event`. */
    wasRefused(ask: { event: string; callId?: string }, transcript: string): boolean;
  };
  /**
   * For an agent that sends a finish hook's reason back as a prompt. Tells whether the transcript shows that this prompt
   * is one, or undefined while the transcript has not got that far.
   */
  feedsBack?(prompt: string, transcript: string): boolean | undefined;
  /** Whether a person is there. Absent for a client whose headless runs look like any other. */
  isAttended?(env: Environment): boolean;
  /** What the head of a headless run's transcript holds, where only that tells. */
  headlessMark?: RegExp;
  /** Where the transcript is, for an agent that does not always say. */
  transcriptOf?(sessionId: string, home: string, env: Environment): string;
  /** How its transcript tells of the folders that the user has added. */
  added?: AddedFolders;
  /** The same from its settings: the files to read, and the folders that one of them names, as written. */
  addedInSettings?: {
    files(project: string, home: string, env: Environment): string[];
    in(settings: JsonObject): string[];
  };
  /** The moments at which context reaches the model. */
  hearsAt: readonly Moment[];
  /** It may compact without saying so, and so is reminded of the context from time to time. */
  compactsSilently?: true;
  /** Its shell keeps variables between calls, so the hook's environment is not the whole story. */
  keepsShell?: true;
}

/** What an administrator's settings tell a session in a governed clone that is not enrolled. */
export const NOT_ENROLLED =
  "thymus: this clone is not enrolled, so no policy is enforced. Run thymus install.";

/** What committed settings tell a session in any clone that is not enrolled. */
export const NOT_SET_UP =
  "thymus is not set up here, so no policy is enforced. Run thymus install --project.";
