import { AGENT_NAMES } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { applyChatSkills, applyInstall, planInstall } from "../../flows/enforcement/install.ts";
import { withoutCredentials } from "../../git/run.ts";
import { whySwitchedOff } from "../../machine/hook-switches.ts";
import { LONGEST_PERIOD_MINUTES, SHORTEST_PERIOD_MINUTES } from "../../machine/freshness.ts";
import type { SettingsChange } from "../../machine/settings-files.ts";
import { plainText } from "../../report/diagnostics.ts";
import { inForceJson, renderInForce } from "../../report/policy-in-force.ts";
import { defineCommand, exitWhen } from "../command.ts";
import { changesJson, confirmChanges, renderChanges } from "../settings-changes.ts";

function describeWiring({ file, after }: SettingsChange, off: ThymusError | undefined): string {
  const { title, trust } = AGENTS[file.agent];
  if (off) return `${title} is NOT guarded: ${off.message} ${off.hint}`;
  if (after === file.text) return `${title} was already wired.`;
  const next = trust?.levels.includes(file.level) ? trust.how : "Restart any open session.";
  return `Wired ${title}. ${next}`;
}

interface Options {
  agent?: string[] | false;
  project?: boolean;
  remote?: string;
  fetchEvery?: string;
  dryRun?: boolean;
}

function minutesFrom(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const minutes = /^\d+$/.test(given) ? Number(given) : 0;
  if (minutes >= SHORTEST_PERIOD_MINUTES && minutes <= LONGEST_PERIOD_MINUTES) return minutes;
  throw new ThymusError(
    `--fetch-every cannot be "${given}".`,
    `Give a number of minutes, from ${SHORTEST_PERIOD_MINUTES} to ${LONGEST_PERIOD_MINUTES}.`,
  );
}

export const command = defineCommand<Options>({
  configure: (command) =>
    command
      .option("--agent <names...>", `${AGENT_NAMES.join(", ")} (default: those on this machine)`)
      .option("--no-agent", "enrol the clone and wire nothing, for a program that uses the library")
      .option("--project", "write the repository's settings, for containers and cloud agents")
      .option(
        "--remote <name>",
        "where policy comes from (default: the remote that the default branch tracks)",
      )
      .option("--fetch-every <minutes>", "how often policy is fetched in the background (default: 5)")
      .option("--dry-run", "show the changes to settings and make none"),
  examples: [
    "thymus install",
    "thymus install --agent claude-code codex",
    "thymus install --project --agent copilot",
  ],
  async run(context, { agent: agents = [], project = false, dryRun, ...chosen }) {
    const { cwd, env, now } = context;
    const choices = { remote: chosen.remote, fetchEvery: minutesFrom(chosen.fetchEvery) };
    const plan = await planInstall({
      cwd,
      env,
      agents: agents || [],
      project,
      enrolOnly: agents === false,
      choices,
    });
    const { clone, pins, changes } = plan;
    const remote = pins.url === undefined ? null : withoutCredentials(pins.url);
    const json = {
      root: clone.root,
      remote,
      branch: pins.branch,
      state: clone.state,
      agents: changesJson(changes),
    };
    const skills = plan.chatSkills.map((file) =>
      plainText(`+ ${file}: a skill that proposes a rule when you say "make sure that never happens again"`),
    );
    if (dryRun) return { exit: 0, json, text: renderChanges(changes, skills) || "No settings would change." };

    const diff = await confirmChanges(context, changes, skills);
    context.progress(`Fetching ${pins.branch}…`);
    const refreshed = await applyInstall(plan, env, now);
    const ungiven = applyChatSkills(plan);
    const off = changes.map(({ file }) => whySwitchedOff("hooks", file.agent, clone.root, env));
    const lines = [
      remote
        ? `Enrolled ${clone.root}. It follows ${pins.branch} of ${remote}.`
        : `Enrolled ${clone.root}. It has no remote, so "thymus sync" adopts the local ${pins.branch}.`,
      renderInForce(refreshed),
      ...(refreshed.error ? [`warning: ${refreshed.error.message} The last copy stays in force.`] : []),
      ...changes.map((change, index) => describeWiring(change, off[index])),
      ...ungiven.map((why) => `warning: ${why} That agent lacks the skill, which guarding does not need.`),
      ...(project
        ? ['Commit these settings, and run "thymus install --project" when a container is set up.']
        : []),
    ];
    const text = [diff, plainText(lines.join("\n"))].filter(Boolean).join("\n\n");
    const exit = exitWhen({ unevaluated: refreshed.incomplete !== undefined, violated: off.some(Boolean) });
    return { exit, json: { ...json, ...inForceJson(refreshed) }, text };
  },
});
