import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { walk } from "../../app/core/base/result.ts";
import { addDays, DAY_MS, dayOf } from "../../app/core/base/time.ts";
import { VERSION } from "../../app/core/base/version.ts";
import { loadFreshness, markRefreshTried, saveFreshness } from "../../app/machine/freshness.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy } from "../support/records.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { aRule, FORCE, POLICY, policyFile, useMachine, useProject } from "./machine.ts";

const decision = async (machine, command = FORCE) => (await askHook(machine, command)).decision;
const startNotice = async (machine, options = {}) =>
  (await runHook(machine, claudePayload(machine, "SessionStart", {}, options), options)).reply?.systemMessage;

/** The ids of the checks that do not pass, innermost only. */
async function complaints(machine) {
  const { json } = await machine.json(["doctor"]);
  return [...walk(json)]
    .filter(({ status, children }) => !["pass", "skipped"].includes(status) && children.length === 0)
    .map(({ id }) => id);
}

/** Moves the clock, and keeps the hook from starting a fetch that would race with the test. */
function pass(machine, ms) {
  const now = Date.now() + ms;
  machine.setTime(new Date(now).toISOString());
  markRefreshTried(machine.clone(), now);
  return now;
}

test("a hook file that is empty or cut short stops every call", async () => {
  const machine = await useMachine();
  await machine.thymus(["install", "--project", "--agent", "claude-code"]);
  for (const file of [path.join(machine.state, "hook/thymus-hook"), machine.runtime("start.cjs")]) {
    const whole = readFileSync(file, "utf8");
    const lines = whole.trimEnd().split("\n");
    const cuts = [0, 100, whole.lastIndexOf(";", whole.length / 2) + 1].map((end) => whole.slice(0, end));
    for (const damaged of [...cuts, lines.slice(0, -1).join("\n").padEnd(20, "\0")]) {
      writeFileSync(file, damaged);
      for (const project of [false, true]) {
        expect(await askHook(machine, "ls", { project })).toMatchObject({
          exit: 2,
          stderr: expect.stringContaining("thymus install"),
        });
      }
    }
    writeFileSync(file, whole);
  }
});

test("a new default branch is told of while the old one stays", async () => {
  const machine = await useMachine();
  machine.git("-C", machine.remote, "branch", "trunk", "main");
  machine.git("-C", machine.remote, "symbolic-ref", "HEAD", "refs/heads/trunk");
  const told = expect.stringMatching(/default branch is now trunk.*thymus install/);
  expect(await complaints(machine)).toEqual(["branch"]);
  expect(await machine.thymus(["sync"])).toMatchObject({ exit: 1, stdout: told });
  expect(await startNotice(machine)).toEqual(told);
  expect((await machine.json(["status"])).json.machine.notices).toEqual([told]);
  expect((await machine.thymus(["explain", "ls"])).stderr).toEqual(told);
  expect(await machine.json(["install"])).toMatchObject({ exit: 0, json: { branch: "trunk", notices: [] } });
});

test("doctor compares the remote, the mirror and the compiled copy, and changes none", async () => {
  const machine = await useMachine();
  machine.merge({ "README.md": "Unrelated." });
  expect(await complaints(machine)).toEqual([]);
  machine.merge({ [POLICY]: null });
  expect(await complaints(machine)).toEqual(["remote"]);
  expect(await decision(machine)).toBe("deny");

  const compiled = path.join(machine.clone().folder, "compiled.jsonl");
  const old = readFileSync(compiled);
  await machine.thymus(["sync"]);
  expect(await complaints(machine)).toEqual([]);
  renameSync(machine.remote, `${machine.remote}.away`);
  expect(await complaints(machine)).toEqual(["remote"]);
  writeFileSync(compiled, old);
  expect(await complaints(machine)).toEqual(["mirror"]);
});

