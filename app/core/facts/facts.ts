/** What a verdict may depend on that the call's text does not show. */
import { hash32 } from "../base/random.ts";
import type { Call, Place } from "../effects/call.ts";
import type { Discard } from "../effects/discards.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import type { Loss } from "./loss.ts";

/** For each fact, what is asked and what the answer is. */
interface FactTable {
  /** The branch that is checked out in a folder. Empty when `HEAD` is detached. */
  branch: { about: { folder: string }; value: string };
  /** The default branch of the governed repository. */
  default_branch: { about: object; value: string };
  /** The remote branches that a push with no refspec updates, as globs. */
  pushes: { about: { folder: string; branch: string; remote?: string }; value: string[] };
  /** Of the files that a commit would add or change, some that matter to the rule. Named from the checkout's root. */
  commits: {
    about: { root: string; folder: string; commit: RunEffect; matters: (path: string) => boolean };
    value: string[];
  };
  exists: { about: { path: string }; value: boolean };
  /** Whether the merged default branch holds a path of the workspace. `name` leads there from the checkout's root. */
  tracked: { about: { name: string }; value: boolean };
  /** What a rule measures in a file, such as how many more matches it has after a change. A test gives the file's text instead. */
  change: {
    about: { path: string; measure: (before: string) => number | undefined };
    value: number | { before: string };
  };
  loses: { about: { discards: Discard[]; effect: Effect }; value: Loss };
}

export type FactName = keyof FactTable;

/** What each fact tells, to follow "it is not known". */
export const QUESTIONS: Record<FactName, string> = {
  branch: "which branch is checked out",
  default_branch: "which branch is the default",
  pushes: "which branches it pushes",
  commits: "which files it commits",
  exists: "whether the path exists",
  tracked: "whether the default branch holds the path",
  change: "what the file holds",
  loses: "what it would lose",
};

export type FactValue<Name extends FactName> = FactTable[Name]["value"];

/** One question. Its answer is kept under `subject`, which does not depend on how the call is spelled. */
export type Need<Name extends FactName = FactName> = {
  [Each in Name]: { fact: Each; subject: string } & FactTable[Each]["about"];
}[Name];

/** Answers by subject, as plain JSON. Null means that the fact was sought and is unknown. */
export type Facts = { [Name in FactName]?: Record<string, FactValue<Name> | null> };

/** The subject of an answer that holds for every subject without one of its own. */
export const EVERY_SUBJECT = "*";

/**
 * Stands for a rule's pattern in a subject. A trace is committed, and the rule may be a private central repository's.
 * Its digits are in pairs, which a corpus gives no pseudonym.
 */
export function tagOfPattern(pattern: string): string {
  return hash32(pattern)
    .toString(16)
    .replace(/..(?=.)/g, "$&-");
}

/** A call, with all that can be read from its text. */
export interface Sight {
  call: Call;
  effects: readonly Effect[];
  place: Place;
}

/** A source of facts. One that it has no function for, or for which it returns undefined, is unknown. */
export type Gatherer = {
  [Name in FactName]?: (need: Need<Name>, sight: Sight) => FactValue<Name> | undefined;
};

/** Finds the answer to a need. Returns undefined when it has not been sought. */
export function answerIn<Name extends FactName>(
  facts: Facts,
  { fact, subject }: { fact: Name; subject: string },
): FactValue<Name> | null | undefined {
  const answers: Record<string, FactValue<Name> | null> = facts[fact] ?? {};
  return answers[Object.hasOwn(answers, subject) ? subject : EVERY_SUBJECT];
}

/** Adds an answer to `facts`, in place. */
export function noteAnswer<Name extends FactName>(
  facts: Facts,
  { fact, subject }: { fact: Name; subject: string },
  value: FactValue<Name> | null,
): void {
  // A subject may be any file's name, `__proto__` included.
  Object.defineProperty((facts[fact] ??= {}), subject, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}

/** Asks a gatherer for one fact. */
export function gather<Name extends FactName>(
  gatherer: Gatherer,
  need: Need<Name> & { fact: Name },
  sight: Sight,
): FactValue<Name> | undefined {
  const source: Gatherer[Name] = gatherer[need.fact];
  return source?.(need, sight);
}
