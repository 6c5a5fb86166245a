/** What `sync` says of work that has not left this machine. */
import { expect, it } from "vitest";
import { FORCE, POLICY, policyFile, useMachine, useProject } from "../hook/machine.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const NEW = ".thymus/policies/new.yaml";
const NOTE = "note: Your main has unpushed changes to 1 file of the policy.";
const unpushed = async (machine) => (await machine.json(["sync"])).json.unpushed;

it("says that a local merge is not in force until it is pushed", async () => {
  const machine = await useMachine();
  machine.commit("Unrelated", { "README.md": "Changed." });
  expect(await unpushed(machine)).toEqual([]);
  machine.commit("Add a policy", textsOf(policyFile("new", {})));
  machine.git("switch", "--quiet", "--create", "elsewhere");
  for (const command of ["sync", "install"])
    expect(await machine.thymus([command])).toMatchObject({ exit: 0, stdout: expect.stringContaining(NOTE) });
  expect((await machine.thymus(["doctor"])).stdout).toMatch(/! unpushed +Your main has unpushed changes/);
  machine.merge({ "README.md": "Changed again." });
  expect(await machine.json(["sync"])).toMatchObject({
    json: { unpushed: [], changes: [{ change: "added" }] },
  });
});

it("counts an unpushed removal, and every file before the first push", async () => {
  const machine = await useMachine();
  machine.commit("Roll back", { [POLICY]: null });
  expect(await unpushed(machine)).toEqual([POLICY]);

  const first = useProject();
  first.git("-C", first.remote, "update-ref", "-d", "refs/heads/main");
  expect((await first.json(["install", "--no-agent"])).json.unpushed).toContain(POLICY);
});

it("says nothing of a clone that is only behind, or whose change was merged as another commit", async () => {
  const machine = await useMachine();
  const start = machine.git("rev-parse", "HEAD");
  machine.merge(policyFile("new", {}));
  const forgetFetch = () => machine.git("update-ref", "refs/remotes/origin/main", start);
  machine.git("reset", "--quiet", "--hard", start);
  forgetFetch();
  expect(await unpushed(machine)).toEqual([]);
  machine.commit("The same, before it was squashed", textsOf(policyFile("new", {})));
  expect(await unpushed(machine)).toEqual([]);
  machine.commit("Go further", textsOf(policyFile("new", { context: "More." })));
  expect(await unpushed(machine)).toEqual([NEW]);
});

it("claims no push where there is no remote", async () => {
  const sandbox = useSandbox().initRepo(textsOf({ ...MINIMAL, [POLICY]: aPolicy() }));
  await sandbox.thymus(["install", "--agent", "claude-code"]);
  await askHook(sandbox, FORCE);
  const { stdout } = await sandbox.thymus(["sync", "--share"]);
  expect(stdout).toContain("Saved counts on the local thymus/evidence");
  expect(stdout).not.toMatch(/push/i);
});
