/** The files of a repository, outside `.thymus/`, that give an agent skills, hooks or servers. */

/** Each entry of these is a skill, a command, a subagent or a hook's script. */
export const AGENT_CONTENT_FOLDERS = [
  ...[".claude", ".agents", ".cursor", ".gemini", ".codex", ".github"].map((home) => `${home}/skills`),
  ...[".claude", ".cursor", ".gemini"].map((home) => `${home}/commands`),
  ...[".claude", ".cursor", ".gemini", ".codex", ".github"].flatMap((home) => [
    `${home}/agents`,
    `${home}/hooks`,
  ]),
];

export const AGENT_SETTINGS_FILES = [
  ".mcp.json",
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".codex/config.toml",
  ".codex/hooks.json",
  ".cursor/cli.json",
  ".cursor/hooks.json",
  ".cursor/mcp.json",
  ".gemini/settings.json",
  ".github/copilot/settings.json",
  ".github/copilot/settings.local.json",
  ".github/mcp.json",
  ".vscode/mcp.json",
];

/** `unit` is the file or folder that is reviewed as one. */
export interface AgentFile {
  kind: "agent-content" | "agent-settings";
  unit: string;
}

const anyOf = (paths: string[]): string => paths.map((path) => path.replaceAll(".", "\\.")).join("|");

// Agents also look below the root, and a disk may ignore case.
const CONTENT = new RegExp(`^(?:.*?/)??(?:${anyOf(AGENT_CONTENT_FOLDERS)})(?:/[^/]+|$)`, "isu");
const SETTINGS = new RegExp(`(?:^|/)(?:${anyOf(AGENT_SETTINGS_FILES)}|\\.github/hooks/.*\\.json)$`, "isu");
/** A link or a submodule in place of an agent's whole folder. */
const WHOLE_FOLDER = /(?:^|\/)\.(?:claude|agents|cursor|gemini|codex|github\/copilot)$/iu;

export function agentFileAt(path: string): AgentFile | undefined {
  if (SETTINGS.test(path)) return { kind: "agent-settings", unit: path };
  const unit = CONTENT.exec(path)?.[0] ?? (WHOLE_FOLDER.test(path) ? path : undefined);
  return unit === undefined ? undefined : { kind: "agent-content", unit };
}
