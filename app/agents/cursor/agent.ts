import { type Agent, TIMEOUT_SECONDS } from "../agent.ts";
import { cursorTranscript } from "./transcript.ts";

const MANAGED = { linux: "/etc/cursor/hooks.json", macos: "/Library/Application Support/Cursor/hooks.json" };

export const cursor: Agent = {
  title: "Cursor",
  program: "cursor-agent",
  shellVariable: "CURSOR_AGENT",
  skillFolder: ".cursor/skills",
  instructionFiles: ["AGENTS.md"],
  transcripts: {
    format: cursorTranscript,
    folder: "projects",
    session: /^[^/]+\/agent-transcripts\/(?!subagents\/)(?:[^/]+\/)?[^/]+\.jsonl$/,
  },
  folder: (home) => `${home}/.cursor`,
  userFile: "hooks.json",
  projectFile: ".cursor/hooks.json",
  managedFiles: Object.values(MANAGED),
  managedFile: MANAGED,
  required: { version: 1 },
  events: {
    sessionStart: "session-start",
    beforeSubmitPrompt: "prompt",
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
  switches: [],
  projectVariable: "CLAUDE_PROJECT_DIR",
  needsReply: true,
  preset: undefined,
};
