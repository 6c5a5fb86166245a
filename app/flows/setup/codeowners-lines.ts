import { decodeLossy } from "../../core/base/text.ts";
import { AGENT_CONTENT_FOLDERS, AGENT_SETTINGS_FILES } from "../../core/records/agent-files.ts";
import type { Config } from "../../core/records/config.ts";
import { type Edits, type Files, ROOT } from "../../core/records/files.ts";
import {
  ACTIONS_FOLDER,
  CODEOWNERS_PATHS,
  CONFIG_PATH,
  PAUSE_PATHS,
  RULESET_PATH,
} from "../../core/records/layout.ts";
import { withLines } from "./append-lines.ts";

const MARKER = "# thymus: what governs agents. The last matching line wins, so keep these at the end.";
const AGENTS_MARKER = "# thymus: what gives agents skills, hooks or servers.";
const PAUSES_MARKER = "# thymus: one review from whoever is on call lands a pause.";

/** Adds owners for the governed files to the CODEOWNERS file that GitHub reads, once. */
export function planCodeownersLines(files: Files, roles: Config["roles"]): Edits {
  const path = CODEOWNERS_PATHS.find((each) => files.has(each)) ?? ".github/CODEOWNERS";
  const file = files.get(path);
  const text = file ? decodeLossy(file.read()) : "";
  if (roles.maintainers.length === 0) return new Map();

  const mention = (names: string[]): string =>
    [...new Set(names)].map((name) => `@${name.replace(/^@/, "")}`).join(" ");
  const both = mention([...roles.maintainers, ...roles.security]);
  // GitHub reads the first of the three places that exists, so a new file in any of them must be owned.
  const guarded = [
    CONFIG_PATH,
    ...CODEOWNERS_PATHS,
    ".github/workflows/thymus*",
    `${ACTIONS_FOLDER}/`,
    RULESET_PATH,
  ];
  const own = [
    MARKER,
    `/${ROOT}/ ${mention(roles.maintainers)}`,
    ...guarded.map((each) => `/${each} ${both}`),
  ];
  // The gate asks for a security owner where a change to these needs one.
  const agents = [...AGENT_CONTENT_FOLDERS, ...AGENT_SETTINGS_FILES].map(
    (each) => `**/${each} ${mention(roles.maintainers)}`,
  );
  const pauses = `/${PAUSE_PATHS}* ${mention([...roles.on_call, ...roles.maintainers])}`;
  const lines = [
    ...(text.includes(MARKER) ? [] : own),
    ...(text.includes(AGENTS_MARKER) ? [] : [AGENTS_MARKER, ...agents]),
    ...(text.includes(PAUSES_MARKER) || roles.on_call.length === 0 ? [] : [PAUSES_MARKER, pauses]),
  ];
  return new Map(lines.length > 0 ? [[path, withLines(file, lines)]] : []);
}
