import { count, excerpt, series } from "../core/base/words.ts";
import { isOffered } from "../core/suggestions/rank.ts";
import { objectionsIn } from "../core/suggestions/remarks.ts";
import type { Findings, Quote, Suggestion, SuggestionSource } from "../core/suggestions/suggestion.ts";
import { plainText } from "./diagnostics.ts";
import { line, type Paint, painter } from "./terminal.ts";

const HEADINGS: Record<SuggestionSource, string> = {
  corrections: "What you keep correcting",
  instructions: "Instructions that code could enforce",
  deny_list: "Your agents' deny lists",
};
const NOTHING_FOUND = [
  "thymus finds rules in three places, and all are empty here:",
  "  the calls that you refused, in this repository's agent sessions on this machine",
  "  the instructions in AGENTS.md, CLAUDE.md and their kin",
  "  the deny lists in your agents' settings",
];
const SHOWN = { suggestions: 5, quotes: 3 };

interface Style {
  color: boolean;
  all: boolean;
}

export function suggestionsJson({ suggestions, sessions, skipped }: Findings): object {
  return {
    suggestions: suggestions.map(({ coveredBy, draft, ...rest }) => ({
      ...rest,
      covered_by: coveredBy,
      rules: draft?.rules ?? null,
    })),
    sessions_read: sessions,
    need_judgement: suggestions.filter(({ enforceable }) => !enforceable).length,
    skipped,
  };
}

export function renderSuggestions(
  { suggestions, sessions, skipped }: Findings,
  { color, all }: Style,
): string {
  const paint = painter(color);
  const sections = Object.entries(HEADINGS).map(([source, heading]) => {
    const own = suggestions.filter((each) => each.source === source);
    if (own.length === 0) return [];
    const firm = own.filter(({ enforceable, occasional }) => enforceable && !occasional);
    const shown = all ? own : firm.slice(0, SHOWN.suggestions);
    const more = firm.length - shown.length;
    const occasional = all ? 0 : own.filter((each) => each.occasional).length;
    const others = own.filter(({ enforceable }) => !enforceable).length;
    const rest = [
      ...(more > 0 ? [`${more} more could be enforced`] : []),
      ...(occasional > 0
        ? [
            `${count(occasional, "kind of call was", "kinds of call were")} refused at times, but mostly let run`,
          ]
        : []),
      ...(others > 0 ? [countUnenforceable(others, source)] : []),
    ];
    const none = others === own.length ? "thymus can draft none by itself: " : "";
    return [
      paint("bold", heading),
      ...shown.flatMap((each) => renderSuggestion(each, sessions, all, paint)),
      ...(rest.length > 0 ? [`  ${none}${series(rest)}.${all ? "" : " Use --all to list everything."}`] : []),
    ];
  });
  const read = sessions > 0 ? `Read ${count(sessions, "session")}.` : "No session was read.";
  const open = suggestions.filter((each) => isOffered(each, all)).length;
  const closing = [
    ...skipped.map(({ file, message }) => line(`Skipped ${file}: ${message}`)),
    `${read} ${open > 0 ? `${count(open, "rule")} to suggest.` : "There is no rule to suggest."} Nothing was written or sent.`,
  ];
  return [
    ...(suggestions.length === 0 && sessions === 0 && skipped.length === 0 ? [NOTHING_FOUND] : sections),
    closing,
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function countUnenforceable(n: number, source: string): string {
  return source === "instructions"
    ? count(n, "line needs judgement", "lines need judgement")
    : `${count(n, "rule")} cannot be translated`;
}

function renderSuggestion(suggestion: Suggestion, read: number, all: boolean, paint: Paint): string[] {
  const { id, sentence, quotes = [], differs } = suggestion;
  const telling = all ? quotes : byWords(quotes).slice(0, SHOWN.quotes);
  return [
    `  ${paint("dim", id)}  ${line(excerpt(sentence, 200))}`,
    ...[
      factsOf(suggestion, read).join(" · "),
      ...(differs ? [differs] : []),
      ...telling.flatMap((quote) => [renderQuote(quote), ...(all ? [`  ${quote.where}`] : [])]),
    ].map((detail) => `      ${plainText(detail).replaceAll("\n", " ")}`),
  ];
}

/** Words that object tell most of why the rule is suggested, and any words tell more than none. */
const weightOf = ({ words }: Quote): number => (words ? 1 + Math.sign(objectionsIn(words).length) : 0);

const byWords = (quotes: readonly Quote[]): Quote[] => quotes.toSorted((a, b) => weightOf(b) - weightOf(a));

function renderQuote({ how, call, words }: Quote): string {
  const said = words ? `: "${excerpt(words, 90)}"` : "";
  return `You ${how === "objected" ? "objected to" : how} ${excerpt(call, 50)}${said}`;
}

function factsOf(suggestion: Suggestion, read: number): string[] {
  const { source, where, sessions, uncorrected, coveredBy, draft, enforceable } = suggestion;
  const cover = coveredBy.length > 0 ? [`covered by ${series(coveredBy)}`] : [];
  if (source === "corrections") {
    const others = uncorrected ? [`ran uncorrected in ${count(uncorrected, "other")}`] : [];
    return [`corrected in ${count(sessions, "session")}`, ...others, ...cover];
  }
  if (!enforceable) return [where, ...(source === "instructions" ? ["needs judgement"] : [])];
  if (!draft) return [where, "needs a drafter: --with or --from"];
  const breaks = read > 0 ? [`broken in ${sessions} of ${count(read, "session")}`] : [];
  return [where, ...breaks, ...(cover.length > 0 ? cover : ["no policy covers it"])];
}
