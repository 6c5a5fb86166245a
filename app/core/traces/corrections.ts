/** The moments at which a person stopped their agent. What a hook, a rule or a missing person stopped is not among them. */
import { groupBy } from "../base/collections.ts";
import type { Trace, TraceCall, TraceMessage } from "./trace.ts";

export interface Correction {
  /** The call's position, from 1. */
  call: number;
  kind: "refused" | "interrupted";
  /** What the person said with it, or next. */
  words?: string;
  /** The person had spoken since the call, so it may not be what they interrupted. */
  late?: true;
}

const REFUSING = [
  "The user doesn.t want to (?:proceed|take this action)",
  "(?:The u|U)ser (?:rejected|denied|did not allow)",
  "Permission for this tool use was denied\\. The tool use was rejected",
  "(?:exec command|patch) rejected by user",
].join("|");
const BY_PERSON = new RegExp(
  `^(?:<tool_use_error>|Error: |\\[Operation Cancelled\\] Reason: )?(?:${REFUSING})`,
);
const CUT_SHORT =
  /^(?:\[Operation Cancelled\] Reason: User cancelled|(?:Wall time: [^\n]{0,40}\n)?aborted by user|\[Request interrupted by user)/;
const INTERRUPTION = /^(?:\[Request interrupted by user|<turn_aborted>|Request cancelled\.$)/;
const FEEDBACK = /\b(?:the user said|user feedback|with (?:the following )?feedback):\s*([^]*)/i;
/** What a client records of a slash command, or of a shell command that the person ran themselves. */
const NOT_SPEECH = /^\s*<(?:command-|bash-|local-command-|ide_|user_shell_command)/;

/** Tells whether the person themselves refused a call. */
export function isRefusedByPerson({ status, result = "" }: TraceCall): boolean {
  return status === "refused" && BY_PERSON.test(result);
}

/** Finds, without parsing any, the last row of a transcript that may hold such a refusal. */
export function lastRefusalIn(transcript: string): string | undefined {
  const words = new RegExp(REFUSING);
  return transcript.split("\n").findLast((row) => words.test(row));
}

/** Tells whether a message is the person's own words. */
export function isSpeech({ role, text }: TraceMessage): boolean {
  return role === "user" && !INTERRUPTION.test(text) && !NOT_SPEECH.test(text);
}

/** Lists the calls that the person refused or interrupted, in order, each once. */
export function correctionsIn({ calls, messages }: Trace): Correction[] {
  const after = groupBy(messages, ({ afterCalls }) => afterCalls);
  const corrections: Correction[] = [];
  /** A refusal ends the turn, and the client records that as an interruption too. */
  let isJustRefused = false;
  for (const [index, call] of calls.entries()) {
    const following = after.get(index + 1) ?? [];
    const stop = following.findIndex(({ role, text }) => role !== "agent" && INTERRUPTION.test(text));
    const next = following.slice(stop + 1).find(isSpeech)?.text;
    if (isRefusedByPerson(call)) {
      const words = FEEDBACK.exec(call.result ?? "")?.[1]?.trim();
      corrections.push({ call: index + 1, kind: "refused", words: words ?? next });
      isJustRefused = words === undefined;
    } else if (call.succeeded !== true && CUT_SHORT.test(call.result ?? "")) {
      corrections.push({ call: index + 1, kind: "interrupted", words: next });
    } else if (stop >= 0 && !(isJustRefused && call.succeeded !== true)) {
      const late = following.slice(0, stop).some(({ role }) => role === "user");
      corrections.push({ call: index + 1, kind: "interrupted", words: next, ...(late && { late }) });
    }
    if (following.length > 0) isJustRefused = false;
  }
  return corrections;
}
