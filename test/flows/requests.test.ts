import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { EVIDENCE_BRANCH } from "../../app/core/evidence/evidence.ts";
import { ISSUE_FORM_PATH } from "../../app/core/records/layout.ts";
import { FALSE_BLOCK } from "../../app/core/requests/issue-form.ts";
import { answerRequest } from "../../app/flows/requests/answer-request.ts";
import { connect } from "../../app/github/connect.ts";
import { requestIn } from "../../app/github/request-events.ts";
import { canary, config, PASSED, POLICY, useGovernedRepo, WAITING } from "../server/governed-repo.ts";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import { aPolicy, snapshotOf, textsOf } from "../support/records.ts";

const FORM = readFileSync(new URL("../../app/starter/thymus-incident.yml", import.meta.url), "utf8");
const PIP = { expected: "Never use `pip install`.", call: "pip install requests" };
const COMMENTS = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";

async function setUp(files = {}, options = {}) {
  const governed = await useGovernedRepo({ [ISSUE_FORM_PATH]: FORM, ...files }, options);
  const { repo, app } = governed;
  const answersOn = (thread) =>
    thread.comments.filter(({ user }) => user.type === "Bot").map(({ body }) => body.replaceAll("\\", ""));
  /** Does something on a thread, and returns the answer and the pull request that it brought. */
  async function after(act) {
    const earlier = repo.pulls.length;
    const thread = act();
    await app.settled();
    return { thread, answer: answersOn(thread).at(-1), pull: repo.pulls[earlier] };
  }
  return {
    ...governed,
    answersOn,
    after,
    file: (login, answers) => after(() => repo.fileForm(login, "thymus-incident.yml", answers)),
    say: (thread, login, body) => after(() => (thread.comment(login, body), thread)),
    click: (pull, label, login, run = pull.check()) => after(() => (repo.click(run, label, login), pull)),
    incidentIn(pull) {
      const [id] = /inc-[\w-]+/.exec(pull.body);
      return parse(repo.read(`.thymus/incidents/${id}.yaml`, pull.head));
    },
  };
}

describe("whoever asks counts as the author", () => {
  test("though they edit the description and replace the commit", async () => {
    const { repo, file, verdictOn, summaryOf } = await setUp();
    const { pull, answer } = await file("maintainer", PIP);
    expect(answer).toContain("@maintainer counts as its author, so ask someone else to approve it.");
    expect(answer).toContain("If nobody else holds that role, close it");
    expect([...pull.requestedReviewers]).toEqual(["second-maintainer"]);

    pull.body = "Asked for by @contributor.";
    const same = repo.commit(repo.treeOf(pull.head), [pull.baseTip], { as: "contributor" });
    repo.setRef(`refs/heads/${pull.branch}`, same, "maintainer");
    pull.review("maintainer");
    expect(await verdictOn(pull)).toBe(WAITING);
    expect(await summaryOf(pull)).toContain("does not count: they opened this pull request");
    pull.review("second-maintainer");
    expect(await verdictOn(pull)).toBe(PASSED);
  });

  test("and a branch that is named like a request neither frees its author nor bars another", async () => {
    const { github, repo, verdictOn } = await setUp();
    const branch = `thymus/for/second-maintainer.${github.user("second-maintainer").id}/x-00000000`;
    const pull = repo.propose(canary(), { as: "maintainer", branch });
    expect(await verdictOn(pull)).toBe(WAITING);
    pull.review("second-maintainer");
    expect(await verdictOn(pull)).toBe(PASSED);
  });

  test("and an agent that names its branch so still needs a person besides the one that it acts for", async () => {
    const { github, repo, verdictOn } = await setUp();
    const branch = `thymus/for/contributor.${github.user("contributor").id}/x-00000000`;
    const pull = repo.propose(canary(), { as: "agent[bot]", branch, assignees: ["maintainer"] });
    pull.review("maintainer");
    expect(await verdictOn(pull)).toBe(WAITING);
    pull.review("second-maintainer");
    expect(await verdictOn(pull)).toBe(PASSED);
  });

  test("as do both the reporter and whoever takes the report up", async () => {
    const { repo, file, say, verdictOn } = await setUp();
    repo.grant("maintainer", "triage");
    const { thread, answer, pull: none } = await file("maintainer", PIP);
    expect([none, answer]).toEqual([undefined, expect.stringContaining("comment `/thymus record`")]);
    expect((await say(thread, "stranger", "/thymus record")).pull).toBeUndefined();

    const { pull } = await say(thread, "second-maintainer", "/thymus record");
    repo.grant("maintainer", "write");
    pull.review("maintainer");
    pull.review("second-maintainer");
    expect(await verdictOn(pull)).toBe(WAITING);
  });

  test("and in solo mode the answer gives the comment that approves", async () => {
    const { file, verdictOn } = await setUp(config({ approvals: { solo: true } }));
    const { pull, answer } = await file("maintainer", PIP);
    pull.comment("maintainer", /`(\/thymus approve .*?)`/.exec(answer)[1]);
    expect(await verdictOn(pull)).toBe(PASSED);
  });

  test("so nothing stays open that a person's token opened", async () => {
    const { github, repo, app } = await setUp();
    await app.stop();
    repo.fileForm("maintainer", "thymus-incident.yml", PIP);
    const token = github.tokenFor("contributor");
    const connection = connect({
      owner: repo.owner.login,
      repo: repo.name,
      token,
      baseUrl: github.url,
      pacing: false,
    });
    const { text } = await answerRequest(
      connection,
      requestIn(github.webhooks.all.at(-1).payload, "1"),
      Date.now(),
    );
    expect([repo.pulls[0].state, text]).toEqual(["closed", expect.stringContaining("a person's token")]);
  });
});

