import type { Context } from "./command.ts";

const CLEAR_LINE = "\r\u001b[2K";

export function createContext(flags: { json?: boolean; yes?: boolean }): Context {
  const terminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const clear = process.stderr.isTTY ? CLEAR_LINE : "";
  return {
    cwd: process.cwd(),
    env: process.env,
    now: Date.now(),
    terminal,
    interactive: terminal && !flags.yes && !flags.json,
    yes: flags.yes === true,
    color: Boolean(process.stdout.isTTY) && process.stdout.hasColors(),
    notify: (line) => void process.stderr.write(`${clear}${line}\n`),
    progress: (line) => {
      if (clear) process.stderr.write(clear + line.slice(0, (process.stderr.columns || 80) - 1));
    },
  };
}
