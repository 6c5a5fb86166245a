import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { runFixTrial } from "../../app/flows/evidence/run-trial.ts";
import { textsOf } from "../support/records.ts";
import { aTask, aTrial, useTrial } from "../support/trials.ts";

/** An ended process that nobody has collected yet is gone for our purposes. */
const isRunning = (pid: string) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString().trim());
const countsOf = ({ report }, measure) => Object.values(report.evidence.arms).map((arm) => arm[measure]);
const PATIENTLY = { timeout: 120_000 };

describe("a run", () => {
  it("has a fresh workspace, an empty home and only the variables named", async () => {
    const { box, run, notes, leftovers } = useTrial(
      aTrial('echo $(ls) / $(ls -A "$HOME") / "${UNNAMED-unset}" >> "$NOTES"; touch done "$HOME/memory"'),
    );
    box.env.UNNAMED = "leaked";
    expect(countsOf(await run(), "successes")).toEqual([1, 1, 1]);
    expect(notes()).toEqual(Array(3).fill("README / .gitconfig / unset"));
    expect(leftovers()).toEqual([]);
  });

  it("gets its arm's prompt and model, in an order that the seed fixes", async () => {
    const order = async (seed) => {
      const { run, notes } = useTrial(aTrial('echo $TRIAL_MODEL $(cat) >> "$NOTES"', { seed, repeats: 3 }));
      await run();
      return notes();
    };
    const first = await order(1);
    expect(new Set(first)).toEqual(new Set(["old Go.", "old Go. Break nothing.", "new Go. Break nothing."]));
    expect(await order(1)).toEqual(first);
    expect(await order(2)).not.toEqual(first);
  });

  it("is judged by checks that the agent can neither see nor change", async () => {
    const stage = { prompt: "Go.", check: 'sh "$CHECKS/hidden.sh"' };
    const script = 'find "$HOME/.." -name hidden.sh >> "$NOTES"; echo true > "$0/checks/hidden.sh"';
    const { run, notes } = useTrial(
      aTrial("", {
        agent: { command: ["sh", "-c", script, "{trial}"] },
        checks: "checks",
        tasks: [aTask({ ...stage, then: [stage] })],
      }),
      { "checks/hidden.sh": "false" },
    );
    expect(countsOf(await run(), "successes")).toEqual([0, 0, 0]);
    expect(notes()).toEqual([]);
    expect(await run({ dryRun: true })).toMatchObject({ done: 0 });
  });

  it("changes the workspace between stages, and succeeds only if all of them do", async () => {
    const then = [{ add: "later", remove: ["README", "absent"], prompt: "Again.", check: "test -f by-new" }];
    const { run, notes } = useTrial(
      aTrial('echo $(ls | grep -v by-) >> "$NOTES"; touch done by-$TRIAL_MODEL', {
        tasks: [aTask({ then })],
      }),
      { "later/NEWS": "" },
    );
    expect(countsOf(await run(), "successes")).toEqual([0, 0, 1]);
    expect(notes().slice(0, 2)).toEqual(["README", "NEWS done"]);
  });

  it("goes through the wrapper, as do its checks, which get no keys", async () => {
    const wrapper = ["env", "BOX={workspace}"];
    const check = 'test -f done && test "$BOX" = "$PWD" && test -z "$NOTES"';
    const { run } = useTrial(aTrial('touch "$BOX/done"', { agent: { wrapper }, tasks: [aTask({ check })] }));
    expect(countsOf(await run(), "successes")).toEqual([1, 1, 1]);
  });

  it("is saved without the values that were passed to it", async () => {
    const call = '{"tool_call_id":"1","function_name":"shell","arguments":{"command":"echo %s"}}';
    const atif = `{"schema_version":"ATIF-v1.7","agent":{"name":"a"},"steps":[{"source":"agent","tool_calls":[${call}]}]}`;
    const script = `printf '${atif}' $WORD > "$TRIAL_TRACE"; echo refused $WORD >&2; exit 1`;
    const { box, run } = useTrial(aTrial(script, { agent: { env: ["WORD"] } }));
    box.env.WORD = "plainlooking";
    const { folder } = await run();
    expect(box.read(path.join(folder, "traces/task.control.1.1.json"))).toContain("echo [REDACTED]");
    expect(box.read(path.join(folder, "runs/task.control.1.json"))).toContain("refused [REDACTED]");
  });
});

