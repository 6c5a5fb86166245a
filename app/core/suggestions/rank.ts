import type { SessionNotes } from "./session-notes.ts";
import type { Suggestion, SuggestionSource } from "./suggestion.ts";

const SOURCES: SuggestionSource[] = ["corrections", "instructions", "deny_list"];

/** Counts the sessions in which a call would have been stopped by a suggestion's draft. */
export function withBreaks(suggestion: Suggestion, notes: readonly SessionNotes[]): Suggestion {
  const breaking = notes.filter(({ broke }) => broke.has(suggestion.id));
  return { ...suggestion, sessions: new Set(breaking.map(({ session }) => session)).size };
}

/** Tells whether a suggestion could become a policy, and has not. */
const isOpen = ({ enforceable, coveredBy }: Suggestion): boolean => enforceable && coveredBy.length === 0;

/** Tells whether a suggestion is put to the person, who may have asked for all. */
export const isOffered = (suggestion: Suggestion, all: boolean): boolean =>
  isOpen(suggestion) && (all || !suggestion.occasional);

/** Sorts the best first: what is still open, and of that what came up in the most sessions. */
export function ranked(suggestions: readonly Suggestion[]): Suggestion[] {
  const higher = (score: (each: Suggestion) => number | boolean) => (a: Suggestion, b: Suggestion) =>
    Number(score(b)) - Number(score(a));
  const tests = [
    higher((each) => isOffered(each, false)),
    higher(({ enforceable }) => enforceable),
    higher(({ occasional }) => !occasional),
    higher(({ sessions }) => sessions),
    higher(({ draft }) => draft !== undefined),
    higher(({ source }) => -SOURCES.indexOf(source)),
  ];
  return suggestions.toSorted((a, b) => tests.map((test) => test(a, b)).find(Boolean) ?? 0);
}
