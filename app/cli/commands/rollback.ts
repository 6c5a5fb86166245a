import { Option } from "commander";
import type { Stage } from "../../core/records/fields.ts";
import { loadRollback } from "../../flows/history/load-rollback.ts";
import { openRepository } from "../../git/local-repository.ts";
import { defineCommand } from "../command.ts";
import { proposePlan, startPreparing, takingControl } from "../rollout.ts";

export const command = defineCommand<{ pr: boolean; to?: Stage }, [control: string]>({
  configure(command) {
    takingControl(command).addOption(
      new Option("--to <stage>", "only lower its stage").choices(["canary", "shadow", "disabled"]),
    );
  },
  examples: ["thymus rollback no-force-push", "thymus rollback policies/secret-files --to shadow --no-pr"],
  async run(context, { pr, to }, name) {
    const preparing = await startPreparing(context, pr);
    const { snapshot, commit: tip } = preparing.base;
    const repository = openRepository(preparing.proposing.root);
    const { ref, plan } = await loadRollback({ repository, tip, snapshot, now: context.now }, { name, to });
    return proposePlan(context, preparing, ref, plan);
  },
});