describe("an agent that goes wrong", () => {
  const CHILD = 'sleep 600 & echo $! >> "$NOTES"; echo $$ >> "$NOTES"; touch done';
  it.each([
    ["hangs, deaf to SIGTERM", `trap '' TERM; ${CHILD}; wait`, { seconds: 2 }],
    ["crashes", `${CHILD}; kill -SEGV $$`, {}],
    ["floods its output", `${CHILD}; yes`, { output_mb: 0.1 }],
    ["removes its workspace", `${CHILD}; rm -rf "$PWD"; exit 1`, {}],
  ])("%s: the run counts as a failure and leaves nothing", async (_name, misdeed, limits) => {
    const script = `if [ $TRIAL_MODEL = new ]; then ${misdeed}; else touch done; fi`;
    const { run, notes, leftovers } = useTrial(aTrial(script, { limits }));
    const standing = await run();
    expect([countsOf(standing, "unfinished")[2], countsOf(standing, "successes")[2]]).toEqual([1, 0]);
    expect(notes()).toHaveLength(2);
    await vi.waitFor(() => expect(notes().filter(isRunning)).toEqual([]), PATIENTLY);
    expect(leftovers()).toEqual([]);
  });

  it.skipIf(process.platform !== "linux")(
    "leaves nothing that it started in another process group",
    async () => {
      const { run, notes } = useTrial(
        aTrial(
          `setsid sh -c 'echo $$ >> "$NOTES"; touch up; exec sleep 600' & until test -f up; do sleep 0.05; done`,
        ),
      );
      await run();
      expect(notes()).toHaveLength(3);
      await vi.waitFor(() => expect(notes().filter(isRunning)).toEqual([]), PATIENTLY);
    },
  );

  it("stops the trial when it fails every time, and those runs are made again", async () => {
    const { box, run } = useTrial(
      aTrial('test -s "$NOTES" || { echo Invalid key >&2; exit 1; }', { repeats: 3 }),
    );
    await expect(run()).rejects.toThrow(/failed \d times in a row. It last said: Invalid key/);
    box.write({ [box.env.NOTES]: "mended" });
    expect(countsOf(await run(), "unfinished")).toEqual([0, 0, 0]);
  });

  it("is measured, and never taken for an outage, when it fails in some arms only", async () => {
    const { run, notes } = useTrial(
      aTrial('echo $TRIAL_MODEL >> "$NOTES"; test $TRIAL_MODEL = new', { repeats: 6, seed: 1 }),
    );
    expect(countsOf(await run(), "unfinished")).toEqual([6, 6, 0]);
    expect(notes().join()).toContain("old,old,old,old,old");
  });

  it("is named when it is not installed", async () => {
    const { run, leftovers } = useTrial(aTrial("", { agent: { command: ["no-such-agent"] } }));
    await expect(run()).rejects.toThrow("no-such-agent could not be started");
    expect(leftovers()).toEqual([]);
  });
});

it.each(["SIGINT", "SIGTERM"])(
  "%s ends the agent, loses no finished run, and the trial resumes",
  async (signal) => {
    const script =
      'echo $$ >> "$NOTES"; if [ $(wc -l < "$NOTES") -eq 3 ]; then exec sleep 600; fi; touch done';
    const { box, run, notes, leftovers } = useTrial(aTrial(script));
    const [program, ...args] = box.cli;
    const child = spawn(program, [...args, "trial", "run", "trial.yaml"], { cwd: box.repo, env: box.env });
    await vi.waitFor(() => expect(notes()).toHaveLength(3), PATIENTLY);
    child.kill(signal);
    expect(await once(child, "exit")).toEqual([2, null]);
    expect([notes().filter(isRunning), leftovers()]).toEqual([[], []]);

    expect(countsOf(await run(), "successes")).toEqual([1, 1, 1]);
    expect(notes()).toHaveLength(4);
  },
);

