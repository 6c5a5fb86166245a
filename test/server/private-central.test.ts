/** A public project says nothing on GitHub of what its private central repository holds. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ISSUE_FORM_PATH } from "../../app/core/records/layout.ts";
import { FALSE_BLOCK } from "../../app/core/requests/issue-form.ts";
import { runStep } from "../actions/runner.ts";
import { aSession } from "../support/gate.ts";
import { anIncident, aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { aSkill, skillOf } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { canary, config, useGovernedRepo } from "./governed-repo.ts";

const MARKER = "zebrafish";
const FORCED = "git push -f origin main";
const FORM = readFileSync(new URL("../../app/starter/thymus-incident.yml", import.meta.url), "utf8");

function aSecretPolicy(id: string, match: object, stop: string) {
  const rules = [{ id: `${MARKER}-rule`, match, decision: "deny", message: `Ask ${MARKER}.` }];
  const fields = {
    policy_id: id,
    reach: "global",
    context: `Mind ${MARKER}.`,
    rules,
    tests: { stop: [stop] },
  };
  return { [`.thymus/policies/${id}.yaml`]: aPolicy(fields) };
}

function anException(id: string, fields: object = {}) {
  const excuse = { project: "example-org/service", owner: MARKER, reason: MARKER, expires_at: "2099-01-01" };
  const record = { exception_id: id, control: `policies/${id}`, ...excuse, ...fields };
  return { [`.thymus/exceptions/${id}.yaml`]: record };
}

const SKILL = { reach: "global", rollout: { stage: "enforced" }, body: `Feed the ${MARKER}.` };
const PUSH = [{ run: "git push", flags: ["-f"] }, `git push -f origin ${MARKER}`] as const;
const CENTRAL = textsOf({
  ...MINIMAL,
  ...aSecretPolicy(`${MARKER}-push`, ...PUSH),
  // It has the same content hash, and its exception must not excuse the other.
  ...aSecretPolicy(`${MARKER}-twin`, ...PUSH),
  ...anException(`${MARKER}-twin`),
  ...aSecretPolicy(`${MARKER}-excused`, { run: "npm publish" }, "npm publish"),
  ...anException(`${MARKER}-excused`, { rules: [`${MARKER}-rule`] }),
  ...aSecretPolicy("well-known", { run: "terraform destroy" }, "terraform destroy"),
  [`.thymus/policies/${MARKER}-broken.yaml`]: { [MARKER]: true },
  [`.thymus/exceptions/${MARKER}-broken.yaml`]: { [MARKER]: true },
  ...aSkill(SKILL),
  ...aSkill({ ...SKILL, id: `${MARKER}-skill` }),
});

const extending = (fields: object = {}) => config({ extends: "example-org/policies", ...fields });
const fixing = (fields: object) => ({
  ...canary({ origin: { incident_ids: ["inc-1"] } }),
  ...textsOf({ ".thymus/incidents/inc-1.yaml": anIncident({ evidence: { calls: [FORCED] }, ...fields }) }),
});
const running = (command: string) => textsOf(aSkill({ id: "ship", body: `\`\`\`sh\n${command}\n\`\`\`` }));

/** Each change, and words that show that it brings up its finding. */
const CHANGES: [object, string][] = [
  [extending({ programs: { git: { same_as: "echo" } } }), "would hide a call from"],
  [extending({ approved_skills: { migrate: [skillOf(SKILL).hash] } }), "example-org/policies"],
  [fixing({}), "The base already stops the call"],
  [fixing({ kind: "false_block", blocked: true }), "is still stopped, by rule"],
  [running(FORCED), "denies (rule"],
  [running("npm publish"), "skills/ship"],
  [canary(), "no-force-push"],
  [
    textsOf({ ".thymus/policies/well-known.yaml": aPolicy({ policy_id: "well-known" }) }),
    "cannot replace or change it",
  ],
];

async function useProject(isPrivate: boolean) {
  const governed = await useGovernedRepo({
    ...extending(),
    ...textsOf({ ".thymus/corpus/day.json": aSession(FORCED) }),
    [ISSUE_FORM_PATH]: FORM,
  });
  const central = governed.github.createRepo("policies", { files: CENTRAL, writers: ["maintainer"] });
  central.settings.private = true;
  if (isPrivate) Object.assign(governed.repo.settings, { private: true, plan: "team" });
  /** All that was written to GitHub. */
  const sent = () => JSON.stringify(governed.github.requests.map(({ url, body }) => [url, body]));
  return { ...governed, central, sent };
}

