/** Shows what a draft would have stopped, and asks a person which of those stops are right. */
import { multiselect } from "@clack/prompts";
import { groupBy } from "../../core/base/collections.ts";
import { count, excerpt } from "../../core/base/words.ts";
import type { ChangedCall } from "../../core/gate/proof/corpus-impact.ts";
import type { PastStops, ReplayedSessions } from "../../flows/proposals/past-stops.ts";
import { plainText } from "../../report/diagnostics.ts";
import { answered } from "../prompts/answered.ts";

const MAX_LISTED = 10;

/** Puts calls that read the same on one line. A finish reads the same in any session, so it names its own. */
function linesOf(stops: readonly ChangedCall[]): { label: string; calls: ChangedCall[] }[] {
  const alike = groupBy(stops, ({ quote, call, file }) =>
    call === "finish" ? `the finish of ${file}` : quote,
  );
  return [...alike].map(([quote, calls]) => ({
    label: plainText(`${excerpt(quote, 120)}${calls.length > 1 ? ` (${calls.length} times)` : ""}`),
    calls,
  }));
}

function describeReplayed(where: string, { calls, stops, unreadable }: ReplayedSessions): string[] {
  const unread =
    unreadable.length > 0
      ? [`${count(unreadable.length, "file")} of ${where} could not be read in full.`]
      : [];
  if (calls === 0) return unread;
  const lines = linesOf(stops);
  return [
    `Of ${count(calls, "call")} in ${where}, it would have stopped ${stops.length > 0 ? `${stops.length}:` : "none."}`,
    ...lines.slice(0, MAX_LISTED).map(({ label }) => `  ${label}`),
    ...(lines.length > MAX_LISTED ? [`  and ${lines.length - MAX_LISTED} more, which --json lists`] : []),
    ...unread,
  ];
}

export function describePastStops({ corpus, recent }: PastStops): string[] {
  const lines = [
    ...describeReplayed("the corpus", corpus),
    ...describeReplayed("your recent sessions", recent),
  ];
  return lines.length > 0 ? lines : ["There is no corpus and no recent session to replay it on."];
}

/** Nothing is chosen at first, so that Enter alone excuses no stop. */
export async function askRightStops(stops: readonly ChangedCall[]): Promise<ChangedCall[]> {
  if (stops.length === 0) return [];
  const chosen = await answered(
    multiselect({
      message:
        "Which of the corpus's calls deserve to be stopped? Space marks one. The rest count as false blocks.",
      options: linesOf(stops).map(({ label, calls }) => ({ label, value: calls })),
      required: false,
      maxItems: MAX_LISTED,
    }),
  );
  return chosen.flat();
}
