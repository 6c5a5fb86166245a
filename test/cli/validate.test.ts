import { expect, it } from "vitest";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const POLICY = ".thymus/policies/no-force-push.yaml";

it("exits 1 with each problem's place and hint, and keeps a file's escape codes off the terminal", async () => {
  const box = useSandbox().initRepo(
    textsOf({ ...MINIMAL, [POLICY]: { rech: "global", ...aPolicy(), "\u001b[2J": 1 } }),
  );
  const { exit, stdout } = await box.thymus(["validate"], { cwd: ".thymus/policies" });
  expect(exit).toBe(1);
  expect(stdout).toContain(
    `${POLICY}:1:1: error: Unknown key "rech". [unknown-key]\n  Did you mean "reach"?`,
  );
  expect(stdout).toContain("2 problems.");
  expect(stdout).not.toContain("\u001b");
});

it("exits 2, in JSON too, where there is nothing to validate", async () => {
  const { exit, json } = await useSandbox().initRepo().json(["validate"]);
  expect([exit, json.error.hint]).toEqual([2, 'Run "thymus init" in your repository.']);
});

it("exits 2 for a flag that does not exist", async () => {
  const { exit, json } = await useSandbox().initRepo().json(["validate", "--strict"]);
  expect([exit, json.error.message]).toEqual([2, "unknown option '--strict'"]);
});
