/** Laptops, a bare remote and the built command. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { sum } from "../../app/core/base/collections.ts";
import { DAY_MS } from "../../app/core/base/time.ts";
import { EVIDENCE_BRANCH } from "../../app/core/evidence/evidence.ts";
import { totalsOf } from "../../app/core/evidence/totals.ts";
import { loadEvidence } from "../../app/flows/evidence/load-evidence.ts";
import { loadLocalEvidence } from "../../app/flows/evidence/local-evidence.ts";
import { recordConsent, shareCounts, shareCountsIfDue } from "../../app/flows/evidence/share-counts.ts";
import { shareLast } from "../../app/flows/evidence/share-last.ts";
import { extendEvidence } from "../../app/git/evidence-branch.ts";
import { openRepository } from "../../app/git/local-repository.ts";
import { cloneAt, findClone, loadEnrolment, saveEnrolment } from "../../app/machine/clone.ts";
import { loadCompiledCopy } from "../../app/machine/compiled-copy.ts";
import { sealOldDays } from "../../app/machine/ledger.ts";
import { appendLine } from "../../app/machine/log.ts";
import { FORCE, POLICY, policyFile, useMachine } from "../hook/machine.ts";
import { aCanary, aConfig, CONFIG } from "../support/gate.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";

const pushed = (machine) => loadEvidence(openRepository(machine.remote));
const pushedTotals = async (machine) => totalsOf((await pushed(machine)).rows);

function logCalls(clone, calls, { time = Date.now(), session = "s" } = {}) {
  const line = {
    kind: "call",
    time,
    session,
    agent: "codex",
    set: loadCompiledCopy(clone).id,
    decision: "pass",
  };
  for (let call = 0; call < calls; call++) appendLine(clone, line);
}

it("pushes counts only with consent, and nothing that names a command, path, session or person", async () => {
  const elsewhere = policyFile("elsewhere", {
    context: "x",
    rollout: { stage: "enforced", scope: { agents: ["codex"] } },
  });
  const machine = await useMachine({ [POLICY]: aPolicy(), ...elsewhere });
  const session = "private-session";
  const { event } = await askHook(machine, `${FORCE} # private-command`, { session });
  await askHook(
    machine,
    { tool: "mcp__private-server__read", input: { path: "/private-path" } },
    { session },
  );
  await machine.thymus(["label", event, "--right"]);
  const outcome = await machine.thymus(["outcome", "--first-pass", "--cost", "1.25"]);
  expect(outcome.stdout).toBe(`Recorded a success for claude-code session ${session}.\n`);

  expect((await machine.json(["sync", "--yes"])).json.evidence).toMatchObject({
    sharing: null,
    commit: null,
  });
  await shareCountsIfDue(machine.clone(), Date.now());
  expect((await pushed(machine)).commit).toBeUndefined();
  const local = async () => totalsOf((await loadLocalEvidence(machine.repo, machine.env)).rows).calls;
  expect(await local()).toBe(2);

  machine.write({ ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n" });
  chmodSync(path.join(machine.repo, ".git/hooks/pre-push"), 0o755);
  expect(await machine.thymus(["sync", "--share"])).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("Pushed"),
  });
  const { rows, commit } = await pushed(machine);
  expect(rows).toMatchObject([
    {
      agent: "claude-code",
      controls: [{ ref: "policies/no-force-push" }],
      sessions: 1,
      calls: 2,
      rules: [{ rule: "forced", stops: { right: 1, unlabelled: 0 } }],
      outcomes: [{ tasks: 1, success: true, firstPass: true, costUsd: 1.25 }],
    },
  ]);
  expect(rows[0].tools).toHaveLength(2);
  const everything = machine.git("-C", machine.remote, "log", "--patch", "--format=raw", EVIDENCE_BRANCH);
  expect(everything).toContain('"calls":2');
  expect(everything).not.toMatch(/private|git push|evt-|toolu|\bdev[ @]|example\.com|\/tmp|README/);
  expect([machine.git("status", "--porcelain"), machine.git("branch")]).toEqual(["", "* main"]);

  expect((await machine.json(["sync"])).json.evidence).toMatchObject({ sharing: true, pushed: [], commit });
  logCalls(machine.clone(), 3);
  expect(await local()).toBe(5);
  await shareCountsIfDue(machine.clone(), Date.now());
  expect((await pushedTotals(machine)).calls).toBe(2);
  await shareCountsIfDue(machine.clone(), Date.now() + 7 * 3_600_000);
  expect((await pushedTotals(machine)).calls).toBe(5);

  logCalls(machine.clone(), 1);
  await machine.thymus(["sync", "--no-share"]);
  expect((await pushedTotals(machine)).calls).toBe(5);
  await machine.thymus(["sync", "--share"]);
  expect((await pushedTotals(machine)).calls).toBe(6);
});

it("catches up after months offline, a refusal, a lost log and a deleted branch", async () => {
  const machine = await useMachine();
  const clone = machine.clone();
  logCalls(clone, 4, { time: Date.parse("2030-01-05") });
  renameSync(machine.remote, `${machine.remote}.away`);
  machine.setTime("2030-03-20");
  expect((await machine.thymus(["sync", "--share"])).exit).toBe(2);
  expect(machine.log()).toEqual([]);
  renameSync(`${machine.remote}.away`, machine.remote);

  const refusal = path.join(machine.remote, "hooks/pre-receive");
  machine.write({ [refusal]: "#!/bin/sh\necho Branch creation is restricted\nexit 1\n" });
  chmodSync(refusal, 0o755);
  expect(await machine.thymus(["sync"])).toMatchObject({
    exit: 2,
    stdout: expect.stringContaining("is restricted"),
  });
  expect((await machine.thymus(["doctor"])).stdout).toContain("Counts could not be shared");
  rmSync(refusal);

  logCalls(clone, 2, { time: Date.parse("2030-03-19") });
  await machine.thymus(["sync"]);
  expect(await pushedTotals(machine)).toMatchObject({ calls: 6, sessions: 1 });

  machine.git("-C", machine.remote, "branch", "-D", EVIDENCE_BRANCH);
  await machine.thymus(["sync"]);
  expect((await pushedTotals(machine)).calls).toBe(6);

  rmSync(path.join(clone.folder, "log"), { recursive: true });
  logCalls(clone, 1, { time: Date.parse("2030-03-20") });
  await machine.thymus(["sync"]);
  expect((await pushedTotals(machine)).calls).toBe(7);
});

it("adds up exactly after twenty concurrent runs, some killed midway", async () => {
  const machine = await useMachine();
  const first = machine.clone();
  // Sixteen clones, four of which run twice at once.
  const clones = Array.from({ length: 16 }, (_, index) => {
    const root = path.join(machine.root, `laptop-${index}`);
    machine.git("clone", "--quiet", machine.remote, root);
    const clone = cloneAt(machine.state, { root, gitDir: path.join(root, ".git") });
    cpSync(first.folder, clone.folder, { recursive: true });
    saveEnrolment(clone, { ...loadEnrolment(first), root, gitDir: clone.gitDir });
    logCalls(clone, index + 1);
    return clone;
  });
  // A Git that kills its caller just before or just after one of its steps. A fetch fails until the branch exists.
  const bin = path.join(machine.root, "bin");
  machine.write({
    [path.join(bin, "git")]: `#!/bin/sh
[ "$3" = "$KILL_BEFORE" ] && kill -9 "$PPID" && exit 1
PATH="$REAL_PATH" git "$@"
status=$?
[ "$3" = "$KILL_AFTER" ] && { [ $status = 0 ] || [ "$3" = fetch ]; } && kill -9 "$PPID"
exit $status
`,
  });
  chmodSync(path.join(bin, "git"), 0o755);
  const deaths = [
    { KILL_AFTER: "push" },
    { KILL_AFTER: "push" },
    { KILL_BEFORE: "push" },
    { KILL_AFTER: "commit-tree" },
    { KILL_AFTER: "fetch" },
    { KILL_BEFORE: "hash-object" },
  ];
  const sync = async ({ root }, death) => {
    const env = {
      ...machine.env,
      TMPDIR: machine.root,
      ...(death && { ...death, REAL_PATH: machine.env.PATH, PATH: `${bin}:${machine.env.PATH}` }),
    };
    const child = spawn(machine.cli[0], [machine.cli[1], "sync", "--share"], {
      cwd: root,
      env,
      stdio: "ignore",
    });
    const [exit, signal] = await once(child, "exit");
    return signal ?? exit;
  };

  const ends = await Promise.all(
    [...clones, ...clones.slice(-4)].map((clone, index) => sync(clone, deaths[index])),
  );
  expect(ends).toEqual([...deaths.map(() => "SIGKILL"), ...Array(14).fill(0)]);
  const all = sum(clones.map((_, index) => index + 1));
  expect((await pushedTotals(machine)).calls).toBe(all - (3 + 4 + 5 + 6));

  machine.write({ [path.join(clones[2].gitDir, `refs/remotes/origin/${EVIDENCE_BRANCH}.lock`)]: "" });
  expect(await Promise.all(clones.slice(0, 6).map((clone) => sync(clone)))).toEqual(Array(6).fill(0));
  const { rows, diagnostics } = await pushed(machine);
  expect(diagnostics).toEqual([]);
  expect(rows.map(({ calls }) => calls).sort((a, b) => a - b)).toEqual(clones.map((_, index) => index + 1));
});

it("pushes the last counts of a clone that leaves, but only with consent", async () => {
  const machine = await useMachine();
  logCalls(machine.clone(), 1);
  await machine.thymus(["uninstall"]);
  expect((await pushed(machine)).commit).toBeUndefined();

  await machine.thymus(["install"]);
  logCalls(machine.clone(), 2);
  await machine.thymus(["sync", "--share"]);
  logCalls(machine.clone(), 3);
  expect(await machine.thymus(["uninstall"])).toMatchObject({ exit: 0, stderr: "" });
  expect((await pushedTotals(machine)).calls).toBe(5);
});

it.each(["leaves while offline", "is deleted"])(
  "hands the counts of a clone that %s to the next that shares with its remote",
  async (how) => {
    const machine = await useMachine();
    const elsewhere = path.join(machine.root, "elsewhere.git");
    machine.git("clone", "--quiet", "--bare", machine.remote, elsewhere);
    const remotes = { leaving: machine.remote, stranger: elsewhere };
    for (const [name, remote] of Object.entries(remotes)) {
      machine.git("clone", "--quiet", remote, `../${name}`);
      await machine.thymus(["install"], { cwd: `../${name}` });
    }
    const leaving = findClone(machine.env, path.join(machine.root, "leaving"));
    logCalls(leaving, 2);
    await machine.thymus(["sync", "--share"], { cwd: leaving.root });
    logCalls(leaving, 3);
    if (how === "is deleted") {
      rmSync(leaving.root, { recursive: true });
      machine.setTime(new Date(Date.now() + 100 * DAY_MS).toISOString());
    } else {
      renameSync(machine.remote, `${machine.remote}.away`);
      expect((await machine.thymus(["uninstall"], { cwd: leaving.root })).exit).toBe(0);
      renameSync(`${machine.remote}.away`, machine.remote);
    }

    await machine.thymus(["sync", "--share"], { cwd: "../stranger" });
    expect(existsSync(leaving.folder)).toBe(false);
    expect((await loadEvidence(openRepository(elsewhere))).rows).toEqual([]);
    logCalls(machine.clone(), 1);
    for (let again = 0; again < 2; again++) {
      await machine.thymus(["sync", "--share"]);
      expect((await pushedTotals(machine)).calls).toBe(6);
    }
  },
);

/** Does something while the remote cannot be reached. */
async function offline(machine, act) {
  renameSync(machine.remote, `${machine.remote}.away`);
  await act();
  renameSync(`${machine.remote}.away`, machine.remote);
}

