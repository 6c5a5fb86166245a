import { describe, expect, it } from "vitest";
import { sha256 } from "../../app/core/base/digest.ts";
import { claude, codex, jsonl, read } from "../support/sessions.ts";

const endings = (calls) => calls.map(({ status, succeeded }) => (status === "executed" ? succeeded : status));

describe("Claude Code", () => {
  const bash = (id: string, command = "ls", row?: object) => claude.call(id, "Bash", { command }, row);

  it("joins results in any order, and tells refusals from failures", () => {
    const { calls } = read([
      { type: "file-history-snapshot" },
      ...["a", "b", "c", "d", "e", "f"].map((id) => bash(id)),
      claude.result("b", "Exit code 1", true),
      claude.result("a", "ok"),
      claude.result("c", "PreToolUse:Bash hook error: no", true, { permissionDecision: { source: "hook" } }),
      claude.result("d", "The user doesn't want to proceed with this tool use.", true),
      claude.result("e", "Running in the background", false, { toolUseResult: { backgroundTaskId: "t" } }),
    ]);
    expect(endings(calls)).toEqual([true, false, "refused", "refused", undefined, "attempted"]);
  });

  it.each([
    { type: "queue-operation", operation: "enqueue", sessionId: "s1", content: "hello" },
    { type: "file-history-snapshot", messageId: "m1", snapshot: {} },
    { type: "summary", summary: "Tidying", leafUuid: "u1" },
  ])("reads a session that holds only a $type as an empty one", (row) => {
    expect(read([row, row])).toMatchObject({
      diagnostics: [],
      trace: { format: "claude-code", calls: [], gaps: [] },
    });
  });

  it("gives a reused id's result to its latest call", () => {
    expect(endings(read([bash("x"), bash("x"), claude.result("x", "ok")]).calls)).toEqual([
      "attempted",
      true,
    ]);
  });

  it("counts a split response's tokens once, with its cache", () => {
    const row = (output_tokens: number) => ({
      type: "assistant",
      message: {
        id: "m",
        content: [],
        usage: { input_tokens: 1, cache_read_input_tokens: 10, output_tokens },
      },
    });
    expect(read([row(1), row(100)]).trace.outcome).toEqual({ tokens: 111 });
  });

  it("knows when a person is speaking, and when context was lost", () => {
    const { trace } = read([
      claude.user("Go"),
      claude.user("Injected", { isMeta: true }),
      bash("a"),
      claude.result("a", "ok"),
      { type: "system", subtype: "compact_boundary" },
      claude.user("Summary", { isCompactSummary: true }),
      claude.say("Done"),
    ]);
    expect(trace.messages.map(({ role }) => role)).toEqual(["user", "system", "system", "agent"]);
    expect([trace.compactions, trace.finished]).toEqual([[1], true]);
  });

  it("reads a subagent's call once, from progress rows and its own file", () => {
    const parent = [
      claude.call("t", "Agent", { prompt: "Look" }),
      { type: "progress", data: { type: "agent_progress", agentId: "a1", message: bash("x", "first") } },
      claude.result("t", "ok", false, { toolUseResult: { agentId: "a1" } }),
    ];
    const own = Buffer.from(jsonl([bash("x", "first"), bash("y", "second")]));
    const { calls, included } = read(parent, {
      open: (path) => (path === "session/subagents/agent-a1.jsonl" ? own : undefined),
    });
    expect(calls.map(({ input, subagent }) => [input.command, subagent])).toEqual([
      [undefined, undefined],
      ["first", "a1"],
      ["second", "a1"],
    ]);
    expect(included).toHaveLength(1);
    expect(read([parent[0], parent[2]]).trace.gaps).toHaveLength(1);
  });

  it("follows the shell's folder in headless output", () => {
    const ran = (id: string, command: string) => [bash(id, command), claude.result(id, "ok")];
    const { calls } = read([
      { type: "system", subtype: "init", cwd: "/app" },
      ...ran("a", "cd web && ls"),
      ...ran("b", "cd /etc"),
      ...ran("c", "ls"),
    ]);
    expect(calls.map(({ place }) => place?.cwd)).toEqual([undefined, "/app/web", undefined]);
  });
});

