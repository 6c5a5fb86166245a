import { parse } from "jsonc-parser";
import { asArray, asObject } from "../../core/base/json.ts";
import { type Agent, TIMEOUT_SECONDS } from "../agent.ts";
import { copilotTranscript } from "./transcript.ts";

const POLICIES = "/etc/github-copilot/policy.d/";

export const copilot: Agent = {
  title: "Copilot CLI",
  program: "copilot",
  shellVariable: "COPILOT_CLI",
  skillFolder: ".agents/skills",
  instructionFiles: ["AGENTS.md", ".github/copilot-instructions.md"],
  transcripts: {
    format: copilotTranscript,
    folder: "session-state",
    session: /^([^/]+\/events|[^/]+)\.jsonl$/,
  },
  folder: (home, env) => env.COPILOT_HOME || `${home}/.copilot`,
  userFile: "hooks/thymus.json",
  projectFile: ".github/hooks/thymus.json",
  switchFiles: {
    project: [".github/copilot/settings.local.json", ".github/copilot/settings.json"],
    user: ["settings.json"],
  },
  managedFiles: [POLICIES],
  managedFile: { linux: `${POLICIES}thymus.json`, macos: `${POLICIES}thymus.json` },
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
  switches: [{ key: "disableAllHooks", stops: "hooks", when: true, sparesManaged: true }],
  hidesStandardError: true,
  answering: {
    // An empty list would offer every tool.
    args: [
      "--silent",
      "--available-tools=none",
      "--no-custom-instructions",
      "--disable-builtin-mcps",
      "--no-ask-user",
    ],
  },
  preset: {
    args: ["--silent"],
    unattended: ["--allow-all-tools"],
    prompt: (text) => [`--prompt=${text}`],
    env: { COPILOT_AUTO_UPDATE: "false" },
    homeFiles: (workspace) => ({ ".copilot/config.json": { trustedFolders: [workspace] } }),
  },
};