it("forgets the counts that a clone left behind once the person stops sharing with its remote", async () => {
  const machine = await useMachine();
  await machine.thymus(["sync", "--share"]);
  logCalls(machine.clone(), 2);
  await offline(machine, () => machine.thymus(["uninstall"]));
  await machine.thymus(["install"]);
  await machine.thymus(["sync", "--no-share"]);

  machine.git("clone", "--quiet", machine.remote, "../other");
  await machine.thymus(["install"], { cwd: "../other" });
  await machine.thymus(["sync", "--share"], { cwd: "../other" });
  expect((await pushed(machine)).rows).toEqual([]);
});

it("counts nothing twice when an uninstall is cut short and the clone stays", async () => {
  const machine = await useMachine();
  machine.git("clone", "--quiet", machine.remote, "../other");
  await machine.thymus(["install"], { cwd: "../other" });
  logCalls(machine.clone(), 1);
  await machine.thymus(["sync", "--share"]);
  logCalls(machine.clone(), 2);
  await offline(machine, () => shareLast([machine.clone()], Date.now()));

  await machine.thymus(["sync", "--share"], { cwd: "../other" });
  logCalls(machine.clone(), 4);
  await machine.thymus(["sync"]);
  expect((await pushedTotals(machine)).calls).toBe(7);
});

