/** What `install` and `uninstall` share: say what will change, and ask before touching a person's settings. */
import { AGENTS } from "../agents/agents.ts";
import type { AgentName } from "../agents/hook-event.ts";
import { ThymusError } from "../core/base/errors.ts";
import type { WiringPlan } from "../flows/enforcement/install.ts";
import { whySwitchedOff } from "../machine/hook-switches.ts";
import type { SettingsChange } from "../machine/settings-files.ts";
import { plainText } from "../report/diagnostics.ts";
import { renderSettingsDiff } from "../report/settings-diff.ts";
import type { Context } from "./command.ts";

const diffOf = ({ file, after }: SettingsChange): string => renderSettingsDiff(file.path, file.text, after);

/** Renders each file's diff, and then the lines that tell of other changes. */
export function renderChanges(changes: SettingsChange[], others: string[] = []): string {
  return [...changes.map(diffOf), others.join("\n")].filter(Boolean).join("\n\n");
}

/** Puts what was done below the summary that `confirmChanges` returned. */
export function renderDone(summary: string, lines: string[]): string {
  return [summary, plainText(lines.join("\n"))].filter(Boolean).join("\n\n");
}

export function changesJson(changes: SettingsChange[]): object[] {
  return changes.map((change) => ({
    agent: change.file.agent,
    file: change.file.path,
    changed: change.after !== change.file.text,
    diff: diffOf(change),
  }));
}

export function describeChatSkills({ chatSkills }: WiringPlan): string[] {
  return chatSkills.map((file) =>
    plainText(`+ ${file}: a skill that proposes a rule when you say "make sure that never happens again"`),
  );
}

function describeChange({ file, after }: SettingsChange): string {
  const { title, trust } = AGENTS[file.agent];
  if (after === file.text) return `${title} was already wired.`;
  return `Wired ${title}. ${trust?.levels.includes(file.level) ? trust.how : "Restart any open session."}`;
}

/** Says how each agent stands in a folder once a plan is applied, and whether a setting turns any one's hooks off. */
export function describeWirings(
  { changes, managed }: WiringPlan,
  whyNoSkill: string[],
  root: string,
  env: NodeJS.ProcessEnv,
): { lines: string[]; isOff: boolean } {
  const stand = (agent: AgentName, wired: string): { line: string; isOff: boolean } => {
    const off = whySwitchedOff("hooks", agent, root, env);
    const line = off ? `${AGENTS[agent].title} is NOT guarded: ${off.message} ${off.hint}` : wired;
    return { line, isOff: off !== undefined };
  };
  const all = [
    ...changes.map((change) => stand(change.file.agent, describeChange(change))),
    ...managed.map((agent) => stand(agent, `${AGENTS[agent].title} is wired by an administrator.`)),
  ];
  const warnings = whyNoSkill.map(
    (why) => `warning: ${why} That agent lacks the skill, which guarding does not need.`,
  );
  return { lines: [...all.map(({ line }) => line), ...warnings], isOff: all.some(({ isOff }) => isOff) };
}

function summaryOf({ file, after }: SettingsChange): string[] {
  if (after === file.text) return [];
  const verb = file.text === undefined ? "create" : "change";
  return [
    plainText(`${AGENTS[file.agent].title}'s hooks: ${after === undefined ? "remove" : verb} ${file.path}`),
  ];
}

/** Asks a person to confirm changes to settings, with the diff on request. Returns the summary if nobody was shown it. */
export async function confirmChanges(
  context: Context,
  changes: SettingsChange[],
  others: string[] = [],
): Promise<string> {
  const summary = [...changes.flatMap(summaryOf), ...others].join("\n");
  if (!context.interactive || summary === "") return summary;
  context.notify(summary);
  const { confirm, select } = await import("@clack/prompts");
  const message = "Make these changes?";
  const options = ["Yes", "Show the diff first", "No"].map((value) => ({ value }));
  const answer = await select({ message, options });
  if (answer === "Yes") return "";
  if (answer === "Show the diff first") {
    context.notify(renderChanges(changes));
    if ((await confirm({ message })) === true) return "";
  }
  throw new ThymusError("Nothing was changed.", "--agent chooses which agents' settings are touched.");
}