async function checkAll(isPrivate: boolean) {
  const { repo, summaryOf, verdictOn, sent } = await useProject(isPrivate);
  const checks = [];
  for (const [edits, words] of CHANGES) {
    const pull = repo.propose(edits);
    const summary = await summaryOf(pull);
    expect(summary).toContain(words);
    checks.push({ summary, verdict: await verdictOn(pull), stops: summary?.includes("denies (rule") });
  }
  return { checks, sent: sent() };
}

const leaksIn = (text: string) => [...new Set(text.match(new RegExp(`.{0,50}${MARKER}.{0,30}`, "gi")))];

test("a public project's checks withhold the text, and judge as a private project's do", async () => {
  const [open, closed] = [await checkAll(false), await checkAll(true)];
  expect(leaksIn(open.sent)).toEqual([]);
  expect(open.checks.filter(({ stops }) => stops)).toHaveLength(1);
  const verdicts = ({ checks }: typeof open) => checks.map(({ verdict, stops }) => [verdict, stops]);
  expect(verdicts(open)).toEqual(verdicts(closed));
  for (const { summary } of open.checks) expect(summary).toMatch(/thymus gate.* shows the rest/);
  for (const text of [`${MARKER}-push`, `${MARKER}-rule`, `${MARKER}-broken.yaml`, PUSH[1]])
    expect(closed.sent).toContain(text);
}, 120_000);

test("so do its answers to issues, and what it opens for them", async () => {
  const { repo, app, sent } = await useProject(false);
  const filed = { expected: "Never force a push.", call: FORCED };
  const issues = [filed, { ...filed, kind: FALSE_BLOCK }].map((answers) =>
    repo.fileForm("maintainer", "thymus-incident.yml", answers),
  );
  issues[0].comment("maintainer", "/thymus pause well-known --for 1h --reason It stops the release.");
  await app.settled();
  await app.sweep("monitor");
  for (const words of [
    "already stops the call",
    "Report the wrong stop there",
    "cannot pause a central rule",
  ])
    expect(sent()).toContain(words);
  expect(leaksIn(sent())).toEqual([]);
});

test("so do the Action's status, log, summary and outputs", async () => {
  const { github, repo, app, sent } = await useProject(false);
  await app.stop();
  repo.propose({ ...CHANGES[0][0], ...fixing({}), ...running(FORCED) });
  const ran = await runStep(useSandbox(), "gate", {
    event: github.webhooks.all.findLast(({ name }) => name === "pull_request")!.payload,
    env: { GITHUB_REPOSITORY: repo.fullName, GITHUB_API_URL: github.url, THYMUS_GITHUB_PACING: "off" },
    token: github.actionsToken(repo, {
      permissions: { contents: "read", pull_requests: "read", statuses: "write" },
    }),
    with: { "org-token": github.tokenFor("maintainer") },
  });
  expect(ran.summary).toContain("would hide a call from");
  expect(leaksIn(JSON.stringify(ran) + sent())).toEqual([]);
});

test.each(["maintainer", "contributor"])("so does a pull request that %s's command opens", async (login) => {
  const { github, repo, app, central, sent } = await useProject(false);
  await app.stop();
  repo.push("main", canary());
  const box = useSandbox();
  await box.run(["git", "clone", repo.cloneUrl, box.repo], { cwd: box.root });
  // The clone has no credentials to fetch it with.
  central.settings.private = false;
  expect(await box.thymus(["install", "--no-agent"])).toMatchObject({ exit: 0 });
  central.settings.private = true;
  const env = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor(login),
    THYMUS_GITHUB_PACING: "off",
  };
  const { stdout } = await box.thymus(["rollback", "no-force-push"], { env });
  expect(stdout).toContain(`${MARKER}-broken.yaml`);
  expect(repo.pulls[0].body).toContain("shows the rest");
  expect(leaksIn(sent())).toEqual([]);
});