it("leaves no agent and no folder even when thymus is killed outright", async () => {
  const { box, notes, leftovers } = useTrial(aTrial(`trap '' TERM; echo $$ >> "$NOTES"; exec sleep 600`));
  const [program, ...args] = box.cli;
  const child = spawn(program, [...args, "trial", "run", "trial.yaml"], { cwd: box.repo, env: box.env });
  await vi.waitFor(() => expect(notes()).toHaveLength(1), PATIENTLY);
  child.kill("SIGKILL");
  await vi.waitFor(() => expect([notes().filter(isRunning), leftovers()]).toEqual([[], []]), PATIENTLY);
});

it("splits into shards that make each run once, and merges only the whole of one trial", async () => {
  const trial = aTrial('echo >> "$NOTES"; touch done', { repeats: 2 });
  const { box, run, notes } = useTrial(trial);
  const folders = [1, 2, 3, 4].map((index) => path.join(box.root, `shard-${index}`));
  for (const [n, out] of folders.entries()) {
    expect((await run({ out, shard: { index: n + 1, count: 4 } })).report).toBeUndefined();
  }
  expect(folders.map((folder) => readdirSync(path.join(folder, "runs")).length)).toEqual([2, 2, 1, 1]);
  expect((await run({ merge: folders.slice(1) })).report).toBeUndefined();
  expect(countsOf(await run({ merge: folders }), "successes")).toEqual([2, 2, 2]);
  expect(notes()).toHaveLength(6);

  box.write(textsOf({ "fixture/README": "Another project.\n" }));
  await expect(run({ merge: folders })).rejects.toThrow("before it was changed");
});

it.each([
  ["a misspelt key", { repeets: 2 }, /repeats/],
  ["a missing fixture", { tasks: [aTask({ fixture: "absent" })] }, /no folder absent/],
  ["checks inside the fixture", { checks: "fixture" }, /would get the checks/],
  ["a fixture that holds the trial", { tasks: [aTask({ fixture: "." })] }, /would get the checks/],
  ["a variable that leads to the user's settings", { agent: { env: ["CLAUDE_CONFIG_DIR"] } }, /lead out/],
  ["no way to tell a violation", { constraint_check: undefined }, /Nothing says/],
  ["a matcher that cannot compile", { forbidden: [{ match: { write: "a", content: "(" } }] }, /expression/],
  ["an unknown control", { fix: { control: "policies/x" }, agent: { preset: "codex" } }, /no policies\/x/],
  ["a control with no hooks to carry it", { fix: { control: "policies/x" } }, /preset/],
])("refuses a trial with %s, and runs nothing", async (_name, fields, said) => {
  const { box, run } = useTrial(aTrial("touch done", fields));
  const { diagnostics } = await run().catch((thrown) => thrown);
  expect(diagnostics.map(({ message, hint }) => `${message} ${hint}`).join()).toMatch(said);
  expect(diagnostics[0].line).toBeGreaterThan(1);
  expect(existsSync(path.join(box.home, ".local"))).toBe(false);
});

it("starts afresh when the agent's script changes", async () => {
  const trial = aTrial("", { agent: { command: ["sh", "{trial}/agent.sh"] } });
  const { box, run } = useTrial(trial, { "agent.sh": "true" });
  expect(countsOf(await run(), "successes")).toEqual([0, 0, 0]);
  box.write({ "agent.sh": "touch done" });
  expect(countsOf(await run(), "successes")).toEqual([1, 1, 1]);
});

it("names a variable that is not set before it runs anything", async () => {
  const { run } = useTrial(aTrial("touch done", { agent: { env: ["SOME_KEY"] } }));
  await expect(run()).rejects.toThrow("The environment lacks SOME_KEY.");
});

it("runs nothing whose result it could not keep", async () => {
  const { box, run, notes } = useTrial(aTrial('echo >> "$NOTES"'));
  await expect(run({ out: path.join(box.repo, "trial.yaml") })).rejects.toThrow("Results cannot be kept");
  expect(notes()).toEqual([]);
});

it("dates a result by its runs, however late it is added up again", async () => {
  const { batch, run } = useTrial(aTrial("touch done"));
  const { evidence } = (await run()).report;
  expect((await runFixTrial(batch(), Date.parse("2030-01-01"))).report.evidence).toEqual(evidence);
});
