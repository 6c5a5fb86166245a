/** A pause on the stand-in under the shipped ruleset, also while the App is down. */
import { expect, test } from "vitest";
import { planCodeownersLines } from "../../app/flows/setup/codeowners-lines.ts";
import { useAdoptedRepo } from "../actions/adopted-repo.ts";
import { config, PASSED, POLICY, ROLES, useApp, useGovernedRepo, WAITING } from "../server/governed-repo.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { until } from "../support/running-app.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const ON_CALL = "contributor";
const roles = { ...ROLES, on_call: [ON_CALL] };
const FILES = { ...config({ roles }), ...textsOf({ [POLICY]: aPolicy() }) };
const CHECK = "thymus (main)";
const pause = (length: string) =>
  `/thymus pause no-force-push/forced --for ${length} --reason It stops every push.`;

test("removing a pause makes no room for the next, and asking twice opens one", async () => {
  const { repo, app, verdictOn } = await useGovernedRepo(FILES);
  const issue = repo.openIssue(ON_CALL, "Every push is stopped.");
  const say = async (body: string) => {
    issue.comment(ON_CALL, body);
    await app.settled();
    return issue.comments.at(-1)!.body.replaceAll("\\", "");
  };
  expect(await say(pause("25h"))).toContain("25h is longer than");
  await say(pause("22h"));
  const nextSecond = Date.now() + 1_000;
  const [first] = repo.pulls;
  expect(await say(pause("1h"))).toContain(`#${first.number} is already open`);
  first.review(ON_CALL);
  expect(await verdictOn(first)).toBe(PASSED);
  first.merge(ON_CALL);

  const removal = first.revert(ON_CALL);
  removal.review("maintainer");
  expect(await verdictOn(removal)).toBe(PASSED);
  removal.merge("maintainer");

  // A pause that begins in the same second lies within the first, and adds no time.
  await until(() => Date.now() >= nextSecond);
  expect(await say(pause("4h"))).toContain("more than 24 hours in seven days");
  const second = repo.pulls.at(-1)!;
  second.review(ON_CALL);
  expect(await verdictOn(second)).toBe(WAITING);
  second.review("maintainer");
  second.review("security-owner");
  expect(await verdictOn(second)).toBe(PASSED);
});

test("with the App down, the workflows take the gate over, and one person still lands a pause", async () => {
  const owners = Object.fromEntries(planCodeownersLines(new Map(), roles));
  const { github, repo, actions } = await useAdoptedRepo({ ...FILES, ...owners });
  const [check] = repo.rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
  const source = check.integration_id;
  actions.variables.THYMUS_GATE = "app";
  check.integration_id = github.app.id;
  const issue = repo.openIssue(ON_CALL, "Every push is stopped.");
  issue.comment(ON_CALL, pause("4h"));
  await actions.settled();
  expect(repo.pulls).toEqual([]);

  delete actions.variables.THYMUS_GATE;
  check.integration_id = source;
  issue.comment(ON_CALL, pause("4h"));
  await actions.settled();
  const [pull] = repo.pulls;
  expect(() => pull.merge(ON_CALL)).toThrow();
  pull.review(ON_CALL);
  await actions.settled();
  expect(pull.status(CHECK)?.description).toContain(`elf-approved by @${ON_CALL}`);
  pull.merge(ON_CALL);
});

test("an App that is started elsewhere passes a waiting pause, with no delivery", async () => {
  const { github, repo, app } = await useGovernedRepo(FILES);
  await app.stop();
  github.webhooks.hold();
  const box = useSandbox();
  await box.run(["git", "clone", "--quiet", repo.cloneUrl, box.repo], { cwd: box.root });
  const env = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor(ON_CALL),
    THYMUS_GITHUB_PACING: "off",
  };
  const { exit, stdout } = await box.thymus(["pause", "no-force-push", "--reason", "It stops every push."], {
    env,
  });
  expect(exit).toBe(0);
  const [pull] = repo.pulls;
  pull.comment(ON_CALL, /\/thymus approve \S+/.exec(stdout)![0]);
  expect(() => pull.merge(ON_CALL)).toThrow();

  await useApp(github);
  expect(pull.check(CHECK)?.conclusion).toBe(PASSED);
  pull.merge(ON_CALL);
});
