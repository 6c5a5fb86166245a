/** Copilot speaks camelCase to its own hooks, and snake_case to those that it finds in Claude Code's settings. */
import { asObject, asString, type JsonObject } from "../../core/base/json.ts";
import type { CallOutcome, Dialect } from "../hook-event.ts";
import { callOf, parseEnvelope, rowsHolding, shortText, withNotice } from "../payload.ts";
import { copilotAdded } from "./added-folders.ts";
import { shellSucceeded } from "./shell-result.ts";

function callOutcome(payload: JsonObject, tool: string): CallOutcome {
  const response = asObject(payload.toolResult ?? payload.tool_result);
  const result = asString(response?.textResultForLlm ?? response?.text_result_for_llm ?? payload.error);
  if ((response?.resultType ?? response?.result_type) !== "success") return { succeeded: false, result };
  if (!/^(bash|powershell)$/i.test(tool)) return { succeeded: true, result };
  return { succeeded: shellSucceeded(result ?? ""), result };
}

function wasRefused({ event }: { event: string }, transcript: string): boolean {
  return rowsHolding(transcript, event).some(({ type, data }) => {
    const message = asString(asObject(asObject(data)?.error)?.message) ?? "";
    return type === "tool.execution_complete" && message.startsWith("Denied by user");
  });
}

function feedsBack(prompt: string, transcript: string): boolean | undefined {
  const rows = rowsHolding(transcript, '"agentStop"', '"user.message"', '"hook.start"');
  const sinceMessage = rows.slice(rows.findLastIndex(({ type }) => type === "user.message") + 1);
  if (sinceMessage.some(({ data }) => asObject(asObject(data)?.output)?.reason === prompt)) return true;
  // Rows are written in batches, so a missing reason proves nothing until the row for this prompt's own hook is there.
  return sinceMessage.some(({ data }) => asObject(asObject(data)?.input)?.prompt === prompt)
    ? false
    : undefined;
}

export const copilotHook: Dialect = {
  parse(payload, moment) {
    const envelope = parseEnvelope(payload, moment);
    const call = envelope.call ?? callOf(moment, payload.toolName, payload.toolArgs);
    return {
      ...envelope,
      sessionId: envelope.sessionId ?? shortText(payload.sessionId),
      transcript: envelope.transcript ?? shortText(payload.transcriptPath),
      call,
      outcome: moment === "after-tool" && call ? callOutcome(payload, call.tool) : undefined,
    };
  },
  reply({ stop, context, notice }, moment) {
    const text = withNotice(stop?.reason ?? context, notice, stop);
    if (!stop) return text && moment !== "finish" ? { additionalContext: text } : undefined;
    if (moment === "finish") return { decision: "block", reason: text };
    return { permissionDecision: stop.decision, permissionDecisionReason: text };
  },
  // It names no mode. With every tool allowed it still prompts, and where nobody is there it stops the call.
  prompts: { inMode: (mode) => mode === undefined, wasRefused },
  feedsBack,
  transcriptOf: (sessionId, home, env) =>
    `${env.COPILOT_HOME || `${home}/.copilot`}/session-state/${sessionId}/events.jsonl`,
  added: copilotAdded,
  hearsAt: ["session-start", "prompt", "before-tool", "after-tool"],
};
