import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, lstatSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { walk } from "../../app/core/base/result.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { aRule, FORCE, useMachine, useProject } from "./machine.ts";

const hasScript = spawnSync("script", ["-qec", "true", "/dev/null"]).status === 0;
const SETTINGS = "../home/.claude/settings.json";

describe("install and uninstall", () => {
  test("install shows its diff and is safe to repeat, and uninstall restores the very bytes", async () => {
    const machine = useProject();
    const mine = '// Mine.\n{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}';
    machine.write({ "../dotfiles/claude.json": mine, "../home/.claude/keep": "", "../home/.codex/keep": "" });
    const target = path.join(machine.root, "dotfiles/claude.json");
    chmodSync(target, 0o640);
    symlinkSync(target, path.resolve(machine.repo, SETTINGS));

    expect((await machine.thymus(["install", "--dry-run"])).stdout).toMatch(
      /^\+.*claude-code .*thymus-hook/m,
    );
    expect([machine.read(SETTINGS), machine.clone()]).toEqual([mine, undefined]);
    expect((await machine.thymus(["install"])).stdout).toMatch(
      /^Codex's hooks: create \S+hooks.json$.* \/hooks/ms,
    );
    const wired = machine.read(SETTINGS);
    expect(wired).toContain("say done");
    const again = await machine.json(["install"], { cwd: ".thymus" });
    expect(again.json.agents.some(({ changed }) => changed)).toBe(false);
    expect(machine.git("status", "--porcelain")).toBe("");

    expect((await machine.thymus(["uninstall"])).exit).toBe(0);
    expect(machine.read(SETTINGS)).toBe(mine);
    expect(lstatSync(path.resolve(machine.repo, SETTINGS)).isSymbolicLink()).toBe(true);
    expect(statSync(target).mode & 0o777).toBe(0o640);
    expect(existsSync(path.join(machine.home, ".codex/hooks.json"))).toBe(false);
    expect(machine.read(".git/config")).not.toContain("enrolled");
  });

  test("the agents stay wired until the last clone leaves, and later edits to the settings are kept", async () => {
    const machine = await useMachine();
    machine.git("clone", "--quiet", machine.remote, "../second");
    await machine.thymus(["install"], { cwd: "../second" });
    machine.write({ [SETTINGS]: machine.read(SETTINGS).replace("{", '{\n  "model": "opus",') });
    await machine.thymus(["uninstall"]);
    expect((await askHook(machine, FORCE)).decision).toBe("pass");
    expect((await askHook(machine, FORCE, { cwd: "../second" })).decision).toBe("deny");
    await machine.thymus(["uninstall"], { cwd: "../second" });
    expect(JSON.parse(machine.read(SETTINGS))).toEqual({ model: "opus" });
  });

  test("broken settings, an unknown agent and an unreachable remote change nothing", async () => {
    const machine = useProject();
    expect((await machine.thymus(["install", "--agent", "claud-code"])).stderr).toContain(
      'Did you mean "claude-code"?',
    );
    machine.write({ [SETTINGS]: "{oops" });
    expect(await machine.thymus(["install"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("settings.json:1"),
    });
    machine.write({ [SETTINGS]: "{}" });
    rmSync(machine.remote, { recursive: true });
    expect(await machine.thymus(["install"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("Could not fetch"),
    });
    expect([machine.read(SETTINGS), machine.clone()]).toEqual(["{}", undefined]);
  });

  test("the hook outlives the package that installed it, in a state folder with an awkward name", async () => {
    const machine = useProject();
    const cache = path.join(machine.root, "npx");
    for (const name of ["dist/cli", "dist/cli.js", "dist/hook", "package.json"]) {
      cpSync(path.join(CHECKOUT, name), path.join(cache, name), { recursive: true });
    }
    const env = { THYMUS_HOME: path.join(machine.root, "it's $my state") };
    expect((await machine.run(["node", path.join(cache, "dist/cli.js"), "install"], { env })).exit).toBe(0);
    rmSync(cache, { recursive: true });
    expect(await askHook(machine, FORCE)).toMatchObject({ exit: 0, decision: "deny" });
  });

  test("project settings suit any machine, and do nothing on one that has not enrolled the clone", async () => {
    const machine = useProject();
    const project = true;
    await machine.thymus(["install", "--project", "--agent", "claude-code"]);
    expect(machine.read(".claude/settings.json")).not.toContain(machine.root);
    expect((await askHook(machine, FORCE, { project })).decision).toBe("deny");
    machine.merge({});

    machine.git("clone", "--quiet", machine.remote, "../container");
    const there = {
      project,
      cwd: "../container",
      session: "there",
      env: { HOME: path.join(machine.root, "other-home") },
    };
    expect(await askHook(machine, FORCE, there)).toMatchObject({ exit: 0, stdout: "", stderr: "" });
    expect(
      (await runHook(machine, claudePayload(machine, "SessionStart", {}, there), there)).reply.systemMessage,
    ).toContain("not set up");
    await machine.thymus(["install", "--project"], there);
    expect(machine.git("-C", "../container", "status", "--porcelain")).toBe("");
    expect((await askHook(machine, FORCE, there)).decision).toBe("deny");
  });
});

test("doctor tells wired, trusted and fired apart, and says how to fix each fault", async () => {
  const machine = await useMachine(undefined, ["claude-code", "codex"]);
  const examine = async () => {
    const { exit, json } = await machine.json(["doctor"]);
    const nodes = [...walk(json)];
    const failing = nodes.filter(
      ({ status, children }) => !["pass", "skipped"].includes(status) && children.length === 0,
    );
    for (const node of failing) expect(node.hint).toBeTruthy();
    return {
      exit,
      failing: failing.map(({ id }) => id),
      fired: nodes.filter(({ id }) => id === "fired").map(({ status }) => status),
    };
  };
  expect(await examine()).toEqual({ exit: 1, failing: ["trusted"], fired: ["skipped", "skipped"] });
  expect((await machine.json(["doctor"])).json.reason).toMatch(/^One step is left\. Start Codex/);
  const trust = (position) => ({
    "../home/.codex/config.toml": `[hooks.state."${machine.home}/.codex/hooks.json:pre_tool_use:${position}"]\n`,
  });
  machine.write(trust("1:0"));
  expect((await examine()).failing).toEqual(["trusted"]);
  machine.write(trust("0:0"));
  expect((await examine()).failing).toEqual([]);
  utimesSync(path.join(machine.home, ".codex/config.toml"), 1, 1);
  expect((await examine()).failing).toEqual(["trusted"]);
  await runHook(machine, claudePayload(machine, "SessionStart"), { agent: "codex" });
  expect((await examine()).failing).toEqual(["trusted"]);
  await askHook(machine, "ls", { agent: "codex" });
  expect(await examine()).toEqual({ exit: 0, failing: [], fired: ["skipped", "pass"] });
  machine.write({ ".claude/settings.local.json": '{"disableAllHooks": true}' });
  expect((await examine()).failing).toEqual(["wired"]);
  machine.write({
    ".claude/settings.local.json": null,
    "../system/etc/claude-code/managed-settings.json": '{"allowManagedHooksOnly": true}',
  });
  expect((await examine()).failing).toEqual(["wired"]);
  expect(await machine.thymus(["install", "--agent", "claude-code"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("Claude Code is NOT guarded: allowManagedHooksOnly"),
  });
  machine.write({
    "../system/etc/claude-code/managed-settings.d/thymus.json": machine.read("../home/.claude/settings.json"),
  });
  expect((await examine()).failing).toEqual([]);
});

describe("getting unblocked", () => {
  test("an override needs a terminal", async () => {
    const machine = await useMachine();
    const { event } = await askHook(machine, FORCE);
    expect((await machine.thymus(["override", event, "--yes"])).exit).toBe(2);
    expect((await askHook(machine, FORCE)).decision).toBe("deny");
  });

  test.skipIf(!hasScript)("an override covers that one act, once, for a while, and is logged", async () => {
    const machine = await useMachine();
    const { event } = await askHook(machine, FORCE);
    machine.env.GEMINI_CLI = "1";
    expect((await machine.inTerminal("override", event, "--yes")).exit).toBe(2);
    delete machine.env.GEMINI_CLI;
    expect((await machine.inTerminal("override", event, "--yes")).exit).toBe(0);
    expect((await askHook(machine, "git push --force origin other")).decision).toBe("deny");
    const retry = () => askHook(machine, { tool: "Bash", input: { command: FORCE, description: "Again" } });
    const retries = await Promise.all([retry(), retry(), retry()]);
    expect(retries.map(({ decision }) => decision).sort()).toEqual(["deny", "deny", "pass"]);
    expect(machine.log().filter((line) => line.event === event || line.overridden === event)).toHaveLength(2);

    await machine.inTerminal("override", event, "--yes", "--for", "1m");
    machine.setTime(new Date(Date.now() + 120_000).toISOString());
    expect((await retry()).decision).toBe("deny");
  });

  test("a tried policy only tightens, lapses by itself, and cannot be undone by the agent", async () => {
    const machine = await useMachine();
    const task = aPolicy({
      rules: [aRule({ match: { run: "git stash" } })],
      rollout: { stage: "shadow" },
      tests: {},
    });
    machine.write(textsOf({ "task.yaml": task, "bad.yaml": { ...task, rule: [] } }));
    expect(await machine.thymus(["try", "bad.yaml"])).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/bad.yaml:\d+/),
    });
    expect((await machine.thymus(["try", "task.yaml", "--for", "2m"])).exit).toBe(0);
    expect((await machine.thymus(["try", "task.yaml", "--for", "1s"])).exit).toBe(2);
    expect((await machine.thymus(["try", "--end", "no-force-push"])).exit).toBe(2);
    const verdicts = async () => [
      (await askHook(machine, "git stash")).decision,
      (await askHook(machine, FORCE)).decision,
    ];
    expect(await verdicts()).toEqual(["deny", "deny"]);
    machine.setTime(new Date(Date.now() + 150_000).toISOString());
    expect(await verdicts()).toEqual(["pass", "deny"]);
  });

  test("stops are labelled one by one or by policy", async () => {
    const machine = await useMachine();
    const [first, second] = [await askHook(machine, FORCE), await askHook(machine, FORCE)].map(
      ({ event }) => event,
    );
    const unlabelled = async () => (await machine.json(["label"])).json.stops.map(({ event }) => event);
    expect((await machine.thymus(["label", "evt-absent", "--wrong"])).exit).toBe(2);
    await machine.thymus(["label", first, "--wrong"]);
    expect(await unlabelled()).toEqual([second]);
    await machine.thymus(["label", "--policy", "no-force-push/forced", "--right"]);
    expect(machine.log().filter(({ kind }) => kind === "label")).toMatchObject([
      { event: first, label: "wrong" },
      { event: second, label: "right" },
    ]);
  });
});
