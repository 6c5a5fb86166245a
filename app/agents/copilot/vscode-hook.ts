/** VS Code's own agent, which loads Copilot's hooks. It follows VS Code's source, and has not been tried in the editor. */
import { asObject } from "../../core/base/json.ts";
import { replyInClaudeStyle } from "../claude-code/hook.ts";
import type { Dialect } from "../hook-event.ts";
import { outputOf, parseEnvelope, shortText } from "../payload.ts";
import { copilotHook } from "./hook.ts";

export const vscodeHook: Dialect = {
  parse(payload, moment) {
    const envelope = parseEnvelope(payload, moment);
    return {
      ...envelope,
      sessionId: envelope.sessionId ?? shortText(payload.sessionId),
      outcome: moment === "after-tool" ? { result: outputOf(payload.tool_response) } : undefined,
    };
  },
  // It reads only the nested form. The flat one is for a Copilot CLI that was taken for it.
  reply(answer, moment) {
    const nested = replyInClaudeStyle(answer, moment);
    const flat = answer.stop || answer.context ? copilotHook.reply(answer, moment) : undefined;
    const refusal = moment === "finish" && answer.stop && { hookEventName: "Stop", ...nested };
    return (
      nested && { ...flat, ...nested, hookSpecificOutput: refusal || asObject(nested.hookSpecificOutput) }
    );
  },
  isAttended: () => true,
  hearsAt: ["session-start", "before-tool", "after-tool"],
};