it("keeps the counts of a copied machine that leaves while offline, after another copy has pushed", async () => {
  const machine = await useMachine();
  const clone = machine.clone();
  logCalls(clone, 1);
  await machine.thymus(["sync", "--share"]);
  cpSync(clone.folder, `${clone.state}.image`, { recursive: true });
  logCalls(clone, 2);
  await machine.thymus(["sync"]);

  rmSync(clone.folder, { recursive: true });
  renameSync(`${clone.state}.image`, clone.folder);
  logCalls(clone, 4);
  await offline(machine, () => machine.thymus(["uninstall"]));
  await machine.thymus(["install"]);
  await machine.thymus(["sync", "--share"]);
  expect((await pushedTotals(machine)).calls).toBe(7);
});

it("says that a leaving clone's folder is gone, and does not blame its remote", async () => {
  const machine = await useMachine();
  machine.git("clone", "--quiet", machine.remote, "../other");
  await machine.thymus(["install"], { cwd: "../other" });
  await machine.thymus(["sync", "--share"], { cwd: "../other" });
  rmSync(path.join(machine.root, "other"), { recursive: true });
  expect((await machine.thymus(["uninstall", "--all"])).stderr).toContain("no longer there");
});

it.each([
  ["on the same day", 1],
  ["in a later month, when the image's log is sealed", 45 * DAY_MS],
])("counts each call once from machines made from one image, %s", async (_when, later) => {
  const machine = await useMachine();
  const clone = machine.clone();
  let now = Date.parse("2030-01-05T12:00Z");
  const work = async (calls, session) => {
    logCalls(clone, calls, { time: (now += 1_000), session });
    sealOldDays(clone, now);
    await shareCounts(clone, now);
  };
  const on = async (name, calls) => {
    renameSync(`${clone.folder}.${name}`, clone.folder);
    await work(calls, name);
    renameSync(clone.folder, `${clone.folder}.${name}`);
  };
  await recordConsent(clone, true, now);
  await work(1, "image");
  for (const name of ["a", "b", "c"]) cpSync(clone.folder, `${clone.folder}.${name}`, { recursive: true });
  rmSync(clone.folder, { recursive: true });

  now += later;
  for (let round = 1; round <= 2; round++) {
    await on("a", 2);
    await on("b", 4);
    await on("c", 8);
    expect(await pushedTotals(machine)).toMatchObject({ calls: 1 + 14 * round, sessions: 4 });
  }
  expect(new Set((await pushed(machine)).rows.map(({ writer }) => writer)).size).toBe(3);
});

