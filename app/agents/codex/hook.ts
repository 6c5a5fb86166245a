import { posix } from "node:path";
import { asNumber, asObject, asString, parseJson, type JsonObject } from "../../core/base/json.ts";
import { replyInClaudeStyle } from "../claude-code/hook.ts";
import type { CallOutcome, Dialect, HookEvent } from "../hook-event.ts";
import { outputOf, parseEnvelope, rowsHolding, shortText } from "../payload.ts";
import { codexAdded } from "./added-folders.ts";

function callOutcome(payload: JsonObject): CallOutcome {
  const result = outputOf(payload.tool_response);
  // A shell command's response is its bare output, which could say anything.
  if (payload.tool_name === "Bash") return { result };
  const exit = /^Exit code: (\d+)/.exec(result ?? "")?.[1];
  const failed = asObject(payload.tool_response)?.isError === true || (exit !== undefined && exit !== "0");
  return { succeeded: !failed, result };
}

/** The payloads of the transcript's lines that mention a call. */
function recordsOf(callId: string, transcript: string): JsonObject[] {
  return rowsHolding(transcript, JSON.stringify(callId)).map(({ payload }) => asObject(payload) ?? {});
}

function withWorkdir(cwd: string, records: JsonObject[]): string {
  const call = records.find((record) => record.type === "function_call");
  const workdir = shortText(asObject(parseJson(asString(call?.arguments) ?? ""))?.workdir);
  if (workdir === undefined) return cwd;
  // Some payloads already have the command's folder as their cwd.
  const applied = !posix.isAbsolute(workdir) && cwd.endsWith(posix.resolve("/", workdir));
  return applied && !workdir.startsWith("..") ? cwd : posix.resolve(cwd, workdir);
}

function exitCodeOf(records: JsonObject[]): number | undefined {
  return records
    .map((record) => asNumber(asObject(record.item)?.exit_code ?? record.exit_code))
    .findLast((code) => code !== undefined);
}

/** The payload has neither a command's `workdir` nor its exit code. The transcript usually has, but may lag. */
function complete(event: HookEvent, transcriptTail: () => string): HookEvent {
  if (event.call?.tool !== "Bash" || event.callId === undefined) return event;
  const records = recordsOf(event.callId, transcriptTail());
  const exit = exitCodeOf(records);
  return {
    ...event,
    cwd: event.cwd && withWorkdir(event.cwd, records),
    outcome: event.outcome && { ...event.outcome, succeeded: exit === undefined ? undefined : exit === 0 },
  };
}

export const codexHook: Dialect = {
  parse: (payload, moment) => ({
    ...parseEnvelope(payload, moment),
    parentCallId: shortText(payload.parent_tool_use_id),
    outcome: moment === "after-tool" ? callOutcome(payload) : undefined,
  }),
  complete,
  reply: replyInClaudeStyle,
  isAttended: () => true,
  headlessMark: /^[^\n]*"source":"exec"/,
  added: codexAdded,
  hearsAt: ["session-start", "prompt", "before-tool", "after-tool"],
};
