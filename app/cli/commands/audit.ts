import { auditHistory } from "../../flows/audit/audit.ts";
import { loadHeldOut } from "../../flows/gate/held-out.ts";
import { renderAudit } from "../../report/audit.ts";
import { parseCount } from "../arguments.ts";
import { defineCommand, exitFor, HELD_OUT_HELP } from "../command.ts";

interface Options {
  heldOut?: string;
  revisions: number;
  offline?: boolean;
}

export const command = defineCommand<Options>({
  configure: (audit) =>
    audit
      .option("--held-out <source>", HELD_OUT_HELP)
      .option("--revisions <n>", "how many of the latest revisions of .thymus/ to replay", parseCount, 500)
      .option("--offline", "fetch nothing, and do not ask GitHub about approvals"),
  examples: ["thymus audit", "thymus audit --held-out ../cases --json"],
  async run(context, { heldOut, revisions, offline = false }) {
    const cases = heldOut === undefined ? undefined : await loadHeldOut(heldOut, { ...context, offline });
    context.progress("Replaying past revisions…");
    const audit = await auditHistory({ ...context, offline, heldOut: cases, limit: revisions });
    return { exit: exitFor(audit.status), json: audit, text: renderAudit(audit, context) };
  },
});
