import { TIMEOUT_SECONDS, type SettingsLayout } from "../settings-layout.ts";

export const copilotSettings: SettingsLayout = {
  title: "Copilot CLI",
  program: "copilot",
  folder: (home, env) => env.COPILOT_HOME || `${home}/.copilot`,
  userFile: "hooks/thymus.json",
  projectFile: ".github/hooks/thymus.json",
  required: { version: 1 },
  events: {
    sessionStart: "session-start",
    userPromptSubmitted: "prompt",
    preToolUse: "before-tool",
    postToolUse: "after-tool",
    postToolUseFailure: "after-tool",
    preCompact: "compact",
    agentStop: "finish",
  },
  entry: (command) => ({ type: "command", bash: command, timeoutSec: TIMEOUT_SECONDS }),
  disabledBy: (settings) => (settings.disableAllHooks === true ? "disableAllHooks" : undefined),
};
