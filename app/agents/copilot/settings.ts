import { parse } from "jsonc-parser";
import { asArray, asObject } from "../../core/base/json.ts";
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
  trust: {
    levels: ["project"],
    file: "config.json",
    isRecorded: (text, { root }) =>
      asArray(asObject(parse(text))?.trustedFolders).some((folder) =>
        `${root}/`.startsWith(`${String(folder)}/`),
      ),
    how: "Start Copilot here and trust the folder. Until then it skips the hooks and says nothing.",
  },
  disabledBy: (settings) => (settings.disableAllHooks === true ? "disableAllHooks" : undefined),
};
