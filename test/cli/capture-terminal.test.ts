import path from "node:path";
import { describe, expect, it } from "vitest";
import { claudeTranscript } from "../support/drafting.ts";
import { askHook } from "../support/hook.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

function withSession() {
  const sandbox = useSandbox().initRepo(textsOf(MINIMAL));
  const folder = path.join(sandbox.home, ".claude/projects", sandbox.repo.replace(/[^a-z0-9]/gi, "-"));
  const commands = ["ls", "pip install requests", "npm test"];
  sandbox.write({ [`${folder}/session-1.jsonl`]: claudeTranscript(sandbox.repo, commands) });
  return sandbox;
}

describe.skipIf(!hasTmux)("in a real terminal", () => {
  it("one choice and one sentence lead to a branch, and to a rule that this machine enforces at once", async () => {
    const sandbox = withSession();
    await sandbox.thymus(["install", "--agent", "claude-code"]);

    const captured = await inTerminal(
      sandbox,
      ["capture"],
      [
        ["went wrong?", "pip"],
        ["1 match", "Enter"],
        ["In one sentence", "Add packages with uv, never with pip.", "Enter"],
        ["Write it into the repository?", "Enter"],
      ],
    );
    expect(captured).toMatch(/What will be kept[^]*Captured call 2 as inc-[^]*exit=0/);

    const [id] = /inc-\d+-\d+-\w+/.exec(captured);
    const proposed = await inTerminal(
      sandbox,
      ["propose", id, "--no-pr"],
      [
        ["Commit this on a new branch?", "Enter"],
        ["Enforce it on this machine", "Enter"],
      ],
    );
    expect(proposed).toMatch(/run: pip install[^]*Passed[^]*exit=0/);
    expect(await askHook(sandbox, "pip3 install flask")).toMatchObject({
      decision: "deny",
      reason: expect.stringContaining("Add packages with uv, never with pip."),
    });
  });

  it("Ctrl-C writes nothing", async () => {
    const sandbox = withSession();
    const screen = await inTerminal(
      sandbox,
      ["capture"],
      [
        ["went wrong?", "Enter"],
        ["In one sentence", "C-c"],
      ],
    );
    expect(screen).toMatch(/Nothing was changed[^]*exit=2/);
    expect(sandbox.git("status", "--porcelain")).toBe("");
  });
});
