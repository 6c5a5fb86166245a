import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dialectOf, parseHookEvent, renderReply } from "../../app/agents/dialects.ts";
import { AGENT_NAMES, MOMENTS } from "../../app/agents/hook-event.ts";
import { AGENTS } from "../../app/agents/agents.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";

const parse = (agent, moment, payload) =>
  parseHookEvent(JSON.stringify(payload), { agent, moment, level: "user" });
const reply = (agent, moment, answer) => JSON.parse(renderReply(answer, { agent, moment }) || "null");

describe("replies", () => {
  const stop = { decision: "deny", reason: "No." };
  const claudeStyle = {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: "No.",
    },
  };

  test.each([
    ["claude-code", claudeStyle],
    ["codex", claudeStyle],
    ["gemini-cli", { decision: "deny", reason: "No." }],
    ["copilot", { permissionDecision: "deny", permissionDecisionReason: "No." }],
    ["cursor", { permission: "deny", user_message: "No.", agent_message: "No." }],
  ])("a denial for %s has exactly its keys", (agent, expected) => {
    expect(reply(agent, "before-tool", { stop })).toStrictEqual(expected);
  });

  test("nothing is added beside a denial for Codex, which would void it", () => {
    const sent = reply("codex", "before-tool", { stop, context: "More.", notice: "The disk is full." });
    expect(Object.keys(sent)).toEqual(["hookSpecificOutput"]);
    expect(Object.keys(sent.hookSpecificOutput)).toEqual(Object.keys(claudeStyle.hookSpecificOutput));
    expect(sent.hookSpecificOutput.permissionDecisionReason).toContain("The disk is full.");
  });

  test("VS Code gets a refused finish and context nested, and a pass as nothing", () => {
    const sent = (moment, answer) =>
      JSON.parse(renderReply(answer, { agent: "copilot", editor: "vscode", moment }) || "null");
    expect(sent("finish", { stop }).hookSpecificOutput).toEqual({
      hookEventName: "Stop",
      decision: "block",
      reason: "No.",
    });
    expect(sent("session-start", { context: "a" }).hookSpecificOutput.additionalContext).toBe("a");
    expect(sent("before-tool", {})).toBeNull();
  });

  test("with no objection Cursor gets the answer that each event requires", () => {
    const required = { prompt: { continue: true }, "before-tool": { permission: "allow" } };
    for (const moment of MOMENTS) expect(reply("cursor", moment, {})).toEqual(required[moment] ?? {});
  });

  const others = AGENT_NAMES.filter((agent) => agent !== "cursor");
  test.each(others)("with no objection %s is told nothing, and never to allow", (agent) => {
    for (const moment of MOMENTS) {
      expect(reply(agent, moment, {})).toBeNull();
      expect(renderReply({ context: "a", notice: "b" }, { agent, moment })).not.toMatch(
        /allow|decision|permission/i,
      );
    }
  });

  test("half a surrogate pair is never sent, and a long reason keeps its end", () => {
    const reason = `\ud83d ${"x".repeat(20_000)} evt-1`;
    const text = renderReply(
      { stop: { decision: "deny", reason } },
      { agent: "codex", moment: "before-tool" },
    );
    expect(text).not.toContain("\\ud83d");
    expect(text).toContain("evt-1");
    expect(text.length).toBeLessThan(10_000);
  });
});

