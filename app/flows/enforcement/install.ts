import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { hookCommand, LAUNCHER } from "../../agents/hook-command.ts";
import { AGENT_NAMES, type AgentName } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { namesHook, planWiring, type SettingsFile } from "../../agents/settings.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import { chatSkillFile, ensureChatSkill, lacksChatSkill, removeChatSkill } from "../../machine/chat-skill.ts";
import { enrolledClones, isEnrolled, type Clone } from "../../machine/clone.ts";
import { findManagedWiring } from "../../machine/hook-switches.ts";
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
import { attemptsFolder, loadOwners, recordLeaving, saveOwners } from "../../machine/trust.ts";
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

export interface WiringPlan {
  changes: SettingsChange[];
  /** Where the skill that proposes rules from the chat is to be written. */
  chatSkills: string[];
  /** The agents that an administrator has wired. A second entry would start the hook twice for each call. */
  managed: AgentName[];
}

export interface InstallPlan extends WiringPlan {
  clone: Clone;
  pins: Pins;
}

export function namedAgents(words: string[]): AgentName[] {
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

/** Plans to wire agents in the user's settings or, given its root, in a project's. */
export function planWirings(
  { env, agents, enrolOnly }: Pick<WiringRequest, "env" | "agents"> & { enrolOnly?: boolean },
  root?: string,
): WiringPlan {
  const named = namedAgents(agents);
  const chosen = named.length > 0 || enrolOnly ? named : defaultAgents(env, root);
  const ofUser = root === undefined ? chosen : [];
  const managed = ofUser.filter((agent) => findManagedWiring(agent, env) !== undefined);
  const changes = chosen
    .filter((agent) => !managed.includes(agent))
    .map((agent) => (root === undefined ? loadUserSettings(agent, env) : loadProjectSettings(agent, root)))
    .map((file) => ({ file, after: planWiring(file, stateFolder(env)) }));
  const chatSkills = ofUser.map((agent) => chatSkillFile(agent, env)).filter(lacksChatSkill);
  return { changes, chatSkills, managed };
}

function defaultAgents(env: NodeJS.ProcessEnv, root: string | undefined): AgentName[] {
  const committed = AGENT_NAMES.filter(
    (agent) => root !== undefined && namesHook(loadProjectSettings(agent, root)),
  );
  const found = committed.length > 0 ? committed : presentAgents(env);
  return found.length > 0 ? found : ["claude-code"];
}

export async function planInstall(
  request: WiringRequest & { enrolOnly?: boolean; choices?: Choices },
): Promise<InstallPlan> {
  const { env, project } = request;
  const clone = await locateClone(env, request.cwd);
  const wirings = planWirings(request, project ? clone.root : undefined);
  return { ...wirings, clone, pins: await loadPins(clone, env, request.choices) };
}

/** Gives the agents the skill. They are guarded without it, so this returns why any did not get it. */
export function applyChatSkills({ chatSkills }: WiringPlan): string[] {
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
export function changeEach(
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
  /** The owners that the person still trusts, for whose sake the agents stay wired too. */
  owners: string[];
  /** The clone that the person takes out, which their trust must not enrol again. */
  declined?: Clone;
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
  const owners = all && named.length === 0 ? [] : loadOwners(state);
  const plan: UninstallPlan =
    named.length > 0
      ? { state, leaving: [], staying: [], changes: [], chatSkills: [], committed: [], owners, last: false }
      : { ...planLeaving(env, [...(here ? [here] : []), ...(all ? others : [])], owners), declined: here };
  const agents = named.length > 0 ? named : AGENT_NAMES;
  const shared = here ? agents.map((agent) => loadProjectSettings(agent, here.root)) : [];
  const own = planUserUnwiring(env, project ? [] : named);
  const committed = project ? [] : shared.filter(namesHook).map((file) => file.path);
  return {
    ...plan,
    changes: [...planUnwirings(state, project ? shared : []), ...own.changes, ...plan.changes],
    chatSkills: [...own.chatSkills, ...plan.chatSkills],
    committed,
  };
}

/** Plans for clones to be forgotten. If no other is left, and no trusted owner, the user's agents are unwired. */
export function planLeaving(env: NodeJS.ProcessEnv, leaving: Clone[], owners: string[]): UninstallPlan {
  const state = stateFolder(env);
  const staying = enrolledClones(state).filter(({ folder }) =>
    leaving.every((each) => each.folder !== folder),
  );
  const last = staying.length === 0 && owners.length === 0;
  return {
    ...planUserUnwiring(env, last ? AGENT_NAMES : []),
    state,
    leaving,
    staying,
    committed: [],
    owners,
    last,
  };
}

function planUserUnwiring(
  env: NodeJS.ProcessEnv,
  agents: readonly AgentName[],
): Pick<UninstallPlan, "changes" | "chatSkills"> {
  const files = agents.map((agent) => loadUserSettings(agent, env));
  const chatSkills = agents.map((agent) => chatSkillFile(agent, env));
  return { changes: planUnwirings(stateFolder(env), files), chatSkills };
}

function planUnwirings(state: string, files: SettingsFile[]): SettingsChange[] {
  return files.filter(namesHook).map((file) => ({ file, after: withoutWiring(state, file) }));
}

/** Carries out an uninstall. Returns the clones that had been enrolled, and the folders that keep changed skills. */
export async function applyUninstall({
  state,
  leaving,
  changes,
  chatSkills,
  owners,
  declined,
  last,
}: UninstallPlan): Promise<{ enrolled: Clone[]; kept: string[] }> {
  const enrolled = leaving.filter(isEnrolled);
  const kept: string[] = [];
  saveOwners(state, owners);
  if (declined) recordLeaving(declined);
  for (const clone of leaving) {
    kept.push(...(await keepAlteredSkills(clone)));
    await unenrol(clone);
  }
  const failure = changeEach(changes, "unwired", (file) => applyUnwiring(state, file));
  if (failure) throw failure;
  kept.push(...chatSkills.flatMap((file) => removeChatSkill(file) ?? []));
  if (last) {
    for (const folder of [
      path.dirname(path.join(state, LAUNCHER)),
      sessionsFolder(state),
      attemptsFolder(state),
    ]) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  return { enrolled, kept };
}
