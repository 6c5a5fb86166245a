import { ThymusError } from "../../core/base/errors.ts";
import { syncClone } from "../../flows/sync.ts";
import { requireClone } from "../../machine/clone.ts";
import { inForceJson, renderInForce } from "../../report/policy-in-force.ts";
import { defineCommand } from "../command.ts";

export const command = defineCommand({
  examples: ["thymus sync"],
  async run(context) {
    const clone = requireClone(context.env, context.cwd);
    context.progress("Fetching the merged policy…");
    const refreshed = await syncClone(clone, context.now);
    const { error, tooNew, notices } = refreshed;
    if (error) throw new ThymusError(error.message, `${error.hint} The last copy stays in force.`);
    const exit = tooNew ? 2 : notices.length > 0 ? 1 : 0;
    return { exit, json: inForceJson(refreshed), text: renderInForce(refreshed) };
  },
});
