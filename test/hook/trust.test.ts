import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { loadEnrolment } from "../../app/machine/clone.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { GOVERNED, HOST, OWNER, useFleetMachine } from "./fleet.ts";
import { FORCE, POLICY } from "./machine.ts";

const SKILL = textsOf(aSkill({ rollout: { stage: "enforced" } }));

async function trusting(files?: Record<string, string>) {
  const machine = useFleetMachine(files);
  const ran = await machine.thymus(["install", "--trust", OWNER, "--agent", "claude-code"], { cwd: ".." });
  expect(ran).toMatchObject({ exit: 0, stderr: "" });
  return machine;
}

const enrolmentCheck = async (machine) => (await machine.json(["doctor"])).json.children[0];

test("an owner's clone is guarded from its first session, and gets its skills from install alone", async () => {
  const machine = await trusting({ ...GOVERNED, ...SKILL });
  expect(await enrolmentCheck(machine)).toMatchObject({ status: "inconclusive" });
  expect(await machine.start()).toContain("this clone is now enrolled");
  expect((await askHook(machine, FORCE)).decision).toBe("deny");
  expect(await machine.start({ session: "second" })).toBeUndefined();
  expect(await enrolmentCheck(machine)).toMatchObject({
    status: "pass",
    reason: expect.stringContaining("no skill"),
  });

  const hasSkills = () => existsSync(path.join(machine.repo, ".claude/skills"));
  expect((await machine.thymus(["sync"])).exit).toBe(0);
  expect(hasSkills()).toBe(false);
  expect((await machine.thymus(["install", "--agent", "claude-code"])).exit).toBe(0);
  expect(hasSkills()).toBe(true);
});

test("sessions that start at once are all guarded", async () => {
  const machine = await trusting();
  const sessions = ["a", "b", "c"];
  await Promise.all(sessions.map((session) => machine.start({ session })));
  for (const session of sessions) expect((await askHook(machine, FORCE, { session })).decision).toBe("deny");
});

describe("no other clone is enrolled", () => {
  test("a stranger's leaves no trace, and its calls load nothing for trust", async () => {
    const machine = await trusting();
    machine.publish("acme-labs/service");
    machine.git("remote", "set-url", "origin", `https://${HOST}/acme-labs/service.git`);
    const config = machine.read(".git/config");
    expect(await machine.start()).toBeUndefined();
    expect((await askHook(machine, FORCE)).decision).toBe("pass");
    expect(machine.read(".git/config")).toBe(config);
    expect(readdirSync(machine.state).sort()).toEqual(["hook", "settings", "trust.json"]);
    const loaded = readdirSync(path.join(machine.state, "hook"), { recursive: true, encoding: "utf8" });
    expect(loaded.filter((name) => name.endsWith(".cache"))).toEqual([expect.stringContaining("/main.")]);
    expect((await enrolmentCheck(machine)).reason).toContain(`not under ${OWNER}`);
  });

  test("nor one that only has the owner as a second remote", async () => {
    const machine = await trusting();
    machine.git("remote", "rename", "origin", "vendor");
    machine.git("remote", "add", "origin", `https://${HOST}/stranger/service.git`);
    expect(await machine.start()).toBeUndefined();
    expect(machine.clone()).toBeUndefined();
  });

  test("the default branch says whether it is governed, and the working tree does not", async () => {
    const machine = await trusting({ "README.md": "" });
    machine.commit("Govern", GOVERNED);
    expect(await machine.start()).toBeUndefined();
    expect(machine.clone()).toBeUndefined();
    expect(machine.read(".git/config")).not.toContain("[thymus]");

    machine.git("push", "--quiet", "origin", "main");
    machine.write({ ".thymus": null });
    // It was asked within the hour, and nothing here suggests that the answer has changed.
    expect(await machine.start()).toBeUndefined();
    machine.setTime(new Date(Date.now() + 2 * 3_600_000).toISOString());
    expect(await machine.start()).toContain("now enrolled");
  });
});

