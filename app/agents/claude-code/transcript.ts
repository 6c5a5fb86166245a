/** Claude Code's transcripts, its subagents' transcripts and its headless `stream-json` output. */
import { posix } from "node:path";
import { sum } from "../../core/base/collections.ts";
import { asNumber, asObject, asString, isObject, type JsonObject } from "../../core/base/json.ts";
import { folderOf, leadingCd } from "../../core/traces/place.ts";
import { Recorder } from "../../core/traces/recorder.ts";
import { followReference } from "../../core/traces/formats/references.ts";
import { isRefusal } from "../../core/traces/formats/refusals.ts";
import type { Format, TraceSource } from "../../core/traces/source.ts";
import type { TraceCall } from "../../core/traces/trace.ts";
import { callOf, objectsOf, textOf } from "../../core/traces/values.ts";
import { claudeCodeAdded } from "./added-folders.ts";

/** Text that the client puts in a `user` row. */
const INJECTED = /^\s*(<(system-reminder|local-command-|command-name|task-notification)|Stop hook feedback:)/;
/** All that there is of a session that ended before its first turn. */
const BOOKKEEPING = new Set<unknown>([
  "queue-operation",
  "file-history-snapshot",
  "summary",
  "permission-mode",
]);
const TOKEN_FIELDS = [
  "input_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
  "output_tokens",
];

export const claudeCodeTranscript: Format = {
  claims: ({ type, subtype, message, sessionId, messageId, leafUuid }) =>
    ((type === "user" || type === "assistant") && isObject(message)) ||
    (type === "system" && subtype === "init") ||
    (BOOKKEEPING.has(type) && typeof (sessionId ?? messageId ?? leafUuid) === "string"),
  read(rows, source) {
    const session = new Session(source);
    for (const { value } of rows) session.read(value);
    session.countTokens();
    return [session.recorder.toTrace(source.options)];
  },
};

class Session {
  readonly recorder = new Recorder("claude-code", "claude-code");
  readonly #source: TraceSource;
  /** Each row of a response repeats its usage, and the last is the whole. */
  readonly #tokens = new Map<unknown, number>();
  /** A subagent's call may be in its own file and in its parent's progress rows. A resumed session repeats rows. */
  readonly #seen = new Set<string>();

  constructor(source: TraceSource) {
    this.#source = source;
  }

  read(row: JsonObject, inSubagent?: string): void {
    const { recorder } = this;
    const sidechain = row.isSidechain === true ? (asString(row.agentId) ?? "sidechain") : undefined;
    const subagent = inSubagent ?? sidechain ?? asString(row.parent_tool_use_id);
    recorder.sessionId ??= asString(row.sessionId ?? row.session_id);
    recorder.agent.version ??= asString(row.version ?? row.claude_code_version);
    recorder.moveTo(row.cwd);
    recorder.added = claudeCodeAdded.after(row, recorder.added) ?? recorder.added;
    if (subagent === undefined) recorder.onBranch(row.gitBranch);

    const { finished } = recorder;
    const message = asObject(row.message) ?? {};
    if (row.type === "assistant") this.#readResponse(row, message, subagent);
    else if (row.type === "user") this.#readUser(row, message, subagent);
    else if (row.type === "progress") this.#readProgress(asObject(row.data) ?? {});
    else if (row.type === "result") this.#readEnd(row);
    else if (row.type === "attachment" && subagent === undefined) recorder.say("system", attachedText(row));
    else if (row.subtype === "compact_boundary" && subagent === undefined) recorder.compact();
    else if (objectsOf(message.content).some(({ type }) => type === "tool_use")) recorder.missCall();
    if (subagent !== undefined) recorder.finished = finished;
  }

  #readResponse(row: JsonObject, message: JsonObject, subagent: string | undefined): void {
    const { recorder } = this;
    if (row.isApiErrorMessage === true) return;
    const usage = asObject(message.usage);
    if (usage)
      this.#tokens.set(message.id ?? row, sum(TOKEN_FIELDS.map((field) => asNumber(usage[field]) ?? 0)));
    recorder.agent.model ??= asString(message.model);
    if (subagent === undefined) recorder.say("agent", textOf(message.content));
    for (const { type, id, name, input } of objectsOf(message.content)) {
      if (type !== "tool_use") {
        // The API's own tools, such as `server_tool_use`, never run on the machine.
        if (name !== undefined && input !== undefined && !asString(type)?.endsWith("_tool_use"))
          recorder.missCall();
        continue;
      }
      const origin = asString(subagent === undefined ? row.uuid : message.id);
      if (typeof id === "string" && (origin !== undefined || subagent !== undefined)) {
        const key = `${origin} ${id}`;
        if (this.#seen.has(key)) continue;
        this.#seen.add(key);
      }
      recorder.call(callOf(name, input), { id, time: row.timestamp, subagent });
    }
  }

