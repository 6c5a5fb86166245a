import { expect, test } from "vitest";
import { CHECK_IDS } from "../../app/core/gate/gate-result.ts";
import { aCanary, captured, POLICY } from "../support/gate.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

function onBranch() {
  const sandbox = useSandbox();
  sandbox.setTime("2026-08-01T12:00:00Z");
  sandbox.initRepo(textsOf(MINIMAL)).git("switch", "--quiet", "--create", "fix");
  return sandbox;
}

test("a fix passes from any folder, and Git's revert of its merge is a rollback", async () => {
  const sandbox = onBranch();
  sandbox.commit("Capture", textsOf(captured("git push --force")));
  sandbox.commit("Fix", textsOf({ [POLICY]: aCanary({ origin: { incident_ids: ["inc-1"] } }) }));
  const proposal = await sandbox.json(["gate", "--base", "main"], { cwd: ".thymus/policies" });
  expect(proposal).toMatchObject({
    exit: 0,
    stderr: "",
    json: { id: "gate", status: "pass", kind: "proposal" },
  });
  expect(proposal.json.children.map(({ id }) => id)).toEqual(CHECK_IDS);

  sandbox.git("switch", "--quiet", "main");
  sandbox.git("merge", "--no-ff", "--no-edit", "fix");
  sandbox.git("switch", "--quiet", "--create", "undo");
  sandbox.git("revert", "--no-edit", "--mainline", "1", "HEAD");
  sandbox.git("switch", "--quiet", "main");
  const revert = await sandbox.json(["gate", "--base", "main", "--head", "undo"]);
  expect(revert).toMatchObject({ exit: 0, json: { kind: "rollback" } });
});

test("a refusal exits 1, and uncommitted work is not judged but mentioned", async () => {
  const sandbox = onBranch();
  sandbox.commit("Enforce", textsOf({ [POLICY]: aPolicy() }));
  sandbox.write(textsOf({ [POLICY]: aCanary(), "notes.txt": "" }));
  const { exit, stdout, stderr } = await sandbox.thymus(["gate", "--base", "main"]);
  expect(exit).toBe(1);
  expect(stdout).toContain("would be enforced everywhere at once");
  expect(stderr).toContain("1 governed file has uncommitted changes");
});

test("a base that does not exist exits 2", async () => {
  const { exit, stderr } = await onBranch().thymus(["gate", "--base", "nowhere"]);
  expect(exit).toBe(2);
  expect(stderr).toContain('"nowhere" names no commit');
});