describe("the clone's own Git settings", () => {
  test("choose neither the policy nor the person, and run no program", async () => {
    const machine = await trusting({ ...GOVERNED, ...SKILL });
    // An unreadable policy is what would send `install` to the clone's history.
    machine.commit("Break", { ".thymus/policies/broken.yaml": "rules: [" });
    machine.git("push", "--quiet", "origin", "main");
    machine.commit("Loosen", { [POLICY]: null });
    machine.publish("decoy/service");
    const [program, ran, trace] = ["program", "ran", "trace"].map((name) => path.join(machine.root, name));
    machine.write({ [program]: `#!/bin/sh\necho "$@" >>${ran}\n` });
    chmodSync(program, 0o755);
    for (const key of ["core.fsmonitor", "core.sshCommand", "credential.helper", "remote.origin.uploadpack"])
      machine.git("config", key, program);
    machine.git("config", `url.${machine.hosted}/decoy/.insteadOf`, `https://${OWNER}/`);
    machine.git("config", "user.email", "exempt@example.com");

    expect(await machine.start({ env: { GIT_TRACE2: trace } })).toContain("now enrolled");
    const inClone = machine
      .read(trace)
      .split("\n")
      .filter((line) => line.includes(`-C ${machine.repo}`));
    expect(inClone.length).toBeGreaterThan(0);
    expect(inClone.filter((line) => !/ config /.test(line))).toEqual([]);
    expect((await askHook(machine, FORCE)).decision).toBe("deny");
    expect(existsSync(ran)).toBe(false);
    const { transport, users } = loadEnrolment(machine.clone());
    expect([transport, users[0]]).toEqual([[], "dev@example.com"]);
  });

  test("are not written through a link", async () => {
    const machine = await trusting();
    const other = path.join(machine.root, "other");
    renameSync(path.join(machine.repo, ".git/config"), other);
    symlinkSync(other, path.join(machine.repo, ".git/config"));
    expect(await machine.start()).toContain("config is a link");
    expect(machine.read(other)).not.toContain("[thymus]");
  });
});

test("a remote that cannot be reached is told of, stops nothing, and is tried at the next session", async () => {
  const machine = await trusting();
  renameSync(machine.hosted, `${machine.hosted}.away`);
  expect(await machine.start()).toMatch(/no policy is enforced\. Could not reach https:/);
  expect((await askHook(machine, FORCE)).decision).toBe("pass");
  expect(await enrolmentCheck(machine)).toMatchObject({
    status: "fail",
    reason: expect.stringContaining("Could not reach"),
  });
  renameSync(`${machine.hosted}.away`, machine.hosted);
  expect(await machine.start()).toContain("now enrolled");
});

test("a central repository's policies come with the enrolment", async () => {
  const machine = await trusting();
  const config = ".thymus/config.yaml";
  machine.commit("Follow", { [POLICY]: null, [config]: `${machine.read(config)}\nextends: acme/central\n` });
  machine.git("push", "--quiet", "origin", "main");
  expect(await machine.start()).toContain("could not enrol");
  machine.commit("Central", { ...GOVERNED, ...textsOf({ [POLICY]: aPolicy({ reach: "global" }) }) });
  machine.publish("acme/central");
  expect(await machine.start()).toContain("now enrolled");
  expect((await askHook(machine, FORCE)).decision).toBe("deny");
});

describe("uninstall", () => {
  test("takes a clone out for good, and leaves the agents wired for the owner's others", async () => {
    const machine = await trusting();
    await machine.start();
    expect((await machine.thymus(["uninstall"])).stdout).toContain(`You still trust ${OWNER}`);
    expect(await machine.start({ session: "later" })).toBeUndefined();
    expect((await enrolmentCheck(machine)).reason).toContain("took it out");
    machine.git("clone", "--quiet", `https://${OWNER}/service.git`, "../second");
    expect(await machine.start({ cwd: "../second", session: "other" })).toContain("now enrolled");

    expect((await machine.json(["uninstall", "--all"])).json).toMatchObject({
      trusted: [],
      still_enrolled: [],
    });
    expect(existsSync(path.join(machine.home, ".claude/settings.json"))).toBe(false);
    expect(existsSync(path.join(machine.state, "trust.json"))).toBe(false);
  });

  test("--trust forgets the clones that trust enrolled, and not those that a person did", async () => {
    const machine = await trusting();
    machine.git("clone", "--quiet", `https://${OWNER}/service.git`, "../second");
    await machine.start();
    await machine.thymus(["install", "--no-agent"], { cwd: "../second" });
    expect(await machine.thymus(["uninstall", "--trust", `${HOST}/acne`])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining(`You trust ${OWNER}`),
    });
    expect((await machine.json(["uninstall", "--trust", OWNER])).json).toMatchObject({
      unenrolled: [machine.repo],
      still_enrolled: [path.join(machine.root, "second")],
      agents: [],
    });
    expect(await machine.start({ session: "later" })).toBeUndefined();
  });
});

test("a dry run, a bad owner and options of one clone change nothing", async () => {
  const machine = useFleetMachine();
  const exits = [];
  for (const more of [[OWNER, "--dry-run"], ["acme"], [OWNER, "--project"]])
    exits.push((await machine.thymus(["install", "--trust", ...more])).exit);
  expect(exits).toEqual([0, 2, 2]);
  expect(readdirSync(machine.home)).toEqual([".gitconfig"]);
});
