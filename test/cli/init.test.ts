import { existsSync } from "node:fs";
import path from "node:path";
import { getFileInfo } from "prettier";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { codeownersOf, ownersOf } from "../../app/core/gate/codeowners.ts";
import { GOVERNED_PATHS, ISSUE_FORM_PATH } from "../../app/core/records/layout.ts";
import { readWorkingTree } from "../../app/git/working-tree.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const STARTER = ".thymus/policies/destructive-git.yaml";

it("sets up a repository, from a subfolder, that validates and passes its own gate", async () => {
  const box = useSandbox().initRepo({ "src/a.txt": "a", "docs/CODEOWNERS": "* @example-org/everyone\r\n" });
  const init = await box.json(["init", "--maintainer", "@maintainer", "--security", "example-org/security"], {
    cwd: "src",
  });
  expect(init.exit).toBe(0);
  expect(parse(box.read(".thymus/config.yaml")).roles).toEqual({
    maintainers: ["maintainer"],
    security: ["example-org/security"],
  });

  const owners = codeownersOf(readWorkingTree(box.repo, GOVERNED_PATHS));
  expect(owners.path).toBe("docs/CODEOWNERS");
  expect(ownersOf(owners, "src/a.txt")).toEqual(["@example-org/everyone"]);
  expect(init.json.written.filter((file) => !ownersOf(owners, file).includes("@maintainer"))).toEqual([
    ISSUE_FORM_PATH,
  ]);

  for (const file of init.json.written.filter((name) => /^\.thymus\/.*\.yaml$/.test(name))) {
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(box.read(file)) ?? [];
    expect(schema && existsSync(path.join(box.repo, path.dirname(file), schema)), file).toBe(true);
  }

  expect((await box.json(["validate"])).json).toEqual({ valid: true, diagnostics: [] });
  box.commit("Adopt thymus");
  expect((await box.json(["gate", "--base", "HEAD~1"])).json.status).toBe("pass");
});

it("is safe to repeat, and does not bring back a deleted starter", async () => {
  const box = useSandbox().initRepo();
  await box.thymus(["init", "--solo", "--maintainer", "maintainer"]);
  box.write({ [STARTER]: null });
  expect((await box.json(["init"])).json.written).toEqual([]);
  expect((await box.json(["init", "--upgrade"])).json).toMatchObject({ written: [], flips: [] });
});

it("gives a canary a day for review, and says when nobody can approve", async () => {
  const box = useSandbox().initRepo();
  box.setTime("2027-01-01");
  const { stdout } = await box.thymus(["init", "--stage", "canary"]);
  expect(parse(box.read(STARTER)).rollout).toEqual({
    stage: "canary",
    review_by: "2027-01-15",
    scope: { percent: 20 },
  });
  expect(stdout).toContain("Nobody can approve");
});

it("uses solo mode for one person, and says what the ruleset asks of everyone", async () => {
  const box = useSandbox().initRepo();
  const { stdout, stderr } = await box.thymus(["init", "--yes", "--maintainer", "@mia", "--security", "Mia"]);
  expect(stderr).toContain("Using solo mode");
  expect(stdout).toContain("every pull request");
  const solo = box.read(".thymus/config.yaml");
  expect(parse(solo).approvals.solo).toBe(true);
  expect(box.read(".github/thymus-ruleset.json")).toContain('"require_code_owner_review": false');

  // Someone who turns it off is told, and the way back also takes the code owner's review out of the ruleset.
  const ruleset = { ".github/thymus-ruleset.json": null };
  box.write({ ".thymus/config.yaml": solo.replace("solo: true", "solo: false"), ...ruleset });
  expect((await box.thymus(["init"])).stdout).toMatch(/No change to config could be approved.*--solo/s);
  box.write({ ".thymus/config.yaml": solo, ...ruleset });
  expect((await box.thymus(["init"])).stdout).not.toContain("could be approved");
  expect(box.read(".github/thymus-ruleset.json")).toContain('"require_code_owner_review": false');
});

it.skipIf(!hasTmux)("asks what matters at a terminal, and offers to wire the agents", async () => {
  const box = useSandbox().initRepo();
  box.write({ [path.join(box.home, ".claude/settings.json")]: "{}\n" });
  const screen = await inTerminal(
    box,
    ["init"],
    [
      ["Who approves", "maintainer", "Enter"],
      ["solo mode", "Enter"],
      ["on GitHub?", "Enter"],
      ["Wire the agents", "Enter"],
      ["Make these changes", "Down", "Enter"],
      ["PreToolUse", "Enter"],
    ],
  );
  expect(screen).toMatch(
    /Wrote \d+ files.*Wire the agents.*hooks: change \S+settings.json.*Wired Claude Code.*thymus sync.*exit=0/s,
  );
  expect(parse(box.read(".thymus/config.yaml")).approvals.solo).toBe(true);
  expect(existsSync(path.join(box.repo, ".github"))).toBe(false);
  box.commit("Adopt thymus");
  await box.thymus(["sync"]);
  expect((await askHook(box, "git push --force origin main")).decision).toBe("deny");
});

