import { expect, it } from "vitest";
import { CANARY, POLICY } from "../support/gate.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

it("shows a person a canary's stop, and counts it by whether they were there and objected", async () => {
  const box = useSandbox();
  box.setTime("2026-08-01T09:00:00Z");
  const rollout = { stage: CANARY.stage, review_by: "2026-08-15", scope: { percent: 100 } };
  box.initRepo(textsOf({ ...MINIMAL, [POLICY]: aPolicy({ rollout }) }));
  await box.thymus(["install", "--agent", "claude-code", "--yes"]);
  expect((await box.thymus(["label", "--policy", "no-force-push", "--right"])).stdout).toContain(
    "Only this machine's stops",
  );

  // Long after its day for review.
  box.setTime("2026-10-01T09:00:00Z");
  const { reply, event, decision, reason } = await askHook(box, "git push -f");
  expect([decision, reason]).toEqual(["deny", expect.not.stringContaining("on trial")]);
  expect(reply.systemMessage).toContain(
    `stopped \`git push -f\`. If that was wrong, run "thymus label ${event} --wrong"`,
  );
  await box.thymus(["label", event, "--wrong"]);
  await askHook(box, "git push --force");
  await askHook(box, "git push -f", { session: "headless", env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } });

  const [status] = (await box.json(["status"])).json.controls;
  expect(status).toMatchObject({
    state: "canary",
    where: expect.stringContaining("review overdue"),
    canary: { matches: { contested: 1, uncontested: 1, unseen: 1 }, false_blocks: { count: 1, of: 2 } },
  });
});
