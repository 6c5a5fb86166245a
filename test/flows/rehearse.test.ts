import { expect, it } from "vitest";
import { DAY_MS } from "../../app/core/base/time.ts";
import { NO_EVIDENCE } from "../../app/core/evidence/evidence.ts";
import { rehearse } from "../../app/flows/gate/rehearse.ts";
import { aCanary, captured, checkOf, CONFIG, NOW, POLICY } from "../support/gate.ts";
import { memoryRepository } from "../support/memory-repository.ts";
import { filesOf, MINIMAL, snapshotOf } from "../support/records.ts";
import { trialEvidence } from "../support/trials.ts";

const control = "policies/no-force-push";
const words = {
  [POLICY]: aCanary({ rules: [], tests: {}, context: "Keep history.", rollout: { stage: "enforced" } }),
};
const tried = { control, content_hash: snapshotOf(words).controls.get(control).hash };
const fixes = [{ type: "context_rule", control }];
const incident = (status, more = []) =>
  captured("git push -f", { severity: "low", blocked: true, fixes: [...fixes, ...more], status });

it.each([
  ["pass", "helps", trialEvidence(tried)],
  ["fail", "does harm", trialEvidence(tried, { successes: 2 })],
])(
  "a rehearsal is a %s, as at the gate, when a trial shows that the fix %s",
  async (status, _name, trial) => {
    const repository = memoryRepository();
    const tip = repository.commit(
      undefined,
      { ...MINIMAL, ...words, ...incident("mitigated") },
      NOW - DAY_MS,
    );
    const commit = repository.commit(undefined, { "trials/first/result.json": JSON.stringify(trial) }, NOW);
    const evidence = { ...NO_EVIDENCE, commit };
    const gate = await rehearse({ repository, tip, now: NOW, evidence }, filesOf(incident("resolved")));
    expect(checkOf(gate, "fixes")).toMatchObject({ status, reason: expect.stringContaining("Trial") });
  },
);

it("trials are read when a resolved incident loses a file that it may have rested on", async () => {
  const repository = memoryRepository();
  const resolved = incident("resolved", [{ type: "context_rule", ref: "AGENTS.md" }]);
  const tip = repository.commit(undefined, { ...MINIMAL, ...words, ...resolved }, NOW - DAY_MS);
  const harm = JSON.stringify(trialEvidence(tried, { successes: 2 }));
  const evidence = {
    ...NO_EVIDENCE,
    commit: repository.commit(undefined, { "trials/first/result.json": harm }, NOW),
  };
  const gate = await rehearse({ repository, tip, now: NOW, evidence }, filesOf(incident("resolved")));
  expect(checkOf(gate, "fixes")).toMatchObject({ status: "fail", reason: expect.stringContaining("Trial") });
});

it("names the approvers that the gate will ask for, though the base's config is broken", async () => {
  const repository = memoryRepository();
  const valid = repository.commit(undefined, MINIMAL, NOW - 2 * DAY_MS);
  const tip = repository.commit(valid, { [CONFIG]: "roles: [" }, NOW - DAY_MS);
  const gate = await rehearse({ repository, tip, now: NOW }, filesOf({ [POLICY]: aCanary() }));
  expect(checkOf(gate, "approvals").reason).toContain("@maintainer");
});
