/** The launcher skips the run after a call only where nothing waits on it. That run is always the installed one. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseHookEvent } from "../../app/agents/dialects.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { answerEvent } from "../../app/flows/hook/answer-event.ts";
import { openHookRun } from "../../app/flows/hook/hook-run.ts";
import { settleWaiver } from "../../app/flows/hook/waive-after-tool.ts";
import { refreshPolicy } from "../../app/flows/enforcement/refresh-policy.ts";
import { loadSession, sessionsFolder, updateSession } from "../../app/machine/session.ts";
import { lastWaived } from "../../app/machine/waiver.ts";
import { lastSeen } from "../../app/machine/work/turns.ts";
import { useClone } from "../machine/work/agent.ts";
import { aSkill } from "../support/skills.ts";
import { aRule, policyFile } from "./machine.ts";

const EVENTS = { prompt: "UserPromptSubmit", "before-tool": "PreToolUse", "after-tool": "PostToolUse" };
const DEPLOY = policyFile("deploy", {
  rules: [
    aRule({ decision: "ask", match: { run: "deploy" }, remember: "session" }),
    aRule({ id: "warn", decision: "warn", match: { run: "risky" }, message: "Take care." }),
  ],
});
const TESTED = policyFile("tested", {
  rules: [aRule({ match: { run: "release" }, requires: { match: { run: "npm test" }, succeeded: true } })],
});

async function useLauncher(files: object = {}) {
  const machine = await useClone({ ...DEPLOY, ...files });
  const spy = `${machine.root}/spy.cjs`;
  machine.write({ [spy]: 'require("fs").writeSync(2, "Node started");' });

  function session(id: string, { agent = "claude-code", cwd = machine.repo } = {}) {
    const payloadOf = (moment: string, command: string | object, more = {}) =>
      JSON.stringify({
        session_id: id,
        transcript_path: `${machine.home}/é "quoted" \\ *.jsonl`,
        cwd,
        permission_mode: "default",
        hook_event_name: EVENTS[moment],
        ...(typeof command === "string" ? { tool_name: "Bash", tool_input: { command } } : command),
        tool_use_id: `id of ${JSON.stringify(command)}`,
        ...more,
      });
    const open = (moment: string, command: string | object, { level = "user", minutes = 0 } = {}) => {
      const [payload, wiring] = [payloadOf(moment, command), { agent, moment, level }];
      const host = {
        state: machine.state,
        env: machine.env,
        cwd,
        engines: ENGINES,
        now: Date.now() + minutes * 60_000,
        payload,
        refreshInBackground() {},
      };
      return [parseHookEvent(payload, wiring), wiring, host] as const;
    };
    return {
      open,
      prompt: () => answerEvent(...open("prompt", { prompt: "Go on." })),
      before: (command: string | object, options = {}) =>
        answerEvent(...open("before-tool", command, options)).stop?.decision ?? "pass",
      async after(command: string | object, { more = {}, words = [] } = {}) {
        const input = payloadOf("after-tool", command, { tool_response: { stdout: "" }, ...more });
        const launcher = [`${machine.state}/hook/thymus-hook`, agent, "after-tool", ...words];
        const ran = await machine.run(launcher, { input, env: { NODE_OPTIONS: `--require ${spy}` } });
        expect(ran).toMatchObject({ exit: 0, stderr: expect.stringMatching(/^(Node started)?$/) });
        return ran.stderr ? `ran${ran.stdout}` : `skipped${ran.stdout}`;
      },
    };
  }
  return Object.assign(machine, { session });
}

test("an ordinary call's end starts no Node, and any doubt does", async () => {
  const machine = await useLauncher();
  const one = machine.session("one");
  expect(await one.after("ls")).toBe("ran");
  one.before("ls");
  expect(await one.after("ls")).toBe("skipped");
  expect(await one.after("ls", { more: { tool_response: "é\n".repeat(500_000) } })).toBe("skipped");

  const doubts = {
    "another session": () => machine.session("two").after("ls"),
    "an id that is a path": () => machine.session("../sessions/one").after("ls"),
    "another folder": () => machine.session("one", { cwd: `${machine.repo}/src` }).after("ls"),
    "another wiring": () => one.after("ls", { words: ["project"] }),
    "a waiver cut short": () => {
      const file = `${machine.state}/sessions/one.waiver`;
      writeFileSync(file, readFileSync(file).subarray(0, -1));
      return one.after("ls");
    },
    "no mark": () => {
      rmSync(`${machine.clone().folder}/turns`, { recursive: true });
      return one.after("ls");
    },
    "a policy merged during the call": async () => {
      machine.merge(TESTED);
      await refreshPolicy(machine.clone(), "background", Date.now());
      return one.after("npm test");
    },
  };
  for (const [doubt, after] of Object.entries(doubts)) {
    one.before("ls");
    expect([await one.after("ls"), await after()], doubt).toEqual(["skipped", "ran"]);
  }

  expect(one.before("release")).toBe("pass");
  const late = machine.session("late");
  expect([late.before("release"), late.before("npm test")]).toEqual(["deny", "pass"]);
  expect([await late.after("npm test"), late.before("release")]).toEqual(["ran", "pass"]);
});

test("a yes is learned, whatever parallel calls and sessions do meanwhile", async () => {
  const machine = await useLauncher();
  const [one, two] = [machine.session("one"), machine.session("two")];
  one.before("ls");
  const [event, wiring, host] = one.open("before-tool", "pwd");
  const overtaken = openHookRun(event, host, machine.clone(), loadSession(machine.state, "one"), "one");
  expect(one.before("deploy")).toBe("ask");
  settleWaiver(overtaken, wiring, true);
  expect(lastWaived(sessionsFolder(machine.state), "one")).toBe(0);

  expect([one.before("ls"), two.before("ls")]).toEqual(["pass", "pass"]);
  expect([await two.after("ls"), await one.after("deploy")]).toEqual(["skipped", "ran"]);
  expect([one.before("deploy"), await one.after("deploy")]).toEqual(["pass", "skipped"]);
  expect(two.before("deploy")).toBe("ask");
});

test("what a skipped call made is its session's, and what a person does afterwards is not", async () => {
  const machine = await useLauncher();
  const [one, two] = [machine.session("one"), machine.session("two")];
  const run = async (command: string) => {
    one.before(command);
    machine.sh(`sleep 0.02; ${command}; sleep 0.02`);
    return one.after(command);
  };
  two.before("ls");
  const twoSeen = lastSeen(machine.clone(), "two", [machine.repo]);
  one.prompt();
  const work = "git switch -qc mine && echo 1 >> src/a.ts && git commit -qam Mine && git switch -q main";
  expect(await run(`${work} && echo 2 >> src/a.ts && git stash -q && echo 3 >> src/a.ts`)).toBe("skipped");
  expect(lastSeen(machine.clone(), "two", [machine.repo])).toBe(twoSeen);
  // The turn is interrupted, so no finish marks its end.
  machine.sh("sleep 0.02; echo theirs >> src/b.ts");
  one.prompt();
  const discards = ["git restore src/a.ts", "git stash drop", "git branch -D mine"];
  expect(discards.map((command) => one.before(command))).toEqual(["pass", "pass", "pass"]);

  // Once a person's changes are gone, the note is taken again.
  expect(await run("git restore src/b.ts")).toBe("ran");
  expect(await run("echo 4 >> src/b.ts")).toBe("skipped");
  expect(one.before("git restore src/b.ts")).toBe("pass");

  // Another session's call that ends during this turn may have made anything.
  expect([await two.after("ls"), one.before("git restore src/a.ts")]).toEqual(["skipped", "ask"]);
});

test("skills, warnings and a second wiring lose nothing by a skipped run", async () => {
  const machine = await useLauncher(aSkill({ rollout: { stage: "enforced" } }));
  const one = machine.session("one");
  const load = { tool_name: "Skill", tool_input: { skill: "migrate" } };
  expect([one.before(load), await one.after(load)]).toEqual(["pass", "skipped"]);
  expect(one.before("curl https://elsewhere.example")).toBe("deny");

  const gemini = machine.session("gemini", { agent: "gemini-cli" });
  const shell = (command: string) => ({ tool_name: "run_shell_command", tool_input: { command } });
  gemini.prompt();
  gemini.before(shell("risky"));
  expect(await gemini.after(shell("risky"))).toContain("Take care.");
  gemini.before(shell("ls"));
  expect(await gemini.after(shell("ls"))).toBe("skipped");

  const cursor = machine.session("cursor", { agent: "cursor" });
  cursor.before("ls");
  expect(await cursor.after("ls")).toMatch(/^ran\{/);

  // A call of half an hour ends: the user's wiring has just fired, so the project's still stands down.
  const long = machine.session("long");
  long.before("make", { minutes: -30 });
  expect(await long.after("make")).toBe("skipped");
  expect(long.before("forbidden", { level: "project" })).toBe("pass");
  expect(long.before("forbidden", { level: "project", minutes: 11 })).toBe("deny");
  updateSession(machine.state, "gemini", (stored) => stored!);
  expect(lastWaived(sessionsFolder(machine.state), "gemini")).toBe(0);
});
