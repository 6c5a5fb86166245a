/** The forms of `install` and `uninstall` that are about a machine, and need no clone. */
import { AGENTS } from "../agents/agents.ts";
import { unique } from "../core/base/collections.ts";
import { ThymusError } from "../core/base/errors.ts";
import { series } from "../core/base/words.ts";
import {
  applyManaged,
  type ManagedRequest,
  planManagedInstall,
  planManagedUninstall,
  renderManaged,
} from "../flows/enforcement/install-managed.ts";
import { applyTrust, installHook, planTrust } from "../flows/enforcement/install-trust.ts";
import { applyChatSkills } from "../flows/enforcement/install.ts";
import { whyManagedIsOff } from "../machine/hook-switches.ts";
import type { System } from "../machine/managed-settings.ts";
import { parseOwner } from "../machine/owners.ts";
import type { SettingsChange } from "../machine/settings-files.ts";
import { plainText } from "../report/diagnostics.ts";
import type { Context, Outcome } from "./command.ts";
import {
  changesJson,
  confirmChanges,
  describeChatSkills,
  describeWirings,
  renderChanges,
  renderDone,
} from "./settings-changes.ts";

export interface MachineOptions {
  agent?: string[] | false;
  trust?: string[];
  managed?: boolean;
  print?: System;
  hookOnly?: boolean;
  dryRun?: boolean;
}

export const ownersFrom = (trust: string[] = []): string[] =>
  trust.flatMap((word) => word.split(",")).map(parseOwner);

const ownersOf = (changes: SettingsChange[]): string[] =>
  unique(changes.flatMap(({ file }) => file.owners ?? []));

const enrolThemselves = (owners: string[]): string =>
  `Each governed clone of ${series(owners)} is enrolled at its first session.`;

function requestOf({ env }: Context, { agent = [], trust }: MachineOptions): ManagedRequest {
  if (agent === false) throw new ThymusError("--managed wires agents.", "Leave out --no-agent.");
  return { env, agents: agent, owners: ownersFrom(trust) };
}

/** Returns undefined where the options are about one clone. */
export function installOnMachine(context: Context, options: MachineOptions): Promise<Outcome> | undefined {
  if (options.managed) return installManaged(context, options);
  if (options.print) throw new ThymusError("--print shows managed settings.", "Add --managed.");
  if (options.trust) return installTrust(context, options);
  if (!options.hookOnly) return undefined;
  return installHook(context.env, context.now).then((state) => ({
    exit: 0,
    json: { state },
    text: plainText(`The hook is installed in ${state}.`),
  }));
}

async function installTrust(
  context: Context,
  { agent = [], trust, dryRun }: MachineOptions,
): Promise<Outcome> {
  const plan = planTrust(context.env, agent, ownersFrom(trust));
  const json = { state: plan.state, trusted: plan.owners, agents: changesJson(plan.changes) };
  const chatSkills = describeChatSkills(plan);
  if (dryRun)
    return { exit: 0, json, text: renderChanges(plan.changes, chatSkills) || "No settings would change." };
  const summary = await confirmChanges(context, plan.changes, chatSkills);
  await applyTrust(plan, context.now);
  const { lines, isOff } = describeWirings(plan, applyChatSkills(plan), plan.state, context.env);
  const skills = 'Its skills are delivered once you run "thymus install" there.';
  return {
    exit: isOff ? 1 : 0,
    json,
    text: renderDone(summary, [`${enrolThemselves(plan.owners)} ${skills}`, ...lines]),
  };
}

async function installManaged(context: Context, options: MachineOptions): Promise<Outcome> {
  const request = requestOf(context, options);
  if (options.print) return printManaged(context, renderManaged(request, options.print));
  const changes = planManagedInstall(request);
  const trusted = ownersOf(changes);
  const json = { trusted, agents: changesJson(changes) };
  if (options.dryRun) return { exit: 0, json, text: renderChanges(changes) || "No settings would change." };
  const summary = await confirmChanges(context, changes);
  applyManaged(changes, "wired");
  const off = changes.map(({ file }) => whyManagedIsOff(file.agent, context.env));
  const lines = changes.map(({ file }, index) => {
    const { title } = AGENTS[file.agent];
    const why = off[index];
    return why
      ? `${title} is NOT guarded: ${why.message}`
      : `${title} is wired for every user, in ${file.path}.`;
  });
  lines.push(
    trusted.length > 0
      ? `${enrolThemselves(trusted)} Each user needs the thymus command on their PATH.`
      : 'Each person enrols a clone with "thymus install". With --trust HOST/OWNER, nobody has to.',
  );
  return { exit: off.some(Boolean) ? 1 : 0, json, text: renderDone(summary, lines) };
}

/** One agent's file is printed alone, so that it can be piped. */
function printManaged(context: Context, changes: SettingsChange[]): Outcome {
  const files = changes.map(({ file, after = "" }) => ({ agent: file.agent, file: file.path, text: after }));
  const [only] = files.length === 1 ? files : [];
  if (only) context.notify(`This goes in ${only.file}.`);
  const text = only?.text ?? files.map((each) => `# ${each.file}\n${each.text}`).join("\n");
  return { exit: 0, json: { trusted: ownersOf(changes), files }, text: text.trimEnd() };
}

export async function uninstallManaged(context: Context, options: MachineOptions): Promise<Outcome> {
  const request = requestOf(context, options);
  const changes = planManagedUninstall(request);
  const summary = await confirmChanges(context, changes);
  const staysWired = request.owners.length > 0;
  applyManaged(changes, staysWired ? "wired" : "unwired");
  const lines = changes.map(({ file }) =>
    staysWired
      ? `${AGENTS[file.agent].title} enrols no more clones of ${series(request.owners)}. Those that are enrolled stay so.`
      : `Unwired ${AGENTS[file.agent].title}. To stay guarded, each person runs "thymus install".`,
  );
  const nothing = staysWired
    ? "No managed settings trust that owner."
    : "No managed settings were installed.";
  return { exit: 0, json: { agents: changesJson(changes) }, text: renderDone(summary, lines) || nothing };
}