it("keeps its name, and mends its file, when the branch is set back or the file is damaged", async () => {
  const machine = await useMachine();
  const clone = machine.clone();
  const time = Date.now();
  const share = (calls) => (logCalls(clone, calls, { time }), shareCounts(clone, time));
  await recordConsent(clone, true, time);
  const [file] = await share(1);
  await share(2);
  const branch = { root: machine.remote, ref: `refs/heads/${EVIDENCE_BRANCH}` };
  machine.git("-C", machine.remote, "update-ref", branch.ref, `${branch.ref}~`);
  await recordConsent(clone, true, time);
  expect(await share(4)).toEqual([file]);
  await extendEvidence(branch, "Damage", () => new Map([[file, "{"]]));
  expect(await share(8)).toEqual([file]);
  expect((await pushedTotals(machine)).calls).toBe(15);
});

it("gates a promotion by the pushed counts, and reports a malformed file", async () => {
  const canary = { min_sessions: 1, min_days: 1, max_false_block_rate: 0.2 };
  const machine = await useMachine({ [POLICY]: aCanary(), [CONFIG]: aConfig({ canary }) });
  machine.git("switch", "--quiet", "--create", "promotion");
  machine.commit("Promote", textsOf({ [POLICY]: aPolicy() }));
  const check = async () =>
    (await machine.json(["gate", "--base", "main"])).json.children.find(({ id }) => id === "canary");
  logCalls(machine.clone(), 16);
  expect((await check()).status).toBe("inconclusive");

  const branch = { root: machine.remote, ref: `refs/heads/${EVIDENCE_BRANCH}` };
  await extendEvidence(branch, "Damage", () => new Map([["counts/2026-07/ffffffffffffffff.json", "{"]]));
  const synced = await machine.thymus(["sync", "--share"]);
  expect(synced).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("ffffffffffffffff.json is skipped"),
  });
  expect(await check()).toMatchObject({ status: "pass", warning: true });
});

it("takes outcomes from traces once each, and refuses what it cannot use", async () => {
  const machine = await useMachine();
  const run = (reward, content) => ({
    reward,
    traj: [
      { role: "user", content },
      { role: "assistant", content: "Done." },
    ],
  });
  machine.write({ "runs/all.json": JSON.stringify([run(1, "one"), run(1, "two"), run(0, "three")]) });
  for (let again = 0; again < 2; again++) {
    expect((await machine.thymus(["outcome", "--from", "runs"])).stdout).toBe("Recorded 3 outcomes.\n");
  }
  expect(totalsOf((await loadLocalEvidence(machine.repo, machine.env)).rows).outcomes).toMatchObject([
    { tasks: 2, success: true },
    { tasks: 1, success: false },
  ]);

  for (const [args, said] of [
    [[], "How did the task end?"],
    [["nobody", "--success"], 'no call by the session "nobody"'],
    [["--failure-mode", "rm -rf build"], "up to four plain words"],
  ]) {
    expect(await machine.thymus(["outcome", ...args])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining(said),
    });
  }
});
