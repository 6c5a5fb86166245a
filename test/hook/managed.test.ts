import { existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { AGENT_NAMES } from "../../app/agents/hook-event.ts";
import { walk } from "../../app/core/base/result.ts";
import { loadManagedSettings } from "../../app/machine/managed-settings.ts";
import { askHook } from "../support/hook.ts";
import { HOST, OWNER, useFleetMachine } from "./fleet.ts";
import { FORCE } from "./machine.ts";

const managed = true;

async function managedMachine(...options: string[]) {
  const machine = useFleetMachine();
  const ran = await machine.administer("install", "--managed", "--agent", "claude-code", ...options);
  expect(ran).toMatchObject({ exit: 0, stderr: "" });
  return Object.assign(machine, { settings: () => loadManagedSettings("claude-code", machine.env) });
}

test("a user who has never run thymus is guarded in the owner's clones, and upgraded with the machine", async () => {
  const machine = await managedMachine("--trust", OWNER);
  machine.provide();
  expect(existsSync(path.join(machine.root, "administrator"))).toBe(false);
  expect(await machine.start({ managed })).toContain("now enrolled");
  expect((await askHook(machine, FORCE, { managed })).decision).toBe("deny");

  const launcher = path.join(machine.state, "hook/thymus-hook");
  const installed = statSync(launcher).mtimeMs;
  await machine.start({ managed });
  expect(statSync(launcher).mtimeMs).toBe(installed);
  machine.write({ [launcher]: "# An earlier release's.\n" });
  utimesSync(launcher, 1, 1);
  await machine.start({ managed });
  expect((await askHook(machine, FORCE, { managed })).decision).toBe("deny");

  expect((await machine.thymus(["uninstall"])).stdout).toContain("the next session enrols this clone again");
  expect(await machine.start({ managed, session: "later" })).toContain("now enrolled");
});

test("a user who lacks thymus, or Git too, is told so and loses no call", async () => {
  const machine = await managedMachine("--trust", OWNER);
  const env = { PATH: machine.root };
  expect(await machine.start({ managed, env })).toContain("thymus could not be started");
  for (const options of [{ managed }, { managed, env }])
    expect(await askHook(machine, FORCE, options)).toMatchObject({ exit: 0, stdout: "" });
});

test("without trust only a governed clone is told to enrol, and install adds no second entry", async () => {
  const machine = await managedMachine();
  for (const hasHook of [false, true]) {
    if (hasHook) await machine.thymus(["install", "--hook-only"]);
    expect(await machine.start({ managed })).toContain("not enrolled");
    expect(await machine.start({ managed, cwd: machine.home })).toBeUndefined();
  }
  const ran = await machine.thymus(["install", "--agent", "claude-code"]);
  expect(ran).toMatchObject({ exit: 0, stdout: expect.stringContaining("wired by an administrator") });
  expect(existsSync(path.join(machine.home, ".claude/settings.json"))).toBe(false);
  expect((await askHook(machine, FORCE, { managed })).decision).toBe("deny");
  expect((await machine.thymus(["uninstall", "--agent", "claude-code"])).stdout).toContain(
    "--managed removes",
  );
  machine.write({ [machine.state]: null });
  expect((await askHook(machine, "ls", { managed })).exit).toBe(2);
});

test("an entry of the user's from before stands down", async () => {
  const machine = useFleetMachine();
  await machine.thymus(["install", "--agent", "claude-code"]);
  await machine.administer("install", "--managed");
  await machine.start({ managed });
  expect((await askHook(machine, FORCE)).decision).toBe("pass");
  expect((await askHook(machine, FORCE, { managed })).decision).toBe("deny");
});

test("doctor sees an entry that is missing", async () => {
  const machine = await managedMachine("--trust", OWNER);
  await machine.thymus(["install", "--no-agent"]);
  const wired = async () => [...walk((await machine.json(["doctor"])).json)].find(({ id }) => id === "wired");
  expect(await wired()).toMatchObject({ status: "pass" });
  const { path: file, text } = machine.settings();
  machine.write({ [file]: text.replace('"Stop"', '"Other"') });
  expect(await wired()).toMatchObject({ status: "fail", hint: expect.stringContaining("--managed") });
});

test("owners stay until they are named to uninstall", async () => {
  const machine = await managedMachine("--trust", OWNER);
  const { text } = machine.settings();
  await machine.administer("install", "--managed");
  expect(machine.settings().text).toBe(text);
  await machine.administer("install", "--managed", "--trust", `${HOST}/labs`);
  expect(machine.settings().owners).toEqual([OWNER, `${HOST}/labs`]);
  await machine.administer("uninstall", "--managed", "--trust", `${HOST}/labs`);
  expect(machine.settings().text).toBe(text);
});

test("every user can read the files, and uninstall leaves the administrator's own settings", async () => {
  const machine = useFleetMachine();
  const system = machine.env.THYMUS_SYSTEM_ROOT;
  const theirs = loadManagedSettings("gemini-cli", machine.env).path;
  const before = '{\n  // Ours.\n  "model": {\n    "name": "one"\n  }\n}\n';
  machine.write({ [theirs]: before });
  const ran = await machine.run([
    "sh",
    "-c",
    'umask 077; "$@"',
    "sh",
    ...machine.cli,
    "install",
    "--managed",
  ]);
  expect(ran.exit).toBe(0);
  const entries = () =>
    readdirSync(system, { recursive: true, encoding: "utf8" }).map((name) => path.join(system, name));
  expect(entries().filter((file) => (statSync(file).mode & 0o006) !== 0o004)).toEqual([]);
  for (const agent of AGENT_NAMES)
    expect(loadManagedSettings(agent, machine.env).text).toContain("thymus-hook");

  expect((await machine.administer("uninstall", "--managed")).exit).toBe(0);
  expect(entries().filter((file) => statSync(file).isFile())).toEqual([theirs]);
  expect(machine.read(theirs)).toBe(before);
});

test("a managed setting that turns all hooks off fails the install", async () => {
  const machine = useFleetMachine();
  machine.write({ "../system/etc/claude-code/managed-settings.json": '{"disableAllHooks": true}' });
  expect(await machine.administer("install", "--managed")).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("Claude Code is NOT guarded: disableAllHooks"),
  });
});

test("--print gives what would be written, for either system, and writes nothing", async () => {
  const machine = useFleetMachine();
  const install = ["install", "--managed", "--trust", OWNER, "--agent", "claude-code"];
  const printed = await machine.administer(...install, "--print", "macos");
  expect(printed.stderr).toContain("/Library/Application Support/ClaudeCode/");
  expect(printed.stdout).not.toContain(machine.root);
  expect((await machine.administer(...install, "--dry-run")).exit).toBe(0);
  expect((await machine.administer(...install, "--print", "windows")).exit).toBe(2);
  expect(existsSync(machine.env.THYMUS_SYSTEM_ROOT)).toBe(false);
  await machine.administer(...install);
  expect(loadManagedSettings("claude-code", machine.env).text).toBe(printed.stdout);
});
