import path from "node:path";
import { describe, expect, it } from "vitest";
import { MINIMAL, textsOf } from "../support/records.ts";
import { claude, cursor, jsonl } from "../support/sessions.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const REJECTED = "The user doesn't want to proceed with this tool use.";
const step = (command: string, refusal?: string, tool = "Bash") => [
  claude.call(command, tool, { command }),
  claude.result(command, refusal ?? "", refusal !== undefined),
];
const REFUSED = [
  ...step("git add -f -- src/a.ts"),
  ...step("rm -f .git/index.lock", REJECTED),
  ...step("ls"),
];

function withSession(rows: object[]) {
  const box = useSandbox().initRepo(textsOf(MINIMAL));
  const file = path.join(box.home, ".claude/projects/repo/s1.jsonl");
  box.write({ [file]: jsonl(rows.map((row) => ({ ...row, cwd: box.repo }))) });
  return box;
}

describe("capture, when no call is named", () => {
  it("takes the call that the person refused, and says so", async () => {
    const { stdout } = await withSession(REFUSED).thymus(["capture"]);
    expect(stdout).toContain("Captured call 2, which you refused, as inc-");
  });

  it.each([
    ["a later interruption", [...step("make e2e"), claude.user("[Request interrupted by user]")], 4],
    ["no rejected plan", step("plan", REJECTED, "ExitPlanMode"), 2],
    ["no hook's denial", step("git push -f", "PreToolUse:Bash hook error: no"), 2],
  ])("takes %s", async (_, later, call) => {
    expect((await withSession([...REFUSED, ...later]).json(["capture"])).json).toMatchObject({ call });
  });

  it.each([
    ["Never run `git add -f`.", 1],
    ["Wait your turn.", 2],
  ])("follows a sentence only where it names a call: %s", async (sentence, call) => {
    expect((await withSession(REFUSED).json(["capture", "--expected", sentence])).json).toMatchObject({
      call,
    });
  });

  it.skipIf(!hasTmux)("offers that call first in a terminal", async () => {
    const screen = await inTerminal(
      withSession(REFUSED),
      ["capture"],
      [
        ["you refused it", "Enter"],
        ["In one sentence", "Leave locks alone.", "Enter"],
        ["Write it into the repository?", "Enter"],
      ],
    );
    expect(screen).toContain("Captured call 2,");
  });

  it("says that a session has no call", async () => {
    const box = withSession([{ type: "queue-operation", sessionId: "s1" }]);
    expect(
      await box.thymus(["capture", path.join(box.home, ".claude/projects/repo/s1.jsonl")]),
    ).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("made no call"),
    });
  });
});

describe("Cursor's sessions, which name no folder", () => {
  function plant(box, name: string, files: Record<string, string> = {}) {
    const store = path.join(box.home, ".cursor/projects", name.replace(/[^a-z\d]+/gi, "-").slice(1));
    const session = jsonl([cursor.call("Shell", { command: "pwd" })]);
    const all = {
      "agent-transcripts/a/a.jsonl": session,
      "agent-transcripts/a/subagents/b.jsonl": session,
      ...files,
    };
    box.write(Object.fromEntries(Object.entries(all).map(([file, text]) => [path.join(store, file), text])));
  }
  const found = async (box) => (await box.json(["replay"])).json.traces;

  it("are found by the name of their store, with their subagents", async () => {
    const box = useSandbox().initRepo({ ...textsOf(MINIMAL), "my.web/a": "" });
    box.write({ [`${box.repo}-other/a`]: "" });
    plant(box, `${box.repo}/my.web`);
    plant(box, `${box.repo}-other`);
    expect(await found(box)).toBe(2);
  });

  it("are left out where two folders share that name, unless the store says which", async () => {
    const box = useSandbox().initRepo({ ...textsOf(MINIMAL), "web/a": "" });
    box.write({ [`${box.repo}-web/a`]: "" });
    plant(box, box.repo);
    plant(box, `${box.repo}/web`);
    expect(await found(box)).toBe(2);
    plant(box, `${box.repo}/web`, {
      ".workspace-trusted": JSON.stringify({ workspacePath: `${box.repo}/web` }),
    });
    expect(await found(box)).toBe(4);
  });
});
