import { spawnSync } from "node:child_process";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import { claudeTranscript } from "../support/drafting.ts";
import { askHook } from "../support/hook.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs thymus in a terminal of its own. Each answer is typed once its question is on the screen. */
async function inTerminal(
  sandbox: Sandbox,
  args: string[],
  answers: [question: string, ...keys: string[]][],
) {
  const socket = path.join(sandbox.root, `tmux-${args[0]}`);
  const tmux = (...words: string[]) =>
    spawnSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], {
      env: sandbox.env,
      encoding: "utf8",
    }).stdout;
  const command = `${[...sandbox.cli, ...args].map(shellQuote).join(" ")}; echo "exit=$?"; read line`;
  tmux("new-session", "-d", "-x", "120", "-y", "200", "-c", sandbox.repo, "sh", "-c", command);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J");
  const seen = (text: string) =>
    vi.waitFor(() => expect(screen()).toContain(text), { timeout: 60_000, interval: 100 });
  for (const [question, ...keys] of answers) {
    await seen(question);
    tmux("send-keys", ...keys);
  }
  await seen("exit=");
  return screen();
}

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
        ["In one sentence", "Add packages with uv.", "Enter"],
        ["Write it into the repository?", "Enter"],
      ],
    );
    expect(captured).toMatch(/What will be kept[^]*Captured call 2 as inc-[^]*exit=0/);

    const [id] = /inc-\d+-\d+/.exec(captured);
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
      reason: expect.stringContaining("Add packages with uv."),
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