  #readUser(row: JsonObject, message: JsonObject, subagent: string | undefined): void {
    const { recorder } = this;
    const details = asObject(row.toolUseResult ?? row.tool_use_result) ?? {};
    for (const block of objectsOf(message.content)) {
      if (block.type !== "tool_result") continue;
      const call = block.tool_use_id === undefined ? recorder.calls.at(-1) : recorder.find(block.tool_use_id);
      const text = textOf(block.content);
      const failed = block.is_error === true;
      const refused = failed && (wasDenied(row) || isRefusal(text));
      // A command sent to the background has only begun.
      const isPending = details.backgroundTaskId !== undefined || (call?.tool === "Monitor" && !failed);
      const succeeded = isPending ? undefined : !failed && details.interrupted !== true;
      recorder.settle(call, { text, succeeded, refused });
      if (call?.succeeded && row.cwd === undefined) this.#followCd(call, text);
    }
    if (typeof details.agentId === "string") this.#readSubagent(details.agentId);
    if (subagent !== undefined) return;
    const text = textOf(message.content);
    const injected =
      row.isMeta === true || row.isCompactSummary === true || row.isSynthetic === true || INJECTED.test(text);
    recorder.say(injected ? "system" : "user", text);
  }

  /** Headless output has no `cwd` on its rows. The shell keeps its folder between calls while that is in the project. */
  #followCd(call: TraceCall, result: string): void {
    const { recorder } = this;
    const folder = folderOf(leadingCd(call.input.command), recorder.cwd);
    if (folder === undefined || recorder.place.cwd === undefined) return;
    const stays =
      `${folder}/`.startsWith(`${recorder.place.cwd}/`) && !result.includes("Shell cwd was reset");
    recorder.moveTo(stays ? folder : recorder.place.cwd);
  }

  #readProgress(data: JsonObject): void {
    const nested = asObject(data.message);
    if (data.type !== "agent_progress" || !nested || nested.type === "progress") return;
    this.read(nested, asString(data.agentId) ?? "subagent");
  }

  #readSubagent(id: string): void {
    const { recorder } = this;
    const session = posix.basename(this.#source.file.replaceAll("\\", "/"), ".jsonl");
    const rows =
      followReference(this.#source, `${session}/subagents/agent-${id}.jsonl`) ??
      followReference(this.#source, `agent-${id}.jsonl`);
    if (!rows && !recorder.calls.some((call) => call.subagent !== undefined)) {
      recorder.gap("A subagent's transcript is not beside this one.");
    }
    const { cwd } = recorder;
    for (const { value } of rows ?? []) this.read(value, id);
    recorder.cwd = cwd;
  }

  #readEnd(row: JsonObject): void {
    const { recorder } = this;
    recorder.finished = row.subtype === "success" && row.is_error !== true;
    recorder.outcome.costUsd = asNumber(row.total_cost_usd);
    for (const { tool_use_id: id } of objectsOf(row.permission_denials)) {
      const call = recorder.find(id);
      if (call?.succeeded !== true) recorder.settle(call, { refused: true });
    }
  }

  countTokens(): void {
    this.recorder.outcome.tokens = sum(this.#tokens.values()) || undefined;
  }
}

function wasDenied(row: JsonObject): boolean {
  const { decision, source } = asObject(row.permissionDecision) ?? {};
  return decision === "reject" || (source === "hook" && decision !== "accept");
}

/** Memory files and what hooks add to the context. Newer versions record the very text that the model got. */
function attachedText(row: JsonObject): string {
  if (row.rendered) return textOf(objectsOf(row.rendered).map(({ content }) => textOf(content)));
  const { content, files } = asObject(row.attachment) ?? {};
  return textOf([
    textOf(asObject(content)?.content ?? content),
    ...objectsOf(files).map((file) => file.content),
  ]);
}
