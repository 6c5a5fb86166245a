import { expect, test } from "vitest";
import { checkPullRequest } from "../../app/flows/gate/check-pull-request.ts";
import { connect } from "../../app/github/connect.ts";
import { aCanary, aConfig, aRule, captured, CONFIG, INCIDENT, POLICY } from "../support/gate.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { askHook } from "../support/hook.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { FIX } from "../support/rollout.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const PEOPLE = ["developer-a", "developer-b", "developer-c"];
const LIMITS = { min_sessions: 6, min_days: 2, max_false_block_rate: 0.2 };
const [FORCED, ORDINARY] = ["git push --force", "git rebase main"];
const scope = (percent: number) => ({ stage: "canary", scope: { percent }, review_by: "2026-08-20" });

const GOOD = { ...FIX, [POLICY]: { ...FIX[POLICY], rollout: scope(20) } };
const OVER_BROAD = {
  ...captured("git rebase origin/release", {
    incident_id: "inc-2",
    status: "mitigated",
    fixes: [{ type: "policy_patch", control: "policies/no-rebase" }],
  }),
  ".thymus/policies/no-rebase.yaml": aCanary({
    policy_id: "no-rebase",
    origin: { incident_ids: ["inc-2"] },
    rules: [aRule("any", { run: "git rebase" })],
    rollout: scope(100),
    tests: { stop: ["git rebase origin/release"] },
  }),
};

test("laptops' evidence promotes a good canary, and rolls back an over-broad one", async () => {
  const github = await useGitHub({ time: "2026-08-01T09:00:00Z" });
  const repo = github.createRepo("service", {
    files: textsOf({ ...MINIMAL, [CONFIG]: aConfig({ canary: LIMITS }) }),
    writers: ["maintainer", ...PEOPLE],
  });
  repo.requireCheck("thymus (main)", { appId: github.app.id });
  const token = github.installationToken();
  const app = connect({
    owner: repo.owner.login,
    repo: repo.name,
    token,
    baseUrl: github.url,
    pacing: false,
  });
  const laptops = PEOPLE.map((name) => useSandbox(name));
  const onEach = (act) => Promise.all(laptops.map(act));
  const everyone = async (...args: string[]) => {
    for (const ran of await onEach((laptop) => laptop.thymus(args))) expect(ran).toMatchObject({ exit: 0 });
  };
  const answersTo = (command: string, session: string) =>
    onEach(
      async (laptop, index) => (await askHook(laptop, command, { session: `${session}-${index}` })).decision,
    );

  let now = 0;
  function setDay(day: string) {
    now = Date.parse(`${day}T10:00:00Z`);
    for (const clock of [github, ...laptops]) clock.setTime(new Date(now).toISOString());
  }
  async function review(pull) {
    pull.review("maintainer");
    const { result } = await checkPullRequest({ ...app, now }, pull.number);
    if (result.status === "pass") pull.merge("maintainer");
    return result;
  }
  async function monitor() {
    const env = { GITHUB_API_URL: github.url, GITHUB_TOKEN: token, THYMUS_GITHUB_PACING: "off" };
    const { exit, json } = await laptops[0].json(["monitor"], { env });
    expect(exit).toBe(0);
    return json.items;
  }

  setDay("2026-08-01");
  for (const fix of [GOOD, OVER_BROAD])
    expect(await review(repo.propose(textsOf(fix)))).toMatchObject({ status: "pass" });
  await onEach((laptop) => laptop.run(["git", "clone", repo.cloneUrl, laptop.repo], { cwd: laptop.root }));
  await everyone("install", "--agent", "claude-code", "--yes");

  // The first day. The good canary reaches a fifth of the sessions, and none of these.
  setDay("2026-08-02");
  expect(await answersTo(FORCED, "first")).toEqual(["pass", "pass", "pass"]);
  for (let call = 0; call < 3; call++)
    expect(await answersTo(ORDINARY, "first")).toEqual(["deny", "deny", "deny"]);
  await everyone("label", "--policy", "no-force-push", "--right");
  await everyone("label", "--policy", "no-rebase", "--wrong");
  await everyone("sync", "--share");
  expect(await monitor()).toMatchObject([
    { action: "roll_back", subject: "policies/no-rebase", outcome: "opened" },
    { action: "wait", subject: "policies/no-force-push", reason: expect.stringContaining("1 of 2 days") },
  ]);
  const early = await laptops[1].json(["promote", "no-force-push", "--no-pr"]);
  expect(early).toMatchObject({ exit: 1, json: { gate: { status: "inconclusive" } } });

  expect(await review(repo.pulls.at(-1))).toMatchObject({ status: "pass", kind: "rollback" });
  expect(repo.read(".thymus/incidents/inc-2.yaml")).toContain("status: reopened");

  // The second day. Every laptop has dropped the over-broad policy, in old sessions and new.
  setDay("2026-08-03");
  await everyone("sync");
  for (const session of ["first", "second"])
    expect(await answersTo(ORDINARY, session)).toEqual(["pass", "pass", "pass"]);
  await everyone("sync");
  expect(await monitor()).toMatchObject([
    { action: "promote", outcome: "opened", reason: expect.stringContaining("0 false blocks in 18 calls") },
  ]);
  expect(await review(repo.pulls.at(-1))).toMatchObject({ status: "pass", kind: "proposal" });
  expect(repo.read(INCIDENT)).toContain("status: resolved");

  await everyone("sync");
  expect(await answersTo(FORCED, "first")).toEqual(["deny", "deny", "deny"]);
  expect(await monitor()).toEqual([]);
}, 300_000);
