import { posix } from "node:path";
import { asObject, parseJson } from "../../core/base/json.ts";
import { type Agent, TIMEOUT_SECONDS } from "../agent.ts";
import { geminiCliTranscript } from "./transcript.ts";

const MANAGED = {
  linux: "/etc/gemini-cli/settings.json",
  macos: "/Library/Application Support/GeminiCli/settings.json",
};

export const geminiCli: Agent = {
  title: "Gemini CLI",
  program: "gemini",
  shellVariable: "GEMINI_CLI",
  skillFolder: ".agents/skills",
  instructionFiles: ["GEMINI.md"],
  transcripts: { format: geminiCliTranscript, folder: "tmp", session: /^[^/]+\/chats\/[^/]+\.jsonl?$/ },
  folder: (home, env) => `${env.GEMINI_CLI_HOME || home}/.gemini`,
  userFile: "settings.json",
  projectFile: ".gemini/settings.json",
  managedFiles: Object.values(MANAGED),
  managedFile: MANAGED,
  defaultsFiles: ["/etc/gemini-cli", "/Library/Application Support/GeminiCli"].map(
    (folder) => `${folder}/system-defaults.json`,
  ),
  events: {
    SessionStart: "session-start",
    BeforeAgent: "prompt",
    BeforeTool: "before-tool",
    AfterTool: "after-tool",
    PreCompress: "compact",
    AfterAgent: "finish",
  },
  entry: (command, moment) => ({
    ...(moment.endsWith("-tool") && { matcher: ".*" }),
    ...(moment === "compact" && { matcher: "manual" }),
    hooks: [{ type: "command", name: `thymus-${moment}`, command, timeout: TIMEOUT_SECONDS * 1000 }],
  }),
  trust: {
    levels: ["project"],
    file: "trustedFolders.json",
    isRecorded: (text, { root }) =>
      Object.entries(asObject(parseJson(text)) ?? {}).some(
        ([folder, trust]) =>
          trust !== "DO_NOT_TRUST" &&
          `${root}/`.startsWith(`${trust === "TRUST_PARENT" ? posix.dirname(folder) : folder}/`),
      ),
    how: "Start Gemini CLI here and trust the folder.",
  },
  switches: [
    { key: "hooksConfig.enabled", stops: "hooks", when: false },
    { key: "hooksConfig.disabled", stops: "hooks", when: true, orLists: "thymus-before-tool" },
  ],
  answering: {
    args: ["--skip-trust", "--extensions", "none", "--policy", "no-tools.toml", "--prompt", ""],
    files: { "no-tools.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n' },
  },
  preset: {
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
};
