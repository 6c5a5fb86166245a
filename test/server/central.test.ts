/** How the gate on GitHub reads a central repository. */
import { expect, test } from "vitest";
import { addDays, dayOf } from "../../app/core/base/time.ts";
import { runStep } from "../actions/runner.ts";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import type { GitHub } from "../support/github/github.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { aPolicy, MINIMAL, snapshotOf, textsOf } from "../support/records.ts";
import { aSkill, skillOf } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { canary, config, createGovernedRepo, POLICY, useGovernedRepo } from "./governed-repo.ts";

const SHARED = { files: textsOf({ ...MINIMAL, [POLICY]: aPolicy({ reach: "global" }) }) };

/** Who has asked for the repository's content. */
function readersOf(github: GitHub, name: string) {
  const reads = github.requests.filter(({ url }) => url.includes(`/example-org/${name}/git/`));
  return [...new Set(reads.map(({ login }) => login))];
}

test("the App reads no repository because a pull request names it", async () => {
  const { github, repo, summaryOf } = await useGovernedRepo();
  github.createRepo("policies", SHARED);
  const summary = await summaryOf(
    repo.propose({ ...config({ extends: "example-org/policies" }), ...canary() }),
  );
  expect(summary).toContain("The checks hold.");
  expect(readersOf(github, "service")).toEqual(["thymus[bot]"]);
  expect(readersOf(github, "policies")).toEqual([]);
});

test.each([
  ["example-org/missing", "action_required", "The App must be installed on it"],
  ["https://git.example.com/example-org/policies.git", "success", "It is on another host"],
])("beneath %s, an approved control gets %s and the reason", async (source, conclusion, reason) => {
  const { repo, verdictOn, summaryOf } = await useGovernedRepo(config({ extends: source }));
  const pull = repo.propose(canary());
  pull.review("maintainer");
  expect(await verdictOn(pull)).toBe(conclusion);
  expect(await summaryOf(pull)).toContain(reason);
});

test("the Action reads it with org-token, and nothing else with that", async () => {
  const github = await useGitHub();
  github.createRepo("policies", { ...SHARED, writers: ["maintainer"] });
  const repo = createGovernedRepo(github, config({ extends: "example-org/policies" }));
  repo.propose(canary());
  const box = useSandbox();
  const step = {
    event: github.webhooks.all.findLast(({ name }) => name === "pull_request")!.payload,
    env: { GITHUB_REPOSITORY: repo.fullName, GITHUB_API_URL: github.url, THYMUS_GITHUB_PACING: "off" },
    token: github.actionsToken(repo, {
      permissions: { contents: "read", pull_requests: "read", statuses: "write" },
    }),
  };
  const { result } = await runStep(box, "gate", {
    ...step,
    with: { "org-token": github.tokenFor("maintainer") },
  });
  expect(result).toMatchObject({
    status: "fail",
    reason: expect.stringContaining("cannot replace or change it"),
  });
  expect(readersOf(github, "policies")).toEqual(["maintainer"]);
  expect(readersOf(github, "service")).not.toContain("maintainer");
});

test("the monitor and the gate count the listed projects' evidence, and name one that they cannot read", async () => {
  const files = {
    ...config({ evidence_from: ["example-org/api", "example-org/gone"] }),
    ...canary({ reach: "global" }),
  };
  const { github, repo, app, verdictOn, summaryOf } = await useGovernedRepo(files, {
    time: addDays(dayOf(Date.now()), -2),
  });
  const control = snapshotOf(files).controls.get("policies/no-force-push")!;
  const rows = daysOf(
    { ...control, ref: `central/${control.ref}` },
    { from: addDays(dayOf(Date.now()), -2) },
  );
  github.createRepo("api", {}).push("thymus/evidence", evidenceFiles(rows));

  await app.sweep("monitor");
  expect(repo.pulls).toHaveLength(1);
  const [promotion] = repo.pulls;
  promotion.review("maintainer");
  promotion.review("security-owner");
  expect(await summaryOf(promotion)).toContain(
    "example-org/gone are not counted. It does not exist, or cannot be seen",
  );
  expect(await verdictOn(promotion)).toBe("success");
});

