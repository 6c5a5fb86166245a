import { readdirSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { loadManifest } from "../../app/machine/compiled-copy.ts";
import { loadFreshness, markRefreshTried } from "../../app/machine/freshness.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { aRule, FORCE, POLICY, policyFile, useMachine, useProject } from "./machine.ts";

const decisionOf = async (...args: Parameters<typeof askHook>) => (await askHook(...args)).decision;
const BOUNDARY = policyFile("boundary", {
  rules: [aRule({ match: { write: { outside: "workspace" } }, except: { write: ["/dev/stdout"] } })],
});

test("an unmerged policy is never enforced, a merged one is after sync, and a reverted one is not", async () => {
  const machine = await useMachine({});
  const commit = machine.commit("Propose", textsOf({ [POLICY]: aPolicy() }));
  machine.git("push", "--quiet", "origin", "HEAD:proposal");
  machine.git("update-ref", "refs/remotes/origin/main", commit);
  await machine.thymus(["sync"]);
  expect(await askHook(machine, FORCE)).toMatchObject({ exit: 0, stdout: "" });

  machine.git("push", "--quiet", "origin", "HEAD:main");
  expect((await machine.json(["sync"])).json.changes).toMatchObject([
    { control: "policies/no-force-push", change: "added" },
  ]);
  const stopped = await askHook(machine, "git -C api push -f");
  expect(stopped).toMatchObject({ exit: 0, decision: "deny" });
  expect(stopped.reason).toMatch(
    /no-force-push.*git -C api push -f.*Push without --force.*thymus override evt-/s,
  );

  machine.git("revert", "--no-edit", commit);
  machine.git("remote", "set-url", "origin", machine.repo);
  await machine.thymus(["sync"]);
  expect(await decisionOf(machine, FORCE)).toBe("deny");
  machine.git("push", "--quiet", machine.remote, "HEAD:main");
  await machine.thymus(["sync"]);
  expect(await decisionOf(machine, FORCE)).toBe("pass");
});

test("a merge arrives by itself, through a fetch that the call does not wait for", async () => {
  const machine = await useMachine({});
  machine.merge({ [POLICY]: aPolicy() });
  const { fetched } = loadFreshness(machine.clone());
  expect(await decisionOf(machine, FORCE)).toBe("pass");
  markRefreshTried(machine.clone(), Date.now() - 301_000);
  expect(await decisionOf(machine, FORCE)).toBe("pass");
  await vi.waitFor(async () => expect(await decisionOf(machine, FORCE)).toBe("deny"), {
    timeout: 60_000,
    interval: 500,
  });
  expect(loadFreshness(machine.clone()).fetched).toBeGreaterThan(fetched);
});

test("with no remote, only a person's sync adopts the local branch", async () => {
  const machine = useProject();
  machine.git("remote", "remove", "origin");
  await machine.thymus(["install"]);
  machine.commit("Drop it", { [POLICY]: null });
  const { state, root, gitDir } = machine.clone();
  expect(
    (await machine.run(["node", machine.runtime("refresh.cjs"), "background", state, root, gitDir])).exit,
  ).toBe(0);
  expect(await decisionOf(machine, FORCE)).toBe("deny");
  await machine.thymus(["sync"]);
  expect(await decisionOf(machine, FORCE)).toBe("pass");
});

test("a session keeps its workspace, worktrees share the enrolment, links are followed, and other clones are left alone", async () => {
  const machine = await useMachine(BOUNDARY);
  machine.git("clone", "--quiet", machine.remote, "../stranger");
  machine.git("worktree", "add", "--quiet", "../linked");
  symlinkSync("/srv/absent", path.join(machine.repo, "out"));

  expect(await askHook(machine, "touch /srv/x", { cwd: "../stranger", session: "a" })).toMatchObject({
    stdout: "",
    exit: 0,
  });
  expect(machine.log()).toEqual([]);
  expect(await decisionOf(machine, "touch x ../linked/x > /dev/stdout", { session: "b" })).toBe("pass");
  expect(await decisionOf(machine, "touch x", { cwd: "../stranger", session: "b" })).toBe("deny");
  expect(await decisionOf(machine, "touch /srv/x", { cwd: "../linked", session: "c" })).toBe("deny");
  expect(await decisionOf(machine, "echo x > out", { session: "b" })).toBe("deny");
});

test("a canary is enforced in its cohort and logged as a shadow outside it", async () => {
  const rollout = { stage: "canary", scope: { models: ["new-*"], until: "2999-01-01" } };
  const machine = await useMachine({ [POLICY]: aPolicy({ rollout }) });
  const push = (model) =>
    claudePayload(
      machine,
      "PreToolUse",
      { model, tool_name: "Bash", tool_input: { command: FORCE } },
      { session: model },
    );
  expect((await runHook(machine, push("new-1"))).decision).toBe("deny");
  expect((await runHook(machine, push("old-1"))).stdout).toBe("");
  const calls = machine.log().filter(({ kind }) => kind === "call");
  expect(calls).toMatchObject([
    { model: "new-1", decision: "deny", cohorts: ["policies/no-force-push"], matches: [{ enforced: true }] },
    { model: "old-1", decision: "pass", matches: [{ enforced: false, decision: "deny" }] },
  ]);
  expect(loadManifest(machine.clone(), calls[0].set).controls).toMatchObject([
    { hash: calls[0].matches[0].hash, stage: "canary" },
  ]);
});

test("context is given at the start, after compaction and when it changes", async () => {
  const machine = await useMachine({ [POLICY]: aPolicy({ context: "Keep history." }) });
  const start = (source) => runHook(machine, claudePayload(machine, "SessionStart", { source }));
  expect((await start("startup")).context).toContain("Keep history.");
  expect((await askHook(machine, "ls")).stdout).toBe("");
  expect((await start("compact")).context).toContain("Keep history.");
  machine.merge({ [POLICY]: aPolicy({ version: "1.1.0", context: "Rebase first." }) });
  await machine.thymus(["sync"]);
  expect((await askHook(machine, "ls")).context).toMatch(/have changed.*Rebase first/s);
  expect((await askHook(machine, "ls")).stdout).toBe("");
});

test("a finish waits for passing tests after the last edit, and refusals are capped", async () => {
  const requires = { match: { run: "npm test" }, succeeded: true, since: { write: ["src/**"] } };
  const machine = await useMachine(
    policyFile("tested", { rules: [aRule({ event: "finish", match: { write: ["src/**"] }, requires })] }),
  );
  const send = (event, fields) => runHook(machine, claudePayload(machine, event, fields));
  const ran = (command, event = "PostToolUse") =>
    send(event, { tool_name: "Bash", tool_input: { command }, tool_response: { stdout: "" } });
  const finish = async () => (await send("Stop", {})).reply?.decision;

  expect(await finish()).toBeUndefined();
  await ran("touch src/a.ts");
  await ran("npm test", "PostToolUseFailure");
  expect(await finish()).toBe("block");
  await ran("npm test");
  expect(await finish()).toBeUndefined();
  await ran("touch src/b.ts");
  expect([await finish(), await finish(), await finish(), await finish()]).toEqual([
    "block",
    "block",
    "block",
    undefined,
  ]);
});

test("regular expressions, schemas and YAML are judged by engines that load only then", async () => {
  const rules = [
    aRule({ id: "text", match: { write: ["*.ts"], content: "debugger;?" } }),
    aRule({ id: "shape", match: { write: ["*.yaml"] }, schema: { type: "object", required: ["name"] } }),
  ];
  const machine = await useMachine(policyFile("engines", { rules }));
  const write = (file_path, content) => decisionOf(machine, { tool: "Write", input: { file_path, content } });
  const loaded = () =>
    readdirSync(machine.runtime(".")).flatMap(
      (name) => /^(regex|schema|yaml)\..*cache$/.exec(name)?.[1] ?? [],
    );
  expect(await write("a.md", "debugger")).toBe("pass");
  expect(loaded()).toEqual([]);
  expect([
    await write("a.ts", "debugger"),
    await write("a.ts", "const a = 1;"),
    await write("a.yaml", "b: 1"),
    await write("a.yaml", "name: 1"),
  ]).toEqual(["deny", "pass", "deny", "pass"]);
  expect(loaded()).toEqual(["regex", "schema", "yaml"]);
});

test("the log is private and redacted, and parallel hooks lose neither a line nor history", async () => {
  const steps = ["a", "b", "c", "d", "e", "f"];
  const rules = steps.map((id) =>
    aRule({ id, match: { run: "deploy" }, requires: { match: { run: `step-${id}` } } }),
  );
  const machine = await useMachine({ [POLICY]: aPolicy(), ...policyFile("ordered", { rules }) });
  const token = `ghp_${"a1B2".repeat(9)}`;
  const env = { API_TOKEN: token, UNRELATED: "private" };
  const stops = await Promise.all([
    ...steps.map((id) =>
      askHook(machine, `git push -f https://${token}@example.com/${id} $API_TOKEN`, { env }),
    ),
    ...steps.map((id) =>
      runHook(
        machine,
        claudePayload(machine, "PostToolUse", { tool_name: "Bash", tool_input: { command: `step-${id}` } }),
      ),
    ),
  ]);
  expect(await decisionOf(machine, "deploy --secret-plan")).toBe("pass");

  const log = machine.log();
  expect(log.flatMap(({ id }) => id ?? []).sort()).toEqual(stops.flatMap(({ event }) => event ?? []).sort());
  expect(log.filter(({ kind }) => kind === "call")).toHaveLength(7);
  expect(JSON.stringify(log)).not.toMatch(/a1B2|UNRELATED|secret-plan/);
  const open = ["", ...readdirSync(machine.state, { recursive: true })].filter(
    (name) => statSync(path.join(machine.state, name)).mode & 0o077,
  );
  expect(open).toEqual([]);
});

test("each agent is answered in its own dialect, and a borrowed hook stands down for the agent's own", async () => {
  const warned = policyFile("careful", {
    rules: [aRule({ match: { run: "npm" }, decision: "warn", message: "Prefer pnpm." })],
  });
  const machine = await useMachine({ [POLICY]: aPolicy(), ...warned }, [
    "claude-code",
    "codex",
    "gemini-cli",
    "copilot",
    "cursor",
  ]);
  const cwd = machine.repo;
  const tool_input = { command: FORCE };
  const payloads = {
    codex: { session_id: "x", turn_id: "t", cwd, tool_name: "Bash", tool_input },
    "gemini-cli": { session_id: "g", timestamp: "", cwd, tool_name: "run_shell_command", tool_input },
    copilot: { sessionId: "p", cwd, toolName: "bash", toolArgs: tool_input },
    cursor: {
      conversation_id: "u",
      cursor_version: "3",
      workspace_roots: [cwd],
      tool_name: "Shell",
      tool_input,
    },
  };
  for (const [agent, payload] of Object.entries(payloads)) {
    expect(await runHook(machine, payload, { agent })).toMatchObject({ exit: 0, decision: "deny" });
  }
  const borrowed = (session_id) =>
    runHook(machine, { session_id, timestamp: "", cwd, tool_name: "Bash", tool_input });
  expect((await borrowed("p")).stdout).toBe("");
  expect((await borrowed("alone")).reply).toMatchObject({
    permissionDecision: "deny",
    hookSpecificOutput: { permissionDecision: "deny" },
  });
  expect(machine.log().flatMap(({ id, agent }) => (id ? [agent] : []))).toEqual([
    ...Object.keys(payloads),
    "copilot",
  ]);

  const npm = { ...payloads["gemini-cli"], tool_input: { command: "npm i" } };
  expect((await runHook(machine, npm, { agent: "gemini-cli" })).stdout).toBe("");
  expect((await runHook(machine, npm, { agent: "gemini-cli", event: "AfterTool" })).context).toContain(
    "Prefer pnpm.",
  );
});
