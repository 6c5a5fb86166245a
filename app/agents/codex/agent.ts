import { type Agent, blockingEntry } from "../agent.ts";
import { codexTranscript } from "./transcript.ts";

const MANAGED_HOOKS = "/etc/codex/hooks.json";

const entryKeyOf = ({ path, position }: { path: string; position: number[] }): string =>
  `${path}:pre_tool_use:${position.join(":")}`;

export const codex: Agent = {
  title: "Codex",
  program: "codex",
  shellVariable: "CODEX_THREAD_ID",
  skillFolder: ".agents/skills",
  instructionFiles: ["AGENTS.md"],
  transcripts: { format: codexTranscript, folder: "sessions", session: /\.jsonl$/ },
  folder: (home, env) => env.CODEX_HOME || `${home}/.codex`,
  userFile: "hooks.json",
  projectFile: ".codex/hooks.json",
  switchFiles: { project: [".codex/config.toml"], user: ["config.toml"] },
  managedFiles: ["/etc/codex/requirements.toml", "/etc/codex/managed_config.toml", MANAGED_HOOKS],
  managedFile: { linux: MANAGED_HOOKS, macos: MANAGED_HOOKS },
  defaultsFiles: ["/etc/codex/config.toml"],
  // Codex ties trust to a hash of each entry. Any change to one makes every user approve the hooks again.
  events: {
    SessionStart: "session-start",
    UserPromptSubmit: "prompt",
    PreToolUse: "before-tool",
    PostToolUse: "after-tool",
    Stop: "finish",
  },
  entry: blockingEntry(".*"),
  switches: [
    { key: "features.hooks", stops: "hooks", when: false },
    { key: "features.codex_hooks", stops: "hooks", when: false },
    { key: "allow_managed_hooks_only", stops: "hooks", when: true, managedOnly: true },
  ],
  entrySwitch: (hooks) => ["hooks", "state", entryKeyOf(hooks), "enabled"],
  trust: {
    levels: ["user", "project"],
    file: "config.toml",
    isRecorded: (text, hooks) => text.includes(entryKeyOf(hooks)),
    how: "Start Codex and approve the hooks with /hooks. Until then it skips them and says nothing.",
    perEntry: true,
  },
  answering: {
    // It cannot be left with no tools, so those that remain may write nothing.
    args: [
      ...["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"],
      ...["--disable", "shell_tool", "--config", 'web_search="disabled"', "-"],
    ],
  },
  preset: {
    args: ["exec", "--skip-git-repo-check", "--config", "analytics.enabled=false"],
    // Codex skips a hook that no person has approved, and this is its switch for automation.
    unattended: ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
    prompt: (text) => ["--", text],
    env: {},
  },
};
