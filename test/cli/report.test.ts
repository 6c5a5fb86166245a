/** `thymus report`, and what `status` and `audit` say of a change that went round the gate. */
import path from "node:path";
import { expect, test } from "vitest";
import { ACTIONS_APP_ID, checkName } from "../../app/github/checks.ts";
import { useProject } from "../hook/machine.ts";
import { config, POLICY, ROLES } from "../server/governed-repo.ts";
import type { Pull } from "../support/github/pull.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const policy = (fields = {}) => textsOf({ [POLICY]: aPolicy({ reach: "global", ...fields }) });
const DISABLED = policy({ rollout: { stage: "disabled" } });

/** No rule protects its default branch, as none holds back an administrator. */
async function useCentre(settings = {}) {
  const github = await useGitHub({ time: new Date(Date.now() - 3_600_000).toISOString() });
  const create = (name: string, files: object) =>
    github.createRepo(name, {
      files: { ...textsOf(MINIMAL), ...files },
      writers: [...ROLES.maintainers, "contributor"],
    });
  const repo = create("policies", { ...config(settings), ...policy() });
  const box = useSandbox();
  const clone = (...flags: string[]) =>
    box.run(["git", "clone", "--quiet", ...flags, repo.cloneUrl, box.repo], { cwd: box.root });
  const env = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor("maintainer"),
    THYMUS_GITHUB_PACING: "off",
  };
  const post = (pull: Pull, state: "success" | "pending", as = "github-actions[bot]") => {
    const description = state === "success" ? "Approved by @maintainer." : "Waiting for approval";
    repo.statuses.create({ user: github.user(as) }, pull.head, {
      context: checkName("main"),
      state,
      description,
    });
  };
  const json = async (...args: string[]) => (await box.json(args, { env })).json;
  return { github, repo, box, env, clone, create, post, json };
}

test("a policy that a push disables is flagged by status and audit, until a reviewed change follows", async () => {
  const { repo, box, clone, post, json } = await useCentre();
  await clone();
  expect(await json("status")).toMatchObject({ attention: [], unchecked: null });
  const sha = repo.push("main", DISABLED, { as: "maintainer" });
  const flagged = {
    kind: "unreviewed",
    subject: "policies/no-force-push",
    reason: expect.stringMatching(
      `^${sha.slice(0, 8)} changed .* pushed to main by maintainer with no pull request`,
    ),
  };
  expect((await json("status")).attention).toMatchObject([{ ...flagged, urgency: "today" }]);
  expect((await json("audit")).children.at(-1)).toMatchObject({
    id: "unreviewed",
    warning: true,
    children: [{ reason: flagged.reason }],
  });
  expect((await box.thymus(["status"])).stdout).toContain(
    "Whether recent changes passed the gate is unknown",
  );

  const restored = repo.propose(policy());
  post(restored, "success");
  restored.merge("maintainer");
  expect((await json("status")).attention).toMatchObject([{ ...flagged, urgency: "soon" }]);
});

test("only the gate's own pass, given before the merge, counts", async () => {
  const { github, repo, clone, post, json } = await useCentre();
  let changes = 0;
  const merged = (before: (pull: Pull) => void, method: "merge" | "squash" | "rebase" = "merge") => {
    const pull = repo.propose(policy({ version: `2.${changes++}.0` }));
    before(pull);
    pull.merge("maintainer", method);
    return pull;
  };
  const run = (pull: Pull, app: object) =>
    repo.checks.create(app as never, {
      name: checkName("main"),
      head_sha: pull.head,
      status: "completed",
      conclusion: "success",
    });
  for (const method of ["merge", "squash", "rebase"] as const)
    merged((pull) => post(pull, "success"), method);
  const early = merged((pull) => post(pull, "pending"));
  const posed = merged((pull) => post(pull, "success", "contributor"));
  const job = merged((pull) => run(pull, { ...github.app, id: ACTIONS_APP_ID }));
  const late = merged(() => {});
  run(late, github.app);
  const hidden = merged((pull) => post(pull, "pending"));
  post(hidden, "success");
  repo.push("main", { "README.md": "Nothing governed\n" });
  await clone();

  const report = await json("report");
  expect(report.unreviewed.map((each) => each.pull_request)).toEqual(
    [early, posed, job, late].map(({ number }) => number),
  );
  expect(report.unreviewed[0].reason).toBe(
    `#${early.number} was merged by maintainer while its gate said "Waiting for approval"`,
  );
  expect(report.controls).toMatchObject([{ pull_request: hidden.number, gate: null }]);
  expect(report.unread).toMatchObject([{ reason: expect.stringContaining(hidden.merged!.sha.slice(0, 8)) }]);
  expect((await json("status")).attention.map(({ command }) => command.split(" ")[1])).toEqual([
    "show",
    "show",
    "show",
    "report",
  ]);
});

