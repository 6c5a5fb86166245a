import path from "node:path";
import { hookCommand } from "../../agents/hook-command.ts";
import { AGENT_NAMES, type AgentName, type Wiring } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { guardPosition, namesHook, planWiring, type SettingsFile } from "../../agents/settings.ts";
import { renderDuration } from "../../core/base/duration.ts";
import { ThymusError, unlessRefused } from "../../core/base/errors.ts";
import { result, worstStatus, type Result } from "../../core/base/result.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Clone } from "../../machine/clone.ts";
import { findManagedWiring, whySwitchedOff } from "../../machine/hook-switches.ts";
import type { LogLine } from "../../machine/log.ts";
import { loadManagedSettings } from "../../machine/managed-settings.ts";
import { changedAt, readText } from "../../machine/private-files.ts";
import { probeHook } from "../../machine/probe.ts";
import { loadProjectSettings, loadUserSettings } from "../../machine/settings-files.ts";
import { homeOf } from "../../machine/state.ts";
import { presentAgents } from "../enforcement/install.ts";

export function checkAgents(clone: Clone, env: NodeJS.ProcessEnv, log: LogLine[], now: Instant): Result {
  const present = presentAgents(env);
  const children = AGENT_NAMES.map(
    (agent) => checkAgent(agent, clone, env, log, now) ?? unwired(agent, present.includes(agent)),
  );
  const status = worstStatus(children);
  if (status === "skipped")
    return result("agents", "fail", "No agent is wired.", { hint: 'Run "thymus install".', children });
  const wired = children.filter((child) => child.status !== "skipped").map(({ reason }) => reason);
  return result("agents", status, `Wired: ${wired.join(", ")}.`, { children });
}

function unwired(agent: AgentName, present: boolean): Result {
  if (!present) return result(agent, "skipped", "Not found on this machine.");
  const hint = `Run "thymus install --agent ${agent}".`;
  return result(agent, "skipped", "It is on this machine, but not wired.", { warning: true, hint });
}

/** Returns undefined when no settings wire the agent. */
function checkAgent(
  agent: AgentName,
  clone: Clone,
  env: NodeJS.ProcessEnv,
  log: LogLine[],
  now: Instant,
): Result | undefined {
  const { title } = AGENTS[agent];
  const managed = findManagedWiring(agent, env);
  const own = [loadUserSettings(agent, env), loadProjectSettings(agent, clone.root)].find(namesHook);
  if (!own && managed === undefined) return undefined;
  const off = whySwitchedOff("hooks", agent, clone.root, env);
  const file = managed === undefined ? own : undefined;
  let wiring = file ? checkWiring(file, clone) : checkManaged(agent, managed, clone, env);
  if (off) wiring = result("wired", "fail", off.message, { hint: off.hint });
  if (wiring.status === "fail") return result(agent, "fail", title, { children: [wiring] });
  const lines = log.filter((line) => "agent" in line && line.agent === agent);
  const fired = lines.at(-1)?.time;
  const checks = [
    wiring,
    ...(file ? [checkTrust(file, clone, env, lines)] : []),
    checkProbe({ agent, level: file?.level ?? "managed" }, clone, env),
    fired === undefined
      ? result("fired", "skipped", "It has not fired in this clone yet.", {
          warning: true,
          hint: `Start ${title} here, let it run a command, and ask again.`,
        })
      : result("fired", "pass", `Last fired ${renderDuration(now - fired)} ago.`),
  ];
  return result(agent, worstStatus(checks), title, { children: checks });
}

/** Entries that an administrator wrote by hand are taken as they are. */
function checkManaged(
  agent: AgentName,
  found: string | undefined,
  clone: Clone,
  env: NodeJS.ProcessEnv,
): Result {
  const file = unlessRefused(() => loadManagedSettings(agent, env));
  const checked = file?.text?.includes(`${agent} before-tool managed`) && checkWiring(file, clone);
  if (checked && checked.status === "fail") return checked;
  return result("wired", "pass", `By an administrator, in ${found}.`);
}

function checkWiring(file: SettingsFile, { state }: Clone): Result {
  try {
    if (planWiring(file, state) === file.text) return result("wired", "pass", `In ${file.path}.`);
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return result("wired", "fail", thrown.message, { hint: thrown.hint });
  }
  const install = `thymus install --agent ${file.agent}${file.level === "user" ? "" : ` --${file.level}`}`;
  const hint = `${file.level === "managed" ? "Ask its administrator to run" : "Run"} "${install}".`;
  return result("wired", "fail", `The hooks in ${file.path} are incomplete or altered.`, { hint });
}

function checkTrust(file: SettingsFile, { root }: Clone, env: NodeJS.ProcessEnv, lines: LogLine[]): Result {
  const { trust } = AGENTS[file.agent];
  if (!trust?.levels.includes(file.level)) return result("trusted", "pass", "These hooks need no approval.");
  // Where each entry is approved as it stands, only a judged call or a record since the last change proves anything.
  const since = trust.perEntry ? changedAt(file.path) : 0;
  const fired = lines.some(({ kind, time }) => time >= since && (kind === "call" || !trust.perEntry));
  if (fired) return result("trusted", "pass", "It has run the hooks.");
  const record = path.join(AGENTS[file.agent].folder(homeOf(env), env), trust.file);
  return changedAt(record) >= since &&
    trust.isRecorded(readText(record) ?? "", { root, path: file.path, position: guardPosition(file) })
    ? result("trusted", "pass", `By ${record}.`)
    : result("trusted", "inconclusive", `${record} shows no trust in the hooks as they are now.`, {
        hint: trust.how,
      });
}

function checkProbe(wiring: Omit<Wiring, "moment">, { root, state }: Clone, env: NodeJS.ProcessEnv): Result {
  // Project settings are anyone's to edit, so only a command that thymus itself would write is ever run.
  const command = hookCommand({ ...wiring, moment: "before-tool" }, state);
  const fault = probeHook(command, root, env);
  return fault === undefined
    ? result("runs", "pass", "Its command judged a sample call.")
    : result("runs", "fail", fault, { hint: 'Run "thymus install".' });
}
