import { TIMEOUT_SECONDS, type SettingsLayout } from "../settings-layout.ts";

/** Codex ties trust to a hash of each entry. Any change here makes every user approve the hooks again. */
export const codexSettings: SettingsLayout = {
  title: "Codex",
  program: "codex",
  folder: (home, env) => env.CODEX_HOME || `${home}/.codex`,
  userFile: "hooks.json",
  projectFile: ".codex/hooks.json",
  events: {
    SessionStart: "session-start",
    UserPromptSubmit: "prompt",
    PreToolUse: "before-tool",
    PostToolUse: "after-tool",
    Stop: "finish",
  },
  entry: (command, moment) => ({
    ...(moment.endsWith("-tool") && { matcher: ".*" }),
    hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS }],
  }),
  trust: {
    levels: ["user", "project"],
    file: "config.toml",
    isRecorded: (text, { path, position }) => text.includes(`${path}:pre_tool_use:${position.join(":")}`),
    how: "Start Codex and approve the hooks with /hooks. Until then it skips them and says nothing.",
  },
};
