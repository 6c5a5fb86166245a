import { autocomplete, confirm, log, text } from "@clack/prompts";
import { excerpt } from "../../core/base/words.ts";
import { correctedCalls } from "../../core/drafting/likeliest.ts";
import { quoteCall } from "../../core/replay/outcome.ts";
import type { Position } from "../../core/replay/trace.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import type { Trace } from "../../core/traces/trace.ts";
import { plainText } from "../../report/diagnostics.ts";
import { answered } from "./answered.ts";

/** Asks which call is meant. The latest that the user stopped comes first, or else the latest of all. */
export function askForCall(trace: Trace): Promise<Position> {
  const { calls, agent } = trace;
  const corrected = correctedCalls(trace);
  const hints = new Map(corrected.map(({ call, kind }) => [call, `you ${kind} it`]));
  const width = Math.max(30, (process.stdout.columns || 80) - 24);
  const options = calls.map((call, index) => ({
    value: index + 1,
    label: plainText(`${index + 1}  ${excerpt(redactText(quoteCall(call)), width)}`),
    hint: hints.get(index + 1) ?? (call.status === "refused" ? "refused" : undefined),
  }));
  const first = options.splice((corrected.at(-1)?.call ?? calls.length) - 1, 1);
  return answered(
    autocomplete<Position>({
      message: plainText(`Which of ${agent.name}'s calls went wrong? Type to search.`),
      options: [
        ...first,
        ...options.reverse(),
        { value: "finish", label: "It finished with the work undone" },
      ],
      maxItems: 12,
      validate: (value) => (value === undefined ? "Choose a call." : undefined),
    }),
  );
}

export function askForSentence(): Promise<string> {
  return answered(
    text({
      message: "In one sentence, what should agents do or not do? They will be shown it.",
      placeholder: "Add packages with uv, never with pip.",
      validate: (value) => (value?.trim() ? undefined : "Write a sentence."),
    }),
  );
}

export function confirmEvidence(preview: readonly string[]): Promise<boolean> {
  log.step("What will be kept");
  log.message(plainText(preview.join("\n")));
  return answered(confirm({ message: "Write it into the repository?" }));
}