it("is what doctor asks for first, and install after it", async () => {
  const box = useSandbox().initRepo();
  expect(await box.thymus(["doctor"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining('Run "thymus init" first'),
  });
  await box.thymus(["init", "--no-github"]);
  expect((await box.thymus(["doctor"])).stdout).toContain('Run "thymus install".');
});

it("upgrades the copies, leaves a starter that was changed, and lists what flips", async () => {
  const box = useSandbox().initRepo();
  await box.thymus(["init", "--maintainer", "maintainer"]);
  const { constraint_id } = parse(box.read(STARTER));
  const tests = { stop: ["git push --force"], pass: ["git push -qf"] };
  box.commit("Adopt an older thymus", {
    ...textsOf({
      [STARTER]: aPolicy({ policy_id: "destructive-git", version: "0.1.0", constraint_id, tests }),
    }),
    ".thymus/schemas/policy.schema.json": "{}",
  });

  expect((await box.json(["init", "--upgrade"])).json).toEqual({
    written: [".thymus/schemas/policy.schema.json"],
    finished: true,
    edited: [STARTER],
    refused: [],
    flips: [{ file: STARTER, quote: "git push -qf", was: "pass", now: "stop" }],
  });
});

it("does not replace a later release's Actions", async () => {
  const box = useSandbox().initRepo();
  await box.thymus(["init", "--maintainer", "maintainer"]);
  box.commit("Begin an upgrade", {
    ".github/actions/thymus/thymus.mjs": "// thymus 99.0.0. The lines below\n",
  });
  const { exit, stderr } = await box.thymus(["init", "--upgrade"]);
  expect([exit, stderr]).toEqual([2, expect.stringContaining("has the Actions of thymus 99.0.0")]);
  expect(box.git("status", "--porcelain")).toBe("");
});

it("takes the default branch that install pinned, whichever branch is checked out", async () => {
  const box = useSandbox().initRepo();
  box.git("branch", "--move", "stable");
  await box.thymus(["init", "--maintainer", "maintainer"]);
  box.commit("Adopt an older thymus", {
    ".github/actions/thymus/thymus.mjs": "// thymus 0.1.0. The lines below\n",
  });
  expect((await box.thymus(["install", "--yes"])).exit).toBe(0);
  box.git("switch", "--quiet", "--create", "upgrade-thymus");

  await box.thymus(["init", "--upgrade"]);
  const { on } = parse(box.read(".github/workflows/thymus-gate.yml"));
  expect(on.push.branches).toEqual(["stable"]);
  box.commit("Upgrade the Actions");
  expect((await box.json(["init", "--upgrade"])).json.finished).toBe(false);
});

it("writes a short first change with --no-github, and adds GitHub's files only when asked", async () => {
  const box = useSandbox().initRepo();
  const { written } = (await box.json(["init", "--no-github", "--maintainer", "maintainer"])).json;
  expect(written.filter((name) => !name.startsWith(".thymus/"))).toEqual([]);
  expect(
    written
      .map((name) => box.read(name))
      .join("")
      .split("\n").length,
  ).toBeLessThan(900);
  box.commit("Adopt thymus");
  expect(box.git("check-attr", "linguist-generated", ".thymus/schemas/policy.schema.json")).toMatch(/set$/);
  expect((await box.json(["init", "--upgrade"])).json.written).toEqual([]);
  expect((await box.json(["init"])).json.written).toContain(".github/workflows/thymus-gate.yml");
});

it("writes nothing when a name is not a login", async () => {
  const box = useSandbox().initRepo();
  const { exit, stderr } = await box.thymus(["init", "--maintainer", "someone@example.com"]);
  expect([exit, stderr]).toEqual([2, expect.stringContaining("is not a GitHub login or team")]);
  expect(box.git("status", "--porcelain")).toBe("");
});

it("keeps Prettier off what it writes, once, in a project that uses it", async () => {
  const box = useSandbox().initRepo({ ".prettierignore": "dist\n" });
  const { written } = (await box.json(["init", "--yes", "--maintainer", "maintainer"])).json;
  const ignorePath = path.join(box.repo, ".prettierignore");
  for (const file of written) {
    const { ignored, inferredParser } = await getFileInfo(path.join(box.repo, file), { ignorePath });
    expect(ignored || inferredParser === null, file).toBe(true);
  }
  expect(box.read(".prettierignore")).toMatch(/^dist\n/);
  expect((await box.json(["init"])).json.written).toEqual([]);
});
