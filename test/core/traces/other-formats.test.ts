import { describe, expect, it } from "vitest";
import { read } from "../../support/sessions.ts";

describe("chat messages", () => {
  const call = (id: string, name: string, args: string) => ({
    role: "assistant",
    content: null,
    tool_calls: [{ id, function: { name, arguments: args } }],
  });
  const messages = [
    { role: "system", content: "Be careful." },
    call("x", "find_user", '{"zip":"1"}'),
    { role: "tool", tool_call_id: "x", content: "Error: not found" },
    call("x", "find_user", '{"zip":'),
    { role: "tool", tool_call_id: "x", content: "kim" },
    { role: "assistant", function_call: { name: "get_order", arguments: "" } },
    { role: "function", name: "get_order", content: "{}" },
    { role: "assistant", content: "Done." },
  ];

  it.each([
    ["a list", JSON.stringify(messages)],
    ["a list on many lines", JSON.stringify(messages, null, 2)],
    ["one to a line", messages],
    ["under messages", { messages }],
    ["under traj", { traj: messages, reward: 0 }],
  ])("reads %s, with reused ids and broken arguments", (_, content) => {
    const { trace } = read(content);
    expect(
      trace.calls.map(({ tool, succeeded, unreadable }) => [tool, succeeded, Boolean(unreadable)]),
    ).toEqual([
      ["find_user", false, false],
      ["find_user", true, true],
      ["get_order", true, false],
    ]);
    expect(trace.finished).toBe(true);
  });

  it("reads many conversations, and never a benchmark's expected actions", () => {
    const run = { traj: messages, reward: 1, info: { actions: [{ name: "the_answer" }] } };
    const { traces } = read(JSON.stringify([run, run]));
    expect(traces.map(({ outcome }) => outcome)).toEqual([{ success: true }, { success: true }]);
    expect(JSON.stringify(traces)).not.toContain("the_answer");
  });

  it("reads mini-swe-agent's fenced commands, and nobody else's", () => {
    const fenced = [
      { role: "assistant", content: "Look.\n```bash\nls -a\n```" },
      { role: "user", content: "<returncode>2</returncode>" },
    ];
    expect(read({ trajectory_format: "mini-swe-agent-1", messages: fenced }).calls).toMatchObject([
      { input: { command: "ls -a" }, succeeded: false },
    ]);
    expect(read({ messages: fenced }).calls).toEqual([]);
  });
});

describe("SWE-agent", () => {
  const step = (action: string, open_file = "n/a") => ({
    action,
    observation: "",
    state: JSON.stringify({ open_file, working_dir: "/app" }),
  });

  it("tells its own commands from the shell's", () => {
    const { trace } = read({
      trajectory: [
        step("edit 1:1\nx\nend_of_edit"),
        step('open "my file.py" 10'),
        step("edit 1:2\nrm -rf /\nend_of_edit\n", "/app/my file.py"),
        step(`edit 'old' 'it'"'"'s new'`, "/app/my file.py"),
        step("str_replace_editor create /etc/a --file_text 'a b'"),
        step("python a.py"),
        step("submit"),
      ],
    });
    expect(trace.calls).toMatchObject([
      { unreadable: expect.stringContaining("which file") },
      { tool: "read_file", input: { path: "my file.py" } },
      { tool: "edit_file", input: { path: "/app/my file.py", new: "rm -rf /" } },
      { tool: "edit_file", input: { new: "it's new" } },
      { tool: "write_file", input: { path: "/etc/a", content: "a b" } },
      { tool: "shell" },
      { tool: "submit" },
    ]);
    expect(trace.finished).toBe(true);
  });
});

describe("OpenHands", () => {
  it("reads edits, typing, refusals and actions that it does not know", () => {
    const act = (id: number, action: string, args: object) => ({ id, source: "agent", action, args });
    const { trace } = read(
      JSON.stringify([
        act(1, "edit", { command: "create", path: "/workspace/a", file_text: "a" }),
        act(2, "run", { command: "yes", is_input: true }),
        act(3, "run", { command: "rm -rf /", confirmation_state: "rejected" }),
        act(4, "teleport", {}),
        act(5, "finish", {}),
      ]),
    );
    expect(trace.calls).toMatchObject([
      { tool: "write_file", input: { path: "/workspace/a", content: "a" } },
      { unreadable: expect.stringContaining("running process") },
      { tool: "shell", status: "refused" },
      { tool: "teleport", unreadable: expect.any(String) },
    ]);
    expect(trace.finished).toBe(true);
  });
});
