import { expect, test, vi } from "vitest";
import { DAY_MS } from "../../app/core/base/time.ts";
import { shellQuote } from "../../app/core/base/words.ts";
import { POLICY, WAITING } from "../server/governed-repo.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CENTRAL, ON_CALL, useFleet } from "./fleet.ts";

const FIRST_PUSH = "git push -u origin topic";
const FORCE = "git push --force origin main";
const PAUSE = "/thymus pause no-force-push/upstream --for 4h --reason It stops every first push.";
const URGENT = textsOf({
  ".thymus/policies/no-publish.yaml": aPolicy({
    policy_id: "no-publish",
    reach: "global",
    rollout: { stage: "enforced", waive_canary: "A token has leaked." },
    rules: [{ id: "publish", match: { run: "npm publish" }, decision: "deny", message: "Do not." }],
    tests: { stop: ["npm publish"], pass: ["npm pack"] },
  }),
});
const [STOPPED, PASSING] = ["deny", "pass"].map((decision) => [decision, decision, decision]);

test("one comment and one approval pause a global rule on three machines, it resumes offline, and an auditor is told", async () => {
  const { github, central, projects, machines, checkOf, say, land, decisions } = await useFleet({
    evidence: { name_overrides: true },
  });
  expect(await decisions(FIRST_PUSH)).toEqual(STOPPED);

  const inProject = await say(projects[0], ON_CALL, PAUSE);
  expect(inProject).toEqual({ pull: undefined, answer: expect.stringContaining(`Pause it in ${CENTRAL}`) });

  const { pull, answer } = await say(central, ON_CALL, PAUSE);
  expect(await checkOf(pull)).toMatchObject({ conclusion: WAITING });
  pull.comment(ON_CALL, /`(\/thymus approve .*?)`/.exec(answer)![1]);
  await land(pull);
  expect(await decisions(FIRST_PUSH)).toEqual(STOPPED);

  const landed = Date.now();
  const setClocks = (minutes: number) => {
    for (const machine of machines) machine.setTime(new Date(landed + minutes * 60_000).toISOString());
  };

  // Nobody runs a command: the hook's own next fetch brings it.
  setClocks(10);
  await vi.waitFor(async () => expect(await decisions(FIRST_PUSH)).toEqual(PASSING), 30_000);
  expect(await decisions(FORCE)).toEqual(STOPPED);
  const status = await machines[0].json(["status"]);
  expect(status.json.attention).toMatchObject([{ kind: "pause", subject: "central/policies/no-force-push" }]);
  expect(status.json.controls[0].where).toMatch(/^All sessions, but upstream paused until .* UTC$/);

  // From here on, no machine reaches the host.
  setClocks(237);
  for (const machine of machines) {
    machine.env.GIT_ALLOW_PROTOCOL = "file";
    expect(await machine.thymus(["sync"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("Could not fetch"),
    });
  }
  const served = github.requests.length;
  expect(await decisions(FIRST_PUSH)).toEqual(PASSING);
  setClocks(240);
  expect(await decisions(FIRST_PUSH)).toEqual(STOPPED);
  expect((await askHook(machines[0], FIRST_PUSH)).reason).toContain(`from ${CENTRAL}, rule upstream`);
  expect(github.requests.length).toBe(served);
  for (const machine of machines) delete machine.env.GIT_ALLOW_PROTOCOL;

  // Two days on, a new policy skips its canary, and two people override the rule that is back.
  const timeOn = (days: number) => new Date(landed + days * DAY_MS).toISOString();
  github.setTime(timeOn(2));
  setClocks(2 * 24 * 60);
  const waived = await land(central.propose(URGENT), "passer-by", "second-maintainer", "security-owner");
  for (const [index, machine] of machines.slice(0, 2).entries()) {
    // Each process starts at the time that is set, so only this puts the two in order.
    machine.setTime(new Date(landed + 2 * DAY_MS + index * 60_000).toISOString());
    const { event } = await askHook(machine, FIRST_PUSH);
    const line = [...machine.cli, "override", event!, "--yes", "--reason", `Reason ${index}`].map(shellQuote);
    expect(await machine.run(["script", "-qec", line.join(" "), "/dev/null"])).toMatchObject({ exit: 0 });
  }
  // Two more, and someone switches the old policy off with no pull request.
  github.setTime(timeOn(4));
  const disabled = central.read(POLICY)!.replace("enforced", "disabled");
  const pushed = central.push("main", { [POLICY]: disabled }, { as: "maintainer" });

  const auditor = useSandbox("auditor");
  auditor.setTime(timeOn(6));
  const access = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor("maintainer"),
    THYMUS_GITHUB_PACING: "off",
  };
  Object.assign(auditor.env, access);
  await auditor.run(["git", "clone", "--quiet", central.cloneUrl, auditor.repo], { cwd: auditor.root });
  await auditor.thymus(["install", "--no-agent"]);
  const reportAt = async (at: string, box = auditor) => {
    const { json } = await box.json(["report", "--at", at]);
    expect(json.unread).toEqual([]);
    return json;
  };
  const inEachProject = (...controls: object[]) =>
    projects.map(({ fullName }) => ({ project: fullName, controls }));
  const old = { version: aPolicy().version, stage: "enforced", gate: "adoption", approvers: [] };
  const paused = {
    ...{ kind: "pause", control: "policies/no-force-push", rules: ["upstream"] },
    ...{ pull_request: pull.number, approvers: [ON_CALL], reason: "It stops every first push." },
  };
  const urgent = {
    ...{ commit: waived.merged!.sha, pull_request: waived.number },
    approvers: ["second-maintainer", "security-owner"],
  };

  expect(await reportAt(new Date(landed + 60 * 60_000).toISOString())).toMatchObject({
    controls: [{ control: "policies/no-force-push", ...old, excused: [{ rules: ["upstream"] }] }],
    projects: inEachProject({
      control: "central/policies/no-force-push",
      excused: [{ rules: ["upstream"] }],
    }),
    ...{ exceptions: [paused], waivers: [], overrides: [], unreviewed: [] },
  });

  const overrides = ["api", "web"].map((name, index) => ({
    ...{ repository: `example-org/${name}`, person: `${name}-dev@example.com`, reason: `Reason ${index}` },
    ...{ control: "central/policies/no-force-push", rule: "upstream" },
  }));
  expect(await reportAt(timeOn(3).slice(0, 10))).toMatchObject({
    controls: [
      { ...old, excused: [] },
      { control: "policies/no-publish", stage: "enforced", ...urgent },
    ],
    projects: inEachProject({ ...old, excused: [] }, { control: "central/policies/no-publish", ...urgent }),
    ...{ exceptions: [paused], overrides, unreviewed: [] },
    waivers: [{ control: "policies/no-publish", reason: "A token has leaked.", ...urgent }],
  });

  const unreviewed = [{ repository: CENTRAL, commit: pushed, by: "maintainer", paths: [POLICY] }];
  expect(await reportAt(timeOn(5).slice(0, 10))).toMatchObject({
    controls: [{ control: "policies/no-publish" }],
    projects: inEachProject({ control: "central/policies/no-publish" }),
    ...{ overrides, unreviewed },
  });

  // A project's own report covers what it inherits, and nothing of its neighbours.
  machines[0].setTime(timeOn(6));
  Object.assign(machines[0].env, access);
  expect(await reportAt(timeOn(5).slice(0, 10), machines[0])).toMatchObject({
    controls: [{ control: "central/policies/no-publish", repository: CENTRAL, ...urgent }],
    exceptions: [{ ...paused, control: "central/policies/no-force-push" }],
    ...{ projects: [], overrides: [overrides[0]], unreviewed },
  });
});

test("a project's developer opens the fix for a central false block in the central repository", async () => {
  const { github, central, projects, machines, checkOf } = await useFleet();
  const [machine] = machines;
  Object.assign(machine.env, {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor("contributor"),
    THYMUS_GITHUB_PACING: "off",
  });
  const { event } = await askHook(machine, "git push --force origin scratch");
  const { json: captured } = await machine.json(["capture", event!]);
  const proposed = await machine.thymus(["propose", captured.incident_id]);
  expect(proposed).toMatchObject({ exit: 0, stdout: expect.not.stringContaining("not enrolled") });
  expect(projects[0].pulls).toEqual([]);
  const [pull] = central.pulls;
  expect(central.read(`.thymus/incidents/${captured.incident_id}.yaml`, pull.head)).toContain("false_block");
  const { conclusion, summary } = await checkOf(pull);
  expect(conclusion).toBe(WAITING);
  expect(summary).toContain(projects[0].fullName);
});
