import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { claudeTranscript } from "../support/drafting.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { askHook } from "../support/hook.ts";
import { PLANTED } from "../support/planted-secrets.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const FILES = textsOf({
  ...MINIMAL,
  ".thymus/policies/no-force-push.yaml": aPolicy(),
  "src/app.ts": "one\n",
});
const USE_UV = ["--constraint", "use-uv", "--expected", "Add packages with uv, never with pip."];

function transcript(sandbox: Sandbox, commands: string[], options = {}) {
  const file = path.join(sandbox.root, "session.jsonl");
  sandbox.write({ [file]: claudeTranscript(sandbox.repo, commands, options) });
  return file;
}

async function capture(sandbox: Sandbox, command: string, args = USE_UV, session = "session-1") {
  const { json } = await sandbox.json([
    "capture",
    transcript(sandbox, ["ls", command], { session }),
    "--call",
    "2",
    ...args,
  ]);
  expect(json).toHaveProperty("incident_id");
  return json.incident_id;
}

it("gives two people's incidents of one day different ids, which may be typed without their tails", async () => {
  const [ana, ben] = [useSandbox().initRepo(FILES), useSandbox().initRepo(FILES)];
  const [first, second] = [
    await capture(ana, "pip install requests"),
    await capture(ben, "pip install requests"),
  ];
  expect(first).not.toBe(second);
  const short = first.replace(/-\w+$/, "");
  expect((await ana.json(["propose", short, "--no-pr"])).json).toMatchObject({ incident_id: first });
  expect((await ana.json(["propose", short, "--no-pr"])).json).toMatchObject({ branch: `thymus/${first}` });

  const incident = ben.read(`.thymus/incidents/${second}.yaml`);
  ben.write({
    [`.thymus/incidents/${first}.yaml`]: incident.replace(`incident_id: ${second}`, `incident_id: ${first}`),
  });
  expect(await ben.thymus(["propose", short, "--no-pr"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("names 2 incidents"),
  });
});

it("ends each preview with the rule and the next step", async () => {
  const sandbox = useSandbox().initRepo(FILES);
  const run = async (...args: string[]) => (await sandbox.thymus(args)).stdout.trimEnd().split("\n\n");
  const rule = "Rule: Add packages with uv, never with pip.";

  const captured = await run("capture", transcript(sandbox, ["pip install a"]), "--call", "1", ...USE_UV);
  const [id] = /inc-[\w-]+$/.exec(captured.at(-1));
  expect(captured.at(-1)).toBe(`${rule} (constraint use-uv)\nNext: thymus propose ${id}`);
  for (const [flag, next] of [
    ["--dry-run", "run this again without --dry-run"],
    ["--no-pr", `review and merge thymus/${id}`],
  ]) {
    const parts = await run("propose", id, flag);
    expect(parts.join("\n")).toContain(`# .thymus/traces/${id}.json`);
    expect(parts.at(-1).split("\n")).toEqual([
      rule,
      expect.stringContaining("denies pip install"),
      `Next: ${next}`,
    ]);
  }
});

describe("propose --no-pr", () => {
  it("commits on a branch off the default one, and leaves the user's work as it was", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    sandbox.git("switch", "--quiet", "-c", "topic");
    sandbox.commit("Unrelated", { "topic.txt": "mine" });
    sandbox.write({ "src/app.ts": "two\n", "staged.txt": "staged", ".thymus/README.md": "notes" });
    sandbox.git("add", "staged.txt");
    const before = sandbox.git("status", "--porcelain", "--branch");
    const id = await capture(sandbox, "pip install requests");
    sandbox.git("add", ".thymus/incidents");

    const dry = await sandbox.json(["propose", id, "--dry-run"]);
    expect(dry.json).toMatchObject({
      branch: null,
      files: { ".thymus/policies/use-uv.yaml": expect.stringContaining("pip install") },
    });
    const { exit, json } = await sandbox.json(["propose", id, "--no-pr"], { cwd: "src" });

    expect({ exit, ...json }).toMatchObject({ exit: 0, branch: `thymus/${id}`, gate: { status: "pass" } });
    expect(sandbox.git("status", "--porcelain", "--branch")).toBe(before);
    expect(sandbox.read("src/app.ts")).toBe("two\n");
    expect(sandbox.git("diff", "--name-only", "main", json.branch).split("\n")).toEqual([
      ".thymus/constraints/use-uv.yaml",
      `.thymus/incidents/${id}.yaml`,
      ".thymus/policies/use-uv.yaml",
      `.thymus/traces/${id}.json`,
    ]);
    expect((await sandbox.json(["propose", id, "--no-pr"])).json.commit).toBe(json.commit);
  });

  it("takes up its own branch again after the user has fixed it", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const id = await capture(sandbox, "pip install requests");
    const { branch } = (await sandbox.json(["propose", id, "--no-pr"])).json;
    sandbox.git("switch", "--quiet", branch);
    const policy = ".thymus/policies/use-uv.yaml";
    const commit = sandbox.commit("Miss the call", {
      [policy]: sandbox.read(policy).replace("run: pip", "run: pipx"),
    });

    expect(await sandbox.json(["propose", id, "--no-pr"])).toMatchObject({
      exit: 1,
      json: { branch, commit, gate: { status: "fail" } },
    });
  });

  it("remembers a pending proposal's id, constraint and call", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const first = await capture(sandbox, "pip install requests");
    await sandbox.thymus(["propose", first, "--no-pr"]);

    expect(await capture(sandbox, "pip install flask", [], "session-2")).toBe(first);
    expect(await capture(sandbox, "poetry add flask", ["--constraint", "use-uv"], "session-3")).not.toBe(
      first,
    );
    expect((await sandbox.thymus(["validate"])).exit).toBe(0);
  });

  it("keeps a constraint that another uncommitted incident needs", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const first = await capture(sandbox, "pip install requests");
    await capture(sandbox, "poetry add flask", USE_UV, "session-2");

    expect((await sandbox.thymus(["propose", first, "--no-pr"])).stdout).toContain("use-uv.yaml stays");
    expect((await sandbox.thymus(["validate"])).exit).toBe(0);
  });

  it("lets no planted secret, prompt or output reach a commit", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const commands = PLANTED.map(({ command }) => command);
    const everything = commands.join("\n");
    const [first, second] = PLANTED;
    const last = `${first.command} && pip install --index-url https://ci:${second.secret}@packages.example.com/simple x`;
    const file = transcript(sandbox, [...commands, last], {
      prompt: `a private prompt ${everything}`,
      output: `a private output ${everything}`,
    });
    const captured = await sandbox.json([
      "capture",
      file,
      "--call",
      `${commands.length + 1}`,
      "--expected",
      `Never pip install, as with ${PLANTED[3].command}`,
    ]);

    const { exit, stdout } = await sandbox.json([
      "propose",
      captured.json.incident_id,
      "--no-pr",
      "--about",
      "pip install",
    ]);

    expect(exit, stdout).toBe(0);
    const objects = sandbox.git("cat-file", "--batch-all-objects", "--batch") + sandbox.git("for-each-ref");
    expect(objects).toContain("packages.example.com");
    expect(PLANTED.length).toBeGreaterThanOrEqual(20);
    expect(PLANTED.filter(({ secret }) => objects.includes(secret)).map(({ name }) => name)).toEqual([]);
    expect(objects).not.toMatch(/a private (prompt|output)/);
  });
});

