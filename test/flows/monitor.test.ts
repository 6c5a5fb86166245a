import { expect, onTestFinished, test } from "vitest";
import { DAY_MS, dayOf } from "../../app/core/base/time.ts";
import { checkPullRequest } from "../../app/flows/gate/check-pull-request.ts";
import { monitor } from "../../app/flows/monitor/monitor.ts";
import { connect } from "../../app/github/connect.ts";
import { runStep } from "../actions/runner.ts";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import { aCanary, aConfig, CONFIG, INCIDENT, NOW, POLICY, TRACE } from "../support/gate.ts";
import { ACTIONS_APP_ID } from "../support/github/accounts.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { MINIMAL, snapshotOf, textsOf } from "../support/records.ts";
import { FIX, REF } from "../support/rollout.ts";
import { runApp } from "../support/running-app.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const CHECK = "thymus (main)";
const OVER_BROAD = { wrong: 30 };

/** Conflicts with a promotion, which takes the share out. */
const WIDENED = { [POLICY]: textsOf(FIX)[POLICY].replace("percent: 20", "percent: 50") };

const isWrite = ({ route, body }) => !/^GET |graphql/.test(route) || /^\s*mutation\b/.test(body?.query);

/** A repository whose pull request #1 brought a canary. */
async function setUp(now = NOW) {
  const github = await useGitHub({ time: new Date(now - 5 * DAY_MS).toISOString() });
  const repo = github.createRepo("service", { files: textsOf(MINIMAL), writers: ["maintainer"] });
  const fix = repo.propose(textsOf(FIX));
  fix.merge("maintainer");
  const connection = (token = github.installationToken()) =>
    connect({ owner: repo.owner.login, repo: repo.name, token, baseUrl: github.url, pacing: false });
  const report = (options = {}, token = undefined) => monitor(connection(token), { now, ...options });
  return {
    ...{ github, repo, fix, report },
    observe: (fields = {}) =>
      repo.push("thymus/evidence", evidenceFiles(daysOf(snapshotOf(FIX).controls.get(REF), fields))),
    run: async (options = {}) =>
      (await report(options)).items.map(({ action, outcome }) => [action, outcome].join(" ").trim()),
    async approve(pull) {
      pull.review("maintainer");
      const { result } = await checkPullRequest({ ...connection(), now }, pull.number);
      return result;
    },
    writes: () => github.requests.filter(isWrite),
    /** Acts after every look that the monitor takes, as the request that moves a branch arrives. */
    beforeRefMoves(act) {
      const watch = () =>
        github.before("", () => {
          const { route, body } = github.requests.at(-1);
          return /PATCH .*git\/refs|updateRefs/.test(`${route} ${body?.query}`) ? act() : watch();
        });
      watch();
    },
  };
}

test("opens one pull request, keeps it up to date, and never merges", async () => {
  const { github, repo, observe, run, approve, writes } = await setUp();
  expect(await run()).toEqual(["wait"]);
  observe();
  expect(await run({ dryRun: true })).toEqual(["promote opened"]);
  expect(writes()).toEqual([]);

  expect(await run()).toEqual(["promote opened"]);
  const [, pull] = repo.pulls;
  const { head } = pull;
  expect(await approve(pull)).toMatchObject({ status: "pass" });
  const written = writes().length;
  expect(await run()).toEqual(["promote unchanged"]);
  expect(writes()).toHaveLength(written);

  // New figures and an unrelated merge change the text, and leave the approved commit alone.
  observe({ calls: 2_000 });
  repo.push("main", { "README.md": "# service\n" });
  expect(await run()).toEqual(["promote updated"]);
  expect([pull.head, pull.body]).toEqual([head, expect.stringContaining("6,000 calls")]);

  repo.push("main", WIDENED);
  expect(await run()).toEqual(["promote updated"]);
  expect([pull.mergeable, pull.commits.length]).toEqual([true, 1]);
  expect([repo.pulls.length, pull.state]).toEqual([2, "open"]);
  expect(github.requests.filter(({ route }) => route.endsWith("/merge"))).toEqual([]);
});

test("keeps to a budget of requests", async () => {
  const { github, observe, run } = await setUp();
  const costOf = async (fields) => {
    observe(fields);
    const before = github.requests.length;
    await run();
    return github.requests.length - before;
  };
  expect(await costOf({ days: 1 })).toBeLessThanOrEqual(20);
  expect(await costOf({})).toBeLessThanOrEqual(40);
});

