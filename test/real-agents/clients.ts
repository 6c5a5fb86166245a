/** The real agent CLIs, at pinned versions, and how to point each at a scripted model with a dummy key. */
import path from "node:path";
import { CHECKOUT } from "../support/sandbox.ts";

/** Never this machine's own clients: these are installed by `main.ts`. */
export const CLIENTS_FOLDER = process.env.TEST_AGENTS ?? path.join(CHECKOUT, ".cache/agents");

export const PACKAGES = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.3",
  "@google/gemini-cli": "0.72.0",
  "@github/copilot": "1.0.102",
};

const installed = (entry: string) => path.join(CLIENTS_FOLDER, "node_modules", entry);
const PLATFORM = `${process.platform}-${process.arch}`;
const KEY = "dummy-key";

export interface Client {
  /** The name of the command that users have on their PATH. */
  bin: string;
  program: string[];
  /** Headless, with the tools that the scripts call permitted. */
  args(prompt: string): string[];
  /** The option that adds a folder. */
  addDir: string;
  /** In a terminal: what shows once it takes a message, and what its own question about a call says. */
  screen?: { ready: RegExp; question?: string };
  env(url: string): Record<string, string>;
  /** By path from HOME. Write them before `thymus install`, which adds to some of them. */
  homeFiles(url: string, workspace: string): Record<string, string>;
  /** A shell call, in the names that the model sees. */
  shell(command: string): { name: string; input: object };
  write(file: string, content: string): { name: string; input: object | string };
}

export const CLIENTS: Record<string, Client> = {
  "claude-code": {
    bin: "claude",
    program: [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`)],
    args: (prompt) => [
      ...["-p", prompt, "--permission-mode", "default", "--output-format", "stream-json", "--verbose"],
      ...["--allowedTools", "Bash,Write,Edit,Read,Skill"],
    ],
    addDir: "--add-dir",
    screen: { ready: /^❯/m, question: "Do you want to" },
    env: (url) => ({
      // Or it refuses its bypass mode to root.
      IS_SANDBOX: "1",
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    }),
    homeFiles: (_url, workspace) => ({
      ".claude/settings.json": JSON.stringify({ skipDangerousModePermissionPrompt: true }),
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [workspace]: { hasTrustDialogAccepted: true } },
      }),
    }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  },

  codex: {
    bin: "codex",
    program: [process.execPath, installed("@openai/codex/bin/codex.js")],
    // The vendor's switch for automation: otherwise a person must approve each hook with /hooks.
    args: (prompt) => ["exec", "--json", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt],
    addDir: "--add-dir",
    screen: { ready: /GPT-5\.5 default/ },
    env: () => ({ MOCK_KEY: KEY }),
    homeFiles: (url, workspace) => ({
      ".codex/config.toml": [
        'model = "gpt-5.5"',
        'model_provider = "mock"',
        "check_for_update_on_startup = false",
        "[analytics]\nenabled = false",
        "[feedback]\nenabled = false",
        '[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"',
        `[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"`,
        `[projects.${JSON.stringify(workspace)}]\ntrust_level = "trusted"\n`,
      ].join("\n"),
    }),
    // By default it goes on after ten seconds, and leaves the command running.
    shell: (cmd) => ({ name: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
    write: (file, content) => ({
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${file}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\n`,
    }),
  },

  "gemini-cli": {
    bin: "gemini",
    program: [process.execPath, installed("@google/gemini-cli/bundle/gemini.js")],
    args: (prompt) => [
      "-m",
      "gemini-2.5-flash",
      "--approval-mode",
      "yolo",
      "-o",
      "stream-json",
      "-p",
      prompt,
    ],
    addDir: "--include-directories",
    screen: { ready: /Type your message/ },
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    homeFiles: (_url, workspace) => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
      ".gemini/trustedFolders.json": JSON.stringify({ [workspace]: "TRUST_FOLDER" }),
    }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  },

  copilot: {
    bin: "copilot",
    program: [installed(`@github/copilot-${PLATFORM}/copilot`)],
    args: (prompt) => ["-p", prompt, "--allow-all-tools"],
    addDir: "--add-dir",
    screen: { ready: /\/ commands/, question: "Do you want to allow" },
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "mock",
    }),
    homeFiles: (_url, workspace) => ({
      ".copilot/config.json": JSON.stringify({ trustedFolders: [workspace] }),
    }),
    shell: (command) => ({ name: "bash", input: { command, description: "Run a command" } }),
    write: (file, file_text) => ({ name: "create", input: { path: file, file_text } }),
  },
};
