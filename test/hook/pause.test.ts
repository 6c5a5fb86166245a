import { expect, test } from "vitest";
import { loadLocalEvidence } from "../../app/flows/evidence/local-evidence.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy } from "../support/records.ts";
import { FORCE, POLICY, useMachine } from "./machine.ts";

type Machine = Awaited<ReturnType<typeof useMachine>>;

async function mergePause(machine: Machine, target: string) {
  const args = ["pause", target, "--for", "2h", "--reason", "It stops every push.", "--no-pr"];
  const { exit, json } = await machine.json(args);
  expect(exit).toBe(0);
  machine.git("merge", "--quiet", "--ff-only", json.branch);
  machine.git("push", "--quiet", "origin", "main");
  return machine.thymus(["sync"]);
}

test("a project pauses its own policy, is told so, and reviews it once it has resumed", async () => {
  const machine = await useMachine({ [POLICY]: aPolicy({ context: "Keep published history." }) });
  const start = (session: string) =>
    runHook(machine, claudePayload(machine, "SessionStart", {}, { session }));
  const told = "policies/no-force-push is paused until";
  const synced = await mergePause(machine, "no-force-push");
  expect(synced).toMatchObject({ exit: 0, stdout: expect.stringContaining(told) });
  expect((await start("during")).context ?? "").not.toContain("Keep published history.");
  expect((await askHook(machine, FORCE)).decision).toBe("pass");
  expect((await machine.thymus(["explain", FORCE])).stderr).toContain(told);
  expect((await machine.json(["status"])).json.attention).toMatchObject([{ title: "A pause is running" }]);

  machine.setTime(new Date(Date.now() + 2 * 3_600_000).toISOString());
  expect((await askHook(machine, FORCE)).decision).toBe("deny");
  expect((await start("after")).context).toContain("Keep published history.");
  expect((await machine.json(["status"])).json.attention).toMatchObject([{ title: "Review a pause" }]);
});

test("a canary earns no evidence while one of its rules is paused", async () => {
  const rollout = { stage: "canary", scope: { percent: 100 } };
  const machine = await useMachine({ [POLICY]: aPolicy({ rollout }) });
  await askHook(machine, "git status", { session: "before" });
  await mergePause(machine, "no-force-push/forced");
  for (const session of ["during", "also-during"]) await askHook(machine, FORCE, { session });
  const { rows } = await loadLocalEvidence(machine.repo, machine.env);
  expect(rows.map(({ sessions, controls }) => [sessions, controls.length]).sort()).toEqual([
    [1, 1],
    [2, 0],
  ]);
});
