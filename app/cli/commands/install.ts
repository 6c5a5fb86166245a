import { Option } from "commander";
import { AGENT_NAMES } from "../../agents/hook-event.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { applyChatSkills, applyInstall, planInstall } from "../../flows/enforcement/install.ts";
import { withUnpushed } from "../../flows/enforcement/unpushed-policy.ts";
import { withoutCredentials } from "../../git/run.ts";
import { LONGEST_PERIOD_MINUTES, SHORTEST_PERIOD_MINUTES } from "../../machine/freshness.ts";
import { SYSTEMS } from "../../machine/managed-settings.ts";
import { inForceJson, renderInForce } from "../../report/policy-in-force.ts";
import { defineCommand, exitWhen } from "../command.ts";
import { installOnMachine, type MachineOptions } from "../every-clone.ts";
import {
  changesJson,
  confirmChanges,
  describeChatSkills,
  describeWirings,
  renderChanges,
  renderDone,
} from "../settings-changes.ts";

interface Options extends MachineOptions {
  project?: boolean;
  remote?: string;
  fetchEvery?: string;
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

const OF_ONE_CLONE = ["project", "remote", "fetchEvery"];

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
      .addOption(
        new Option(
          "--trust <owners...>",
          "enrol each governed clone of HOST/OWNER at its first session",
        ).conflicts(OF_ONE_CLONE),
      )
      .addOption(
        new Option(
          "--managed",
          "write the administrator's settings, for every user of this machine",
        ).conflicts(OF_ONE_CLONE),
      )
      .addOption(
        new Option(
          "--print <system>",
          "with --managed, print the files for a device-management tool",
        ).choices(SYSTEMS),
      )
      .addOption(
        new Option(
          "--hook-only",
          "install or upgrade your copy of the hook, as managed settings do",
        ).conflicts([...OF_ONE_CLONE, "agent", "trust", "managed", "dryRun"]),
      )
      .option("--dry-run", "show the changes to settings and make none"),
  examples: [
    "thymus install",
    "thymus install --agent claude-code codex",
    "thymus install --project --agent copilot",
    "thymus install --trust github.com/example-org",
    "thymus install --managed --trust github.com/example-org",
  ],
  async run(context, options) {
    const onMachine = installOnMachine(context, options);
    if (onMachine) return onMachine;
    const { agent: agents = [], project = false, dryRun, ...chosen } = options;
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
    const skills = describeChatSkills(plan);
    if (dryRun) return { exit: 0, json, text: renderChanges(changes, skills) || "No settings would change." };

    const summary = await confirmChanges(context, changes, skills);
    context.progress(`Fetching ${pins.branch}…`);
    const refreshed = await withUnpushed(clone, await applyInstall(plan, env, now));
    const wirings = describeWirings(plan, applyChatSkills(plan), clone.root, env);
    const lines = [
      remote
        ? `Enrolled ${clone.root}. It follows ${pins.branch} of ${remote}.`
        : `Enrolled ${clone.root}. It has no remote, so "thymus sync" adopts the local ${pins.branch}.`,
      renderInForce(refreshed),
      ...(refreshed.error ? [`warning: ${refreshed.error.message} The last copy stays in force.`] : []),
      ...wirings.lines,
      ...(project
        ? ['Commit these settings, and run "thymus install --project" when a container is set up.']
        : []),
    ];
    const text = renderDone(summary, lines);
    const exit = exitWhen({ unevaluated: refreshed.incomplete !== undefined, violated: wirings.isOff });
    return { exit, json: { ...json, ...inForceJson(refreshed) }, text };
  },
});
