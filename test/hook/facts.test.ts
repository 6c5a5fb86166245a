/** Facts from a real repository, through the installed hook and into an incident. */
import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseHookEvent } from "../../app/agents/dialects.ts";
import { discardsOf, EVERYTHING } from "../../app/core/effects/discards.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { judgeAt } from "../../app/core/replay/trace.ts";
import { answerEvent } from "../../app/flows/hook/answer-event.ts";
import { loadSource } from "../../app/flows/proposals/capture-source.ts";
import { redactForRepository } from "../../app/flows/replay/redact.ts";
import { isFlagged } from "../../app/machine/log.ts";
import { placeIn, probeCall } from "../../app/machine/place.ts";
import { loadTraces } from "../../app/machine/trace-files.ts";
import { setWithRules } from "../support/policies.ts";
import { aRule, policyFile, useMachine } from "./machine.ts";

const RULES = [
  aRule({ id: "commit", match: { run: "git commit", branch: "$DEFAULT" } }),
  aRule({ id: "push", match: { pushes: "$DEFAULT" } }),
  aRule({ id: "merged", match: { modify: "db/**", tracked: true } }),
  aRule({ id: "new", match: { write: "docs/**", exists: false } }),
];

test("the hook gathers what a rule needs, and an incident replays without the disk", async () => {
  const machine = await useMachine({
    ...policyFile("facts", { rules: RULES }),
    "db/1.sql": "",
    "docs/a.md": "",
  });
  let calls = 0;
  const stops = (command: string, env = machine.env) => {
    const wiring = { agent: "claude-code", moment: "before-tool", level: "user" } as const;
    const payload = {
      session_id: "s",
      tool_use_id: `call-${++calls}`,
      cwd: machine.repo,
      tool_name: "Bash",
      tool_input: { command },
    };
    const host = {
      state: machine.state,
      env,
      cwd: machine.repo,
      engines: ENGINES,
      now: Date.now(),
      refreshInBackground() {},
    };
    return answerEvent(parseHookEvent(JSON.stringify(payload), wiring), wiring, host).stop !== undefined;
  };
  expect(["git commit", "git push", "rm db/1.sql", "touch docs/b.md"].filter((each) => !stops(each))).toEqual(
    [],
  );
  const [first] = machine.log().filter(isFlagged);

  const explained = await machine.thymus(["explain", "git commit"]);
  expect(explained.stdout).toContain(`branch (${machine.repo}): "main"`);

  // A commit of the clone's own is not merged, wherever its refs point.
  machine.git("switch", "--quiet", "-c", "topic");
  machine.commit("Add", { "db/2.sql": "" });
  machine.git("update-ref", "refs/remotes/origin/main", "HEAD");
  expect(["git commit", "git push", "rm db/2.sql", "touch docs/a.md"].filter((each) => stops(each))).toEqual(
    [],
  );

  machine.git("config", "push.default", "upstream");
  machine.git("config", "branch.topic.merge", "refs/heads/main");
  expect(stops("git push")).toBe(true);

  machine.write({ "bin/git": `#!/bin/sh\ntouch "${machine.repo}/started"\n` });
  chmodSync(path.join(machine.repo, "bin/git"), 0o755);
  const watched = { ...machine.env, PATH: `${machine.repo}/bin:${machine.env.PATH}` };
  const startsGit = (command: string) => (
    stops(command, watched),
    existsSync(path.join(machine.repo, "started"))
  );
  expect(["git status && npm test > out", "touch docs/a.md", "git commit"].map(startsGit)).toEqual([
    false,
    false,
    true,
  ]);

  const set = setWithRules(...RULES);
  const { trace } = loadSource(
    { cwd: machine.repo, root: machine.repo, env: machine.env },
    first?.id,
    undefined,
  );
  machine.write({
    "trace.json": (await redactForRepository(trace, { set, env: machine.env, focus: 1 })).text,
  });
  const [stored] = loadTraces(path.join(machine.repo, "trace.json"), machine.env).traces;
  expect(judgeAt(set, stored!, 1)).toMatchObject({ decision: "deny", lacks: [] });

  // The transcript alone does not say which branch that call was on.
  const content = [{ type: "tool_use", id: "call-1", name: "Bash", input: { command: "git commit" } }];
  machine.write({
    "session.jsonl": JSON.stringify({
      type: "assistant",
      sessionId: "s",
      cwd: machine.repo,
      message: { content },
    }),
  });
  const fromFile = loadSource(
    { cwd: machine.repo, root: machine.repo, env: machine.env },
    "session.jsonl",
    undefined,
  );
  expect(judgeAt(set, fromFile.trace, 1).decision).toBe("deny");
});

