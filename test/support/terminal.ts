import { spawnSync } from "node:child_process";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import type { Sandbox } from "./sandbox.ts";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs thymus in a terminal of its own. Each answer is typed once its question is on the screen. */
export async function inTerminal(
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