test("the source that the branch requires has the last word, and another's pass proves nothing", async () => {
  const { github, repo, clone, post, json } = await useCentre();
  const run = (pull: Pull, conclusion: string, id = github.app.id) =>
    repo.checks.create(
      { ...github.app, id } as never,
      {
        ...{ name: checkName("main"), head_sha: pull.head, status: "completed", conclusion },
        output: { title: conclusion === "success" ? "Approved by @maintainer." : "Refused.", summary: "" },
      } as never,
    );
  const OTHER_APP = 77;
  const stories = [
    (pull: Pull) => [run(pull, "failure"), post(pull, "success")],
    (pull: Pull) => [run(pull, "failure"), run(pull, "success", OTHER_APP)],
    (pull: Pull) => [run(pull, "success"), run(pull, "failure", OTHER_APP)],
    (pull: Pull) => post(pull, "success"),
    (pull: Pull) => run(pull, "success", OTHER_APP),
  ];
  const pulls = stories.map((story, index) => {
    const pull = repo.propose(policy({ version: `2.${index}.0` }));
    story(pull);
    pull.merge("maintainer");
    return pull;
  });
  await clone();
  const numbers = ({ unreviewed }) => unreviewed.map((each) => each.pull_request);
  expect(numbers(await json("report"))).toEqual(pulls.slice(0, 3).map(({ number }) => number));

  repo.requireCheck(checkName("main"), { appId: github.app.id });
  const report = await json("report");
  expect(numbers(report)).toEqual(pulls.slice(0, 2).map(({ number }) => number));
  expect(report.controls).toMatchObject([{ gate: null, approvers: [] }]);
  const doubts = ["GitHub Actions", `App ${OTHER_APP}`].map(
    (source, index) =>
      `${source} passed 1 change, but the branch now requires the check from another source: ${pulls[3 + index].merged!.sha.slice(0, 8)}.`,
  );
  expect(report.unread.map(({ reason }) => reason)).toEqual(doubts);
  expect((await json("status")).unchecked).toBe(doubts.join(" "));
});

test("the dashboard shows an unreviewed change without its people, or says that it cannot tell", async () => {
  const { repo, box, env, clone } = await useCentre();
  const sha = repo.push("main", DISABLED, { as: "second-maintainer" });
  await clone();
  const frontPage = async (options = {}) => {
    await box.thymus(["status", "--html", "../site"], options);
    return box.read("../site/index.html");
  };
  const page = await frontPage({ env });
  expect(page).toMatch(new RegExp(`${sha.slice(0, 8)} changed .* It had no passing gate`));
  expect(page).not.toMatch(/second-maintainer|is unknown/);
  expect(await frontPage()).toContain("Whether recent changes passed the gate is unknown");
});

test("a force-push that only winds the branch back is listed, though it leaves no commit", async () => {
  const { repo, clone, post, json } = await useCentre();
  const before = repo.resolve("main");
  const pull = repo.propose(policy({ version: "2.0.0" }));
  post(pull, "success");
  pull.merge("maintainer");
  repo.setRef("refs/heads/main", before, "second-maintainer");
  await clone();
  expect((await json("report")).unreviewed).toMatchObject([
    { by: "second-maintainer", reason: expect.stringContaining("force-pushed") },
  ]);
});

