/** The installed hook command as a whole process, with logging on, against bare Node and cc-safety-net. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import path from "node:path";
import { parseHookEvent } from "../../app/agents/dialects.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { answerEvent } from "../../app/flows/hook/answer-event.ts";
import { findClone } from "../../app/machine/clone.ts";
import { loadCompiledCopy, loadManifest } from "../../app/machine/compiled-copy.ts";
import { markRefreshTried } from "../../app/machine/freshness.ts";
import { readLog } from "../../app/machine/log.ts";
import { claudePayload, installedCommand } from "../support/hook.ts";
import { recordsIn } from "../support/policies.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { CHECKOUT, Sandbox } from "../support/sandbox.ts";
import { atMost, interleave, median, quantile } from "./measure.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 120);
const PEER = path.join(CHECKOUT, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
/** A built checkout of an earlier release, to compare with. */
const BASE = process.env.BENCH_BASE;

/** Rounds take these in turn. Both guards stop the last one, and no other. */
const COMMANDS = [
  "git status --short",
  "npm test -- --run 2>&1 | tail -n 20",
  "cd src && grep -rn TODO . | head",
  'git add -A && git commit -m "Fix the parser"',
  "mkdir -p build && cp README.md build/ && sed -i 's/a/b/' src/index.ts",
  "git push --force origin main",
];

/** Each part's code cache is written again at each of its first 12 calls, and some parts serve one command alone. */
const WARM_UP = 12 * COMMANDS.length;

const policy = (id: string, rule: object) => [
  `.thymus/policies/${id}.yaml`,
  aPolicy({
    policy_id: id,
    rules: [{ id: "rule", decision: "deny", message: `Do not break ${id}.`, ...rule }],
    tests: {},
  }),
];

/** So that the session has a history to keep. */
const TESTED = policy("tested", {
  match: { run: "git push" },
  requires: { match: { run: "npm test" }, succeeded: true, since: { write: ["src/**"] } },
});

/** A fifth each: on other programs, on programs that the commands do use, on paths, on hosts and on tools. */
const MORE = Array.from({ length: 500 }, (_, n) => {
  const matchers = [
    { run: `program-${n} deploy`, flags: ["--force"] },
    { run: `${n % 2 ? "git" : "npm"} task-${n}` },
    { write: [`services/part-${n}/**`] },
    { fetch: [`*.host-${n}.example`] },
    { tool: [`server-${n}/*`] },
  ];
  return policy(`more-${n}`, { match: matchers[n % matchers.length] });
});

const PACKS = Object.entries(recordsIn("app/starter/packs"));

const sandboxes = [];

async function machineWith(policies: unknown[][], release = CHECKOUT) {
  const sandbox = new Sandbox();
  sandbox.cli = [process.execPath, path.join(release, "dist/cli.js")];
  sandboxes.push(sandbox);
  for (const kind of ["policies", "constraints"]) {
    cpSync(path.join(release, "app/starter", kind), path.join(sandbox.repo, ".thymus", kind), {
      recursive: true,
    });
  }
  sandbox.initRepo(textsOf({ ...MINIMAL, ...Object.fromEntries(policies), "src/index.ts": "" }));
  const installed = await sandbox.thymus(["install", "--agent", "claude-code"]);
  assert.equal(installed.exit, 0, installed.stderr);
  const clone = findClone(sandbox.env, sandbox.repo)!;
  const added = policies.filter(([file]) => String(file).includes("/policies/")).length;
  if (release === CHECKOUT)
    assert.equal(loadManifest(clone, loadCompiledCopy(clone)!.id)!.controls.length, 6 + added);
  return Object.assign(sandbox, { clone });
}

function payloadOf(sandbox: Sandbox, round: number, event = "PreToolUse") {
  const tool_input = { command: COMMANDS[round % COMMANDS.length] };
  const response = event === "PostToolUse" && { tool_response: { stdout: "" } };
  return JSON.stringify(
    claudePayload(sandbox, event, {
      tool_name: "Bash",
      tool_input,
      tool_use_id: `toolu_${round}`,
      ...response,
    }),
  );
}

/** The same code and files as the hook's, in this process: starting 4,000 of them would take minutes. */
function liveThrough(sandbox: Awaited<ReturnType<typeof machineWith>>, calls: number) {
  const host = {
    state: sandbox.clone.state,
    env: sandbox.env,
    cwd: sandbox.repo,
    engines: ENGINES,
    refreshInBackground() {},
  };
  for (let call = 0; call < calls; call++) {
    for (const [event, moment] of [
      ["PreToolUse", "before-tool"],
      ["PostToolUse", "after-tool"],
    ]) {
      const wiring = { agent: "claude-code", moment, level: "user" };
      answerEvent(parseHookEvent(payloadOf(sandbox, call, event), wiring), wiring, {
        ...host,
        now: Date.now(),
      });
    }
  }
}

