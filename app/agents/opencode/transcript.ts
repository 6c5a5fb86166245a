/** What `opencode export` and `opencode run --format json` print. OpenCode's own store is a database. */
import { asNumber, asObject, asString, isObject, type JsonObject } from "../../core/base/json.ts";
import { isRefusal } from "../../core/traces/formats/refusals.ts";
import { folderOf } from "../../core/traces/place.ts";
import { Recorder } from "../../core/traces/recorder.ts";
import type { Format } from "../../core/traces/source.ts";
import { callOf, exitedWell, objectsOf, textOf } from "../../core/traces/values.ts";

export const openCodeTranscript: Format = {
  claims: (value) => isExport(value) || (typeof value.sessionID === "string" && isObject(value.part)),
  read(rows, source) {
    const exported: Recorder[] = [];
    const streamed = new Map<unknown, Recorder>();
    for (const { value } of rows) {
      if (isExport(value)) exported.push(readExport(value));
      else if (isObject(value.part)) {
        const recorder = streamed.get(value.sessionID) ?? start(value.sessionID);
        streamed.set(value.sessionID, recorder);
        readPart(recorder, value.part, "agent");
      }
    }
    return [...exported, ...streamed.values()].map((recorder) => recorder.toTrace(source.options));
  },
};

function isExport({ info, messages }: JsonObject): boolean {
  return Array.isArray(messages) && asString(asObject(info)?.id)?.startsWith("ses_") === true;
}

function start(id: unknown): Recorder {
  const recorder = new Recorder("opencode", "opencode");
  recorder.sessionId = asString(id);
  return recorder;
}

function readExport({ info, messages }: JsonObject): Recorder {
  const session = asObject(info) ?? {};
  const recorder = start(session.id);
  recorder.agent.version = asString(session.version);
  recorder.moveTo(session.directory);
  for (const message of objectsOf(messages)) {
    const { role, modelID, providerID, path, error } = asObject(message.info) ?? {};
    const { cwd, root } = asObject(path) ?? {};
    recorder.agent.model ??= asString(modelID);
    recorder.agent.provider ??= asString(providerID);
    recorder.moveTo(cwd);
    // Outside a repository, the root is the file system's.
    if (root !== "/") recorder.place.workspace ??= folderOf(root);
    for (const part of objectsOf(message.parts)) readPart(recorder, part, role === "user" ? "user" : "agent");
    if (asObject(error)?.name === "MessageAbortedError") recorder.interrupt();
    if (error !== undefined) recorder.finished = false;
  }
  return recorder;
}

function readPart(recorder: Recorder, part: JsonObject, speaker: "user" | "agent"): void {
  const { outcome } = recorder;
  switch (part.type) {
    case "text":
      return recorder.say(part.synthetic === true ? "system" : speaker, textOf(part));
    case "tool":
      return readCall(recorder, part);
    case "compaction":
      return recorder.compact();
    case "step-finish": {
      const [tokens, cost] = [asNumber(asObject(part.tokens)?.total), asNumber(part.cost)];
      if (tokens) outcome.tokens = (outcome.tokens ?? 0) + tokens;
      if (cost) outcome.costUsd = (outcome.costUsd ?? 0) + cost;
      return;
    }
    default:
      if ("callID" in part) recorder.missCall();
  }
}

function readCall(recorder: Recorder, { tool, callID, state }: JsonObject): void {
  const { status, input, output, error, metadata, time } = asObject(state) ?? {};
  const call = recorder.call(callOf(tool, input), { id: callID });
  const began = asNumber(asObject(time)?.start);
  if (began !== undefined) call.time = began;
  if (status === "error") {
    const text = textOf(error);
    recorder.settle(call, { text, succeeded: false, refused: isRefusal(text) });
  } else if (status === "completed") {
    const succeeded = tool === "bash" ? exitedWell(asObject(metadata)?.exit) : true;
    recorder.settle(call, { text: textOf(output), succeeded });
  }
  if (tool === "task")
    recorder.gap("A subagent's calls are in a session of its own, which must be exported too.");
}
