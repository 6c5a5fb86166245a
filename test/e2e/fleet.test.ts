import { expect, test, vi } from "vitest";
import { WAITING } from "../server/governed-repo.ts";
import { askHook } from "../support/hook.ts";
import { CENTRAL, ON_CALL, useFleet } from "./fleet.ts";

const FIRST_PUSH = "git push -u origin topic";
const FORCE = "git push --force origin main";
const PAUSE = "/thymus pause no-force-push/upstream --for 4h --reason It stops every first push.";
const [STOPPED, PASSING] = ["deny", "pass"].map((decision) => [decision, decision, decision]);

test("one comment and one approval pause a global rule on three machines, and it resumes offline", async () => {
  const { github, central, projects, machines, checkOf, say, land, decisions } = await useFleet();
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
});
