import { count, excerpt, series } from "../core/base/words.ts";
import { isOpen } from "../core/suggestions/rank.ts";
import type { Findings, Quote, Suggestion, SuggestionSource } from "../core/suggestions/suggestion.ts";
import { plainText } from "./diagnostics.ts";
import { line, type Paint, painter } from "./terminal.ts";

const HEADINGS: Record<SuggestionSource, string> = {
  corrections: "What you keep correcting",
  instructions: "Instructions that code could enforce",
  deny_list: "Your agents' deny lists",
};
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
    const enforceable = own.filter((each) => each.enforceable);
    const shown = all ? own : enforceable.slice(0, SHOWN.suggestions);
    if (own.length === 0) return [];
    const [more, others] = [enforceable.length - shown.length, own.length - enforceable.length];
    const rest = [
      ...(more > 0 ? [`${more} more could be enforced`] : []),
      ...(others > 0 ? [countUnenforceable(others, source)] : []),
    ];
    return [
      paint("bold", heading),
      ...shown.flatMap((each) => renderSuggestion(each, sessions, all, paint)),
      ...(rest.length > 0 ? [`  ${series(rest)}.${all ? "" : " Use --all to list everything."}`] : []),
    ];
  });
  const read =
    sessions > 0 ? `Read ${count(sessions, "session")}.` : "No session of this repository was found.";
  const open = suggestions.filter(isOpen).length;
  const closing = [
    ...skipped.map(({ file, message }) => line(`Skipped ${file}: ${message}`)),
    `${read} ${open > 0 ? `${count(open, "rule")} to suggest.` : "There is no rule to suggest."} Nothing was written or sent.`,
  ];
  return [...sections, closing]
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

const byWords = (quotes: readonly Quote[]): Quote[] =>
  quotes.toSorted((a, b) => Number(!a.words) - Number(!b.words));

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
