/** Wires agents for every user of a machine. It touches no state folder, since it runs as an administrator. */
import { AGENTS } from "../../agents/agents.ts";
import { AGENT_NAMES, type AgentName } from "../../agents/hook-event.ts";
import { namesHook, planWiring, type SettingsFile } from "../../agents/settings.ts";
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { loadManagedSettings, type System, withoutManagedWiring } from "../../machine/managed-settings.ts";
import { changeSettings, type SettingsChange } from "../../machine/settings-files.ts";
import { changeEach, namedAgents } from "./install.ts";

export interface ManagedRequest {
  env: NodeJS.ProcessEnv;
  /** As the administrator wrote them. Empty for all: which agents the users have cannot be seen from here. */
  agents: string[];
  owners: string[];
}

function agentsOf(words: string[]): readonly AgentName[] {
  return words.length > 0 ? namedAgents(words) : AGENT_NAMES;
}

/** These entries find each user's state folder for themselves. */
const wired = (file: SettingsFile): string => planWiring(file, "");

/** Renders whole files for a device-management tool, whatever this machine holds. */
export function renderManaged({ agents, owners }: ManagedRequest, system: System): SettingsChange[] {
  return agentsOf(agents).map((agent) => {
    const path = AGENTS[agent].managedFile[system];
    const file: SettingsFile = { agent, level: "managed", path, text: undefined, owners };
    return { file, after: wired(file) };
  });
}

/** Plans the entries. The owners that a file already trusts stay. */
export function planManagedInstall({ env, agents, owners }: ManagedRequest): SettingsChange[] {
  return agentsOf(agents).map((agent) => {
    const found = loadManagedSettings(agent, env);
    const file = { ...found, owners: unique([...(found.owners ?? []), ...owners]) };
    return { file, after: wired(file) };
  });
}

/** Plans to take out the named owners or, with none named, the entries. */
export function planManagedUninstall({ env, agents, owners }: ManagedRequest): SettingsChange[] {
  const files = agentsOf(agents)
    .map((agent) => loadManagedSettings(agent, env))
    .filter(namesHook);
  if (owners.length === 0) return files.map((file) => ({ file, after: withoutManagedWiring(file) }));
  return files
    .filter((file) => file.owners?.some((owner) => owners.includes(owner)))
    .map((found) => {
      const file = { ...found, owners: found.owners?.filter((owner) => !owners.includes(owner)) };
      return { file, after: wired(file) };
    });
}

/** Changes each file as it is by now. */
export function applyManaged(changes: SettingsChange[], done: "wired" | "unwired"): void {
  // An agent skips settings that its user cannot read, and root's mask often keeps new files from them.
  const mask = process.umask(0o022);
  try {
    const change = done === "wired" ? wired : withoutManagedWiring;
    const failure = changeEach(changes, done, (file) => changeSettings(file, change));
    if (!failure) return;
    const asRoot =
      process.getuid?.() === 0 ? "" : " Managed settings need an administrator: use sudo, or --print.";
    throw new ThymusError(failure.message, failure.hint + asRoot);
  } finally {
    process.umask(mask);
  }
}
