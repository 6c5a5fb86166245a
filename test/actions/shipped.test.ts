import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ACTIONS_FOLDER, RULESET_PATH } from "../../app/core/records/layout.ts";
import { config, incident } from "../server/governed-repo.ts";
import { ACTIONS_APP_ID } from "../support/github/accounts.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { useAdoptedRepo } from "./adopted-repo.ts";

const CHECK = "thymus (main)";
const SWEEP = "thymus-sweep.yml";
const notes = (name = "notes") => ({ [`${name}.txt`]: `${name}\n` });

describe("the shipped workflows, under the shipped ruleset", () => {
  test("satisfy it however often they run on one commit, and link to the report", async () => {
    const { repo, actions } = await useAdoptedRepo();
    repo.disabledWorkflows.clear();
    const pull = repo.propose(incident());
    const opened = await actions.settled();
    expect(opened.map(({ state }) => state)).toEqual(["success", "success"]);
    expect(() => pull.merge("maintainer")).toThrow(CHECK);

    pull.review("maintainer");
    const [reviewed] = await actions.settled();
    pull.emit("edited", pull.user);
    await actions.settled();
    expect(pull.merge("maintainer")).toBe(repo.resolve("main"));

    expect(repo.checks.all).toEqual([]);
    expect(repo.statuses.all).toMatchObject([
      { context: CHECK, state: "pending", description: expect.stringContaining("Waiting for approval") },
      { context: CHECK, state: "success", target_url: expect.stringContaining(`/runs/${reviewed.id}/`) },
    ]);
    expect(reviewed.steps[0].summary).toContain("Approved by");
  });

  test("let the approver press Update branch", async () => {
    const { repo, actions } = await useAdoptedRepo();
    const pull = repo.propose(incident());
    pull.review("maintainer");
    repo.push("main", notes());
    pull.updateBranch("maintainer");
    await actions.settled();
    expect(pull.merge("maintainer")).toBe(repo.resolve("main"));
  });

  test("keep a pass against one branch from serving for its twin in another case", async () => {
    const { repo, actions } = await useAdoptedRepo();
    repo.push("Main", incident());
    const twin = repo.propose(notes(), { base: "Main" });
    await actions.settled();
    expect(twin.status()).toMatchObject({ state: "success" });
    expect(twin.status(CHECK)).toBeUndefined();
  });

  test("judge every layer of a stack by the trunk's config and the trunk's bundle", async () => {
    const { repo, actions } = await useAdoptedRepo();
    const bottom = repo.propose(notes("one"));
    const middle = repo.propose(notes("two"), { base: bottom.branch });
    const swapped = { [`${ACTIONS_FOLDER}/thymus.mjs`]: "throw new Error('Not this copy');\n" };
    const roles = { maintainers: ["second-maintainer"], security: ["second-maintainer"] };
    const lax = repo.propose({ ...swapped, ...config({ roles }) }, { base: middle.branch });
    const top = repo.propose(incident(), { base: lax.branch });
    repo.stack(bottom, middle, lax, top);
    top.review("second-maintainer");
    await actions.settled();
    expect(top.status()).toMatchObject({ context: CHECK, state: "pending" });
    middle.merge("maintainer");
    expect(repo.read("two.txt")).toBe("two\n");
  });

  test("still judge after sixty quiet days", async () => {
    const { repo, actions } = await useAdoptedRepo();
    actions.idle();
    const pull = repo.propose(notes());
    await actions.settled();
    expect(pull.merge("maintainer")).toBe(repo.resolve("main"));
  });

  test("leave a fork's pull request to the App, though they cannot see the variable there", async () => {
    const { github, repo, actions } = await useAdoptedRepo();
    actions.variables.THYMUS_GATE = "app";
    repo.rules.length = 0;
    repo.importRuleset(repo.read(RULESET_PATH).replace(String(ACTIONS_APP_ID), String(github.app.id)));
    repo.propose(notes(), { fork: true });
    expect(await actions.settled()).toMatchObject([
      { state: "success", steps: [{ outputs: { status: "skipped" } }] },
    ]);
  });

  test("judge a coding agent's pull request on request, while its own runs wait for approval", async () => {
    const { repo, actions } = await useAdoptedRepo();
    const pull = repo.propose(notes(), { as: "copilot-swe-agent[bot]" });
    expect(await actions.settled()).toEqual([]);
    pull.comment("maintainer", "/thymus check");
    await actions.settled();
    expect(pull.status(CHECK)?.state).toBe("success");
    expect(readFileSync(path.join(CHECKOUT, "docs/guides/github.md"), "utf8")).toContain(
      "Approve and run workflows",
    );
  });
});

describe("the sweep", () => {
  test("stops at a reserve, goes on where it stopped, and is cheap once all is judged", async () => {
    const { github, repo, actions } = await useAdoptedRepo();
    // Its runs wait, so nothing but the sweep judges these.
    const pulls = Array.from({ length: 20 }, (_, n) => repo.propose(notes(`n${n}`), { as: "copilot[bot]" }));
    github.limits.actionsRequests = 100;
    const sweep = async () => {
      github.rateLimits.renew();
      github.requests.length = 0;
      actions.schedule();
      const [run] = await actions.settled();
      return { ...run.steps[0], charged: github.requests.filter(({ charged }) => charged).length };
    };
    actions.variables.THYMUS_MONITOR = "off";

    const first = await sweep();
    expect(first.charged).toBeLessThanOrEqual(80);
    expect(first).toMatchObject({ exit: 0, summary: expect.stringContaining("next sweep") });
    await sweep();
    expect(pulls.filter((pull) => pull.status()?.state !== "success")).toEqual([]);
    repo.push("main", notes());
    expect((await sweep()).charged).toBeLessThanOrEqual(5);
  });

  test("does not leave its older verdict over a newer one", async () => {
    const { github, repo, actions } = await useAdoptedRepo();
    const pull = repo.propose(incident(), { as: "copilot[bot]" });
    const review = pull.review("maintainer");
    pull.review("second-maintainer");
    // The pull request's own run is quicker: it has come and gone when the sweep writes.
    const ownRunEnds = () => actions.runs.forEach((run) => run.file !== SWEEP && (run.state = "skipped"));
    ownRunEnds();
    github.before("POST /repos/{owner}/{repo}/statuses", () => {
      for (const each of [review, pull.reviews[1]]) pull.dismiss(each);
      ownRunEnds();
    });
    actions.dispatch(SWEEP);
    const [run] = await actions.settled();
    expect(repo.statuses.all.map(({ state }) => state)).toEqual(["success", "pending"]);
    expect(run.steps[0].summary).toContain("their review was dismissed");
  });
});
