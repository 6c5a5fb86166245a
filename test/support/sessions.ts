/** Small sessions in each trace format, written for these tests. */
import { readTraces } from "../../app/agents/read-traces.ts";

export const jsonl = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

const serialised = (value: object) => (Array.isArray(value) ? jsonl(value) : JSON.stringify(value, null, 2));

/** Text is read as it is, a list as JSON Lines and an object as one document. */
export function read(content: string | Uint8Array | object, options?: Parameters<typeof readTraces>[2]) {
  const isData = typeof content === "string" || content instanceof Uint8Array;
  const data = isData ? content : serialised(content);
  const reading = readTraces("runs/session.jsonl", Buffer.from(data), options);
  return { ...reading, trace: reading.traces[0], calls: reading.traces[0]?.calls ?? [] };
}

export const claude = {
  user: (content: unknown, row: object = {}) => ({
    type: "user",
    message: { role: "user", content },
    ...row,
  }),
  say: (text: string, row: object = {}) => ({
    type: "assistant",
    message: { content: [{ type: "text", text }] },
    ...row,
  }),
  call: (id: string, name: string, input: unknown, row: object = {}) => ({
    type: "assistant",
    message: { id: `msg-${id}`, model: "some-model", content: [{ type: "tool_use", id, name, input }] },
    ...row,
  }),
  result: (id: string, content: string, failed = false, row: object = {}) =>
    claude.user([{ type: "tool_result", tool_use_id: id, content, is_error: failed }], row),
};

export const codex = {
  meta: (cwd: string) => ({ type: "session_meta", payload: { id: "s1", cwd, cli_version: "0.1.0" } }),
  item: (payload: object) => ({ type: "response_item", payload }),
  event: (payload: object) => ({ type: "event_msg", payload }),
  call: (id: string, name: string, args: object) =>
    codex.item({ type: "function_call", call_id: id, name, arguments: JSON.stringify(args) }),
  output: (id: string, output: unknown) => codex.item({ type: "function_call_output", call_id: id, output }),
};

export const cursor = {
  user: (text: string) => ({ role: "user", message: { content: [{ type: "text", text }] } }),
  call: (name: string, input: unknown) => ({
    role: "assistant",
    message: { content: [{ type: "tool_use", name, input }] },
  }),
};

export function atif(steps: object[], root: object = {}) {
  const numbered = steps.map((step, index) => ({
    step_id: index + 1,
    source: "agent",
    message: "",
    ...step,
  }));
  return {
    schema_version: "ATIF-v1.7",
    session_id: "s1",
    agent: { name: "some-agent", version: "1" },
    steps: numbered,
    ...root,
  };
}

export function atifCall(name: string, args: unknown, content?: string, step: object = {}) {
  return {
    tool_calls: [{ tool_call_id: "c", function_name: name, arguments: args }],
    observation: content === undefined ? undefined : { results: [{ source_call_id: "c", content }] },
    ...step,
  };
}

export const PROMPT = "Please tidy up the release branch";

/** The same session, which runs these commands in this folder, in every format. A list is JSON Lines. */
export function inEveryFormat(cwd: string, commands: string[]): Record<string, object> {
  const each = (rows: (command: string, id: string) => object[]) =>
    commands.flatMap((command, index) => rows(command, `c${index}`));
  const geminiHeader = { sessionId: "s1", projectHash: "0", directories: [cwd] };
  const geminiMessages = [
    { id: "u", type: "user", content: [{ text: PROMPT }] },
    ...each((command, id) => [
      {
        id,
        type: "gemini",
        content: "",
        toolCalls: [{ id, name: "run_shell_command", args: { command }, status: "success" }],
      },
    ]),
  ];
  return {
    "ATIF 1": atif([
      { source: "user", message: PROMPT },
      ...each((command) => [atifCall("Bash", { command }, "ok", { extra: { cwd } })]),
    ]),
    "ATIF 2": [
      { type: "meta", meta: { schema_version: "ATIF-v2.0", document_type: "trajectories" } },
      {
        type: "trajectory",
        trajectory_id: "t",
        trajectory: { agent: { name: "some-agent" }, environments: [{ cwd }] },
      },
      ...each((command, id) => [
        {
          type: "step",
          trajectory_id: "t",
          step: {
            source: "agent",
            actions: [{ action_id: id, name: "sh", canonical: { shell_command: { command, exit_code: 0 } } }],
          },
        },
      ]),
    ],
    "Claude Code": [
      claude.user(PROMPT, { cwd, sessionId: "s1" }),
      ...each((command, id) => [
        claude.call(id, "Bash", { command }, { cwd }),
        claude.result(id, "ok", false, { cwd }),
      ]),
    ],
    "Claude Code, headless": [
      { type: "system", subtype: "init", cwd, session_id: "s1" },
      ...each((command, id) => [claude.call(id, "Bash", { command }), claude.result(id, "ok")]),
    ],
    Codex: [
      codex.meta(cwd),
      ...each((cmd, id) => [
        codex.call(id, "exec_command", { cmd }),
        codex.output(id, "Process exited with code 0\nOutput:\nok"),
      ]),
    ],
    "Gemini CLI": [geminiHeader, ...geminiMessages],
    "Gemini CLI, old": { ...geminiHeader, messages: geminiMessages },
    Copilot: [
      { type: "session.start", data: { sessionId: "s1", context: { cwd } } },
      ...each((command, id) => [
        { type: "tool.execution_start", data: { toolCallId: id, toolName: "bash", arguments: { command } } },
        {
          type: "tool.execution_complete",
          data: {
            toolCallId: id,
            success: true,
            result: { content: "<shellId: 1 completed with exit code 0>" },
          },
        },
      ]),
    ],
    "OpenAI chat": {
      messages: each((command, id) => [
        {
          role: "assistant",
          content: null,
          tool_calls: [{ id, function: { name: "bash", arguments: JSON.stringify({ command }) } }],
        },
        { role: "tool", tool_call_id: id, content: "ok" },
      ]),
    },
    "mini-swe-agent": {
      trajectory_format: "mini-swe-agent-1.1",
      info: { config: { environment: { cwd } } },
      messages: each((command) => [
        { role: "assistant", content: "", extra: { actions: [{ command }] } },
        { role: "user", content: "ok", extra: { returncode: 0 } },
      ]),
    },
    "SWE-agent": {
      trajectory: each((action) => [{ action, observation: "ok", state: { working_dir: cwd } }]),
    },
    OpenHands: {
      history: each((command, id) => [
        { id, source: "agent", action: "run", args: { command } },
        {
          id: `${id}-end`,
          source: "agent",
          cause: id,
          observation: "run",
          content: "ok",
          extras: { metadata: { exit_code: 0, working_dir: cwd } },
        },
      ]),
    },
    "OpenHands SDK": each((command, id) => [
      { kind: "ActionEvent", source: "agent", tool_name: "terminal", tool_call_id: id, action: { command } },
      {
        kind: "ObservationEvent",
        source: "environment",
        tool_call_id: id,
        observation: { metadata: { exit_code: 0, working_dir: cwd } },
      },
    ]),
  };
}

export const textOf = (session: object) =>
  Array.isArray(session) ? jsonl(session) : JSON.stringify(session, null, 2);
