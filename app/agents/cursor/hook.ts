/** Follows Cursor's documentation. It has not been tried with the real client. */
import { asArray, asNumber, asObject, asString, parseJson, type JsonObject } from "../../core/base/json.ts";
import type { CallOutcome, Dialect } from "../hook-event.ts";
import { outputOf, parseEnvelope, shortText, withNotice } from "../payload.ts";

function callOutcome(payload: JsonObject): CallOutcome {
  if ("error_message" in payload) return { succeeded: false, result: asString(payload.error_message) };
  const result = outputOf(payload.tool_output);
  if (payload.tool_name !== "Shell") return { succeeded: true, result };
  const exit = asNumber(asObject(parseJson(result ?? ""))?.exitCode);
  return { succeeded: exit === undefined ? undefined : exit === 0, result };
}

export const cursorHook: Dialect = {
  parse(payload, moment) {
    const envelope = parseEnvelope(payload, moment);
    return {
      ...envelope,
      sessionId: shortText(payload.conversation_id) ?? envelope.sessionId,
      roots: asArray(payload.workspace_roots).flatMap((root) => shortText(root) ?? []),
      outcome: moment === "after-tool" ? callOutcome(payload) : undefined,
      continued: (asNumber(payload.loop_count) ?? 0) > 0,
    };
  },
  // Always an object: output that is not JSON is reported to block every call.
  reply({ stop, context, notice }, moment) {
    if (moment === "prompt") return { continue: true };
    const text = withNotice(stop?.reason ?? context, notice, stop);
    // With `failClosed`, a reply that names no permission is reported to block the call too.
    if (!stop && moment === "before-tool") return { permission: "allow" };
    if (!stop)
      return moment === "session-start" || moment === "after-tool" ? { additional_context: text } : {};
    if (moment === "finish") return { followup_message: text };
    return { permission: "deny", user_message: text, agent_message: text };
  },
  // Its transcript does not show who sent a prompt, so only thymus's own refusals are known.
  feedsBack: () => false,
  hearsAt: ["session-start", "after-tool"],
  keepsShell: true,
};