test("a pushed merge that hides a reviewed change behind its second parent is named as a gap", async () => {
  const { repo, clone, post, json } = await useCentre();
  const aside = repo.push("aside", { "README.md": "Made before the pull\n" });
  const pull = repo.propose(policy({ version: "2.0.0" }));
  post(pull, "success");
  const reviewed = pull.merge("maintainer");
  const pulled = repo.commit(repo.treeOf(reviewed), [aside, reviewed]);
  repo.setRef("refs/heads/main", pulled, "contributor");
  await clone();
  expect(await json("report")).toMatchObject({
    unreviewed: [{ commit: pulled, by: "contributor" }],
    unread: [{ reason: expect.stringContaining(`at ${reviewed.slice(0, 8)}, into another line`) }],
  });
});

test("from the centre, a project that left or cannot be read is named", async () => {
  const names = ["api", "left", "moved", "absent"].map((name) => `example-org/${name}`);
  const { box, clone, create, json } = await useCentre({ evidence_from: names });
  const api = create("api", config({ extends: "example-org/policies" }));
  create("left", config({ extends: "example-org/policies" })).push("main", config());
  create("moved", config({ extends: "example-org/other" }));
  api.push("thymus/evidence", { "overrides/2026-01/broken.json": "{" });
  await clone("--filter=blob:none");
  expect((await json("report")).unread).toMatchObject(
    names.map((repository) => ({ repository, reason: expect.stringContaining("not enrolled") })),
  );

  await box.thymus(["install", "--no-agent"]);
  expect(await json("report")).toMatchObject({
    projects: [
      { project: names[0], controls: [{ control: "central/policies/no-force-push" }] },
      { project: names[1], extends: null, controls: [] },
      { project: names[2], extends: "example-org/other", controls: [] },
    ],
    unreviewed: [{ repository: names[1], paths: [".thymus/config.yaml"] }],
    unread: [
      {
        repository: names[0],
        reason: expect.stringContaining("broken.json on thymus/evidence is malformed"),
      },
      { repository: names[2], reason: expect.stringContaining("example-org/other") },
      { repository: names[3], reason: expect.stringContaining("left out") },
    ],
  });
});

test("without GitHub, what needs it is null, and an override that was deleted is still there", async () => {
  const box = useProject();
  const override = {
    ...{ format: 1, event: "evt-1", time: "2026-01-02T03:04:05.000Z", person: "dev", how: "allow" },
    rules: [{ ref: "policies/no-force-push", hash: `sha256:${"0".repeat(64)}`, rule: "forced" }],
  };
  box.git("switch", "--orphan", "thymus/evidence");
  box.commit("Record", { "overrides/2026-01/evt-1.json": JSON.stringify(override) });
  box.commit("Hide", { overrides: null });
  box.git("push", "--quiet", "origin", "thymus/evidence");
  box.git("switch", "main");
  const [csv, page] = ["out/report.csv", "out/report.html"].map((name) => path.join(box.root, name));
  expect(await box.json(["report", "--csv", csv, "--html", page])).toMatchObject({
    exit: 0,
    json: {
      controls: [{ commit: box.git("rev-parse", "main"), pull_request: null, approvers: null }],
      unreviewed: null,
      overrides: [{ person: "dev", rule: "forced", reason: null }],
    },
  });
  for (const text of [box.read(csv), box.read(page), (await box.thymus(["report"])).stdout])
    expect(text).toMatch(/approvers and unreviewed changes are unknown.*no-force-push.*forced/s);
});

test("a shallow clone is refused, since its past would look empty", async () => {
  const { repo, box, clone } = await useCentre();
  repo.push("main", DISABLED);
  await clone("--depth=1");
  expect(await box.thymus(["report"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("--unshallow"),
  });
});