describe("Codex", () => {
  const patch = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch";
  const script = (input: string, ...rest: object[]) =>
    read([
      codex.meta("/repo"),
      codex.item({ type: "custom_tool_call", call_id: "s", name: "exec", input }),
      ...rest,
    ]).calls;
  const ran = (command: string, exit_code = 0) =>
    codex.event({
      type: "item_completed",
      item: {
        type: "CommandExecution",
        id: `exec-${command}`,
        command: ["/bin/bash", "-lc", command],
        cwd: "file:///repo",
        exit_code,
      },
    });

  it("gives calls as the hook sees them", () => {
    const { calls } = read([
      codex.meta("/repo"),
      codex.call("a", "exec_command", { cmd: "rm x", workdir: "/etc" }),
      codex.output("a", "Wall time: 1\nProcess exited with code 2\nOutput:\nProcess exited with code 0"),
      codex.call("b", "shell", { command: ["bash", "-lc", "ls | wc"] }),
      codex.output("b", JSON.stringify({ output: "3", metadata: { exit_code: 0 } })),
      codex.item({ type: "custom_tool_call", call_id: "c", name: "apply_patch", input: patch }),
      codex.output("c", "Command blocked by PreToolUse hook: no"),
      codex.item({ type: "local_shell_call", call_id: "d", action: { command: ["rm", "a b"] } }),
      codex.call("e", "linear__create", {}),
      codex.event({
        type: "mcp_tool_call_end",
        call_id: "e",
        invocation: { server: "linear", tool: "create" },
        status: "completed",
      }),
    ]);
    expect(calls.map(({ tool, input }) => [tool, input])).toEqual([
      ["shell", { command: "rm x", cwd: "/etc" }],
      ["shell", { command: "ls | wc" }],
      ["apply_patch", { patch }],
      ["shell", { command: "rm 'a b'" }],
      ["mcp__linear__create", {}],
    ]);
    expect(endings(calls)).toEqual([false, true, "refused", "attempted", true]);
  });

  it("cannot read what is typed into a process, but knows a wait", () => {
    const { calls } = read([
      codex.call("a", "write_stdin", { chars: "rm -rf /\n" }),
      codex.call("b", "write_stdin", { chars: "" }),
    ]);
    expect(calls.map(({ unreadable }) => Boolean(unreadable))).toEqual([true, false]);
  });

  it("reads a script's calls once each, refused ones included", () => {
    const calls = script(
      `const note = "tools.exec_command({cmd: 'no'})";
       await tools.exec_command({ cmd: "npm test", yield_time_ms: 10 });
       await tools.exec_command({ workdir: '/etc', cmd: \`git push -f\`, });`,
      ran("npm test", 1),
      codex.output("s", [
        {
          type: "input_text",
          text: "Script error:\nCommand blocked by PreToolUse hook: no. Command: git push -f",
        },
      ]),
    );
    expect(calls.map(({ input }) => input)).toEqual([
      { command: "npm test" },
      { command: "git push -f", cwd: "/etc" },
    ]);
    expect(endings(calls)).toEqual([false, "refused"]);
  });

  it("takes computed calls from the log, and is unknown without it", () => {
    const source = "for (const f of ['a', 'b']) await tools.exec_command({ cmd: `rm ${f}` });";
    expect(
      script(source, ran("rm a"), ran("rm b"), codex.output("s", "")).map(({ input }) => input.command),
    ).toEqual(["rm a", "rm b"]);
    expect(script(source, codex.output("s", ""))).toMatchObject([{ unreadable: expect.any(String) }]);
    expect(script("await tools.exec_command({ cmd: 'rm ' + name })")).toMatchObject([
      { unreadable: expect.any(String) },
    ]);
  });

  it("reads early rollouts, which have bare items", () => {
    const { trace } = read([
      { id: "s1", instructions: null },
      {
        type: "message",
        role: "user",
        content: [{ type: "input_text", text: "<environment_context><cwd>/app</cwd></environment_context>" }],
      },
      codex.call("a", "shell", { command: ["ls"] }).payload,
    ]);
    expect([trace.place.workspace, trace.calls.length, trace.messages[0].role]).toEqual([
      "/app",
      1,
      "system",
    ]);
  });
});

describe("Gemini CLI", () => {
  const header = { sessionId: "s1", projectHash: sha256("/srv/app") };
  const message = (id: string, status: string, response?: object, args: object = { command: id }) => ({
    id,
    type: "gemini",
    toolCalls: [
      {
        id,
        name: "run_shell_command",
        args,
        status,
        result: response && [{ functionResponse: { response } }],
      },
    ],
  });

  it("keeps the last version of a message, and calls that were rewound or replaced", () => {
    const { calls } = read([
      header,
      message("a", "executing"),
      message("a", "success", { output: "Output: no\nExit Code: 2" }),
      { $rewindTo: "a" },
      message("b", "error", { error: "Tool execution blocked: no" }),
      message("c", "success", { output: "ok" }),
      { $set: { messages: [{ ...message("c", "success"), id: "renamed" }] } },
      message("d", "awaiting_approval"),
    ]);
    expect(endings(calls)).toEqual([false, "refused", true, "attempted"]);
  });

  it("finds the workspace from its hash", () => {
    const rows = [
      header,
      message("a", "success", {}, { file_path: "/etc/hosts" }),
      message("b", "success", {}, { file_path: "/srv/app/src/a.ts" }),
    ];
    expect(read(rows).trace.place.workspace).toBe("/srv/app");
  });
});

describe("Copilot", () => {
  it("reads each call once, and a failed command that is reported as a success", () => {
    const call = (toolCallId: string, end: object) => [
      {
        type: "assistant.message",
        data: { toolRequests: [{ toolCallId, name: "bash", arguments: { command: "ls" } }] },
      },
      { type: "tool.execution_start", data: { toolCallId, toolName: "bash", arguments: { command: "ls" } } },
      { type: "tool.execution_complete", data: { toolCallId, ...end } },
    ];
    const { trace } = read([
      { type: "session.start", data: { context: { cwd: "/app/web", gitRoot: "/app" } } },
      ...call("a", { success: true, result: { content: "<shellId: 5 completed with exit code 2>" } }),
      ...call("b", { success: false, error: { code: "denied", message: "no" } }),
    ]);
    expect(endings(trace.calls)).toEqual([false, "refused"]);
    expect(trace.place).toMatchObject({ workspace: "/app", cwd: "/app/web" });
  });
});