test("closes what is no longer called for, and proposes it again when it is", async () => {
  const { repo, observe, run } = await setUp();
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened"]);
  observe({ right: 30 });
  expect(await run()).toEqual(["promote opened", "withdraw closed"]);
  expect([repo.pulls[1].state, repo.resolve(repo.pulls[1].branch)]).toEqual(["closed", undefined]);
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened", "withdraw closed"]);
});

test("does not ask again after a person's no, but still speaks up when things get worse", async () => {
  const { repo, observe, run } = await setUp();
  observe();
  await run();
  repo.pulls[1].close("maintainer");
  repo.setRef(`refs/heads/${repo.pulls[1].branch}`, undefined, "maintainer");
  observe({ calls: 5_000 });
  expect(await run()).toEqual(["promote declined"]);
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened"]);
});

test.each([
  ["pushed to", (pull) => pull.push({ "notes.md": "Mine.\n" }, { as: "maintainer" })],
  [
    "amended",
    (pull) => {
      const { message } = pull.repo.objects.commit(pull.head);
      pull.forcePush({ "notes.md": "Mine.\n" }, { as: "maintainer", message });
    },
  ],
])("neither moves nor closes a pull request that a person %s", async (_how, touch) => {
  const { repo, observe, run } = await setUp();
  observe();
  await run();
  const [, pull] = repo.pulls;
  touch(pull);
  const { head } = pull;
  expect(await run()).toEqual(["promote taken_over"]);
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened", "withdraw taken_over"]);
  expect([pull.state, pull.head]).toEqual(["open", head]);
});

test("gives way to a push that comes while it writes", async () => {
  const { github, repo, observe, run } = await setUp();
  observe();
  await run();
  const [, pull] = repo.pulls;
  repo.push("main", WIDENED);
  github.before("POST /repos/{owner}/{repo}/git/commits", () => pull.push({ "notes.md": "Mine.\n" }));
  expect(await run()).toEqual(["promote deferred"]);
  expect(repo.read("notes.md", pull.head)).toBe("Mine.\n");
});

test("overwrites no push that comes just before its own", async () => {
  const { repo, observe, run, beforeRefMoves } = await setUp();
  observe();
  await run();
  const [, pull] = repo.pulls;
  repo.push("main", WIDENED);
  beforeRefMoves(() => pull.push({ "notes.md": "Mine.\n" }));
  expect(await run()).toEqual(["promote deferred"]);
  expect(repo.read("notes.md", pull.head)).toBe("Mine.\n");
});

test("deletes no push that comes while it withdraws", async () => {
  const { github, repo, observe, run } = await setUp();
  observe();
  await run();
  const { branch } = repo.pulls[1];
  observe(OVER_BROAD);
  github.before("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", () =>
    repo.push(branch, { "notes.md": "Mine.\n" }),
  );
  expect(await run()).toEqual(["roll_back opened", "withdraw closed"]);
  expect(repo.resolve(branch)).toBeDefined();
  expect(repo.read("notes.md", branch)).toBe("Mine.\n");
});

test("moves and deletes its branches where GitHub refuses `updateRefs`", async () => {
  const { github, repo, observe, run } = await setUp();
  github.refusesUpdateRefs = true;
  observe();
  await run();
  const { branch } = repo.pulls[1];
  repo.push("main", WIDENED);
  expect(await run()).toEqual(["promote updated"]);
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened", "withdraw closed"]);
  expect(repo.resolve(branch)).toBeUndefined();
});

test("does not fail when another writer makes its branch first", async () => {
  const { github, repo, observe, report, run } = await setUp();
  observe();
  const [{ branch }] = (await report({ dryRun: true })).items;
  github.before("POST /repos/{owner}/{repo}/git/refs", () => repo.push(branch, { "notes.md": "Mine.\n" }));
  expect(await run()).toEqual(["promote deferred"]);
});

test("opens its pull request though the answer to its push is lost", async () => {
  const { github, observe, run } = await setUp();
  observe();
  github.faults.add({ route: "POST /repos/{owner}/{repo}/git/refs", status: 502, afterEffect: true });
  expect(await run()).toEqual(["promote opened"]);
});

