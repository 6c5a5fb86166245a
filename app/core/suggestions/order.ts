/** Drafts the rules for "run this before that". */
import type { Calls } from "../drafting/subjects.ts";
import { type InlineTest, stepsOf, type TestStep } from "../records/inline-test.ts";
import type { Matcher } from "../records/rule.ts";
import { commandCalls } from "./calls.ts";
import type { DraftedRule, SuggestedDraft } from "./suggestion.ts";

/** A change that makes the steps due, and due again. */
export interface DueChange {
  match: Matcher[];
  example: TestStep;
}

/** Requires every step to succeed before some calls, or before the finish. Any one of a step's commands will do. */
export function draftOrder(
  steps: readonly (readonly string[])[],
  then: Calls | "finish",
  change?: DueChange,
): SuggestedDraft {
  const rules = steps.map((commands): DraftedRule => {
    const match = commands.flatMap((command) => commandCalls(command).match);
    return then === "finish"
      ? {
          event: "finish",
          match: change?.match,
          requires: { match, succeeded: true, since: change?.match },
          decision: "deny",
        }
      : { match: then.match, requires: { match, succeeded: true, since: change?.match }, decision: "deny" };
  });
  const last: TestStep[] = then === "finish" ? [{ finish: true }] : stepsOf(then.examples[0] ?? "");
  const start = change ? [change.example] : [];
  const taken = steps.map(([command = ""]) => command);
  const without = (skipped: string): InlineTest => [
    ...start,
    ...taken.filter((each) => each !== skipped),
    ...last,
  ];
  return {
    rules,
    stop: [...taken.map(without), ...(change ? [[...taken, change.example, ...last]] : [])],
    pass: [[...start, ...taken, ...last], ...(then === "finish" ? [last] : then.nearMisses)],
  };
}
