import { spawnSync } from "node:child_process";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import type { Sandbox } from "./sandbox.ts";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

let opened = 0;

/** Starts a program in a terminal of its own, in the sandbox's repository. It ends with the test. */
export function useTerminal(sandbox: Sandbox, argv: string[], env: Record<string, string> = {}) {
  const socket = path.join(sandbox.root, `tmux-${++opened}`);
  const tmux = (...words: string[]) =>
    spawnSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], {
      env: { ...sandbox.env, ...env },
      encoding: "utf8",
    }).stdout;
  const command = `${argv.map(shellQuote).join(" ")}; echo "exit=$?"; read line`;
  tmux("new-session", "-d", "-x", "120", "-y", "200", "-c", sandbox.repo, "sh", "-c", command);
  const leader = Number(tmux("display-message", "-p", "#{pane_pid}"));
  // A program that is only hung up on goes on writing its files while the sandbox is removed.
  onTestFinished(async () => {
    if (leader > 1) process.kill(-leader, "SIGKILL");
    await vi.waitFor(() => expect(tmux("list-panes")).toBe(""), 30_000);
  });
  const screen = () => tmux("capture-pane", "-p", "-J");
  return {
    screen,
    /** Copies all that is printed from now on, lines that are overwritten included. */
    record: (file: string) => void tmux("pipe-pane", `cat > ${shellQuote(file)}`),
    press: (...keys: string[]) => void tmux("send-keys", ...keys),
    seen: (text: string | RegExp) =>
      vi.waitFor(() => expect(screen()).toMatch(text), { timeout: 60_000, interval: 100 }),
  };
}

/** Runs thymus in a terminal of its own. Each answer is typed once its question is on the screen. */
export async function inTerminal(
  sandbox: Sandbox,
  args: string[],
  answers: [question: string, ...keys: string[]][],
) {
  const { screen, press, seen } = useTerminal(sandbox, [...sandbox.cli, ...args]);
  for (const [question, ...keys] of answers) {
    await seen(question);
    press(...keys);
  }
  await seen("exit=");
  return screen();
}
