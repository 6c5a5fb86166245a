import { Option } from "commander";
import { AGENTS } from "../../agents/agents.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { count, series } from "../../core/base/words.ts";
import { applyUninstall, namedAgents, planUninstall } from "../../flows/enforcement/install.ts";
import { findOwner } from "../../flows/enforcement/enrol-trusted.ts";
import { planDistrust } from "../../flows/enforcement/install-trust.ts";
import { findManagedWiring, loadManagedOwners } from "../../machine/hook-switches.ts";
import { shareLast } from "../../flows/evidence/share-last.ts";
import { listSaves } from "../../machine/work/saves.ts";
import { plainText } from "../../report/diagnostics.ts";
import { defineCommand } from "../command.ts";
import { ownersFrom, uninstallManaged } from "../every-clone.ts";
import { changesJson, confirmChanges, renderDone } from "../settings-changes.ts";

interface Options {
  agent?: string[];
  project?: boolean;
  all?: boolean;
  trust?: string[];
  managed?: boolean;
}

export const command = defineCommand<Options>({
  configure: (command) =>
    command
      .option("--agent <names...>", "unwire only these agents, and keep every clone enrolled")
      .option("--project", "remove the hooks from the repository's settings")
      .option("--all", "forget every enrolled clone and trusted owner, not just this clone")
      .addOption(
        new Option(
          "--trust <owners...>",
          "stop trusting HOST/OWNER, and forget the clones that it enrolled",
        ).conflicts(["project", "all"]),
      )
      .addOption(
        new Option(
          "--managed",
          "remove the hooks, or with --trust an owner, from the administrator's settings",
        ).conflicts(["project", "all"]),
      ),
  examples: ["thymus uninstall", "thymus uninstall --agent codex", "thymus uninstall --all"],
  async run(context, options) {
    if (options.managed) return uninstallManaged(context, options);
    const { cwd, env } = context;
    const { agent: agents = [], project = false, all = false } = options;
    const distrusted = ownersFrom(options.trust);
    if (distrusted.length > 0 && agents.length > 0)
      throw new ThymusError("Your trust in an owner is the same for every agent.", "Leave out --agent.");
    const plan =
      distrusted.length > 0
        ? planDistrust(env, distrusted)
        : await planUninstall({ cwd, env, agents, project, all });
    const summary = await confirmChanges(context, plan.changes);
    for (const warning of await shareLast(plan.leaving, context.now))
      context.notify(plainText(`warning: ${warning}`));
    const { enrolled, kept } = await applyUninstall(plan);
    const unenrolled = enrolled.map(({ root }) => root);
    const staying = plan.staying.map(({ root }) => root);
    const lines = [
      ...distrusted.map((owner) => `${owner} is no longer trusted.`),
      ...unenrolled.map((root) => `${root} is no longer enrolled, and its log is removed.`),
      ...kept.map((folder) => `A skill that was changed here is kept in ${folder}.`),
      ...plan.changes.map(({ file }) => `Unwired ${AGENTS[file.agent].title}.`),
      ...plan.committed.map((file) => `${file} still names the hook. --project removes it there.`),
      ...namedAgents(agents)
        .flatMap((agent) => findManagedWiring(agent, env) ?? [])
        .map((file) => `${file} still names the hook. --managed removes it there.`),
    ];
    if (staying.length > 0) {
      lines.push(
        `The agents stay wired for ${count(staying.length, "other clone")}. --all removes everything.`,
      );
    }
    if (agents.length === 0 && plan.owners.length > 0)
      lines.push(`You still trust ${series(plan.owners)}. --trust or --all ends that.`);
    const imposed = plan.declined && (await findOwner(plan.declined, loadManagedOwners(env)));
    if (imposed)
      lines.push(`An administrator trusts ${imposed.owner}, so the next session enrols this clone again.`);
    const saves = listSaves(plan.state).length;
    if (saves > 0) lines.push(`"thymus undo --all" still lists ${count(saves, "save")} of discarded work.`);
    const text = renderDone(summary, lines) || "Nothing was installed.";
    return {
      exit: 0,
      json: {
        unenrolled,
        still_enrolled: staying,
        trusted: plan.owners,
        kept,
        agents: changesJson(plan.changes),
      },
      text,
    };
  },
});
