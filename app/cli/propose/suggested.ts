/** Takes a suggestion to a pull request. */
import { stringify } from "yaml";
import { fileOf } from "../../core/records/files.ts";
import { series } from "../../core/base/words.ts";
import { suggestPlainBan } from "../../core/suggestions/from-instructions.ts";
import type { Suggestion } from "../../core/suggestions/suggestion.ts";
import type { DraftSource } from "../../flows/proposals/plan-draft.ts";
import { loadSentenceMatter } from "../../flows/proposals/propose-fix.ts";
import type { Search } from "../../flows/suggestions/suggest.ts";
import { plainText } from "../../report/diagnostics.ts";
import type { Context, Outcome } from "../command.ts";
import type { ProposeOptions } from "./options.ts";
import { runProposal } from "./run.ts";

export function searchOf(context: Context, paths: readonly string[]): Search {
  return {
    ...context,
    paths,
    onFile: (done, total, file) => context.progress(plainText(`Reading ${done + 1} of ${total}: ${file}`)),
  };
}

/** Proposes a suggestion's sentence with its own draft, unless the options name another drafter. */
export function proposeSuggestion(
  context: Context,
  options: ProposeOptions,
  suggestion: Suggestion,
): Promise<Outcome> {
  const { sentence, coveredBy } = suggestion;
  if (coveredBy.length > 0)
    context.notify(plainText(`warning: This is covered by ${series(coveredBy)} already.`));
  return runProposal(
    context,
    options,
    (proposing) => loadSentenceMatter(proposing, sentence),
    sourceOf(suggestion),
  );
}

/** Proposes a sentence of the user's. A plain ban is drafted as the same line of an instruction file would be. */
export function proposeSentence(
  context: Context,
  options: ProposeOptions,
  sentence: string,
): Promise<Outcome> {
  const ban = suggestPlainBan(sentence);
  return runProposal(
    context,
    options,
    (proposing) => loadSentenceMatter(proposing, sentence),
    ban && sourceOf(ban),
  );
}

function sourceOf({ id, draft }: Suggestion): DraftSource | undefined {
  if (!draft) return undefined;
  const { rules, stop, pass } = draft;
  const text = stringify({ rules, tests: { stop, pass } }, { aliasDuplicateObjects: false });
  return { policy: { path: id, file: fileOf(text) }, by: { kind: "thymus" } };
}
