/** The upgrade from the real build of 0.1.0, with the Actions as the gate, under the ruleset that 0.1.0 wrote. */
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { githubSetupEdits } from "../../app/flows/setup/github-setup.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { useWorkflows } from "../support/github/use-workflows.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { CHECKOUT, type Sandbox } from "../support/sandbox.ts";
import { inEveryFormat, textOf } from "../support/sessions.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

/** `.ci/steps/last-release.sh` builds it. */
const OLD = [process.execPath, path.join(CHECKOUT, ".cache/thymus-0.1.0/dist/cli.js")];
const policy = (id: string) => `.thymus/policies/${id}.yaml`;
const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

function canary(id: string, run: string, until: string) {
  return textsOf({
    [`.thymus/constraints/${id}.yaml`]: { constraint_id: id, version: 1, statement: `Never ${run}.` },
    [policy(id)]: aPolicy({
      policy_id: id,
      constraint_id: `${id}@1`,
      rules: [{ id: "it", match: { run }, decision: "deny", message: `Do not ${run}.` }],
      rollout: { stage: "canary", scope: { percent: 100, until } },
      tests: { stop: [`${run} x`], pass: ["ls"] },
    }),
  });
}

async function adoptedUnderOld(...options: string[]) {
  const box = useSandbox().initRepo({ "README.md": "# service\n" });
  expect((await box.run([...OLD, "init", "--yes", ...options])).exit).toBe(0);
  return box;
}

const filesOf = (box: Sandbox, names: string[]) =>
  Object.fromEntries(
    names.map((name) => {
      const file = path.join(box.repo, name);
      return [name, existsSync(file) ? readFileSync(file) : null];
    }),
  );