test("restores the incident and trace that a revert removed, as reopened", async () => {
  const { repo, fix, run, approve } = await setUp();
  fix.revert("maintainer").merge("maintainer");
  expect(await run()).toEqual(["restore opened"]);
  const pull = repo.pulls.at(-1);
  expect(await approve(pull)).toMatchObject({ status: "pass" });
  pull.merge("maintainer");
  expect(repo.read(INCIDENT)).toBe(textsOf(FIX)[INCIDENT].replace("mitigated", "reopened"));
  expect([repo.read(TRACE), repo.read(POLICY)]).toEqual([FIX[TRACE], undefined]);

  // Removed by itself, it was meant to go.
  repo.push("main", { [INCIDENT]: null, [TRACE]: null });
  expect(await run()).toEqual([]);
});

test("opens nothing that the gate would refuse", async () => {
  const { repo, observe, report } = await setUp();
  const diagnosis = { root_cause: "requirement_defect", by: "human", basis: "The rule was unclear." };
  const fixes = [...FIX[INCIDENT].fixes, { type: "model_route_change", ref: "vendor/model" }];
  repo.push("main", textsOf({ [INCIDENT]: { ...FIX[INCIDENT], diagnosis, fixes } }));
  observe();
  expect((await report()).items).toMatchObject([
    { outcome: "refused", problem: expect.stringContaining("suit") },
  ]);
  expect(repo.pulls).toHaveLength(1);
});

test("opens ten at most in a run, rollbacks first", async () => {
  const { repo, observe, run } = await setUp();
  const expired = (index) =>
    aCanary({ policy_id: `a${index}`, rules: [], context: "Hm.", expires_at: "2026-01-01" });
  const many = Array.from({ length: 10 }, (_, index) => [`.thymus/policies/a${index}.yaml`, expired(index)]);
  repo.push("main", textsOf(Object.fromEntries(many)));
  observe(OVER_BROAD);
  expect(await run()).toEqual(["roll_back opened", ...Array(9).fill("retire opened"), "retire deferred"]);
});

test("says which permission it lacks, and will not act on a broken config", async () => {
  const { github, repo, observe, report } = await setUp();
  observe();
  const token = github.actionsToken(repo, { permissions: { contents: "read", pull_requests: "write" } });
  expect((await report({}, token)).items).toMatchObject([
    { outcome: "failed", problem: expect.stringContaining("contents: write") },
  ]);
  expect((await report({}, github.actionsToken(repo))).items).toMatchObject([
    { outcome: "failed", problem: expect.stringContaining("Allow GitHub Actions to create and approve") },
  ]);
  repo.push("main", textsOf({ [CONFIG]: aConfig({ canary: { min_sesions: 500 } }) }));
  await expect(report()).rejects.toThrow("config cannot be read");
});

test("the Action posts the first verdict itself, and says that the pull request's own workflows wait", async () => {
  const { github, repo, observe } = await setUp();
  repo.requireCheck(CHECK, { appId: ACTIONS_APP_ID });
  repo.settings.actionsMayOpenPulls = true;
  observe(OVER_BROAD);
  const box = useSandbox();
  box.setTime(new Date(NOW).toISOString());
  const permissions = { contents: "write", pull_requests: "write", statuses: "write" } as const;
  const step = {
    token: github.actionsToken(repo, { permissions }),
    env: { GITHUB_REPOSITORY: repo.fullName, GITHUB_API_URL: github.url, THYMUS_GITHUB_PACING: "off" },
  };
  expect(await runStep(box, "monitor", step)).toMatchObject({
    exit: 0,
    outputs: { status: "pass", opened: "1" },
    summary: expect.stringContaining("Pull request #2"),
  });
  expect(repo.pulls[1].status(CHECK)).toMatchObject({
    state: "pending",
    description: expect.stringContaining("proven rollback"),
  });
  expect(repo.pulls[1].body).toContain("Approve workflows to run");
  expect((await runStep(box, "monitor", step)).outputs.opened).toBe("0");
  expect(repo.statuses.all).toHaveLength(1);
});

test("the App monitors each repository that uses thymus, and judges its own pull request", async () => {
  const { github, repo, observe } = await setUp(Date.now());
  const other = github.createRepo("website");
  observe({ ...OVER_BROAD, from: dayOf(Date.now() - 3 * DAY_MS) });
  const app = await runApp(github, { monitorMs: DAY_MS });
  onTestFinished(() => app.stop());
  expect([repo.pulls[1].title, other.pulls]).toEqual([`Roll back ${REF}`, []]);
  expect(repo.pulls[1].check(CHECK).output.title).toContain("proven rollback");
  expect(app.logs.filter(({ level }) => level === "error")).toEqual([]);
});
