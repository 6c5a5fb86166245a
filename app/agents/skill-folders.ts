/** Where agents look for Agent Skills. */
import type { AgentName } from "./hook-event.ts";

/** From a checkout's root, with the agents that each folder is filled for. Some read the others' too. */
export const SKILL_FOLDERS: Record<string, AgentName[]> = {
  ".claude/skills": ["claude-code"],
  ".agents/skills": ["codex", "gemini-cli", "copilot"],
  ".cursor/skills": ["cursor"],
};
