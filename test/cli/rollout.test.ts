import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { aCanary, NEXT, POLICY, skillFiles } from "../support/gate.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { FIX, REF } from "../support/rollout.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const LIVE = textsOf({ [POLICY]: aPolicy() })[POLICY];
const REWORDED = `${LIVE.replace("Push without", "Leave out")}context: Keep history.\n`;

function repoWith(files: object) {
  const box = useSandbox();
  box.setTime("2026-08-01T12:00:00Z");
  return box.initRepo(textsOf({ ...MINIMAL, ...files }));
}

describe("thymus edit", () => {
  test("moves a change in the checkout to a branch, as the next version", async () => {
    const box = repoWith({ [POLICY]: LIVE });
    box.write({ [POLICY]: REWORDED, "notes.md": "Unrelated.\n" });
    const { exit, json } = await box.json(["edit", "no-force-push", "--no-pr"], { cwd: ".thymus" });
    expect({ exit, ...json }).toMatchObject({ exit: 0, control: REF, moved: [POLICY], pull_request: null });
    expect(box.git("diff", "--name-status", "main", json.branch)).toBe(`A\t${NEXT}`);
    expect(box.git("show", `${json.branch}:${NEXT}`)).toMatch(/1\.1\.0[^]*Leave out[^]*canary/);
    expect(box.git("status", "--short")).toBe("?? notes.md");
  });

  test("takes along the new version of its constraint", async () => {
    const box = repoWith({ [POLICY]: LIVE });
    const constraint = ".thymus/constraints/keep-history.yaml";
    box.write({
      [constraint]: box.read(constraint).replace("version: 1", "version: 2"),
      [POLICY]: REWORDED.replace("keep-history@1", "keep-history@2"),
    });
    const { exit, json } = await box.json(["edit", REF, "--no-pr"]);
    expect([exit, json.moved, box.git("status", "--short")]).toEqual([0, [constraint, POLICY], ""]);
    expect(box.git("show", `${json.branch}:${constraint}`)).toContain("version: 2");
  });

  test("leaves in the checkout a change that the gate refuses", async () => {
    const box = repoWith({ [POLICY]: LIVE });
    const untested = LIVE.replace("- -f\n", "- -f\n        - --mirror\n");
    box.write({ [POLICY]: untested });
    expect(await box.json(["edit", REF, "--no-pr"])).toMatchObject({ exit: 1, json: { moved: [] } });
    expect(box.read(POLICY)).toBe(untested);
  });

  test("takes a plain skill's folder", async () => {
    const box = repoWith(skillFiles({ rollout: { stage: "enforced" } }));
    box.write({ "../new/SKILL.md": `${box.read(".thymus/skills/migrate/SKILL.md")}Keep the version.\n` });
    const { exit, json } = await box.json(["edit", "migrate", "--from", "../new/", "--no-pr"]);
    expect([exit, json.subject]).toEqual([0, "Change skills/migrate to 1.1.0"]);
    expect(box.git("show", `${json.branch}:.thymus/skills/migrate.next/SKILL.md`)).toContain(
      "Keep the version",
    );
  });

  test("with no change and no terminal lays out a next version to go on from", async () => {
    const box = repoWith({ [POLICY]: LIVE });
    box.git("switch", (await box.json(["edit", REF])).json.branch);
    box.write({ [NEXT]: box.read(NEXT).replace("Push without", "Leave out") });
    const { exit, json } = await box.json(["edit", REF, "--no-pr"]);
    expect(exit).toBe(0);
    expect(box.git("show", `${json.branch}:${NEXT}`)).toMatch(/1\.1\.0[^]*Leave out/);
  });

  test.skipIf(!hasTmux)("opens an editor in a terminal", async () => {
    const box = repoWith({ [POLICY]: LIVE });
    box.env.EDITOR = `sh -c 'printf "Message? "; read words; echo "context: $words" >> "$0"'`;
    const screen = await inTerminal(box, ["edit", REF, "--no-pr"], [["Message?", "Leave out", "Enter"]]);
    expect(screen).toContain("exit=0");
    expect(box.git("show", `thymus/edit-no-force-push:${NEXT}`)).toContain("Leave out");
  });
});

