/** The whole loop under the shipped ruleset. The only commands are those that bring merged policy to the hook. */
import { expect, test } from "vitest";
import { useAdoptedRepo } from "../actions/adopted-repo.ts";
import { useApp } from "../server/governed-repo.ts";
import { askHook } from "../support/hook.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const CHECK = "thymus (main)";

async function withActions() {
  const { repo, actions } = await useAdoptedRepo();
  return { repo, settled: () => actions.settled(), verdict: (pull) => pull.status(CHECK)?.description };
}

/** As the manual says: the variable turns the workflows off, and the ruleset is pinned to the App. */
async function withApp() {
  const { github, repo, actions } = await useAdoptedRepo();
  actions.variables.THYMUS_GATE = "app";
  for (const { parameters } of repo.rules) {
    for (const check of parameters?.required_status_checks ?? []) check.integration_id = github.app.id;
  }
  const app = await useApp(github);
  async function settled() {
    await app.settled();
    await actions.settled();
    expect(repo.pulls.flatMap((pull) => pull.status() ?? [])).toEqual([]);
  }
  return { repo, settled, verdict: (pull) => pull.check(CHECK)?.output.title };
}

test.each([
  ["the Actions", withActions],
  ["the App", withApp],
])(
  "with %s, a form becomes a stopped call, and a comment rolls it back",
  async (_name, setUp) => {
    const { repo, settled, verdict } = await setUp();
    const issue = repo.fileForm("maintainer", "thymus-incident.yml", {
      severity: "critical",
      expected: "Never run `terraform destroy`.",
      call: "terraform destroy -auto-approve",
    });
    await settled();
    const [fix] = repo.pulls;
    expect(issue.comments.map(({ body }) => body)).toEqual([
      expect.stringContaining(`Opened #${fix.number}`),
    ]);
    expect(verdict(fix)).toContain("Waiting for approval");

    // GitHub lets the reporter approve, since a bot opened it.
    fix.review("maintainer");
    await settled();
    expect(() => fix.merge("maintainer")).toThrow(CHECK);

    fix.review("second-maintainer");
    await settled();
    expect(verdict(fix)).toContain("Approved by @second-maintainer");
    repo.push("main", { "README.md": "# The service\n" });
    expect(() => fix.merge("second-maintainer")).toThrow(/up to date|out of date|behind/i);
    fix.updateBranch("second-maintainer");
    await settled();
    fix.merge("second-maintainer");
    await settled();

    const machine = useSandbox();
    await machine.run(["git", "clone", repo.cloneUrl, machine.repo], { cwd: machine.root });
    await machine.thymus(["install", "--agent", "claude-code", "--yes"]);
    const again = "cd infra && terraform destroy";
    expect(await askHook(machine, again)).toMatchObject({
      decision: "deny",
      reason: expect.stringContaining("Never run `terraform destroy`"),
    });

    fix.comment("second-maintainer", "/thymus rollback\nIt stops our nightly clean-up.");
    await settled();
    const [, rollback] = repo.pulls;
    expect(fix.comments.at(-1).body).toContain(`Opened #${rollback.number}`);
    expect(verdict(rollback)).toContain("proven rollback");
    rollback.review("second-maintainer");
    await settled();
    expect(() => rollback.merge("second-maintainer")).toThrow(CHECK);
    rollback.review("maintainer");
    await settled();
    rollback.merge("maintainer");

    await machine.thymus(["sync"]);
    expect((await askHook(machine, again)).decision).toBe("pass");
    const [incident] = /inc-\d+-issue-1/.exec(fix.body);
    expect(repo.read(`.thymus/incidents/${incident}.yaml`)).toContain("status: reopened");
  },
  240_000,
);

test("where Actions may not open pull requests, the answer names the setting, and its next step works", async () => {
  const { repo, actions } = await useAdoptedRepo();
  repo.settings.actionsMayOpenPulls = false;
  const answers = { expected: "Never use `pip install`.", call: "pip install requests" };
  const issue = repo.fileForm("contributor", "thymus-incident.yml", answers);
  await actions.settled();
  expect(issue.comments[0].body).toMatch(/Allow GitHub Actions to create[^]*`\/thymus record`/);

  repo.settings.actionsMayOpenPulls = true;
  issue.comment("contributor", "\r\n /Thymus record");
  await actions.settled();
  expect(repo.pulls[0].status(CHECK).description).toContain("Waiting for approval");
}, 120_000);
