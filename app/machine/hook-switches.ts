/** The settings, an administrator's among them, by which an agent skips thymus's hooks or its skills. */
import path from "node:path";
import { parse as parseToml, TomlError } from "smol-toml";
import type { Switch } from "../agents/agent.ts";
import { AGENTS } from "../agents/agents.ts";
import { LAUNCHER, ownersIn } from "../agents/hook-command.ts";
import { AGENT_NAMES, type AgentName } from "../agents/hook-event.ts";
import { guardPosition, namesHook, parseSettings } from "../agents/settings.ts";
import { ThymusError, unlessRefused } from "../core/base/errors.ts";
import { asObject, type JsonObject, withoutMark } from "../core/base/json.ts";
import { systemFile } from "./managed-settings.ts";
import { listFolder, readText } from "./private-files.ts";
import { loadProjectSettings, loadUserSettings } from "./settings-files.ts";
import { homeOf } from "./state.ts";

interface Layer {
  path: string;
  text: string;
  managed: boolean;
}

function loadLayers(files: string[], managed: boolean): Layer[] {
  return files.flatMap((file) => {
    // What this user cannot read, their agent cannot either.
    const text = unlessRefused(() => readText(file));
    return text === undefined ? [] : [{ path: file, text, managed }];
  });
}

/** In a folder of drop-in files, the last by name is the strongest. */
function loadManagedLayers(agent: AgentName, env: NodeJS.ProcessEnv): Layer[] {
  const files = AGENTS[agent].managedFiles.flatMap((name) => {
    const file = systemFile(name, env);
    if (!name.endsWith("/")) return file;
    const names = unlessRefused(() => listFolder(file))?.filter((each) => each.endsWith(".json")) ?? [];
    return names.reverse().map((each) => path.join(file, each));
  });
  return loadLayers(files, true);
}

function settingsOf(layer: Layer): JsonObject {
  if (!layer.path.endsWith(".toml")) return parseSettings(layer);
  try {
    return parseToml(withoutMark(layer.text), { integersAsBigInt: "asNeeded" });
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    throw new ThymusError(`${layer.path}:${cause.line} is not valid TOML.`, "Fix the file.", { cause });
  }
}

/** Finds the file in which an administrator has wired the agent to thymus's before-tool hook. */
export function findManagedWiring(agent: AgentName, env: NodeJS.ProcessEnv): string | undefined {
  const wires = ({ text }: Layer): boolean =>
    text.includes(LAUNCHER) && text.includes(`${agent} before-tool`);
  return loadManagedLayers(agent, env).find(wires)?.path;
}

/** Lists the owners that an administrator trusts, in the settings of any agent. */
export function loadManagedOwners(env: NodeJS.ProcessEnv): string[] {
  return AGENT_NAMES.flatMap((agent) => loadManagedLayers(agent, env)).flatMap(({ text }) => ownersIn(text));
}

/** Explains what keeps an agent from running thymus's hooks for every user, whatever their own settings say. */
export function whyManagedIsOff(agent: AgentName, env: NodeJS.ProcessEnv): ThymusError | undefined {
  const nowhere = "/dev/null";
  return whySwitchedOff("hooks", agent, nowhere, {
    HOME: nowhere,
    THYMUS_SYSTEM_ROOT: env.THYMUS_SYSTEM_ROOT,
  });
}

/** Explains what keeps an agent from running thymus's hooks, or loading its skills, in a checkout, if anything does. */
export function whySwitchedOff(
  what: Switch["stops"],
  agent: AgentName,
  root: string,
  env: NodeJS.ProcessEnv,
): ThymusError | undefined {
  const { title, switches, switchFiles, defaultsFiles = [], projectFile, userFile, folder } = AGENTS[agent];
  const relevant = switches.filter(({ stops }) => stops === what);
  if (relevant.length === 0) return undefined;
  const own = [
    ...[...(switchFiles?.project ?? []), projectFile].map((name) => path.join(root, name)),
    ...[...(switchFiles?.user ?? []), userFile].map((name) => path.resolve(folder(homeOf(env), env), name)),
    ...defaultsFiles.map((name) => systemFile(name, env)),
  ];
  const layers = [...loadManagedLayers(agent, env), ...loadLayers(own, false)];
  const isManaged = what === "hooks" && findManagedWiring(agent, env) !== undefined;
  try {
    for (const each of relevant) {
      const layer = layerThatStops(each, layers);
      if (!layer || (isManaged && (each.managedOnly || (each.sparesManaged && !layer.managed)))) continue;
      const effect = what === "hooks" ? "turns hooks off" : `hides the delivered skills from ${title}`;
      const remedy = what === "hooks" && each.managedOnly ? ', or to run "thymus install --managed"' : "";
      const hint = layer.managed
        ? `Ask its administrator to lift that setting${remedy}.`
        : "Remove that setting.";
      return new ThymusError(`${each.key} in ${layer.path} ${effect}.`, hint);
    }
    return what === "hooks" && !isManaged ? whyEntriesOff(agent, root, env, layers) : undefined;
  } catch (thrown) {
    if (thrown instanceof ThymusError) return thrown;
    throw thrown;
  }
}

/** An agent may let a person turn off single entries. One that is left on still guards. */
function whyEntriesOff(
  agent: AgentName,
  root: string,
  env: NodeJS.ProcessEnv,
  layers: Layer[],
): ThymusError | undefined {
  const descriptor = AGENTS[agent];
  if (!descriptor.entrySwitch) return undefined;
  const wired = [loadUserSettings(agent, env), loadProjectSettings(agent, root)].filter(namesHook);
  const stoppers = wired.map((file) => {
    const keys = descriptor.entrySwitch?.({ path: file.path, position: guardPosition(file) }) ?? [];
    return layers.find((layer) => settingAt(layer, keys) === false);
  });
  if (!stoppers[0] || stoppers.includes(undefined)) return undefined;
  return new ThymusError(
    `${stoppers[0].path} turns thymus's hook off.`,
    `Turn it on again in ${descriptor.title}'s list of hooks.`,
  );
}

function settingAt(layer: Layer, keys: string[]): unknown {
  return keys.reduce<unknown>((at, key) => asObject(at)?.[key], settingsOf(layer));
}

/** The strongest file that speaks of a switch decides. */
function layerThatStops(each: Switch, layers: Layer[]): Layer | undefined {
  for (const layer of layers.filter(({ managed }) => managed || !each.managedOnly)) {
    const value = settingAt(layer, each.key.split("."));
    const listed = each.orLists !== undefined && Array.isArray(value) && value.includes(each.orLists);
    if (listed || value === each.when) return layer;
    if (typeof value === "boolean") return undefined;
  }
  return undefined;
}