test("what is asked of a next version never falls on the live one", async () => {
  const box = repoWith({ [POLICY]: LIVE, [NEXT]: aCanary({ version: "1.1.0" }) });
  const { json } = await box.json(["edit", NEXT, "--retire", "--no-pr"]);
  expect(box.git("diff", "--name-status", "main", json.branch)).toBe(`D\t${NEXT}`);
  expect(await box.thymus(["rollback", "no-force-push.next", "--to", "canary", "--no-pr"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("not above canary"),
  });
});

test("a promotion that is tried again keeps to its branch, until a person adds to it", async () => {
  const box = repoWith(FIX);
  const first = await box.json(["promote", REF]);
  box.commit("Unrelated", { "README.md": "Later.\n" });
  const { branch, commit } = first.json;
  expect(await box.json(["promote", REF])).toMatchObject({ exit: 1, json: { branch, commit } });
  box.git("switch", branch);
  box.write({ "notes.md": "Mine.\n" });
  box.git("add", "notes.md");
  box.git("commit", "--amend", "--no-edit");
  expect((await box.json(["promote", REF])).json.branch).toBe(`${branch}-2`);
});

test("thymus rollback opens its pull request from the default branch, whatever is checked out", async () => {
  const github = await useGitHub();
  const repo = github.createRepo("service", { files: textsOf(MINIMAL), writers: ["dev"] });
  const box = useSandbox();
  await box.run(["git", "clone", repo.cloneUrl, box.repo], { cwd: box.root });
  repo.push("main", textsOf(FIX));
  repo.push("main", { "README.md": "Later.\n" });
  const env = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.tokenFor("dev"),
    THYMUS_GITHUB_PACING: "off",
  };
  expect(await box.json(["rollback", "no-force-push"], { env })).toMatchObject({
    exit: 0,
    json: {
      branch: "thymus/rollback-no-force-push",
      gate: { kind: "rollback" },
      pull_request: { number: 1 },
    },
  });
  expect(repo.read(POLICY, repo.pulls[0].head)).toBeUndefined();
});

describe("thymus rollback in a clone that lacks some history", () => {
  const BAD = textsOf({ [NEXT]: aCanary({ version: "1.1.0", context: "Never push." }) });

  /** Main has a good live policy. The clone is made before a colleague adds a bad next version. */
  function staleClone(...cloneOptions: string[]) {
    const colleague = repoWith({});
    colleague.commit("Add a policy", { [POLICY]: LIVE });
    colleague.commit("Unrelated", { "README.md": "" });
    const box = useSandbox();
    box.setTime("2026-08-01T12:00:00Z");
    colleague.git("clone", ...cloneOptions, `file://${colleague.repo}`, box.repo);
    return { box, colleague };
  }
  const rollBack = (box) => box.json(["rollback", "no-force-push", "--no-pr"]);

  test("fetches first, and refuses while it cannot fetch what the machine enforces", async () => {
    const { box, colleague } = staleClone();
    await box.thymus(["install", "--agent", "claude-code"]);
    colleague.commit("Add a next version", BAD);
    expect((await box.thymus(["sync"])).exit).toBe(0);

    renameSync(colleague.repo, `${colleague.repo}.away`);
    const refused = await rollBack(box);
    expect([refused.exit, refused.stdout]).toEqual([2, expect.stringContaining("git fetch origin")]);

    renameSync(`${colleague.repo}.away`, colleague.repo);
    const { json } = await rollBack(box);
    expect(box.git("diff", "--name-status", "origin/main", json.branch)).toBe(`D\t${NEXT}`);
  });

  test("plans nothing from the edge of a shallow clone", async () => {
    const { box } = staleClone("--depth=1");
    const refused = await rollBack(box);
    expect([refused.exit, refused.stdout]).toEqual([2, expect.stringContaining("--unshallow")]);
    box.git("fetch", "--unshallow");
    expect((await rollBack(box)).json.gate.kind).toBe("rollback");
  });
});

test("thymus monitor needs GitHub, except for a dry run", async () => {
  const box = repoWith(FIX);
  box.setTime("2026-08-09T12:00:00Z");
  expect(await box.thymus(["monitor"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("--dry-run"),
  });
  expect(await box.json(["monitor", "--dry-run"])).toMatchObject({
    exit: 0,
    json: { dry_run: true, items: [{ action: "review" }] },
  });
  expect(box.git("branch", "--format=%(refname:short)")).toBe("main");
});
