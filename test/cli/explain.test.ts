import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { aRule, policyFile } from "../hook/machine.ts";
import { recordsIn } from "../support/policies.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const governed = () =>
  useSandbox().initRepo({ ...textsOf(MINIMAL), ...recordsIn("app/starter"), "api/notes": "" });

it("shows the effects and the deciding rule, and runs nothing", async () => {
  const sandbox = governed();
  const { exit, stdout } = await sandbox.thymus(["explain", "touch made && git push -uf origin"], {
    cwd: "api",
  });
  expect(exit).toBe(1);
  expect(stdout.replaceAll(sandbox.repo, "/repo").replace(/yaml:\d+/, "yaml:N")).toMatchInlineSnapshot(`
    "Effects
      tool     shell
      run      touch (args: made)
      write    /repo/api/made (by touch)
      run      git push (flags: -u -f; args: origin)

    Facts
      branch (/repo/api): "main"
      pushes (/repo/api main origin): ["main"]
      default_branch: unknown

    ask: destructive-git, rule forced-push (.thymus/policies/destructive-git.yaml:N)
      Matched: git push -uf origin
      This overwrites or deletes on the remote, where others may have pushed. To update a rebased branch, use --force-with-lease.
    "
  `);
  expect(existsSync(path.join(sandbox.repo, "api/made"))).toBe(false);
});

it.each([
  ["the only remote", ["company"], []],
  ["the remote that was chosen", ["company", "origin"], ["thymus.remote", "company"]],
  ["the remote that it tracks", ["company", "origin"], ["branch.develop.remote", "company"]],
])("finds the default branch of a clone that is not enrolled on %s", async (_, remotes, setting) => {
  const rules = [{ branch: "$DEFAULT" }, { tracked: true }].map((fact, at) =>
    aRule({ id: `rule-${at}`, match: { write: "**", ...fact } }),
  );
  const sandbox = useSandbox().initRepo(textsOf({ ...MINIMAL, ...policyFile("kept", { rules }), notes: "" }));
  sandbox.git("branch", "--move", "develop");
  for (const name of remotes) sandbox.git("remote", "add", name, sandbox.repo);
  if (setting.length > 0) sandbox.git("config", ...setting);
  sandbox.git("fetch", "--quiet", "company");
  sandbox.git("remote", "set-head", "company", "develop");
  const { stdout } = await sandbox.thymus(["explain", "touch notes"]);
  expect(stdout).toMatch(/default_branch: "develop"/);
  expect(stdout).toMatch(/tracked.*: true/);
});

it("looks at the disk as the hook does", async () => {
  const sandbox = governed();
  sandbox.write({ "api/notes": "Edited." });
  const checkout = (cwd: string) => sandbox.json(["explain", "--", "git", "checkout", "notes"], { cwd });
  expect(await checkout(".")).toMatchObject({ exit: 0, json: { decision: "pass", matches: [] } });
  expect(await checkout("api")).toMatchObject({ exit: 1, json: { matches: [{ rule: "discard" }] } });
});

it("names the work at risk once, though two effects would lose it", async () => {
  const sandbox = governed();
  sandbox.write({ "api/notes": "Edited." });
  const { stdout } = await sandbox.thymus(["explain", "git checkout .; git restore api"]);
  expect(stdout.match(/^ {2}loses: .*api\/notes/gm)).toHaveLength(1);
});

it("judges any tool", async () => {
  const sandbox = governed();
  const { json } = await sandbox.json(["explain", "--tool", "Read", '{"file_path": ".env"}']);
  expect(json.effects).toMatchObject([{ name: "read_file" }, { kind: "read", path: `${sandbox.repo}/.env` }]);
  expect(json.matches).toMatchObject([
    { policy: "secret-files", file: ".thymus/policies/secret-files.yaml" },
  ]);
  expect((await sandbox.thymus(["explain", "--tool", "Read", ".env"])).exit).toBe(2);
});

it("judges by the starters before init, and then never exits 0", async () => {
  const sandbox = useSandbox().initRepo();
  const force = ["explain", "git push -f origin main"];
  const { decision } = (await governed().json(force)).json;
  expect(await sandbox.json(force)).toMatchObject({
    exit: 1,
    json: { decision, matches: [{ policy: "destructive-git", file: null }] },
  });
  expect(await sandbox.thymus(["explain", "ls"])).toMatchObject({
    exit: 2,
    stdout: expect.stringContaining("pass: no rule matches"),
    stderr: expect.stringContaining("starter policies"),
  });
});

it("gives no verdict while a policy is broken", async () => {
  const sandbox = governed();
  const file = ".thymus/policies/remote-script.yaml";
  sandbox.write({ [file]: sandbox.read(file).replace("code_from: fetch", 'content: "("') });
  expect(await sandbox.thymus(["explain", "ls"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("bad-regex"),
  });
});
