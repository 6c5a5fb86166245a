import { asArray, asObject, asString, type JsonObject } from "../../core/base/json.ts";
import { objectsOf, textOf } from "../../core/traces/values.ts";
import type { Answer, CallOutcome, Dialect, Moment } from "../hook-event.ts";
import { outputOf, parseEnvelope, rowsHolding, withNotice } from "../payload.ts";
import { claudeCodeAdded, claudeCodeAddedInSettings } from "./added-folders.ts";

const EVENT_NAMES: Record<Moment, string> = {
  "session-start": "SessionStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
  "after-tool": "PostToolUse",
  compact: "PreCompact",
  finish: "Stop",
};

function callOutcome(payload: JsonObject): CallOutcome {
  if (payload.hook_event_name === "PostToolUseFailure") {
    return { succeeded: false, result: asString(payload.error) };
  }
  // Its command goes on in the background.
  if (payload.tool_name === "Monitor") return {};
  const response = asObject(payload.tool_response);
  if (typeof response?.stdout !== "string")
    return { succeeded: true, result: outputOf(payload.tool_response) };
  // A command sent to the background has only started.
  const pending = asObject(payload.tool_input)?.run_in_background === true || "backgroundTaskId" in response;
  return {
    succeeded: pending ? undefined : response.interrupted !== true,
    result: [response.stdout, asString(response.stderr)].filter(Boolean).join("\n"),
  };
}

/** Builds a reply in Claude Code's form. Codex reads these too, and runs the call if a denial has one key more. */
export function replyInClaudeStyle(
  { stop, context, notice }: Answer,
  moment: Moment,
): JsonObject | undefined {
  const hookEventName = EVENT_NAMES[moment];
  if (stop) {
    const reason = withNotice(stop.reason, notice, stop);
    if (moment === "finish") return { decision: "block", reason };
    return {
      hookSpecificOutput: {
        hookEventName,
        permissionDecision: stop.decision,
        permissionDecisionReason: reason,
      },
    };
  }
  if (!context && !notice) return undefined;
  return {
    systemMessage: notice,
    hookSpecificOutput: context ? { hookEventName, additionalContext: context } : undefined,
  };
}

/** Users report that `bypassPermissions` and `auto` run an asked-about call unprompted. `dontAsk` wants no prompt. */
const PROMPTING_MODES = new Set<unknown>(["default", "acceptEdits", "plan"]);

function wasRefused({ callId }: { callId?: string }, transcript: string): boolean {
  return rowsHolding(transcript, JSON.stringify(callId ?? null)).some(
    ({ message, toolCallEnded }) =>
      // A person who says yes and then interrupts the call leaves the same words.
      toolCallEnded !== "stopped_during_run" &&
      objectsOf(asObject(message)?.content).some(
        (block) =>
          block.tool_use_id === callId &&
          block.is_error === true &&
          /^The user doesn.t want to/.test(textOf(block.content)),
      ),
  );
}

export const claudeCodeHook: Dialect = {
  parse: (payload, moment) => ({
    ...parseEnvelope(payload, moment),
    outcome: moment === "after-tool" ? callOutcome(payload) : undefined,
    relayed: asString(payload.prompt)?.startsWith("<task-notification>") || undefined,
    scheduled:
      moment === "finish"
        ? asArray(payload.session_crons).flatMap((cron) => asString(asObject(cron)?.prompt) ?? [])
        : undefined,
  }),
  // Unlike Codex, it shows the person a message that comes with a denial. The reason itself it cuts short.
  reply: (answer, moment) =>
    answer.stop?.decision === "deny"
      ? { ...replyInClaudeStyle({ stop: answer.stop }, moment), systemMessage: answer.notice }
      : replyInClaudeStyle(answer, moment),
  isAttended: ({ CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry }) =>
    attended === undefined ? !entry?.startsWith("sdk-") : attended !== "0",
  prompts: { inMode: (mode) => PROMPTING_MODES.has(mode), wasRefused },
  added: claudeCodeAdded,
  addedInSettings: claudeCodeAddedInSettings,
  hearsAt: ["session-start", "prompt", "before-tool"],
};
