import { TIMEOUT_SECONDS, type SettingsLayout } from "../settings-layout.ts";

export const claudeCodeSettings: SettingsLayout = {
  title: "Claude Code",
  program: "claude",
  folder: (home, env) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
  userFile: "settings.json",
  projectFile: ".claude/settings.json",
  localFile: ".claude/settings.local.json",
  // SessionStart fires again after compaction.
  events: {
    SessionStart: "session-start",
    UserPromptSubmit: "prompt",
    PreToolUse: "before-tool",
    PostToolUse: "after-tool",
    PostToolUseFailure: "after-tool",
    Stop: "finish",
  },
  entry: (command, moment) => ({
    ...(moment.endsWith("-tool") && { matcher: "*" }),
    hooks: [
      {
        type: "command",
        command,
        timeout: TIMEOUT_SECONDS,
        ...(moment === "before-tool" && { onFailure: "block" }),
      },
    ],
  }),
  disabledBy: (settings) => (settings.disableAllHooks === true ? "disableAllHooks" : undefined),
};