describe.skipIf(!existsSync(OLD[1]))("from 0.1.0", () => {
  it("takes two pull requests, each passed by its base's own gate, and guards a colleague throughout", async () => {
    const adopted = await adoptedUnderOld("--maintainer", "maintainer", "--security", "security");
    adopted.commit("Adopt thymus", canary("use-uv", "pip install", inDays(5)));
    const github = await useGitHub();
    const repo = github.createRepo("service", {
      files: filesOf(adopted, adopted.git("ls-files").split("\n")),
      writers: ["maintainer", "security", "contributor"],
    });
    repo.importRuleset();
    const actions = useWorkflows(repo);

    const [author, colleague] = [useSandbox(), useSandbox()];
    for (const box of [author, colleague])
      await box.run(["git", "clone", repo.cloneUrl, box.repo], { cwd: ".." });
    expect((await colleague.run([...OLD, "install", "--agent", "claude-code"])).exit).toBe(0);
    const verdicts = async () => {
      const calls = ["git push --force origin main", "pip install x", "git reset --hard", "ls"];
      const decisions = [];
      for (const call of calls) decisions.push((await askHook(colleague, call)).decision);
      return decisions;
    };
    expect(await verdicts()).toEqual(["deny", "deny", "deny", "pass"]);

    const upgrade = async () => {
      const { json } = await author.json(["init", "--upgrade"]);
      const pull = repo.propose(filesOf(author, json.written), { as: "contributor" });
      await actions.settled();
      pull.review("maintainer");
      await actions.settled();
      expect(() => pull.merge("maintainer")).toThrow("thymus (main)");
      pull.review("security");
      await actions.settled();
      return { ...json, pull };
    };
    const merge = async ({ pull }) => {
      pull.merge("maintainer");
      await actions.settled();
      expect(actions.runs.filter(({ state }) => state === "failure")).toEqual([]);
      author.git("stash", "--include-untracked");
      await author.run(["git", "pull", "--ff-only"]);
    };

    const first = await upgrade();
    expect(first.finished).toBe(false);
    expect(first.written.filter((name) => /^\.thymus\/(?!schemas)/.test(name))).toEqual([]);
    expect((await author.thymus(["init", "--upgrade"])).stdout).toMatch(/not merged yet.*first of two/s);
    await merge(first);
    expect((await colleague.run([...OLD, "sync"])).exit).toBe(0);
    expect(await verdicts()).toEqual(["deny", "deny", "deny", "pass"]);

    const second = await upgrade();
    expect(second).toMatchObject({ finished: true, edited: [], flips: [] });
    await merge(second);
    const workflows = [...githubSetupEdits({ defaultBranch: "main" })].filter(([name]) =>
      /workflows/.test(name),
    );
    expect(author.git("ls-files", ".github/workflows").split("\n")).toEqual(workflows.map(([name]) => name));
    for (const [name, text] of workflows) expect(repo.read(name)).toBe(text);
    expect(parse(repo.read(".thymus/config.yaml")).min_version).toBe("0.2.0");
    expect(parse(repo.read(policy("use-uv"))).rollout).toEqual({
      stage: "canary",
      review_by: inDays(5),
      scope: { percent: 100 },
    });
    expect((await author.json(["init", "--upgrade"])).json.written).toEqual([]);

    // The old hook keeps the old rules, and says why. The new one knows that this reset would lose nothing.
    const stale = await colleague.run([...OLD, "sync"]);
    expect(stale.stdout + stale.stderr).toMatch(/upgrade thymus/i);
    expect(await verdicts()).toEqual(["deny", "deny", "deny", "pass"]);
    expect((await colleague.thymus(["install", "--agent", "claude-code"])).exit).toBe(0);
    expect(await verdicts()).toEqual(["deny", "deny", "pass", "pass"]);
  }, 900_000);

  async function withCorpus() {
    const box = await adoptedUnderOld("--solo", "--maintainer", "maintainer");
    const calls = ["ls", "git filter-branch --all", "cat ~/.npmrc", "git filter-repo --path src", "cat .env"];
    const labelled = box
      .read(policy("secret-files"))
      .replace("\ntests:\n", "\ntests:\n  right_stops: [{ file: corpus/session.json, call: 5 }]\n");
    box.commit("Adopt thymus", {
      ".github": null,
      ".thymus/corpus/session.json": textOf(inEveryFormat("/app", calls)["ATIF 1"]),
      [policy("secret-files")]: labelled,
    });
    const gate = async () => {
      box.commit("Upgrade thymus");
      return (await box.json(["gate", "--base", "HEAD~1"])).json.status;
    };
    const labelsOf = (id: string) => parse(box.read(policy(id))).tests.right_stops?.map(({ call }) => call);
    return { box, gate, labelsOf };
  }

  it.skipIf(!hasTmux)(
    "asks about the past calls that new starters stop, so that the gate passes",
    async () => {
      const { box, gate, labelsOf } = await withCorpus();
      const screen = await inTerminal(box, ["init", "--upgrade"], [["deserve to be stopped?", "a", "Enter"]]);
      expect(screen).not.toMatch(/will refuse|You have changed/);
      expect([labelsOf("destructive-git"), labelsOf("secret-files")]).toEqual([
        [2, 4],
        [5, 3],
      ]);
      expect(await gate()).toBe("pass");
    },
  );

  it("with nobody to ask, calls no stop right, and prints the lines that would", async () => {
    const { box, gate, labelsOf } = await withCorpus();
    const { stdout } = await box.thymus(["init", "--upgrade"]);
    expect(stdout).toContain("The gate will refuse this until a person has judged 3 new stops.");
    expect(stdout).toMatch(/destructive-git.yaml:\n +- \{ file: corpus\/session.json, call: 2 \}/);
    expect(stdout).toContain("deny → ask  cat .env");
    expect([labelsOf("destructive-git"), labelsOf("secret-files")]).toEqual([undefined, [5]]);
    expect(await gate()).toBe("fail");
  });

  it("leaves what the team made its own, and takes one step where there are no Actions", async () => {
    const box = await adoptedUnderOld("--solo", "--maintainer", "maintainer");
    const text = (id: string) => box.read(policy(id));
    const theirs = {
      [policy("secret-files")]: text("secret-files").replace(
        "\nrules:",
        "\n# Ask the platform team first.\nrules:",
      ),
      [policy("self-protection")]: text("self-protection").replace("decision: deny", "decision: ask"),
      ...canary("ended", "make deploy", inDays(-2)),
    };
    box.commit("Adopt thymus", {
      ...theirs,
      ".github": null,
      ".thymus/corpus/session.json": textOf(inEveryFormat("/app", ["git filter-repo --path src"])["ATIF 1"]),
      [policy("destructive-git")]: text("destructive-git").replaceAll("\n", "\r\n"),
      [policy("workspace-boundary")]: text("workspace-boundary").replace("stage: enforced", "stage: shadow"),
      [policy("hook-bypass")]: null,
    });

    const { stdout } = await box.thymus(["init", "--upgrade"]);
    expect(stdout).toMatch(/You have changed \S+secret-files.yaml.*\n\+version: 2\.0\.0/s);
    expect(stdout).toContain("pass → stop  git filter-repo --path src");
    expect(stdout).toMatch(/You have changed \S+self-protection.yaml/);
    for (const [name, before] of Object.entries(theirs)) expect(box.read(name)).toBe(before);
    expect(parse(text("destructive-git"))).toMatchObject({
      version: "2.0.0",
      rollout: { stage: "enforced", waive_canary: expect.any(String) },
    });
    expect(parse(text("workspace-boundary")).version).toBe("2.0.0");
    expect(parse(text("workspace-boundary")).rollout).toEqual({ stage: "shadow" });
    for (const gone of [".github", policy("hook-bypass")])
      expect(existsSync(path.join(box.repo, gone))).toBe(false);
    box.commit("Upgrade thymus");
    expect((await box.json(["gate", "--base", "HEAD~1"])).json.status).toBe("pass");
  });
});
