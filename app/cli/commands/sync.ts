import { ThymusError } from "../../core/base/errors.ts";
import { EVIDENCE_BRANCH } from "../../core/evidence/evidence.ts";
import { exchangeEvidence } from "../../flows/evidence/exchange-evidence.ts";
import { recordConsent } from "../../flows/evidence/share-counts.ts";
import { syncClone } from "../../flows/enforcement/sync.ts";
import { requireClone } from "../../machine/clone.ts";
import { consentOf } from "../../machine/sharing.ts";
import { exchangeJson, renderExchange } from "../../report/evidence-exchange.ts";
import { inForceJson, renderInForce } from "../../report/policy-in-force.ts";
import { defineCommand, exitWhen } from "../command.ts";

export const command = defineCommand<{ share?: boolean }>({
  configure: (sync) =>
    sync
      .option("--share", `agree to push this clone's counts to ${EVIDENCE_BRANCH}, now and from now on`)
      .option("--no-share", "stop pushing them"),
  examples: ["thymus sync", "thymus sync --share"],
  async run(context, { share }) {
    const { now } = context;
    const clone = requireClone(context.env, context.cwd);
    const answer =
      share ?? (context.interactive && consentOf(clone) === undefined ? await askToShare() : undefined);
    if (answer !== undefined) await recordConsent(clone, answer, now);

    context.progress("Fetching the merged policy…");
    const refreshed = await syncClone(clone, now);
    const { error, incomplete, notices } = refreshed;
    if (error) throw new ThymusError(error.message, `${error.hint} The last copy stays in force.`);
    context.progress("Exchanging evidence…");
    const exchange = await exchangeEvidence(clone, now);
    const unevaluated = Boolean(
      incomplete || (exchange.error && exchange.consent) || exchange.overrides.waiting,
    );
    return {
      exit: exitWhen({ unevaluated, violated: notices.length > 0 }),
      json: { ...inForceJson(refreshed), evidence: exchangeJson(exchange) },
      text: `${renderInForce(refreshed)}\n${renderExchange(exchange)}`,
    };
  },
});

async function askToShare(): Promise<boolean> {
  const [{ confirm }, { answered }] = await Promise.all([
    import("@clack/prompts"),
    import("../prompts/answered.ts"),
  ]);
  const message = `Push counts of calls and stops to the branch ${EVIDENCE_BRANCH}, now and a few times a day? They hold no command, path, prompt or user name.`;
  return answered(confirm({ message, initialValue: false }));
}
