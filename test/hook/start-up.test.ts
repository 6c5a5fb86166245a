import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { askHook } from "../support/hook.ts";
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
  expect(await partsFor("git add -A && git commit -m Fix")).toEqual(["git", "main", "shell"]);
});

test("a damaged part stops the call that needs it", async () => {
  const machine = await useMachine(starterFiles());
  writeFileSync(machine.runtime("expansions.cjs"), "");
  // The shell's parser loads it, and would take an error for a fault of syntax.
  const ran = await askHook(machine, "echo $'a\\n'");
  expect(ran).toMatchObject({ exit: 2, stderr: expect.stringContaining("expansions.cjs cannot be loaded") });
});