describe("payloads", () => {
  test("a byte-order mark is ignored, and Copilot's arguments may be a string", () => {
    const text = `\uFEFF${JSON.stringify({ sessionId: "s", toolName: "bash", toolArgs: '{"command":"ls"}' })}`;
    expect(parseHookEvent(text, { agent: "copilot", moment: "before-tool", level: "user" })).toMatchObject({
      sessionId: "s",
      call: { tool: "bash", input: { command: "ls" } },
    });
  });

  test("Cursor is recognised in Claude Code's settings, and names its folders", () => {
    const payload = { cursor_version: "3.0", conversation_id: "c", cwd: "", workspace_roots: ["/repo"] };
    expect(parse("claude-code", "session-start", payload)).toMatchObject({
      agent: "cursor",
      sessionId: "c",
      roots: ["/repo"],
    });
  });

  test.each([
    [
      "claude-code",
      { tool_name: "Bash", tool_input: { run_in_background: true }, tool_response: { stdout: "" } },
      undefined,
    ],
    ["claude-code", { tool_name: "Bash", tool_response: { stdout: "", interrupted: true } }, false],
    ["codex", { tool_name: "Bash", tool_response: "Exit code: 0" }, undefined],
    [
      "copilot",
      { toolName: "bash", toolResult: { resultType: "success", textResultForLlm: "still running" } },
      undefined,
    ],
    ["cursor", { tool_name: "Shell", tool_output: '{"exitCode":1}' }, false],
  ])("%s: success is never assumed (%#)", (agent, payload, succeeded) => {
    expect(parse(agent, "after-tool", payload).outcome.succeeded).toBe(succeeded);
  });

  test.each([
    ["/repo", "sub", "/repo/sub"],
    ["/repo/sub", "sub", "/repo/sub"],
    ["/repo", "../repo/..", "/"],
    ["/repo", "/elsewhere", "/elsewhere"],
  ])("Codex's transcript supplies the exit code and the workdir: %s and %s", (cwd, workdir, expected) => {
    const event = parse("codex", "after-tool", {
      cwd,
      tool_name: "Bash",
      tool_use_id: "c1",
      tool_response: "",
    });
    const transcript = [
      { type: "function_call", call_id: "c10", arguments: JSON.stringify({ workdir: "/other" }) },
      { type: "function_call", call_id: "c1", arguments: JSON.stringify({ cmd: "ls", workdir }) },
      { type: "item_completed", item: { type: "CommandExecution", id: "c1", exit_code: 2 } },
    ].map((payload) => JSON.stringify({ payload }));
    const completed = dialectOf(event).complete(event, () => `cut "c1" short\n${transcript.join("\n")}`);
    expect(completed).toMatchObject({ cwd: expected, outcome: { succeeded: false } });
  });
});

describe.skipIf(!hasSharedData)("payloads recorded from the real clients", () => {
  test.each([
    ["claude-code", "claude-code", "claude-code", false],
    ["codex", "codex", "codex", undefined],
    ["gemini-cli", "gemini-cli", "gemini-cli", false],
    ["copilot", "copilot", "copilot", false],
    ["copilot-claude-style", "claude-code", "copilot", false],
  ])("%s", (file, wiredFor, agent, failure) => {
    const lines = readFileSync(sharedData("hook-payloads", `${file}.jsonl`), "utf8")
      .trim()
      .split("\n");
    const events = lines.map((line) => {
      const payload = JSON.parse(line);
      const toolMoment = payload.toolResult ? "after-tool" : "before-tool";
      const unnamed = payload.toolResult || payload.toolName ? toolMoment : "prompt";
      return parse(wiredFor, AGENTS[wiredFor].events[payload.hook_event_name] ?? unnamed, payload);
    });
    for (const event of events) {
      expect(event).toMatchObject({
        agent,
        sessionId: expect.any(String),
        cwd: expect.stringMatching(/^\/repo/),
      });
      expect(event.call !== undefined).toBe(event.moment.endsWith("-tool"));
    }
    const ending = (command) =>
      events.find(({ call, outcome }) => outcome && call.input.command === command).outcome;
    expect(ending("ls m_absent").succeeded).toBe(failure);
    expect(ending("touch m_pass").succeeded).toBe(failure === undefined ? undefined : true);
  });
});

test("a question gives a notice to the person, and a denial that only the model reads asks it to", () => {
  const replyOf = (agent, decision) =>
    renderReply(
      { stop: { decision, reason: "Why." }, notice: "Saved a.js." },
      { agent, moment: "before-tool" },
    );
  for (const agent of ["claude-code", "copilot"])
    expect(replyOf(agent, "ask")).toContain(String.raw`Why.\n\nSaved a.js.`);
  expect(replyOf("copilot", "deny")).toContain("Tell the user: Saved a.js.");
});
