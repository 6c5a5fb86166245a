import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { hookCommand, LAUNCHER } from "../../agents/hook-command.ts";
import { AGENT_NAMES, type AgentName } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { planWiring, type SettingsFile } from "../../agents/settings.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import { chatSkillFile, ensureChatSkill, lacksChatSkill, removeChatSkill } from "../../machine/chat-skill.ts";
import { enrolledClones, isEnrolled, type Clone } from "../../machine/clone.ts";
import { probeHook } from "../../machine/probe.ts";
import { discardCodeCaches } from "../../machine/runtime.ts";
import { sessionsFolder } from "../../machine/session.ts";
import {
  applyUnwiring,
  applyWiring,
  loadProjectSettings,
  loadUserSettings,
  withoutWiring,
  type SettingsChange,
} from "../../machine/settings-files.ts";
import { homeOf, stateFolder } from "../../machine/state.ts";
import { keepAlteredSkills } from "./deliver-skills.ts";
import { enrol, loadPins, locateClone, prepareClone, unenrol, type Choices, type Pins } from "./enrol.ts";
import type { Refreshed } from "./refresh-policy.ts";
import { ensureCurrentHook } from "./sync.ts";

export interface WiringRequest {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** As the user wrote them. Empty for the default. */
  agents: string[];
  project: boolean;
}

export interface InstallPlan {
  clone: Clone;
  pins: Pins;
  changes: SettingsChange[];
  /** Where the skill that proposes rules from the chat is to be written. */
  chatSkills: string[];
}

function namedAgents(words: string[]): AgentName[] {
  const names = words.flatMap((word) => word.split(","));
  const unknown = names.find((name) => !AGENT_NAMES.includes(name as AgentName));
  if (unknown === undefined) return AGENT_NAMES.filter((agent) => names.includes(agent));
  const hint = didYouMean(unknown, AGENT_NAMES, `The names are ${series(AGENT_NAMES)}.`);
  throw new ThymusError(`thymus knows no agent "${unknown}".`, hint);
}

/** Lists the agents that have a settings folder or are on PATH. */
export function presentAgents(env: NodeJS.ProcessEnv): AgentName[] {
  const folders = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
  return AGENT_NAMES.filter((agent) => {
    const programs = folders.map((folder) => path.join(folder, AGENTS[agent].program));
    return [AGENTS[agent].folder(homeOf(env), env), ...programs].some((sign) => existsSync(sign));
  });
}

function defaultAgents({ env, project }: WiringRequest, root: string): AgentName[] {
  const committed = AGENT_NAMES.filter(
    (agent) => project && loadProjectSettings(agent, root).text?.includes(LAUNCHER),
  );
  const found = committed.length > 0 ? committed : presentAgents(env);
  return found.length > 0 ? found : ["claude-code"];
}

export async function planInstall(
  request: WiringRequest & { enrolOnly?: boolean; choices?: Choices },
): Promise<InstallPlan> {
  const { env, project } = request;
  const named = namedAgents(request.agents);
  const clone = await locateClone(env, request.cwd);
  const agents = named.length > 0 || request.enrolOnly ? named : defaultAgents(request, clone.root);
  const changes = agents.map((agent) => {
    const file = project ? loadProjectSettings(agent, clone.root) : loadUserSettings(agent, env);
    return { file, after: planWiring(file, clone.state) };
  });
  const chatSkills = project ? [] : agents.map((agent) => chatSkillFile(agent, env)).filter(lacksChatSkill);
  return { clone, pins: await loadPins(clone, env, request.choices), changes, chatSkills };
}

/** Gives the agents the skill. They are guarded without it, so this returns why any did not get it. */
export function applyChatSkills({ chatSkills }: InstallPlan): string[] {
  return chatSkills.flatMap((file) => {
    try {
      ensureChatSkill(file);
      return [];
    } catch (thrown) {
      if (!(thrown instanceof ThymusError)) throw thrown;
      return thrown.message;
    }
  });
}

/** Installs the hook, wires the agents once it has been seen to work, and enrols last: an enrolled clone is guarded. */
export async function applyInstall(
  plan: InstallPlan,
  env: NodeJS.ProcessEnv,
  now: Instant,
): Promise<Refreshed> {
  const { clone, pins, changes } = plan;
  await ensureCurrentHook(clone.state, now);
  discardCodeCaches(clone.state);
  const refreshed = await prepareClone(clone, pins, now, () => requireWorkingHook(clone, env));
  const failure = changeEach(changes, "wired", (file) => applyWiring(clone.state, file));
  enrol(clone, pins);
  if (failure) throw failure;
  return refreshed;
}

