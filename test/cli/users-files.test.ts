/** What the commands do to a person's own files, settings and commits. */
import { chmodSync, existsSync, lstatSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { FORCE, POLICY, useMachine, useProject } from "../hook/machine.ts";
import { claudeTranscript } from "../support/drafting.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const INIT = ["init", "--solo", "--maintainer", "mia"];
const SETTINGS = "../home/.claude/settings.json";
const GATE = ".github/workflows/thymus-gate.yml";
const SKILL = ".thymus/skills/migrate";
const EDIT = ["edit", "skills/migrate", "--no-pr"];
const withSkill = (files = {}) => ({
  [POLICY]: aPolicy(),
  ...aSkill({ rollout: { stage: "enforced" }, files }),
});
const refusal = (words: string) => ({ exit: 2, stderr: expect.stringContaining(words) });

describe("init", () => {
  it("writes files that Git will add, whatever pattern would hide one", async () => {
    const box = useSandbox().initRepo({ ".gitignore": "secret*\n*.json\n" });
    const { written } = (await box.json(INIT)).json;
    box.commit("Adopt thymus");
    expect(box.git("ls-files").split("\n")).toEqual(expect.arrayContaining(written));
    expect((await box.json(["gate", "--base", "HEAD~1"])).json.status).toBe("pass");

    box.write({
      ".thymus/constraints/secret-plans.yaml": box
        .read(".thymus/constraints/secret-files.yaml")
        .replace("secret-files", "secret-plans"),
    });
    expect((await box.json(["validate"])).json).toMatchObject({
      valid: false,
      diagnostics: [{ code: "ignored-by-git", file: ".thymus/constraints/secret-plans.yaml" }],
    });
  });

  it("writes nothing into an ignored folder, and its advice works", async () => {
    const box = useSandbox().initRepo({ ".gitignore": ".thymus/\n" });
    expect(await box.thymus(INIT)).toMatchObject(refusal('"!/.thymus/"'));
    expect(box.git("status", "--porcelain", "--ignored")).toBe("");
    box.write({ ".gitignore": ".thymus/\n!/.thymus/\n" });
    expect((await box.thymus(INIT)).exit).toBe(0);
  });

  it("counts the files that a sparse checkout leaves out", async () => {
    const box = useSandbox().initRepo({ "src/a": "a", "docs/CODEOWNERS": "* @all\n" });
    box.git("sparse-checkout", "set", "--cone", "src");
    expect(await box.thymus(INIT)).toMatchObject(refusal("git sparse-checkout add docs .github .thymus"));
    box.git("sparse-checkout", "add", "docs", ".github", ".thymus");
    await box.thymus(INIT);
    box.commit("Adopt thymus");
    expect(box.read("docs/CODEOWNERS")).toMatch(/^\* @all\n.*@mia/s);

    box.git("sparse-checkout", "set", "--cone", "src");
    expect((await box.json(["init"])).json.written).toEqual([]);
    expect(await box.thymus(["validate"], { cwd: "src" })).toMatchObject(
      refusal("git sparse-checkout add .thymus"),
    );
  });

  it("adds its lines behind a link, and keeps the file's bytes and mode", async () => {
    const owners = Buffer.from("# Ren\xe9\n* @all", "latin1");
    const box = useSandbox().initRepo({ "meta/owners": owners });
    symlinkSync("meta/owners", path.join(box.repo, "CODEOWNERS"));
    chmodSync(path.join(box.repo, "meta/owners"), 0o444);
    expect(await box.thymus(INIT)).toMatchObject(refusal("owners cannot be changed: it is read-only"));
    chmodSync(path.join(box.repo, "meta/owners"), 0o660);
    await box.thymus(INIT);
    expect(lstatSync(path.join(box.repo, "CODEOWNERS")).isSymbolicLink()).toBe(true);
    expect(statSync(path.join(box.repo, "CODEOWNERS"))).toMatchObject({ mode: 0o100660 });
    expect(box.read("CODEOWNERS")).toContain("@mia");
    expect(readFileSync(path.join(box.repo, "CODEOWNERS")).indexOf(owners)).toBe(0);
    expect((await box.json(["init"])).json.written).toEqual([]);
  });

  it("upgrades no workflow with uncommitted edits, and keeps a committed runner and held-out cases", async () => {
    const box = useSandbox().initRepo();
    await box.thymus(INIT);
    box.commit("Adopt thymus", { ".github/workflows/thymus-sweep.yml": null });
    const fetch =
      "      - uses: actions/checkout@v6\n        with: { repository: example-org/cases, path: cases }\n";
    const mine = box
      .read(GATE)
      .replace("ubuntu-latest", "[self-hosted, linux]")
      .replace("minutes: 15", "minutes: 1");
    box.write({ [GATE]: `${mine.replace("      - name: Gate\n", `${fetch}$&`)}          held-out: cases\n` });
    const edited = box.read(GATE);
    expect(await box.thymus(["init", "--upgrade"])).toMatchObject(refusal(`uncommitted changes to ${GATE}`));
    expect(box.read(GATE)).toBe(edited);

    box.commit("Use our runners");
    await box.thymus(["init", "--upgrade"]);
    expect(parse(box.read(GATE))).toEqual(parse(edited.replace("minutes: 1", "minutes: 15")));
    expect(Object.values(parse(box.read(".github/workflows/thymus-sweep.yml")).jobs)).toMatchObject([
      {
        "runs-on": ["self-hosted", "linux"],
        steps: [{}, { with: { path: "cases" } }, { with: { "held-out": "cases" } }],
      },
    ]);
    expect((await box.json(["init", "--upgrade"])).json.written).toEqual([]);
  });
});

describe("install and uninstall", () => {
  it("keep a change to the settings that is saved during the fetch", async () => {
    const machine = useProject();
    const settings = path.resolve(machine.repo, SETTINGS);
    machine.write({ [SETTINGS]: "{}" });
    machine.git(
      "config",
      "--global",
      "uploadpack.packObjectsHook",
      `echo '{"model":"opus"}' >'${settings}';`,
    );
    expect((await machine.thymus(["install", "--agent", "claude-code"])).exit).toBe(0);
    expect(JSON.parse(machine.read(SETTINGS))).toMatchObject({ model: "opus", hooks: {} });
    await machine.thymus(["uninstall"]);
    expect(machine.read(SETTINGS)).toBe('{"model":"opus"}\n');
  });

  it("go on past read-only settings, and keep a link to a file that is not there yet", async () => {
    const machine = useProject();
    const hooks = path.join(machine.home, ".codex/hooks.json");
    machine.write({ [SETTINGS]: "{}", "../home/.codex/keep": "" });
    chmodSync(path.resolve(machine.repo, SETTINGS), 0o444);
    symlinkSync("../dotfiles/hooks.json", hooks);
    const { exit, stderr } = await machine.thymus(["install", "--agent", "claude-code", "codex"]);
    expect([exit, stderr]).toEqual([
      2,
      expect.stringMatching(/settings.json cannot be changed: it is read-only.*Codex.* is wired/s),
    ]);
    expect(machine.read(SETTINGS)).toBe("{}");
    expect(machine.read("../home/dotfiles/hooks.json")).toContain("thymus-hook");
    await machine.thymus(["uninstall"]);
    expect([lstatSync(hooks).isSymbolicLink(), existsSync(hooks)]).toEqual([true, false]);
  });

  it("keep what a person changed in a delivered skill, before a sync and after it", async () => {
    const machine = await useMachine(withSkill());
    machine.write({ ".claude/skills/migrate/SKILL.md": "earlier" });
    await machine.thymus(["sync"]);
    machine.write({ ".claude/skills/migrate/SKILL.md": "later" });
    const { kept } = (await machine.json(["uninstall"])).json;
    expect(kept.map((folder) => machine.read(`${folder}/SKILL.md`))).toEqual(["earlier", "later"]);
    expect(existsSync(path.join(machine.repo, ".claude"))).toBe(false);
  });

  it("do not forget a clone whose disk is unplugged", async () => {
    const machine = await useMachine();
    machine.git("clone", "--quiet", machine.remote, "../disk/second");
    await machine.thymus(["install", "--agent", "claude-code"], { cwd: "../disk/second" });
    renameSync(path.join(machine.root, "disk"), path.join(machine.root, "away"));
    await machine.thymus(["uninstall"]);
    renameSync(path.join(machine.root, "away"), path.join(machine.root, "disk"));
    expect((await askHook(machine, FORCE, { cwd: "../disk/second" })).decision).toBe("deny");
  });
});

describe("a proposal's commit", () => {
  it("has the line endings, modes and signature that git commit would give it", async () => {
    const machine = useProject(withSkill({ "notes.md": "one\n" }));
    const signer = path.join(machine.root, "sign");
    const signature = "-----BEGIN PGP SIGNATURE-----\n\nsigned\n-----END PGP SIGNATURE-----";
    machine.write({
      [signer]: `#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho '${signature}'\n`,
      [`${SKILL}/notes.md`]: "one\r\ntwo\r\n",
    });
    for (const file of [signer, path.join(machine.repo, SKILL, "notes.md")]) chmodSync(file, 0o755);
    const config = {
      "core.autocrlf": "true",
      "core.fileMode": "false",
      "commit.gpgSign": "true",
      "gpg.program": signer,
    };
    for (const entry of Object.entries(config)) machine.git("config", ...entry);
    const { branch } = (await machine.json(EDIT)).json;
    expect(machine.git("show", `${branch}:${SKILL}.next/notes.md`)).toBe("one\ntwo");
    expect(machine.git("ls-tree", branch, `${SKILL}.next/notes.md`)).toMatch(/^100644/);
    expect(machine.git("cat-file", "commit", branch)).toContain("gpgsig");
    expect([machine.read(`${SKILL}/notes.md`), machine.git("status", "--porcelain")]).toEqual([
      "one\r\n",
      "",
    ]);
  });

  it("leaves a staged version, and an ignored file, where they are", async () => {
    const machine = useProject({ ...withSkill({ "notes.md": "one\n" }), ".gitignore": ".env\n" });
    machine.write({ [`${SKILL}/notes.md`]: "staged\n" });
    machine.git("add", "--all");
    machine.write({ [`${SKILL}/notes.md`]: "newest\n", [`${SKILL}/.env`]: "REGION=north\n" });
    const { branch } = (await machine.json(EDIT)).json;
    expect(machine.git("show", `${branch}:${SKILL}.next/notes.md`)).toBe("newest");
    expect(machine.git("show", `:${SKILL}/notes.md`)).toBe("staged");
    expect(machine.git("ls-tree", "-r", "--name-only", branch)).not.toContain(".env");
    expect(machine.read(`${SKILL}/.env`)).toBe("REGION=north\n");
  });

  it("is submitted again by a repeat when its pull request could not be opened", async () => {
    const machine = useProject(withSkill({ "notes.md": "one\n" }));
    machine.git("fetch", "--quiet");
    machine.write({ [`${SKILL}/notes.md`]: "two\n" });
    const { branch, unpublished } = (await machine.json(["edit", "skills/migrate"])).json;
    expect(unpublished.cause).toBe("error");
    expect((await machine.json(["edit", "skills/migrate"])).json).toMatchObject({ branch, unpublished });
  });

  it("takes from another folder nothing that the folder or the checkout ignores", async () => {
    const machine = useProject({ ...withSkill(), ".gitignore": ".env\n" });
    const text = `${machine.read(`${SKILL}/SKILL.md`)}Then test.\n`;
    machine.write({
      "../new/SKILL.md": text,
      "../new/.env": "A=1",
      "../new/.gitignore": "*.log",
      "../new/run.log": "x",
    });
    const { branch } = (await machine.json([...EDIT, "--from", "../new"])).json;
    expect(machine.git("ls-tree", "--name-only", `${branch}:${SKILL}.next`).split("\n")).toEqual([
      ".gitignore",
      "SKILL.md",
      "skill.yaml",
    ]);
  });

  it("holds no ignored trace, and is finished by a repeat once the index is free", async () => {
    const machine = useProject();
    machine.write({
      ".git/info/exclude": "traces/\n",
      "../s.jsonl": claudeTranscript(machine.repo, ["pip install requests"]),
    });
    const why = ["--constraint", "use-uv", "--expected", "Add packages with uv, never with pip."];
    const { incident_id } = (await machine.json(["capture", "../s.jsonl", "--call", "1", ...why])).json;
    const propose = ["propose", incident_id, "--no-pr"];
    expect(await machine.thymus(propose)).toMatchObject(refusal("Git ignores .thymus/traces/"));
    expect(machine.git("branch", "--list", "thymus/*")).toBe("");

    machine.git("add", "--force", ".thymus/traces");
    machine.write({ ".git/index.lock": "" });
    expect(await machine.thymus(propose)).toMatchObject(refusal("index.lock"));
    machine.write({ ".git/index.lock": null });
    expect((await machine.thymus(propose)).exit).toBe(0);
    expect(machine.git("status", "--porcelain", "--ignored")).not.toMatch(/incidents|constraints|\.json/);
  });
});