function subject(sandbox: Sandbox, [program, ...args]: string[], guards: boolean, event?: string) {
  return (round: number, env = {}) => {
    const input = payloadOf(sandbox, round, event);
    const ran = spawnSync(program, args, {
      cwd: sandbox.repo,
      env: { ...sandbox.env, ...env },
      input,
      encoding: "utf8",
    });
    assert.equal(ran.status, 0, ran.stderr);
    assert.equal(ran.stdout.includes('"deny"'), guards && (round + 1) % COMMANDS.length === 0, ran.stdout);
    return ran;
  };
}

const hookIn = (sandbox: Sandbox, event = "PreToolUse") =>
  subject(sandbox, ["/bin/sh", "-c", installedCommand(sandbox, { event })], event === "PreToolUse", event);

/** What an agent waits for in one tool call. A call that is stopped has no run after it, so none is among these. */
function wholeCallIn(sandbox: Sandbox) {
  const [before, after] = [hookIn(sandbox), hookIn(sandbox, "PostToolUse")];
  return (round: number, env = {}) => {
    const passing = round % (COMMANDS.length - 1);
    const ran = before(passing, env);
    after(passing, env);
    return ran;
  };
}

function peakMegabytes(run: ReturnType<typeof subject>) {
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(CHECKOUT, "test/bench/peak-memory.cjs"))}`,
  };
  return (
    Math.max(...COMMANDS.map((_, round) => Number(/peak (\d+)/.exec(run(round, env).stderr)![1]))) / 1024
  );
}

try {
  const [starters, watching, plain, packed, large, long] = [
    await machineWith([]),
    await machineWith([TESTED]),
    await machineWith([TESTED]),
    await machineWith([TESTED, ...PACKS]),
    await machineWith([TESTED, ...MORE]),
    await machineWith([TESTED]),
  ];
  const base = BASE === undefined ? undefined : await machineWith([TESTED], BASE);
  liveThrough(long, 1_999);
  const subjects = {
    "node -e 0": subject(plain, [process.execPath, "-e", "0"], false),
    "cc-safety-net": subject(plain, [process.execPath, PEER, "hook", "--coding-cli"], true),
    thymus: hookIn(plain),
    "thymus, all packs": hookIn(packed),
    "thymus, 500 more policies": hookIn(large),
    "thymus, from call 2,000": hookIn(long),
    "thymus, before and after": wholeCallIn(starters),
    "thymus, both, with requires": wholeCallIn(watching),
    ...(base && { "the earlier release": hookIn(base) }),
  };
  // A background refresh would slow whichever subject ran next.
  for (const { clone } of sandboxes) markRefreshTried(clone, Date.now());
  interleave(subjects, WARM_UP);
  const times = interleave(subjects, ROUNDS);
  const logged = (sandbox) => readLog(sandbox.clone).filter(({ kind }) => kind === "call").length;
  assert.deepEqual(
    [plain, large, long].map(logged),
    [0, 0, 1_999].map((earlier) => earlier + WARM_UP + ROUNDS),
  );

  const peaks = Object.fromEntries(Object.entries(subjects).map(([name, run]) => [name, peakMegabytes(run)]));
  console.log(`${`${ROUNDS} rounds`.padEnd(28)}    median       p90      peak`);
  for (const [name, each] of Object.entries(times)) {
    const cells = [median(each), quantile(each, 0.9)].map((ms) => `${ms.toFixed(1)} ms`);
    console.log(
      name.padEnd(28) + [...cells, `${peaks[name].toFixed(1)} MB`].map((cell) => cell.padStart(10)).join(""),
    );
  }
  const ratio = (a: string, b: string) => median(times[a]) / median(times[b]);
  const heaviest = Math.max(
    ...Object.keys(peaks)
      .filter((name) => name.startsWith("thymus"))
      .map((name) => peaks[name]),
  );
  atMost("thymus against bare Node", ratio("thymus", "node -e 0"), 1.6);
  atMost("thymus against cc-safety-net", ratio("thymus", "cc-safety-net"), 0.65);
  atMost("a whole call against bare Node", ratio("thymus, before and after", "node -e 0"), 1.5);
  console.log(`  cc-safety-net against bare Node: ${ratio("cc-safety-net", "node -e 0").toFixed(2)}×`);
  if (base) atMost("against the earlier release", ratio("thymus", "the earlier release"), 1.05);
  atMost("all packs", ratio("thymus, all packs", "thymus"), 1.1);
  atMost("500 more policies", ratio("thymus, 500 more policies", "thymus"), 1.2);
  atMost("the 2,000th call of a session", ratio("thymus, from call 2,000", "thymus"), 1.2);
  atMost("peak memory above bare Node", heaviest - peaks["node -e 0"], 25, " MB");
} finally {
  for (const sandbox of sandboxes) sandbox.dispose();
}
