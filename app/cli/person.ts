import type { Context } from "./command.ts";

/** Set in the shells of the agents that can give a command a terminal. */
const AGENT_VARIABLES = ["GEMINI_CLI", "CODEX_THREAD_ID", "CURSOR_AGENT", "COPILOT_CLI"];

/** Whether a person, and not an agent, seems to be running the command. It stops a mistake, not an attack. */
export function isPerson({ terminal, env }: Pick<Context, "terminal" | "env">): boolean {
  return terminal && !AGENT_VARIABLES.some((name) => env[name]);
}
