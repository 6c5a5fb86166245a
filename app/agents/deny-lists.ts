/** Where each agent keeps its own deny and ask rules, and what reads them. Copilot CLI takes them only as options. */
import type { NativeRule } from "../core/suggestions/deny-lists/native-rule.ts";
import type { Agent } from "./agent.ts";
import { AGENTS } from "./agents.ts";
import { parseClaudeCodeRules } from "./claude-code/deny-list.ts";
import { parseCodexRules } from "./codex/deny-list.ts";
import { parseCursorRules } from "./cursor/deny-list.ts";
import { parseGeminiExclusions, parseGeminiPolicies } from "./gemini-cli/deny-list.ts";
import { parseOpenCodeRules } from "./opencode/deny-list.ts";
import type { DenyListOrigin } from "./permission-entries.ts";

/** A file's name may be `*` and an extension. */
export interface DenyListFormat {
  /** From the repository's root. */
  project: string[];
  /** The same, and not committed. */
  local?: string[];
  /** From `folder`. */
  user: string[];
  folder: Agent["folder"];
  /** Throws `BadSettings`. */
  parse: (text: string, origin: DenyListOrigin) => NativeRule[];
}

const { "claude-code": claudeCode, codex, "gemini-cli": geminiCli, cursor } = AGENTS;
const OPENCODE_FILES = ["opencode.json", "opencode.jsonc"];

export const DENY_LISTS: DenyListFormat[] = [
  {
    project: [claudeCode.projectFile],
    local: claudeCode.switchFiles?.project,
    user: [claudeCode.userFile],
    folder: claudeCode.folder,
    parse: parseClaudeCodeRules,
  },
  {
    project: [".codex/rules/*.rules"],
    user: ["rules/*.rules"],
    folder: codex.folder,
    parse: parseCodexRules,
  },
  {
    project: [".gemini/policies/*.toml"],
    // eslint-disable-next-line rooms/control-keys -- The folder is Gemini CLI's.
    user: ["policies/*.toml"],
    folder: geminiCli.folder,
    parse: parseGeminiPolicies,
  },
  {
    project: [geminiCli.projectFile],
    user: [geminiCli.userFile],
    folder: geminiCli.folder,
    parse: parseGeminiExclusions,
  },
  {
    project: [".cursor/cli.json"],
    user: ["cli-config.json"],
    folder: cursor.folder,
    parse: parseCursorRules,
  },
  {
    project: OPENCODE_FILES.flatMap((name) => [name, `.opencode/${name}`]),
    user: OPENCODE_FILES,
    folder: (home, env) => `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode`,
    parse: parseOpenCodeRules,
  },
];