test("the hook reads the index and a message's file, and sees an edit overtake the tests", async () => {
  const requires = { match: { run: "make test" }, succeeded: true, since: { modify: "src/**" } };
  const rules = [
    aRule({ id: "data", match: { commits: "**/*.db" } }),
    aRule({ id: "wip", match: { text: "\\Awip" } }),
    aRule({ id: "header", match: { write: "src/**" }, except: { becomes: "\\A// Header" } }),
    aRule({ id: "tests", match: { run: "git push" }, requires }),
  ];
  const machine = await useMachine({ ...policyFile("facts", { rules }), "src/a.ts": "// Header\n" });
  machine.write({ "data/a.db": "", "notes.txt": "wip: a\n" });
  const send = (moment, command: string, id = command) => {
    const wiring = { agent: "claude-code", moment, level: "user" } as const;
    const call = {
      tool_use_id: id,
      tool_name: "Bash",
      tool_input: { command },
      tool_response: { stdout: "" },
    };
    const payload = JSON.stringify({ session_id: "s", cwd: machine.repo, ...call });
    const { state, env, repo: cwd } = machine;
    const host = { state, env, cwd, engines: ENGINES, now: Date.now(), refreshInBackground() {} };
    return answerEvent(parseHookEvent(payload, wiring), wiring, host).stop?.reason;
  };
  expect(send("before-tool", "git add -A && git commit -m a")).toMatch(
    /rule data.*it would commit data\/a.db/,
  );
  expect(send("before-tool", "git add notes.txt && git commit -m a")).toBeUndefined();
  expect(send("before-tool", "git commit -F notes.txt")).toMatch(/rule wip/);
  expect(send("before-tool", "echo a >> src/b.ts")).toMatch(/rule header/);

  expect(send("before-tool", "make test")).toBeUndefined();
  expect(send("before-tool", "echo a >> src/a.ts")).toBeUndefined();
  send("after-tool", "echo a >> src/a.ts");
  send("after-tool", "make test");
  expect(send("before-tool", "git push")).toMatch(/changed while it ran/);
  send("before-tool", "make test", "again");
  send("after-tool", "make test", "again");
  expect(send("before-tool", "git push")).toBeUndefined();
});

test.each(["loose", "packed"])("a name is a branch if any remote has it, in a %s ref", async (kept) => {
  const machine = await useMachine({ "notes.md": "" });
  machine.git("update-ref", "refs/remotes/fork/next.js", "HEAD");
  machine.git("update-ref", "refs/remotes/fork/old/notes.md", "HEAD");
  if (kept === "packed") machine.git("pack-refs", "--all");
  const discardedBy = (command: string) => {
    const place = placeIn(machine.clone(), machine.repo, machine.env, true);
    const { effects } = probeCall({ tool: "Bash", input: { command } }, place, {});
    return effects.flatMap(discardsOf).flatMap((discard) => discard.pathspecs ?? []);
  };
  expect(discardedBy("git checkout -f next.js")).toEqual([EVERYTHING]);
  expect(discardedBy("git checkout -f notes.md")).toEqual(["notes.md"]);
});
