/** An administrator's settings, which wire an agent for every user of a machine. */
import path from "node:path";
import { AGENTS } from "../agents/agents.ts";
import { ownersIn } from "../agents/hook-command.ts";
import type { AgentName } from "../agents/hook-event.ts";
import { parseSettings, planUnwiring, type SettingsFile } from "../agents/settings.ts";
import { sameJson } from "../core/base/json.ts";
import { readText } from "./private-files.ts";

export const SYSTEMS = ["linux", "macos"] as const;
export type System = (typeof SYSTEMS)[number];

const THIS_SYSTEM: System = process.platform === "darwin" ? "macos" : "linux";

export const systemFile = (name: string, env: NodeJS.ProcessEnv): string =>
  path.resolve(path.join(env.THYMUS_SYSTEM_ROOT || "/", name));

/** Loads the file that `install --managed` writes on this machine. */
export function loadManagedSettings(agent: AgentName, env: NodeJS.ProcessEnv): SettingsFile {
  const file = systemFile(AGENTS[agent].managedFile[THIS_SYSTEM], env);
  const text = readText(file);
  return { agent, level: "managed", path: file, text, owners: ownersIn(text ?? "") };
}

/**
 * Returns the file's text without thymus's hooks, or undefined if it holds nothing else. No copy of the original is
 * kept, since under `sudo` the state folder may be another user's.
 */
export function withoutManagedWiring(file: SettingsFile): string | undefined {
  const text = planUnwiring(file);
  const isBare = sameJson(parseSettings({ ...file, text }), AGENTS[file.agent].required ?? {});
  return isBare && !/\/[/*]/.test(text ?? "") ? undefined : text;
}
