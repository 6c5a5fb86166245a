import { ThymusError } from "../../core/base/errors.ts";
import { isSuggestionId } from "../../core/suggestions/suggestion.ts";
import { findCentralIncident } from "../../flows/proposals/central-capture.ts";
import { loadIncidentMatter } from "../../flows/proposals/propose-fix.ts";
import { loadSuggestion } from "../../flows/suggestions/suggest.ts";
import { plainText } from "../../report/diagnostics.ts";
import { defineCommand } from "../command.ts";
import { configureProposal, type ProposeOptions } from "../propose/options.ts";
import { runProposal } from "../propose/run.ts";
import { proposeSentence, proposeSuggestion, searchOf } from "../propose/suggested.ts";

export const command = defineCommand<
  ProposeOptions & { rule?: string; sessions?: string[] },
  [target: string | undefined]
>({
  configure(command) {
    command
      .argument("[id]", 'an incident, or one of the suggestions that "thymus suggest" lists')
      .option("--sessions <paths...>", "the transcripts that the suggestion came from, if you named any")
      .option("--rule <sentence>", "enforce this sentence, with no incident");
    configureProposal(command);
  },
  examples: [
    "thymus propose inc-20260727-001",
    "thymus propose inc-20260727-001 --with claude-code",
    "thymus propose inc-20260727-001 --from policy.yaml --exam exam.yaml --no-pr",
    'thymus propose inc-20260727-002 --requires "npm test" --dry-run',
    'thymus propose --rule "Never run terraform destroy."',
    'thymus propose --rule "Keep migrations reversible." --with codex',
    "thymus propose sug-3d2e8b",
  ],
  async run(context, options, target) {
    const { rule, sessions = [] } = options;
    if (target !== undefined && rule === undefined && isSuggestionId(target)) {
      return proposeSuggestion(context, options, await loadSuggestion(searchOf(context, sessions), target));
    }
    if (target !== undefined && rule === undefined) {
      const central = await findCentralIncident(context, target);
      if (central)
        context.notify(
          plainText(`This is an incident of ${central.source}, so its fix is proposed from ${central.root}.`),
        );
      return runProposal(context, { ...options, checkout: central?.root }, (proposing, working) =>
        loadIncidentMatter(proposing, working, target),
      );
    }
    if (rule !== undefined && target === undefined) return proposeSentence(context, options, rule);
    throw new ThymusError(
      "Give either an incident's id or --rule.",
      '"thymus status" lists the open incidents.',
    );
  },
});
