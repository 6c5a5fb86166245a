import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { actionOf } from "../../app/core/effects/tools.ts";
import { correctionsIn } from "../../app/core/traces/corrections.ts";
import { cursor, read } from "../support/sessions.ts";

describe("Cursor", () => {
  it("reads its calls in neutral terms, with no result", () => {
    const patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
    const { calls, trace } = read([
      cursor.call("Shell", { command: "git reset --hard", working_directory: "/repo/web" }),
      cursor.call("Write", { path: "a", contents: "one" }),
      cursor.call("ApplyPatch", patch),
      cursor.call("CallMcpTool", { server: "user-billing", toolName: "refund", arguments: { sum: 1 } }),
      cursor.call("CallDynamicTool", { namespace: "billing", toolName: "refund" }),
      { type: "turn_ended", status: "success" },
    ]);
    expect(calls.map((call) => actionOf(call))).toEqual([
      { name: "shell", command: "git reset --hard", cwd: "/repo/web" },
      { name: "write_file", path: "a", content: "one" },
      { name: "apply_patch", patch },
      { name: "other", tool: "billing/refund" },
      { name: "other", tool: "billing/refund" },
    ]);
    expect(calls[3]).toMatchObject({ input: { sum: 1 }, status: "attempted" });
    expect(trace).toMatchObject({ format: "cursor", finished: true });
  });

  it("takes an aborted turn for an interruption, and only the query for the person's words", () => {
    const { trace } = read([
      cursor.call("Shell", { command: "make e2e" }),
      { type: "turn_ended", status: "aborted" },
      cursor.user("<available_subagent_types>one</available_subagent_types>"),
      cursor.user("<timestamp>now</timestamp>\n<user_query>\nToo slow.\n</user_query>"),
    ]);
    expect(correctionsIn(trace)).toEqual([{ call: 1, kind: "interrupted", words: "Too slow." }]);
  });

  it("reads a file that only marks the ends of turns as an empty session", () => {
    expect(read([{ type: "turn_ended", status: "success" }])).toMatchObject({ diagnostics: [], calls: [] });
  });
});

describe("OpenCode", () => {
  const bash = (state: object) => ({
    type: "tool",
    tool: "bash",
    callID: "c",
    state: { input: { command: "make" }, ...state },
  });
  const failed = (error: string) => bash({ status: "error", error });
  const turn = (parts: object[], info = {}) => ({ info: { role: "assistant", ...info }, parts });
  const exported = (...messages: object[]) => ({
    info: { id: "ses_1", directory: "/srv/app/web" },
    messages,
  });
  const REJECTED = "The user rejected permission to use this specific tool call";
  const PARTS = [
    bash({ status: "completed", output: "ok", metadata: { exit: 0 } }),
    bash({ status: "completed", output: "", metadata: { exit: 2 } }),
    failed("File not found"),
    failed("The user has specified a rule which prevents you from using this specific tool call."),
    failed(`${REJECTED} with the following feedback: use ninja`),
    bash({ status: "running" }),
  ];

  it.each([
    ["an export", exported(turn(PARTS))],
    ["the events of a run", PARTS.map((part) => ({ type: "tool_use", sessionID: "ses_1", part }))],
  ])("tells failures, a rule's denial and a person's refusal apart in %s", (_, file) => {
    const { trace, calls } = read(file);
    expect(calls.map(({ status, succeeded }) => succeeded ?? status)).toEqual([
      ...[true, false, false],
      ...["refused", "refused", "attempted"],
    ]);
    expect(correctionsIn(trace)).toEqual([{ call: 5, kind: "refused", words: "use ninja" }]);
    expect(trace).toMatchObject({ format: "opencode", sessionId: "ses_1" });
  });

  it("reads the place, and an abort with what the person said next", () => {
    const { trace } = read(
      exported(
        turn([failed("Tool execution aborted")], {
          path: { cwd: "/srv/app/web", root: "/srv/app" },
          error: { name: "MessageAbortedError" },
        }),
        turn(
          [
            { type: "text", text: "Read a file", synthetic: true },
            { type: "text", text: "Not now." },
          ],
          { role: "user" },
        ),
      ),
    );
    expect(trace.place).toMatchObject({ workspace: "/srv/app", cwd: "/srv/app/web" });
    expect(correctionsIn(trace)).toEqual([{ call: 1, kind: "interrupted", words: "Not now." }]);
  });

  it("does not take a session for clean when its subagent's calls are elsewhere", () => {
    expect(read(exported(turn([{ type: "tool", tool: "task", state: {} }]))).trace.gaps).toHaveLength(1);
  });
});

const SAMPLES = `${process.env.TEST_DATA}/cases/transcripts`;

it.skipIf(!existsSync(SAMPLES)).each([
  ["queue-only.jsonl", 0],
  ["cursor.jsonl", 1],
  ["opencode.json", 1],
])("reads the sample %s", (name, count) => {
  const { traces, calls, diagnostics } = read(readFileSync(`${SAMPLES}/${name}`));
  expect([traces.length, calls.length, diagnostics]).toEqual([1, count, []]);
});
