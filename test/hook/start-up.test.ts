import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { askHook, claudePayload, installedCommand } from "../support/hook.ts";
import { starterFiles, useMachine } from "./machine.ts";

test("an ordinary call loads none of Node's slow modules", async () => {
  const machine = await useMachine(starterFiles());
  const spy = `${machine.root}/spy.cjs`;
  machine.write({
    [spy]: 'process.on("exit", () => require("fs").writeSync(2, process.moduleLoadList.join("\\n")));',
  });
  const ran = await askHook(machine, "cat README.md > notes.txt && git status", {
    env: { NODE_OPTIONS: `--require ${spy}` },
  });
  expect(ran.decision).toBe("pass");
  expect(ran.stderr).toContain("NativeModule vm");
  expect(ran.stderr).not.toMatch(/^NativeModule (os|crypto|child_process|zlib|stream)$/m);
});

test("the code cache learns from the first calls, and is then left alone", async () => {
  const machine = await useMachine(starterFiles());
  const cacheAfter = async (command: string) => {
    expect((await askHook(machine, command)).decision).toBe("pass");
    return readFileSync(machine.runtime(`main.${process.version}.cache`));
  };
  await askHook(machine, "true");
  const first = await cacheAfter("true");
  let learned = await cacheAfter("cp README.md notes.txt && sed -i s/a/b/ notes.txt");
  expect(learned.length).toBeGreaterThan(first.length);
  for (let call = 3; call <= 12; call++) learned = await cacheAfter("true");
  expect((await cacheAfter("tar -xf a.tar")).equals(learned)).toBe(true);
});

test("an ordinary call loads only the parts of the hook that it needs", async () => {
  const machine = await useMachine(starterFiles());
  const caches = () => readdirSync(machine.runtime(".")).filter((name) => name.endsWith(".cache"));
  const partsFor = async (call) => {
    for (const name of caches()) rmSync(machine.runtime(name));
    expect((await askHook(machine, call)).decision).toBe("pass");
    return caches().map((name) => name.split(".")[0]);
  };
  await askHook(machine, "true");
  expect(await partsFor({ tool: "Read", input: { file_path: "README.md" } })).toEqual(["main"]);
  expect(await partsFor("cd src && npm test 2>&1 | tail")).toEqual(["main", "shell"]);
  expect(await partsFor("git add -A && git commit -m Fix")).toEqual(["git", "main", "matching", "shell"]);
  expect(await partsFor("git status")).toEqual(["git", "main", "shell"]);
});

test("a state folder behind a link is guarded by its real name", async () => {
  const machine = await useMachine(starterFiles());
  const real = `${machine.root}/elsewhere`;
  renameSync(machine.state, real);
  symlinkSync(real, machine.state);
  expect((await askHook(machine, "ls")).decision).toBe("pass");
  expect((await askHook(machine, `rm -r ${real}/clones`)).stdout).toContain("self-protection");
});

test("a damaged part stops the call that needs it", async () => {
  const machine = await useMachine(starterFiles());
  writeFileSync(machine.runtime("expansions.cjs"), "");
  // The shell's parser loads it, and would take an error for a fault of syntax.
  const ran = await askHook(machine, "echo $'a\\n'");
  expect(ran).toMatchObject({ exit: 2, stderr: expect.stringContaining("expansions.cjs cannot be loaded") });
});

for (const shell of ["bash", "zsh"]) {
  const found = spawnSync("sh", ["-c", `command -v ${shell}`], { encoding: "utf8" }).stdout.trim();
  test.skipIf(!found)(`${shell} reads the launcher as sh does, whole or cut short`, async () => {
    const machine = await useMachine(starterFiles());
    const run = (event: string, command: string) => {
      const payload = claudePayload(machine, event, { tool_name: "Bash", tool_input: { command } });
      return machine.run([found, "-c", installedCommand(machine, { event })], {
        input: JSON.stringify(payload),
      });
    };
    expect((await run("PreToolUse", "git push --force origin main")).stdout).toContain('"deny"');
    expect(await run("PreToolUse", "ls")).toMatchObject({ exit: 0, stdout: "", stderr: "" });
    // With no program to start, only a waived run can succeed without a word.
    writeFileSync(machine.runtime("start.cjs"), "console.error('started')");
    expect(await run("PostToolUse", "ls")).toMatchObject({ exit: 0, stdout: "", stderr: "" });

    const launcher = `${machine.state}/hook/thymus-hook`;
    writeFileSync(launcher, readFileSync(launcher).subarray(0, 200));
    expect(await run("PreToolUse", "ls")).toMatchObject({ exit: 2 });
    expect(await run("PostToolUse", "ls")).toMatchObject({ exit: 0 });
  });
}