it("propose opens the pull request, resumes after a failure, and leaves a checkout that can pull it", async () => {
  const github = await useGitHub();
  const repo = github.createRepo("service", { files: FILES, writers: ["dev", "maintainer"] });
  const sandbox = useSandbox();
  const token = github.tokenFor("dev");
  await sandbox.run(["git", "clone", "--quiet", repo.cloneUrl, sandbox.repo], { cwd: sandbox.root });
  sandbox.commit("Not pushed", { "private.txt": "mine" });
  const id = await capture(sandbox, "pip install requests");
  const env = { GITHUB_API_URL: github.url, THYMUS_GITHUB_PACING: "off" };

  const tokenless = await sandbox.json(["propose", id], { env });
  expect(tokenless).toMatchObject({
    exit: 2,
    json: { branch: `thymus/${id}`, unpublished: { hint: expect.stringContaining("GH_TOKEN") } },
  });
  const { exit, json } = await sandbox.json(["propose", id], { env: { ...env, GITHUB_TOKEN: token } });

  expect({ exit, ...json }).toMatchObject({
    exit: 0,
    commit: tokenless.json.commit,
    pull_request: { number: 1 },
  });
  expect(repo.read("private.txt", json.branch)).toBeUndefined();
  repo.pulls[0].merge("maintainer");
  expect(await sandbox.run(["git", "pull", "--quiet", "--rebase"])).toMatchObject({ exit: 0 });
  expect((await sandbox.json(["test"])).json).toMatchObject({
    status: "pass",
    children: [{}, { status: "pass" }],
  });
});

