/** The commands in an agent's settings and the launcher that they read, in each shell that this machine has. */
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hookCommand, LAUNCHER } from "../../app/agents/hook-command.ts";
import { shellQuote } from "../../app/core/base/words.ts";
import { ensureRuntime } from "../../app/machine/runtime.ts";
import { askHook, claudePayload } from "../support/hook.ts";
import { FORCE, starterFiles, useMachine } from "./machine.ts";

const SHELLS = ["dash", "bash", "bash --posix", "zsh -f"].filter(
  (shell) => spawnSync(`${shell} -c true`, { shell: true }).status === 0,
);

test.each(SHELLS)("in %s, a broken launcher stops a call, and is no failure after one", async (shell) => {
  const machine = await useMachine(starterFiles());
  const launcher = path.join(machine.state, LAUNCHER);
  const whole = readFileSync(launcher, "utf8");
  const exitOf = async (level, moment, event) => {
    const command = hookCommand({ agent: "claude-code", moment, level }, machine.state);
    const payload = claudePayload(machine, event, { tool_name: "Bash", tool_input: { command: "ls" } });
    const argv = ["/usr/bin/env", `PATH=${process.env.PATH}`, ...shell.split(" "), "-c", command];
    return (await machine.run(argv, { input: JSON.stringify(payload) })).exit;
  };
  for (const text of [undefined, "", "#!/bin/sh\n", whole.slice(0, whole.length / 2), whole.slice(0, -2)]) {
    if (text === undefined) rmSync(launcher);
    else writeFileSync(launcher, text, { mode: 0o700 });
    for (const level of ["user", "project", "managed"]) {
      expect(await exitOf(level, "before-tool", "PreToolUse")).toBe(2);
      expect(await exitOf(level, "after-tool", "PostToolUse")).toBe(0);
    }
  }
});

test.each(SHELLS)(
  "in %s, a hook that is cut short or crashes stops only an enrolled clone",
  async (shell) => {
    const machine = await useMachine(starterFiles());
    const start = machine.runtime("start.cjs");
    const whole = readFileSync(start, "utf8");
    const command = hookCommand(
      { agent: "claude-code", moment: "before-tool", level: "user" },
      machine.state,
    );
    const input = JSON.stringify(
      claudePayload(machine, "PreToolUse", { tool_name: "Bash", tool_input: { command: "ls" } }),
    );
    const argv = ["/usr/bin/env", `PATH=${process.env.PATH}`, ...shell.split(" "), "-c", command];
    expect(await machine.run(argv, { input })).toEqual({ exit: 0, stdout: "", stderr: "" });
    const cut = [1, 13, 25, whole.trimEnd().length - 1].map((length) => whole.slice(0, length));
    for (const text of [...cut, 'process.kill(process.pid, "SIGKILL")', "process.exit(9)"]) {
      writeFileSync(start, text);
      const stopped = { exit: 2, stderr: expect.stringContaining("the hook could not run") };
      expect(await machine.run(argv, { input }), text).toMatchObject(stopped);
      expect((await machine.run(argv, { input, cwd: machine.home })).exit).toBe(0);
    }
  },
);

test("a Node that refuses one of the flags starts the hook with none", async () => {
  const machine = await useMachine(starterFiles());
  const launcher = () => readFileSync(path.join(machine.state, LAUNCHER), "utf8");
  expect(launcher()).toContain("--no-sparkplug");

  const { execPath } = process;
  const later = path.join(machine.root, "later-node");
  const refusal = 'case "$*" in *--no-sparkplug*) exit 9 ;; esac';
  writeFileSync(later, `#!/bin/sh\n${refusal}\nexec ${shellQuote(execPath)} "$@"\n`, { mode: 0o700 });
  process.execPath = later;
  onTestFinished(() => void (process.execPath = execPath));
  ensureRuntime(machine.state, Date.now());
  expect(launcher()).toContain(later);
  expect((await askHook(machine, "ls")).decision).toBe("pass");
  expect((await askHook(machine, `${FORCE} && rm -r ${machine.state}`)).stdout).toContain("self-protection");
});

test("a code cache that is empty, or longer than the buffer, is replaced", async () => {
  const machine = await useMachine(starterFiles());
  const cache = machine.runtime(`main.${process.version}.cache`);
  for (const damage of [() => writeFileSync(cache, ""), () => appendFileSync(cache, Buffer.alloc(5e6))]) {
    damage();
    expect((await askHook(machine, "ls")).decision).toBe("pass");
    expect(readFileSync(cache).length).toSatisfy((length: number) => length > 0 && length < 1e6);
  }
});
