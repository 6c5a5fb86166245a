import type { Context } from "./command.ts";

/** Each is set in the shells that its agent starts. */
const AGENTS_BY_VARIABLE = {
  GEMINI_CLI: "gemini-cli",
  CODEX_THREAD_ID: "codex",
  CURSOR_AGENT: "cursor",
  COPILOT_CLI: "copilot",
  // Last, since an agent that Claude Code starts inherits it.
  CLAUDECODE: "claude-code",
};

/** The agent in whose shell the command seems to run. */
export function callingAgent(env: Context["env"]): string | undefined {
  return Object.entries(AGENTS_BY_VARIABLE).find(([variable]) => env[variable])?.[1];
}

/** Whether a person, and not an agent, seems to be running the command. It stops a mistake, not an attack. */
export function isPerson({ terminal, env }: Pick<Context, "terminal" | "env">): boolean {
  // Claude Code gives a command no terminal, so one that has a terminal is a person's.
  return terminal && (callingAgent(env) ?? "claude-code") === "claude-code";
}
