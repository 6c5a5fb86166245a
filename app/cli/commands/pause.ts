import { entryOf } from "../../core/base/collections.ts";
import { parseDuration } from "../../core/base/duration.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { LONGEST_PAUSE_MS } from "../../core/records/pause.ts";
import { planPause, USUAL_PAUSE } from "../../core/rollout/pause.ts";
import { tryGit } from "../../git/run.ts";
import { defineCommand } from "../command.ts";
import { proposePlan, startPreparing } from "../rollout.ts";

export const command = defineCommand<{ pr: boolean; for: string; reason: string }, [target: string]>({
  configure(command) {
    command
      .argument("<control[/rule]>", "a policy's id, or ID/RULE for one of its rules")
      .option("--for <time>", "how long, up to 24h", USUAL_PAUSE)
      .requiredOption("--reason <text>", "why, for the approver and the record")
      .option("--no-pr", "commit on a new branch, and push nothing");
  },
  examples: ['thymus pause no-force-push/forced --for 4h --reason "It stops every push"'],
  async run(context, { pr, for: length, reason }, target) {
    const ms = parseDuration(length, LONGEST_PAUSE_MS);
    if (reason.trim() === "")
      throw new ThymusError("A pause needs a reason.", "Say what the rule gets wrong.");
    const preparing = await startPreparing(context, pr);
    const { snapshot } = preparing.base;
    const setting = (key: string): Promise<string | undefined> =>
      tryGit(preparing.proposing.root, ["config", `user.${key}`]);
    const name = (await setting("email")) || (await setting("name")) || "unknown";
    const owner = entryOf(snapshot.config.identities, name) ?? name;
    const plan = planPause(snapshot, { target, ms, reason, owner, now: context.now });
    return proposePlan(context, preparing, plan.ref, plan);
  },
});