test("the hook reads a config under each name that validate takes, and keeps one that has gone", async () => {
  const config = { format: 1, project: "named/in-config" };
  const machine = await useMachine({
    ".thymus/config.yaml": null,
    ".thymus/config.YAML": config,
    [POLICY]: aPolicy({ rollout: { stage: "enforced", scope: { projects: [config.project] } } }),
  });
  expect(await decision(machine)).toBe("deny");
  machine.merge({ ".thymus/config.YAML": null, ".thymus/cOnfig.yaml": config });
  expect((await machine.thymus(["validate"])).exit).toBe(1);
  expect((await machine.thymus(["sync"])).exit).toBe(1);
  expect(await decision(machine)).toBe("deny");
});

test("a second clone with committed settings is told that it is not set up", async () => {
  const machine = useProject();
  await machine.thymus(["install", "--project", "--agent", "claude-code"]);
  machine.merge({});
  machine.git("clone", "--quiet", machine.remote, "../second");
  expect(await startNotice(machine, { project: true, cwd: "../second", session: "second" })).toContain(
    "not set up",
  );
  expect(await startNotice(machine, { project: true })).toBeUndefined();
});

test("an earlier release leaves a later one's hook in place, and still fetches for it", async () => {
  const machine = useProject();
  const later = path.join(machine.root, "later");
  cpSync(path.join(CHECKOUT, "dist"), path.join(later, "dist"), { recursive: true });
  cpSync(path.join(CHECKOUT, "package.json"), path.join(later, "package.json"));
  symlinkSync(path.join(CHECKOUT, "node_modules"), path.join(later, "node_modules"));
  for (const name of readdirSync(later + "/dist", { recursive: true }).filter((each) =>
    /\.c?js$/.test(each),
  )) {
    const file = path.join(later, "dist", name);
    const quoted = new RegExp(`(["\`])${VERSION}\\1`, "g");
    writeFileSync(file, readFileSync(file, "latin1").replace(quoted, '"99.0.0"'), "latin1");
  }
  await machine.run([process.execPath, path.join(later, "dist/cli.js"), "install", "--agent", "claude-code"]);
  const launcher = () => readFileSync(path.join(machine.state, "hook/thymus-hook"), "utf8");
  expect(launcher()).toContain("/99.0.0-");

  machine.merge(policyFile("no-ls", { rules: [aRule({ match: { run: "ls" } })] }));
  for (const command of ["sync", "install"]) expect((await machine.thymus([command])).exit).toBe(0);
  expect(launcher()).toContain("/99.0.0-");
  expect(await decision(machine, "ls")).toBe("deny");
  expect((await machine.thymus(["doctor"])).stdout).toMatch(/99\.0\.0.*Upgrade thymus/s);
});

test("a new machine takes an unreadable policy's last good version from history, or refuses to install", async () => {
  const machine = useProject();
  machine.merge({ [POLICY]: aPolicy({ surprise: 1 }) });
  machine.merge({ [POLICY]: aPolicy({ surprise: 2 }), ...policyFile("never-good", { surprise: 1 }) });
  machine.git("clone", "--quiet", "--depth=1", `file://${machine.remote}`, "../shallow");
  expect(await machine.thymus(["install"], { cwd: "../shallow" })).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/no-force-push.*--unshallow/s),
  });
  expect(await machine.thymus(["install", "--agent", "claude-code"])).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/never-good.*not enforced.*no-force-push.*last good rules/s),
  });
  expect(await decision(machine)).toBe("deny");
});

test("a policy that is moved where it would never be read stays in force, on old and new machines", async () => {
  const machine = await useMachine();
  machine.merge({ [POLICY]: null, ".thymus/policies/git/force.yaml": aPolicy() });
  const told = expect.stringMatching(/git\/force.yaml cannot be read.*last good rules/);
  expect(await machine.thymus(["sync"])).toMatchObject({ exit: 1, stdout: told });
  expect(await decision(machine)).toBe("deny");
  rmSync(machine.state, { recursive: true });
  expect(await machine.thymus(["install"])).toMatchObject({ exit: 0, stdout: told });
  expect(await decision(machine)).toBe("deny");
});

