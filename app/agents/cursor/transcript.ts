/** Cursor's `agent-transcripts`. They hold what was said and called, but no results, times or folder. */
import { posix } from "node:path";
import { asArray, asObject, asString, type JsonObject } from "../../core/base/json.ts";
import type { Call } from "../../core/effects/call.ts";
import { Recorder } from "../../core/traces/recorder.ts";
import type { Format } from "../../core/traces/source.ts";
import { callOf, objectsOf, textOf } from "../../core/traces/values.ts";

/** The client wraps the person's words, and puts its own beside them. */
const QUERY = /<user_query>([^]*)<\/user_query>/;
const MCP_TOOLS = new Set<unknown>(["CallMcpTool", "CallDynamicTool"]);

export const cursorTranscript: Format = {
  claims: ({ type, role, status, message }) =>
    type === undefined
      ? (role === "user" || role === "assistant") && Array.isArray(asObject(message)?.content)
      : type === "turn_ended" && typeof status === "string",
  read(rows, source) {
    const recorder = new Recorder("cursor", "cursor");
    const file = source.file.replaceAll("\\", "/");
    if (file.includes("/agent-transcripts/")) recorder.sessionId = posix.basename(file, ".jsonl");
    for (const { value } of rows) readRow(recorder, value);
    return [recorder.toTrace(source.options)];
  },
};

function readRow(recorder: Recorder, { type, role, status, message }: JsonObject): void {
  if (type === "turn_ended") {
    if (status === "aborted") recorder.interrupt();
    recorder.finished = status === "success";
    return;
  }
  const content = asArray(asObject(message)?.content);
  const text = textOf(content);
  if (role === "user") {
    const query = QUERY.exec(text)?.[1]?.trim();
    recorder.say(query === undefined && text.startsWith("<") ? "system" : "user", query ?? text);
  } else if (role === "assistant") recorder.say("agent", text);
  for (const block of objectsOf(content).filter((each) => each.type === "tool_use")) {
    if (role === "assistant") recorder.call(toolCall(block), { id: block.id });
    else recorder.missCall();
  }
}

function toolCall({ name, input }: JsonObject): Call {
  if (name === "ApplyPatch" && typeof input === "string") return callOf(name, { patch: input });
  const { server, namespace, toolName, arguments: args } = asObject(input) ?? {};
  if (!MCP_TOOLS.has(name) || typeof toolName !== "string") return callOf(name, input);
  // A server from the user's own settings gets a prefix that its name there lacks.
  const from = asString(server ?? namespace)?.replace(/^user-/, "");
  return callOf(from ? `mcp__${from}__${toolName}` : `MCP:${toolName}`, args);
}
