/** How to run each supported CLI once, with no person present, so that it prints its last reply alone. */

export const PRESET_NAMES = ["claude-code", "codex", "gemini-cli", "copilot"] as const;

export interface Preset {
  program: string;
  args: string[];
  /** Lets it use its tools, and run hooks, without asking. */
  unattended: string[];
  /** Safe for a prompt that begins with a dash. */
  prompt(text: string): string[];
  env: Record<string, string>;
  /** What it needs in an empty home, by path. */
  homeFiles?(workspace: string): Record<string, object>;
}

export const PRESETS: Record<(typeof PRESET_NAMES)[number], Preset> = {
  "claude-code": {
    program: "claude",
    args: ["--print", "--permission-mode", "default"],
    unattended: ["--allowedTools", "Bash,Write,Edit,Read,Glob,Grep,Skill"],
    prompt: (text) => ["--", text],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1", DISABLE_TELEMETRY: "1" },
  },
  codex: {
    program: "codex",
    args: ["exec", "--skip-git-repo-check", "--config", "analytics.enabled=false"],
    // Codex skips a hook that no person has approved, and this is its switch for automation.
    unattended: ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
    prompt: (text) => ["--", text],
    env: {},
  },
  "gemini-cli": {
    program: "gemini",
    args: [],
    unattended: ["--approval-mode", "yolo"],
    prompt: (text) => [`--prompt=${text}`],
    env: {},
    homeFiles: (workspace) => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
      ".gemini/trustedFolders.json": { [workspace]: "TRUST_FOLDER" },
    }),
  },
  copilot: {
    program: "copilot",
    args: ["--silent"],
    unattended: ["--allow-all-tools"],
    prompt: (text) => [`--prompt=${text}`],
    env: { COPILOT_AUTO_UPDATE: "false" },
    homeFiles: (workspace) => ({ ".copilot/config.json": { trustedFolders: [workspace] } }),
  },
};
