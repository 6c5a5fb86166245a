/** The parts of a payload that several agents spell alike. */
import { asObject, asString, isObject, parseJson, type JsonObject } from "../core/base/json.ts";
import type { Call } from "../core/effects/call.ts";
import type { Answer, HookEvent, Moment } from "./hook-event.ts";

/** No real id, name or path is longer. */
const MAX_LENGTH = 4096;

/** Reads an id, name or path. Some agents send an empty string for what they do not know. */
export function shortText(value: unknown): string | undefined {
  const text = asString(value);
  return text && text.length <= MAX_LENGTH ? text : undefined;
}

export function callOf(moment: Moment, name: unknown, input: unknown): Call | undefined {
  if (moment !== "before-tool" && moment !== "after-tool") return undefined;
  const tool = shortText(name);
  if (tool === undefined) return undefined;
  const parsed = typeof input === "string" ? parseJson(input) : (input ?? {});
  if (isObject(parsed)) return { tool, input: parsed };
  // A free-form tool, such as a patch tool, takes bare text.
  if (typeof input === "string") return { tool, input: { input } };
  return { tool, input: {}, unreadable: "Its arguments are not an object." };
}

/** Parses the envelope that Claude Code began and most others follow. */
export function parseEnvelope(payload: JsonObject, moment: Moment): Omit<HookEvent, "agent" | "moment"> {
  return {
    sessionId: shortText(payload.session_id),
    cwd: shortText(payload.cwd),
    model: shortText(payload.model),
    permissionMode: shortText(payload.permission_mode),
    transcript: shortText(payload.transcript_path),
    prompt: moment === "prompt" ? asString(payload.prompt) : undefined,
    call: callOf(moment, payload.tool_name, payload.tool_input),
    callId: shortText(payload.tool_use_id),
    resumed: /^(resume|compact|fork)$/.test(shortText(payload.source) ?? "") || undefined,
    continued: payload.stop_hook_active === true,
  };
}

/** Parses the lines of a transcript that hold one of the texts. */
export function rowsHolding(transcript: string, ...texts: string[]): JsonObject[] {
  return transcript
    .split("\n")
    .filter((line) => texts.some((text) => line.includes(text)))
    .map((line) => asObject(parseJson(line)) ?? {});
}

export function outputOf(response: unknown): string | undefined {
  return typeof response === "string" || response === undefined ? response : JSON.stringify(response);
}

/** Adds a request that the model pass a notice on, where a hook cannot address the person. They read a question themselves. */
export function withNotice(
  text: string | undefined,
  notice: string | undefined,
  stop: Answer["stop"],
): string | undefined {
  const lead = stop?.decision === "ask" ? "" : "Tell the user: ";
  return [text, notice && lead + notice].filter(Boolean).join("\n\n") || undefined;
}
