import { TIMEOUT_SECONDS, type SettingsLayout } from "../settings-layout.ts";

export const cursorSettings: SettingsLayout = {
  title: "Cursor",
  program: "cursor-agent",
  folder: (home) => `${home}/.cursor`,
  userFile: "hooks.json",
  projectFile: ".cursor/hooks.json",
  required: { version: 1 },
  events: {
    sessionStart: "session-start",
    preToolUse: "before-tool",
    postToolUse: "after-tool",
    postToolUseFailure: "after-tool",
    preCompact: "compact",
    stop: "finish",
  },
  entry: (command, moment) => ({
    command,
    timeout: TIMEOUT_SECONDS,
    ...(moment === "before-tool" && { failClosed: true }),
  }),
};