test("a Node that is too old is refused, by the commands and by the hook", async () => {
  const machine = await useMachine();
  const launcher = path.join(machine.state, "hook/thymus-hook");
  writeFileSync(launcher, `${readFileSync(launcher, "utf8")}# as it was\n`);
  machine.write({ "../old.cjs": 'Object.defineProperty(process.versions, "node", { value: "16.20.2" });' });
  const env = { NODE_OPTIONS: `--require ${path.join(machine.root, "old.cjs")}` };
  const refused = { exit: 2, stderr: expect.stringMatching(/needs Node 20\.19 or later.*16\.20\.2/) };
  expect(await machine.thymus(["sync"], { env })).toMatchObject(refused);
  expect(readFileSync(launcher, "utf8")).toContain("# as it was");
  expect(await askHook(machine, "ls", { env })).toMatchObject(refused);
});

test.each([
  ["expired", (day) => ({ expires_at: day })],
  ["reached the end of its rollout", (day) => ({ rollout: { stage: "enforced", scope: { until: day } } })],
])("a policy that has %s is out of force for every command, and one session is told", async (how, fields) => {
  const last = addDays(dayOf(Date.now()), 1);
  const machine = await useMachine({ [POLICY]: aPolicy(fields(last)) });
  expect((await machine.thymus(["explain", FORCE])).exit).toBe(1);
  pass(machine, 2 * DAY_MS);
  const told = expect.stringContaining(`policies/no-force-push ${how} on ${last}`);
  expect(await machine.thymus(["explain", FORCE])).toMatchObject({ exit: 0, stderr: told });
  const { stdout } = await machine.thymus(["sync"]);
  expect([stdout, stdout]).toEqual([expect.stringContaining("0 policies in force"), told]);
  expect((await machine.thymus(["doctor"])).stdout).toEqual(told);
  expect(await startNotice(machine)).toEqual(told);
  expect(await startNotice(machine, { session: "next" })).toBeUndefined();
});

test("an enforced policy that is removed or lowered is told of once, in a running session too", async () => {
  const noLs = (stage) =>
    policyFile("no-ls", { rules: [aRule({ match: { run: "ls" } })], rollout: { stage } });
  const machine = await useMachine({ [POLICY]: aPolicy(), ...noLs("enforced") });
  expect(await startNotice(machine)).toBeUndefined();
  machine.commit("Not merged yet", { [POLICY]: null });
  expect((await machine.thymus(["explain", FORCE])).stderr).toMatch(/hook enforces.*policies\/no-force-push/);
  machine.merge(noLs("shadow"));
  await machine.thymus(["sync"]);
  expect((await askHook(machine, "pwd")).reply.systemMessage).toMatch(
    /no-force-push is no longer enforced: it was removed.*no-ls is no longer enforced: it is at stage shadow/s,
  );
  expect((await askHook(machine, "pwd")).stdout).toBe("");
  expect(await startNotice(machine, { session: "next" })).toBeUndefined();
});

test("the first session after days away hears that its copy is old, at a stop and when the fetch fails", async () => {
  const machine = await useMachine();
  pass(machine, 3 * DAY_MS + 60_000);
  expect(await startNotice(machine)).toBeUndefined();
  expect((await askHook(machine, FORCE)).reason).toMatch(/fetched 3 days ago.*thymus sync/);

  saveFreshness(machine.clone(), { ...loadFreshness(machine.clone()), error: "No route to the host." });
  expect((await askHook(machine, "ls")).reply.systemMessage).toMatch(/fetched 3 days ago. No route/);
  expect((await askHook(machine, "ls")).stdout).toBe("");
});

test("a fetch that dies without a word is told of too", async () => {
  const machine = await useMachine();
  const tried = pass(machine, 3 * DAY_MS);
  machine.setTime(new Date(tried + 3 * 60_000).toISOString());
  expect(await startNotice(machine)).toContain("did not finish");
});