test("a mistake in the base's config does not free a change from the central policies", async () => {
  const { github, repo, summaryOf } = await useGovernedRepo(
    config({ extends: "example-org/policies", rolls: {} }),
  );
  github.createRepo("policies", SHARED);
  const fixed = config({ extends: "example-org/policies" });
  expect(await summaryOf(repo.propose({ ...fixed, ...canary() }))).toContain("cannot replace or change it");
});

const SKILL = { reach: "global", rollout: { stage: "enforced" } };

async function useOfferedSkill(fields: object = {}) {
  const governed = await useGovernedRepo(config({ extends: "example-org/policies", ...fields }));
  const central = governed.github.createRepo("policies", {
    files: textsOf({ ...MINIMAL, ...aSkill(SKILL) }),
  });
  return { ...governed, central };
}

test("the monitor proposes a central skill, and then its update as a diff", async () => {
  const { repo, central, app, summaryOf, verdictOn } = await useOfferedSkill();
  await app.sweep("monitor");
  await app.sweep("monitor");
  expect(repo.pulls).toMatchObject([{ title: "Approve the central skill migrate 1.0.0" }]);
  const [first] = repo.pulls;
  expect(await summaryOf(first)).toContain("+Move the metadata.");
  first.review("maintainer");
  first.review("security-owner");
  expect(await verdictOn(first)).toBe("success");
  first.merge("maintainer");
  await app.sweep("monitor");
  expect(repo.pulls).toHaveLength(1);

  central.push("main", textsOf(aSkill({ ...SKILL, version: "1.1.0", body: "Move all of it." })));
  await app.sweep("monitor");
  const summary = await summaryOf(repo.pulls[1]);
  expect(summary).toContain("against the approved 1.0.0");
  expect(summary).toContain("-Move the metadata.\n+Move all of it.");
});

test("a public project's pull requests show nothing of a private centre's skill", async () => {
  const { repo, central, app, summaryOf } = await useOfferedSkill();
  central.settings.private = true;
  await app.sweep("monitor");
  expect(repo.pulls).toEqual([]);
  const approved = { approved_skills: { migrate: [skillOf(SKILL).hash] } };
  const summary = await summaryOf(repo.propose(config({ extends: "example-org/policies", ...approved })));
  expect(summary).toContain("so it is not shown here");
  expect(summary).not.toMatch(/Move the metadata|pyproject|read_file/);

  Object.assign(repo.settings, { private: true, plan: "team" });
  await app.sweep("monitor");
  expect(await summaryOf(repo.pulls[1])).toContain("+Move the metadata.");
});

test("a central check reads each listed project's own config", async () => {
  const listed = ["api", "web", "gone"].map((name) => `example-org/${name}`);
  const { github, repo, summaryOf } = await useGovernedRepo(config({ evidence_from: listed }));
  github.createRepo("api", { files: config({ extends: "example-org/service" }) });
  github.createRepo("web", { files: config() });
  const summary = await summaryOf(repo.propose(canary({ reach: "global" })));
  expect(summary).toContain("policies/no-force-push reaches example-org/api and example-org/gone.");
  expect(summary).toContain("Not following this repository: example-org/web.");
  expect(summary).toContain("Not read, and taken to follow: example-org/gone.");
});

test("the monitor leaves a skill's pull request open while it cannot read the centre", async () => {
  const { repo, central, app } = await useOfferedSkill();
  await app.sweep("monitor");
  Object.assign(central, { defaultBranch: "missing" });
  await app.sweep("monitor");
  expect(repo.pulls).toMatchObject([{ state: "open" }]);

  Object.assign(central, { defaultBranch: "main" });
  central.push("main", textsOf(aSkill({ ...SKILL, rollout: { stage: "disabled" } })));
  await app.sweep("monitor");
  expect(repo.pulls).toMatchObject([{ state: "closed" }]);
});