describe("capture", () => {
  it("takes a hook event as a false block, whose fix lets the call through once merged", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    await sandbox.thymus(["install", "--agent", "claude-code"]);
    const { event } = await askHook(sandbox, "git push -f origin scratch");

    const captured = await sandbox.json(["capture", event]);
    const { json } = await sandbox.json(["propose", captured.json.incident_id, "--no-pr"]);
    sandbox.git("merge", "--quiet", json.branch);
    await sandbox.thymus(["sync"]);

    expect(json.gate.status).toBe("pass");
    expect((await askHook(sandbox, "git push -f origin scratch")).decision).toBe("pass");
    expect((await askHook(sandbox, "git push -f origin main")).decision).toBe("deny");
  });

  it("tells the reviewer of an exception that admits no operand", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    await sandbox.thymus(["install", "--agent", "claude-code"]);
    const { event } = await askHook(sandbox, "git push -f --tags");
    const { json } = await sandbox.json(["capture", event]);
    const { stdout } = await sandbox.thymus(["propose", json.incident_id, "--no-pr"]);
    expect(stdout).toContain("only args none");
  });

  it("with no terminal takes the call that the sentence is about, from the latest session", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const folder = path.join(sandbox.home, ".claude/projects", sandbox.repo.replace(/[^a-z0-9]/gi, "-"));
    sandbox.write({
      [`${folder}/session-1.jsonl`]: claudeTranscript(sandbox.repo, ["ls", "pip install x", "rm -rf build"]),
    });
    expect((await sandbox.json(["capture", "--expected", "Never use pip."])).json).toMatchObject({
      call: 2,
      outcome: "new",
    });
  });

  it("records that the hook never saw a session that repeats a fixed incident", async () => {
    const sandbox = useSandbox().initRepo(FILES);
    const id = await capture(sandbox, "git push -f", []);
    await sandbox.thymus(["install", "--agent", "claude-code"]);
    const { json } = await sandbox.json([
      "capture",
      transcript(sandbox, ["git push --force"], { session: "later" }),
      "--call",
      "1",
    ]);
    expect(json).toMatchObject({ incident_id: id, outcome: "recurrence", recurrence_reason: "dead_hook" });
  });

  it.each([
    [["--call", "9"], "no call 9"],
    [["--call", "zero"], "whole number"],
    [["--call", "1", "--constraint", "../x", "--expected", "No."], "no constraint id"],
  ])("refuses %j and writes nothing", async (args, message) => {
    const sandbox = useSandbox().initRepo(FILES);
    const ran = await sandbox.thymus(["capture", transcript(sandbox, ["ls"]), ...args]);
    expect(ran).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
    expect(existsSync(path.join(sandbox.repo, ".thymus/incidents"))).toBe(false);
  });
});

it("test exits 1 on a failing test, and shows only the counts of held-out cases", async () => {
  const sandbox = useSandbox().initRepo(FILES);
  sandbox.write(
    textsOf({
      "../cases/a.yaml": { format: 1, constraint_id: "keep-history", stop: ["git push origin +hidden"] },
    }),
  );
  expect((await sandbox.thymus(["test"])).exit).toBe(0);

  const heldOut = await sandbox.thymus(["test", "--metrics", "--held-out", "../cases"]);
  expect(heldOut).toMatchObject({ exit: 1, stdout: expect.stringMatching(/0 of 1 case[^]*held_out +1 /) });
  expect(heldOut.stdout).not.toContain("hidden");

  sandbox.write(
    textsOf({ ".thymus/policies/no-force-push.yaml": aPolicy({ tests: { stop: ["git push"] } }) }),
  );
  expect(await sandbox.thymus(["test"])).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/no-force-push\.yaml:\d+/),
  });
});