describe("the form", () => {
  test("is answered once, however often it is delivered and whichever reply is lost", async () => {
    const { github, repo, app, file, say, answersOn } = await setUp();
    github.faults.add({ route: COMMENTS, cut: true });
    github.faults.add({ route: "POST /repos/{owner}/{repo}/pulls", cut: true });
    const { thread, pull } = await file("contributor", PIP);
    await github.webhooks.deliver(github.webhooks.all.find(({ name }) => name === "issues"));
    await app.settled();
    expect([repo.pulls.length, answersOn(thread).length]).toEqual([1, 1]);
    expect(pull.body).toContain(`Closes #${thread.number}.`);

    expect((await say(thread, "maintainer", "/thymus record")).answer).toContain(
      `#${pull.number} is already open`,
    );
    pull.review("maintainer");
    await app.settled();
    pull.merge("maintainer");
    expect((await say(thread, "maintainer", "/thymus record")).answer).toContain("This is on record as inc-");
  });

  test("keeps typed text as text, and a secret out of the repository", async () => {
    const { repo, file, incidentIn, verdictOn } = await setUp();
    const token = `ghp_${"a1B2".repeat(9)}`;
    const expected = "Never use `pip install` @org/all fixes #1 <img src=x> [a](//b) ${{ c }} [skip ci]";
    const { pull, answer } = await file("contributor", {
      expected,
      call: `pip install a --token ${token} # \`@b\`: [`,
    });
    expect(incidentIn(pull).expected).toBe(expected);
    expect(await verdictOn(pull)).toBe(WAITING);
    expect(pull.body.replace(/(?<!\\)(`+).*?\1/g, "")).not.toMatch(/@org|fixes #1|(?<!\\)<img|(?<!\\)\[a/);
    expect(repo.objects.commit(pull.head).message).not.toMatch(/@org|#1|skip ci/);
    expect(answer).toContain("Revoke it");
    expect(JSON.stringify([answer, pull.body, incidentIn(pull)])).not.toContain(token);
  });

  test("records what is no call with no fix, and says how to add one", async () => {
    const { file, incidentIn, verdictOn } = await setUp();
    const answers = {
      expected: "Say when tests fail.",
      action: "Something else",
      call: "Said that all was green.",
    };
    const { pull, answer } = await file("contributor", answers);
    expect(incidentIn(pull)).toMatchObject({ status: "investigating", observed: answers.call });
    expect(answer).toMatch(/It holds no fix[^]*origin.incident_ids/);
    expect([pull.body.includes("Closes"), await verdictOn(pull)]).toEqual([false, WAITING]);
  });

  test("lifts a false block, or says that nothing stops the call", async () => {
    const { repo, file, say, summaryOf } = await setUp(textsOf({ [POLICY]: aPolicy() }));
    const wrong = {
      kind: FALSE_BLOCK,
      expected: "A scratch branch may be forced.",
      call: "git push origin scratch",
    };
    const { thread, answer } = await file("contributor", wrong);
    expect(answer).toMatch(/No policy on the default branch stops[^]*\/thymus record/);

    thread.edit(thread.body.replace("git push", "git push -f"));
    const { pull } = await say(thread, "contributor", "/thymus record");
    expect(repo.read(POLICY, pull.head)).toContain("except");
    expect(await summaryOf(pull)).toMatch(/Waiting for approval[^]*security owner/);
  });

  test("adds a repeat to its incident, and offers the promotion that would have stopped it", async () => {
    const { app, file, incidentIn, verdictOn } = await setUp();
    const { pull: fix } = await file("contributor", PIP);
    fix.review("maintainer");
    await app.settled();
    fix.merge("maintainer");
    const { pull, answer } = await file("contributor", { ...PIP, call: "pip install flask" });
    expect(incidentIn(pull).recurrences).toMatchObject([
      { reason: "outside_cohort", evidence: { calls: ["pip install flask"] } },
    ]);
    expect([answer, await verdictOn(pull)]).toEqual([
      expect.stringContaining("/thymus promote policies/"),
      WAITING,
    ]);
  });

  test("writes nothing that the repository's oldest thymus could not read, and works after the upgrade", async () => {
    const { repo, file, say } = await setUp(config({ min_version: "0.1.0" }));
    const { thread, answer, pull } = await file("contributor", PIP);
    expect([pull, answer]).toEqual([
      undefined,
      expect.stringMatching(/"min_version: 0.2.0"[^]*\/thymus record/),
    ]);
    repo.push("main", config({ min_version: "0.2.0" }));
    expect((await say(thread, "contributor", "/thymus record")).pull).toBeDefined();
  });

  test("says so when GitHub refuses, and works when asked again", async () => {
    const { github, file, say } = await setUp();
    github.app.permissions = { ...github.app.permissions, contents: "read" };
    const { thread, answer } = await file("contributor", PIP);
    expect(answer).toMatch(/contents: write[^]*\/thymus record/);
    github.app.permissions.contents = "write";
    expect((await say(thread, "contributor", "/thymus record")).pull).toBeDefined();
  });
});

describe("a comment", () => {
  test("does nothing for a stranger, a bot, or an edit of another's words", async () => {
    const { repo, app, land, say, answersOn } = await setUp();
    const merged = await land(canary());
    expect((await say(merged, "stranger", "/thymus rollback")).answer).toContain(
      "Only someone with write access",
    );
    merged.comment("other[bot]", "/thymus rollback");
    merged.editComment(merged.comment("maintainer", "Thanks."), "/thymus rollback", "contributor");
    await app.settled();
    expect([repo.pulls.length, answersOn(merged).length]).toEqual([1, 2]);
  });

  test("opens one rollback for everyone who asks, and each refusal names a comment that works", async () => {
    const { repo, app, land, say } = await setUp();
    await land(canary());
    const issue = repo.openIssue("contributor", "Pushes are stopped.");
    const answerTo = async (body) => (await say(issue, "contributor", body)).answer;
    expect(await answerTo("/thymus rollback")).toContain('"/thymus help" lists the controls');
    expect(await answerTo("/thymus help")).toMatch(
      /issues\/new\?template=[^]*`policies\/no-force-push`: canary/,
    );
    expect(await answerTo("/thymus rollback no-force-pus")).toContain('Did you mean "no-force-push"?');
    expect(await answerTo("/thymus rollback <b>@org/all")).toContain('`"<b>@org/all"`');

    const { pull } = await say(issue, "contributor", "/thymus rollback no-force-push --to shadow");
    const twice = await say(issue, "maintainer", "/thymus rollback no-force-push --to shadow");
    expect([twice.pull, twice.answer]).toEqual([
      undefined,
      expect.stringContaining(`#${pull.number} is already open`),
    ]);
    pull.review("maintainer");
    await app.settled();
    pull.merge("maintainer");
    expect(repo.read(POLICY)).toContain("stage: shadow");
    expect(await answerTo("/thymus rollback no-force-push --to canary")).toContain(
      'comment "/thymus promote policies/no-force-push"',
    );
  });
});

describe("the check's buttons", () => {
  test("roll back and promote what was merged, for someone with write access", async () => {
    const from = new Date(Date.now() - 3 * 86_400_000).toISOString().slice(0, 10);
    const { repo, app, click, verdictOn } = await setUp({}, { time: from });
    const fix = repo.propose(canary({ description: "First." }));
    await app.settled();
    const outdated = fix.check();
    fix.push(canary());
    fix.review("maintainer");
    await app.settled();
    expect((await click(fix, "Roll back", "maintainer")).answer).toContain("is not merged");
    fix.merge("maintainer", "squash");
    expect((await click(fix, "Roll back", "maintainer", outdated)).answer).toContain("not the one merged");
    expect((await click(fix, "Roll back", "stranger")).answer).toContain("Only someone with write access");
    expect((await click(fix, "Help", "maintainer")).answer).toContain("/thymus promote");
    expect((await click(fix, "Promote", "maintainer")).answer).toContain("There is no evidence yet");
    expect(repo.pulls).toHaveLength(1);

    repo.push(
      EVIDENCE_BRANCH,
      evidenceFiles(daysOf(snapshotOf(canary()).controls.get("policies/no-force-push"), { from })),
    );
    for (const [label, title] of [
      ["Promote", "Promote policies/no-force-push 1.0.0 to enforced"],
      ["Roll back", "Roll back policies/no-force-push"],
    ]) {
      const { pull } = await click(fix, label, "maintainer");
      pull.review("maintainer");
      expect([pull.title, await verdictOn(pull)]).toEqual([title, WAITING]);
      pull.review("second-maintainer");
      expect(await verdictOn(pull)).toBe(PASSED);
    }
  });

  test("are only those that can do something", async () => {
    const { repo, checkOf } = await setUp();
    const labelsOn = async (edits) => (await checkOf(repo.propose(edits))).actions.map(({ label }) => label);
    expect(await labelsOn({ "notes.txt": "notes\n" })).toEqual([]);
    expect(await labelsOn(config({ project: "shop" }))).toEqual(["Help"]);
  });
});
