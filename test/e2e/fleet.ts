/** A central repository, three projects and a machine for each, with the App on the stand-in. */
import { expect } from "vitest";
import { checkName } from "../../app/github/checks.ts";
import { config, PASSED, POLICY, ROLES, useApp } from "../server/governed-repo.ts";
import type { Pull } from "../support/github/pull.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

export const CENTRAL = "example-org/policies";
export const ON_CALL = "responder";
const PROJECTS = ["api", "web", "data"];

/** Its rule `upstream` misfires: it stops the first push of every branch. */
const MISFIRING = aPolicy({
  reach: "global",
  rules: [
    ...aPolicy().rules,
    { id: "upstream", match: { run: "git push", flags: ["-u"] }, decision: "deny", message: "Do not." },
  ],
});

/** `settings` go into the central config. The policy is older than a rollback could undo. */
export async function useFleet(settings: object = {}) {
  const github = await useGitHub({ time: new Date(Date.now() - 60 * 86_400_000).toISOString() });
  const roles = { ...ROLES, on_call: [ON_CALL] };
  const create = (name: string, files: object) => {
    const repo = github.createRepo(name, {
      files: { ...textsOf(MINIMAL), ...files },
      writers: [...Object.values(roles).flat(), "contributor"],
    });
    repo.requireCheck(checkName("main"), { appId: github.app.id });
    return repo;
  };
  const central = create("policies", {
    ...config({ roles, evidence_from: PROJECTS.map((name) => `example-org/${name}`), ...settings }),
    ...textsOf({ [POLICY]: MISFIRING }),
  });
  const projects = PROJECTS.map((name) => create(name, config({ roles, extends: CENTRAL })));
  github.setTime(new Date().toISOString());
  const app = await useApp(github);

  const machines = [];
  for (const repo of projects) {
    const machine = useSandbox(`${repo.name}-dev`);
    await machine.run(["git", "clone", "--quiet", repo.cloneUrl, machine.repo], { cwd: machine.root });
    expect(await machine.thymus(["install", "--agent", "claude-code"])).toMatchObject({ exit: 0 });
    machines.push(machine);
  }

  async function checkOf(pull: Pull) {
    await app.settled();
    const { conclusion, output } = pull.check(checkName("main"))!;
    return { conclusion, summary: output.summary.replaceAll("\\", "") };
  }

  return {
    github,
    app,
    central,
    projects,
    machines,
    checkOf,
    /** Comments on a new issue, and returns the answer and the pull request that it brought. */
    async say(repo: typeof central, login: string, body: string) {
      const earlier = repo.pulls.length;
      const issue = repo.openIssue(login, "Every push is stopped.");
      issue.comment(login, body);
      await app.settled();
      return { answer: issue.comments.at(-1)!.body.replaceAll("\\", ""), pull: repo.pulls[earlier] };
    },
    async land(pull: Pull, ...reviewers: string[]) {
      for (const reviewer of reviewers) pull.review(reviewer);
      expect(await checkOf(pull)).toMatchObject({ conclusion: PASSED });
      pull.merge("maintainer");
      return pull;
    },
    /** What each machine's hook says of a command, in a session that goes on throughout. */
    decisions: (command: string) =>
      Promise.all(machines.map(async (machine) => (await askHook(machine, command)).decision)),
  };
}