function requireWorkingHook({ state, root }: Clone, env: NodeJS.ProcessEnv): void {
  const command = hookCommand({ agent: "claude-code", moment: "before-tool", level: "user" }, state);
  const fault = probeHook(command, root, env);
  if (fault === undefined) return;
  const hint = `No settings were changed. The hook needs /bin/sh, and leave to run programs in ${state}; THYMUS_HOME names another folder.`;
  throw new ThymusError(`The hook does not run: ${fault}`, hint);
}

/** A file that cannot be changed keeps no other agent waiting. Returns the error to end with, if there was one. */
function changeEach(
  changes: SettingsChange[],
  done: string,
  change: (file: SettingsFile) => void,
): ThymusError | undefined {
  const failures: ThymusError[] = [];
  const changed: string[] = [];
  for (const { file } of changes) {
    try {
      change(file);
      changed.push(AGENTS[file.agent].title);
    } catch (thrown) {
      if (!(thrown instanceof ThymusError)) throw thrown;
      failures.push(thrown);
    }
  }
  if (!failures[0]) return undefined;
  const others =
    changed.length > 0 ? ` ${series(changed)} ${changed.length > 1 ? "are" : "is"} ${done}.` : "";
  return new ThymusError(failures.map(({ message }) => message).join(" "), failures[0].hint + others);
}

export interface UninstallPlan {
  state: string;
  /** The clones to forget. */
  leaving: Clone[];
  /** The other enrolled clones, for whose sake the agents stay wired. */
  staying: Clone[];
  changes: SettingsChange[];
  /** Where the agents that are unwired may have the skill that proposes rules. */
  chatSkills: string[];
  /** The repository's settings that keep their hooks, since they are shared. */
  committed: string[];
  /** Nothing is left for the hook to do, so its files go too. */
  last: boolean;
}

/** Plans to unwire the named agents. With none named this clone leaves, and the last to leave unwires them all. */
export async function planUninstall(request: WiringRequest & { all: boolean }): Promise<UninstallPlan> {
  const { env, project, all } = request;
  const state = stateFolder(env);
  const named = namedAgents(request.agents);
  const here = await locateClone(env, request.cwd).catch((thrown: unknown) => {
    if (project) throw thrown;
    return undefined;
  });
  const others = enrolledClones(state).filter(({ folder }) => folder !== here?.folder);
  const staying = named.length > 0 || all ? [] : others;
  const leaving =
    named.length > 0 ? [] : [...(here ? [here] : []), ...others.filter((other) => !staying.includes(other))];
  const last = named.length === 0 && staying.length === 0;
  const agents = named.length > 0 ? named : AGENT_NAMES;
  const ofUser = last || (named.length > 0 && !project) ? agents : [];
  const files = [
    ...(project && here ? agents.map((agent) => loadProjectSettings(agent, here.root)) : []),
    ...ofUser.map((agent) => loadUserSettings(agent, env)),
  ];
  const changes = files
    .filter((file) => file.text?.includes(LAUNCHER))
    .map((file) => ({ file, after: withoutWiring(state, file) }));
  const committed = (here && !project ? agents.map((agent) => loadProjectSettings(agent, here.root)) : [])
    .filter((file) => file.text?.includes(LAUNCHER))
    .map((file) => file.path);
  const chatSkills = ofUser.map((agent) => chatSkillFile(agent, env));
  return { state, leaving, staying, changes, chatSkills, committed, last };
}

/** Carries out an uninstall. Returns the clones that had been enrolled, and the folders that keep changed skills. */
export async function applyUninstall({
  state,
  leaving,
  changes,
  chatSkills,
  last,
}: UninstallPlan): Promise<{ enrolled: Clone[]; kept: string[] }> {
  const enrolled = leaving.filter(isEnrolled);
  const kept: string[] = [];
  for (const clone of leaving) {
    kept.push(...(await keepAlteredSkills(clone)));
    await unenrol(clone);
  }
  const failure = changeEach(changes, "unwired", (file) => applyUnwiring(state, file));
  if (failure) throw failure;
  kept.push(...chatSkills.flatMap((file) => removeChatSkill(file) ?? []));
  if (last) {
    for (const folder of [path.dirname(path.join(state, LAUNCHER)), sessionsFolder(state)]) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  return { enrolled, kept };
}
