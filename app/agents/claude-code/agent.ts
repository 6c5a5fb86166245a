import { type Agent, blockingEntry } from "../agent.ts";
import { claudeCodeTranscript } from "./transcript.ts";

export const claudeCode: Agent = {
  title: "Claude Code",
  program: "claude",
  shellVariable: "CLAUDECODE",
  skillFolder: ".claude/skills",
  instructionFiles: ["CLAUDE.md", ".claude/CLAUDE.md"],
  transcripts: {
    format: claudeCodeTranscript,
    folder: "projects",
    session: /^[^/]+\/(?!agent-)[^/]+\.jsonl$/,
  },
  folder: (home, env) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
  userFile: "settings.json",
  projectFile: ".claude/settings.json",
  switchFiles: { project: [".claude/settings.local.json"] },
  managedFiles: ["/etc/claude-code", "/Library/Application Support/ClaudeCode"].flatMap((folder) => [
    `${folder}/managed-settings.d/`,
    `${folder}/managed-settings.json`,
  ]),
  managedFile: {
    linux: "/etc/claude-code/managed-settings.d/thymus.json",
    macos: "/Library/Application Support/ClaudeCode/managed-settings.d/thymus.json",
  },
  // SessionStart fires again after compaction.
  events: {
    SessionStart: "session-start",
    UserPromptSubmit: "prompt",
    PreToolUse: "before-tool",
    PostToolUse: "after-tool",
    PostToolUseFailure: "after-tool",
    Stop: "finish",
  },
  entry: blockingEntry("*"),
  switches: [
    { key: "disableAllHooks", stops: "hooks", when: true, sparesManaged: true },
    { key: "allowManagedHooksOnly", stops: "hooks", when: true, managedOnly: true },
    { key: "strictPluginOnlyCustomization", stops: "hooks", when: true, orLists: "hooks", managedOnly: true },
    {
      key: "strictPluginOnlyCustomization",
      stops: "skills",
      when: true,
      orLists: "skills",
      managedOnly: true,
    },
  ],
  projectVariable: "CLAUDE_PROJECT_DIR",
  answering: {
    // Unlike --bare, --safe-mode keeps the login.
    args: [
      ...["--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"],
      ...["--system-prompt", "Answer the brief that you are given."],
    ],
    // Even with no tools it would send any file that the brief names after an @, as `curl -d @FILE` does.
    env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" },
  },
  preset: {
    args: ["--print", "--permission-mode", "default"],
    unattended: ["--allowedTools", "Bash,Write,Edit,Read,Glob,Grep,Skill"],
    prompt: (text) => ["--", text],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1", DISABLE_TELEMETRY: "1" },
  },
};
