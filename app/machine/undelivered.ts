/** The skills, hooks and servers that an agent would load in a checkout, and that did not come from thymus. */
import { existsSync } from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/agents.ts";
import { LAUNCHER } from "../agents/hook-command.ts";
import { AGENT_NAMES } from "../agents/hook-event.ts";
import { unique } from "../core/base/collections.ts";
import { unlessRefused } from "../core/base/errors.ts";
import { asObject, type JsonObject, parseJson, withoutMark } from "../core/base/json.ts";
import { excerpt } from "../core/base/words.ts";
import { AGENT_CONTENT_FOLDERS, AGENT_SETTINGS_FILES } from "../core/records/agent-files.ts";
import { redactText } from "../core/redaction/secrets.ts";
import { SKILL_FILE } from "../core/skills/folder.ts";
import { parseAgentSettings, settingsIn } from "../core/skills/review/settings.ts";
import type { Undelivered } from "../core/skills/undelivered.ts";
import { chatSkillFile, isChatSkill } from "./chat-skill.ts";
import { realPathOf } from "./checkout.ts";
import type { Clone } from "./clone.ts";
import { listFolder, readText } from "./private-files.ts";
import { loadDelivery } from "./skill-copies.ts";
import { homeOf } from "./state.ts";

/** In an agent's own folder, beside the file that its descriptor names. */
const SERVER_FILES = ["mcp.json", "mcp-config.json"];

/** Lists the folders from which agents load a person's own skills. */
export function personalSkillFolders(env: NodeJS.ProcessEnv): string[] {
  const home = homeOf(env);
  const homes = [...AGENT_NAMES.map((agent) => AGENTS[agent].folder(home, env)), path.join(home, ".agents")];
  return homes.map((each) => path.join(each, "skills"));
}

/** Lists what did not come from thymus, the project's first. What this user cannot read, their agent cannot either. */
export function loadUndelivered(clone: Clone, env: NodeJS.ProcessEnv): Undelivered[] {
  const home = homeOf(env);
  const chatSkills = AGENT_NAMES.map((name) => chatSkillFile(name, env)).filter(isChatSkill);
  const copies = loadDelivery(clone)?.copies.map(({ folder }) => folder) ?? [];
  const delivered = new Set([...copies, ...chatSkills.map((file) => path.dirname(file))].map(realPathOf));
  const inRoot = (name: string): string => path.join(clone.root, name);
  const agents = AGENT_NAMES.map((name) => ({ ...AGENTS[name], own: AGENTS[name].folder(home, env) }));
  const places = [
    {
      level: "project",
      folders: AGENT_CONTENT_FOLDERS.filter((each) => each.endsWith("/skills")).map(inRoot),
      files: [...AGENT_SETTINGS_FILES.map(inRoot), ...jsonIn(inRoot(".github/hooks"))],
    },
    {
      level: "user",
      folders: personalSkillFolders(env),
      files: agents.flatMap(({ own, userFile, switchFiles }) => [
        ...[userFile, ...(switchFiles?.user ?? []), ...SERVER_FILES].map((name) => path.resolve(own, name)),
        ...jsonIn(path.join(own, "hooks")),
      ]),
    },
  ] as const;
  const listed = places.flatMap(({ level, folders, files }) =>
    [
      ...unique(folders.flatMap((folder) => entriesOf(folder).map(realPathOf)))
        .filter((folder) => !delivered.has(folder) && existsSync(path.join(folder, SKILL_FILE)))
        .map((folder) => ({ kind: "skill" as const, name: path.basename(folder), path: folder })),
      ...unique(files).flatMap((file) => inSettings(file, parseAgentSettings(file, textOf(file)))),
    ].map((each) => ({
      ...each,
      level,
      path: level === "project" ? path.relative(clone.root, each.path) : each.path,
    })),
  );
  // Claude Code keeps a person's servers among its own state, for all projects and for each.
  const state = path.join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
  const stored = asObject(parseJson(textOf(state)));
  const servers = [stored, asObject(asObject(stored?.projects)?.[clone.root])].flatMap((each) =>
    inSettings(state, { mcpServers: each?.mcpServers ?? {} }),
  );
  return [...listed, ...servers.map((each) => ({ ...each, level: "user" as const }))];
}

function inSettings(file: string, settings: JsonObject = {}): Omit<Undelivered, "level">[] {
  return settingsIn(file, settings).flatMap(
    ({ kind, name, value, target = "" }): Omit<Undelivered, "level">[] => {
      if (kind === "server") return [{ kind, name, path: file }];
      if (kind === "hook") {
        const shown = `${name}: ${excerpt(redactText(target), 80) || "a prompt"}`;
        // Codex records its trust in hooks under this name.
        return name === "state" || target.includes(`/${LAUNCHER}`) ? [] : [{ kind, name: shown, path: file }];
      }
      const [, plugin] = /^enabledPlugins\.(.*)/s.exec(name) ?? [];
      return plugin !== undefined && value === true ? [{ kind: "plugin", name: plugin, path: file }] : [];
    },
  );
}

const textOf = (file: string): string => withoutMark(unlessRefused(() => readText(file)) ?? "");

function entriesOf(folder: string): string[] {
  return (unlessRefused(() => listFolder(folder)) ?? []).map((name) => path.join(folder, name));
}

function jsonIn(folder: string): string[] {
  return entriesOf(folder).filter((file) => file.endsWith(".json"));
}
