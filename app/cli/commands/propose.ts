import { ThymusError } from "../../core/base/errors.ts";
import { loadIncidentMatter, loadSentenceMatter } from "../../flows/proposals/propose-fix.ts";
import { defineCommand } from "../command.ts";
import { configureProposal, type ProposeOptions } from "../propose/options.ts";
import { runProposal } from "../propose/run.ts";

export const command = defineCommand<ProposeOptions & { rule?: string }, [incident: string | undefined]>({
  configure(command) {
    command
      .argument("[incident]", "the incident's id")
      .option("--rule <sentence>", "enforce this sentence, with no incident");
    configureProposal(command);
  },
  examples: [
    "thymus propose inc-20260727-001",
    "thymus propose inc-20260727-001 --with claude-code",
    "thymus propose inc-20260727-001 --from policy.yaml --exam exam.yaml --no-pr",
    'thymus propose inc-20260727-002 --requires "npm test" --dry-run',
    'thymus propose --rule "Never edit vendor/." --with codex',
  ],
  run(context, options, target) {
    const { rule } = options;
    if (target !== undefined && rule === undefined) {
      return runProposal(context, options, (proposing, working) =>
        loadIncidentMatter(proposing, working, target),
      );
    }
    if (rule !== undefined && target === undefined) {
      return runProposal(context, options, (proposing) => loadSentenceMatter(proposing, rule));
    }
    throw new ThymusError(
      "Give either an incident's id or --rule.",
      '"thymus status" lists the open incidents.',
    );
  },
});
