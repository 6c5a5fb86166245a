import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import { aCanary, aRule, captured, POLICY } from "../support/gate.ts";
import { askHook } from "../support/hook.ts";
import { anIncident, aPolicy, MINIMAL, snapshotOf, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const REF = "policies/no-force-push";

function published(files) {
  const sandbox = useSandbox();
  sandbox.setTime("2026-07-27T09:00:00Z");
  sandbox.initRepo(textsOf({ ...MINIMAL, ...files }));
  const remote = path.join(sandbox.root, "example-org/service.git");
  sandbox.git("clone", "--quiet", "--bare", ".", remote);
  sandbox.git("remote", "add", "origin", remote);
  sandbox.setTime("2026-08-01T09:00:00Z");
  return { sandbox, remote };
}

describe("thymus status", () => {
  it("shows what is merged, by the shared evidence, and never what is only local", async () => {
    const { sandbox, remote } = published({ [POLICY]: aCanary() });
    const rows = daysOf(snapshotOf({ [POLICY]: aCanary() }).controls.get(REF));
    sandbox.git("switch", "--quiet", "--orphan", "counts");
    sandbox.commit("Count", { ...evidenceFiles(rows), "counts/2026-07/junk.json": "{" });
    sandbox.git("push", "--quiet", remote, "counts:thymus/evidence");
    sandbox.git("switch", "--quiet", "main");
    sandbox.commit("Not pushed", textsOf({ [POLICY]: aPolicy() }));

    const { exit, json } = await sandbox.json(["status"], { cwd: ".thymus" });
    expect(exit).toBe(0);
    expect(json).toMatchObject({
      project: "example-org/service",
      machine: null,
      notices: [expect.stringContaining("junk.json is skipped")],
      controls: [{ control: REF, state: "canary", calls: 3_000 }],
      attention: [{ kind: "promote", command: `thymus promote ${REF}` }],
    });

    sandbox.write({ [remote]: null });
    const { stdout } = await sandbox.thymus(["status", "no-force-push"]);
    expect(stdout).toContain("origin/main could not be fetched");
    expect(stdout).toContain("Denies a call that runs `git push`, and has the flag `--force` or `-f`.");
    expect(stdout).toMatch(/Ready to promote.*Story\n {2}2026-07-27 .* is new/s);
  });

  it("fetches nothing offline in a blobless clone, and the whole history in one go otherwise", async () => {
    const { sandbox, remote } = published({ [POLICY]: aCanary() });
    for (const n of [1, 2, 3, 4])
      sandbox.commit(`Reword ${n}`, textsOf({ [POLICY]: aCanary({ description: `Take ${n}.` }) }));
    sandbox.commit("Add", textsOf({ ".thymus/policies/other.yaml": aPolicy({ policy_id: "other" }) }));
    sandbox.git("push", "--quiet", "origin", "main");
    sandbox.git("--git-dir", remote, "config", "uploadpack.allowFilter", "true");
    sandbox.git("clone", "--quiet", "--filter=blob:none", `file://${remote}`, "../blobless");
    const status = async (...args) => {
      const trace = path.join(sandbox.root, `trace${args.join("")}`);
      const { json } = await sandbox.json(["status", ...args], {
        cwd: "../blobless",
        env: { GIT_TRACE: trace },
      });
      const fetches = readFileSync(trace, "utf8").match(/built-in: git fetch .*--stdin/g) ?? [];
      return [fetches.length, json.notices, json.controls.flatMap(({ story }) => story).length];
    };
    expect(await status("--offline")).toEqual([0, [expect.stringContaining("history is cut short")], 1]);
    expect(await status()).toEqual([1, [], 6]);
  });

  it("tells how this machine differs, and keeps that out of the dashboard", async () => {
    const { sandbox } = published({ [POLICY]: aPolicy() });
    await sandbox.thymus(["install", "--yes"]);
    sandbox.write(textsOf({ "mine.yaml": aPolicy({ policy_id: "only-here" }) }));
    await sandbox.thymus(["try", "mine.yaml", "--for", "8h"]);
    sandbox.commit("Unrelated");
    sandbox.git("push", "--quiet", "origin", "main");
    await askHook(sandbox, "git push -f");
    expect((await sandbox.json(["status"])).json).toMatchObject({
      evidence: { calls: 1 },
      machine: { current: true, tries: [{ policy: "only-here" }] },
    });

    sandbox.setTime("2026-08-01T12:00:00Z");
    sandbox.commit("Disable", textsOf({ [POLICY]: aPolicy({ rollout: { stage: "disabled" } }) }));
    sandbox.git("push", "--quiet", "origin", "main");
    const { stdout } = await sandbox.thymus(["status"]);
    expect(stdout).toContain('fetched 3 hours ago, and differs from main. Run "thymus sync".');
    expect(stdout).toContain("Trying only-here for another 5 hours.");

    await sandbox.thymus(["status", "--html", "site"]);
    expect(sandbox.read("site/index.html")).toContain("No machine has shared counts yet");
    expect(sandbox.read("site/index.html")).not.toContain("only-here");
  });

  it("links the dashboard to the remote without its password, and wants a folder for it", async () => {
    const { sandbox } = published({ [POLICY]: aPolicy() });
    sandbox.git("fetch", "--quiet", "origin");
    sandbox.git(
      "remote",
      "set-url",
      "origin",
      "https://me:hunter2@git.example.com:8443/example-org/service.git",
    );
    await sandbox.thymus(["status", "--offline", "--html", "site"]);
    const page = sandbox.read("site/policies-no-force-push.html");
    expect(page).toContain(
      `"https://git.example.com:8443/example-org/service/commit/${sandbox.git("rev-parse", "HEAD")}"`,
    );
    expect(page).not.toContain("hunter2");
    expect(await sandbox.thymus(["status", "--offline", "--html", ""])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("--html needs a folder"),
    });
  });

  it("offers only commands that go through", async () => {
    const policy = (id, fields) => ({
      [`.thymus/policies/${id}.yaml`]: aCanary({
        policy_id: id,
        rules: [aRule("one", { run: id })],
        tests: { stop: [id] },
        ...fields,
      }),
    });
    const files = {
      ...policy("clean"),
      ...policy("noisy"),
      ...policy("over", { expires_at: "2026-07-30" }),
      ...captured("git push --force"),
      ".thymus/constraints/keep-history.yaml": {
        constraint_id: "keep-history",
        version: 1,
        statement: "Never run `git push --force`.",
      },
      ".thymus/incidents/inc-2.yaml": anIncident({ incident_id: "inc-2" }),
    };
    const { sandbox, remote } = published(files);
    const [clean, noisy] = snapshotOf(files).controls.values();
    sandbox.git("switch", "--quiet", "--orphan", "counts");
    sandbox.commit("Count", evidenceFiles([...daysOf(clean), ...daysOf(noisy, { wrong: 20 })]));
    sandbox.git("push", "--quiet", remote, "counts:thymus/evidence");
    sandbox.git("switch", "--quiet", "main");

    const { attention } = (await sandbox.json(["status"])).json;
    const offered = attention.flatMap(({ command }) => (command ? [command.split(" ").slice(1)] : []));
    expect(offered.map(([verb]) => verb)).toEqual(["rollback", "propose", "promote", "edit"]);
    for (const words of offered)
      expect(await sandbox.json([...words, "--no-pr"]), words[0]).toMatchObject({
        exit: 0,
        json: { branch: expect.any(String) },
      });
  });

  it("says so when nothing is merged", async () => {
    const sandbox = useSandbox().initRepo();
    sandbox.write(textsOf(MINIMAL));
    expect(await sandbox.thymus(["status"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("There is no .thymus/ on main"),
    });
  });
});

describe("thymus audit", () => {
  it("blames the merge commit, not the commit on its branch", async () => {
    const sandbox = useSandbox().initRepo(
      textsOf({ ...MINIMAL, [POLICY]: aPolicy(), ...captured("git push --force", { status: "resolved" }) }),
    );
    sandbox.git("switch", "--quiet", "-c", "narrow");
    sandbox.commit(
      "Narrow",
      textsOf({ [POLICY]: aPolicy({ rules: [aRule("forced", { run: "git push", flags: ["-f"] })] }) }),
    );
    sandbox.git("switch", "--quiet", "main");
    expect((await sandbox.thymus(["audit"])).exit).toBe(0);
    sandbox.git("merge", "--quiet", "--no-ff", "narrow");
    const { exit, json } = await sandbox.json(["audit"]);
    expect(exit).toBe(1);
    expect(json.children[0].children).toMatchObject([
      { status: "fail", commit: sandbox.git("rev-parse", "HEAD") },
    ]);
  });
});
