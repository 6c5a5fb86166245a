/** A rule that a project's people have asked for already, in some other way than a policy. */
import type { Diagnostic } from "../base/diagnostics.ts";
import { sha256 } from "../base/digest.ts";
import type { Calls } from "../drafting/subjects.ts";
import type { InlineTest } from "../records/inline-test.ts";
import type { RuleInput } from "../records/rule.ts";

export type SuggestionSource = "corrections" | "instructions" | "deny_list";

export type DraftedRule = Omit<RuleInput, "id" | "message">;

export interface SuggestedDraft {
  rules: DraftedRule[];
  /** Candidates for tests. `checked` keeps those that the rules judge as they claim. */
  stop: InlineTest[];
  pass: InlineTest[];
}

/** One correction, for the person to recognise. It is never written to a repository. */
export interface Quote {
  where: string;
  how: "refused" | "interrupted" | "objected";
  call: string;
  words?: string;
}

export interface Suggestion {
  id: string;
  source: SuggestionSource;
  /** Becomes the constraint. */
  sentence: string;
  /** A file and its line, or a transcript and its call. */
  where: string;
  /** In how many sessions the person made the correction, or the agent broke the rule. */
  sessions: number;
  enforceable: boolean;
  /** Absent when thymus cannot write the rule itself. */
  draft?: SuggestedDraft;
  /** The policies that enforce it already. */
  coveredBy: string[];
  /** One for each session, latest first. */
  quotes?: Quote[];
  /** In how many other sessions such a call ran with no correction. */
  uncorrected?: number;
  /** Refused in several sessions, but let run in more, and never objected to: probably changes of mind. */
  occasional?: true;
  /** How the draft differs from the agent's own rule. */
  differs?: string;
}

export interface Findings {
  /** Best first. */
  suggestions: Suggestion[];
  /** How many were read. */
  sessions: number;
  /** The files that could not be read. */
  skipped: Diagnostic[];
  /** The repository has a `.thymus/`. */
  governed: boolean;
}

const ID = /^sug-[\da-f]{6}$/;

/** Makes an id that stays the same while lines move and sessions are added. */
export function suggestionId(source: SuggestionSource, key: string): string {
  return `sug-${sha256(`${source} ${key}`).slice(0, 6)}`;
}

export function isSuggestionId(text: string): boolean {
  return ID.test(text);
}

/** Joins several kinds of calls into one. */
export function anyOfCalls(all: readonly Calls[]): Calls {
  const except = all.flatMap((each) => each.except ?? []);
  return {
    match: all.flatMap(({ match }) => match),
    ...(except.length > 0 && { except }),
    examples: all.flatMap(({ examples }) => examples),
    nearMisses: all.flatMap(({ nearMisses }) => nearMisses),
  };
}

/** Drafts one rule that stops these calls. */
export function draftAgainst(calls: Calls, decision: "deny" | "ask"): SuggestedDraft {
  const { match, except, examples, nearMisses } = calls;
  return { rules: [{ match, ...(except && { except }), decision }], stop: examples, pass: nearMisses };
}
