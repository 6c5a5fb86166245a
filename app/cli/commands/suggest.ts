import { isCancel, select } from "@clack/prompts";
import { excerpt, shellQuote } from "../../core/base/words.ts";
import { isOffered } from "../../core/suggestions/rank.ts";
import type { Findings, Suggestion } from "../../core/suggestions/suggestion.ts";
import { loadSuggestions } from "../../flows/suggestions/suggest.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderSuggestions, suggestionsJson } from "../../report/suggestions.ts";
import { defineCommand } from "../command.ts";
import { DEFAULT_TIMEOUT } from "../propose/options.ts";
import { proposeSuggestion, searchOf } from "../propose/suggested.ts";

export const command = defineCommand<{ all?: boolean }, [paths: string[]]>({
  configure: (suggest) =>
    suggest
      .argument("[paths...]", "transcripts or folders (default: this repository's sessions on this machine)")
      .option("--all", "list every suggestion and correction, and the lines that need judgement"),
  examples: ["thymus suggest", "thymus suggest --all", "thymus suggest runs/ --json"],

  async run(context, { all = false }, paths) {
    const findings = await loadSuggestions(searchOf(context, paths));
    context.progress("");
    const text = renderSuggestions(findings, { color: context.color, all });
    const json = suggestionsJson(findings);
    // Transcripts were named and none could be read, so finding no correction is no answer.
    const exit = paths.length > 0 && findings.sessions === 0 ? 2 : 0;
    const open = findings.suggestions.filter((each) => isOffered(each, all));
    const [best] = open;
    if (!best) return { exit, json, text: [text, ...(exit === 0 ? waysOn(findings) : [])].join("\n") };

    const sessions = paths.length > 0 ? ` --sessions ${paths.map(shellQuote).join(" ")}` : "";
    const first = findings.governed ? "" : 'run "thymus init", merge that, and then ';
    const next = plainText(`To make one a policy, ${first}run: thymus propose ${best.id}${sessions}`);
    if (!context.interactive || !findings.governed) return { exit, json, text: `${text}\n${next}` };
    context.notify(`${text}\n`);
    const chosen = await choose(open);
    if (!chosen) return { exit, json, text: next };
    return proposeSuggestion(context, { pr: true, timeout: DEFAULT_TIMEOUT }, chosen);
  },
});

/** Says what a person can do when there is nothing to choose from. */
function waysOn({ suggestions, sessions, governed }: Findings): string[] {
  const hasLines = suggestions.some(({ source, enforceable }) => source === "instructions" && !enforceable);
  return [
    ...(sessions === 0
      ? ['Come back after working with an agent here, or name transcripts: "thymus suggest PATH".']
      : []),
    ...(governed ? [] : ['"thymus init" starts you with policies against the common accidents.']),
    ...(hasLines
      ? [
          `${governed ? "An" : "After that, an"} agent can draft a line that thymus cannot: "thymus propose ID --with AGENT".`,
        ]
      : []),
  ];
}

/** The list has been shown by now, so a cancelled prompt only means no. */
async function choose(suggestions: readonly Suggestion[]): Promise<Suggestion | undefined> {
  const id = await select({
    message: "Draft a policy for one of these? You will see it before anything is committed.",
    maxItems: 10,
    options: [
      { value: "", label: "Not now" },
      ...suggestions.map(({ id, sentence }) => ({
        value: id,
        label: plainText(`${id}  ${excerpt(sentence, 60)}`),
      })),
    ],
  });
  return isCancel(id) ? undefined : suggestions.find((each) => each.id === id);
}
