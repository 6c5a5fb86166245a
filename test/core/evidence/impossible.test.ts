import { describe, expect, it } from "vitest";
import { DAY_MS } from "../../../app/core/base/time.ts";
import { parseEvidence } from "../../../app/core/evidence/format.ts";
import { evaluateGate } from "../../../app/core/gate/evaluate.ts";
import { gatherChange } from "../../../app/flows/gate/gather-change.ts";
import { observeRollouts } from "../../../app/flows/monitor/observe-rollouts.ts";
import { aRow, daysOf, evidenceFiles, evidenceOf } from "../../support/evidence.ts";
import { aCanary, NOW, POLICY, refusals, warnings } from "../../support/gate.ts";
import { memoryRepository } from "../../support/memory-repository.ts";
import { aPolicy, filesOf, MINIMAL, snapshotOf } from "../../support/records.ts";

const control = snapshotOf({ [POLICY]: aCanary() }).controls.get("policies/no-force-push");

it.each([
  [{ calls: 5, sessions: 1, wrong: 1e9 }, "1,000,000,000 matches in 5 calls"],
  [{ calls: 5, sessions: 1, wrong: 6, inCohort: false }, "6 matches in 5 calls"],
  [{ calls: 5, sessions: 1, warnings: 6 }, "6 matches in 5 calls"],
  [{ calls: 5, sessions: 500 }, "500 sessions in 5 calls"],
  [{ calls: 1e9 }, "so much work"],
  [{ overrides: 3 }, "more answers than stops"],
  [{ stops: { right: 0, wrong: 0, disputed: 0, unlabelled: 1, uncontested: 2 } }, "more answers than stops"],
])("skips and reports a row with %j, and keeps the rest of its file", (fields, why) => {
  const { rows, diagnostics } = parseEvidence(filesOf(evidenceFiles([aRow(control, fields), aRow(control)])));
  expect(rows).toMatchObject([{ calls: 1_000 }]);
  expect(diagnostics).toMatchObject([{ code: "impossible-counts", message: expect.stringContaining(why) }]);
});

describe.each([
  ["the days since its merge", "2026-07-28", undefined],
  ["days before its merge", "2026-07-20", "was not merged until 2026-07-27"],
  ["days that have not come", "2029-01-01", "that day has not come"],
])("a canary with counts from %s", (_, from, why) => {
  const repository = memoryRepository();
  const first = repository.commit(undefined, MINIMAL, NOW - 90 * DAY_MS);
  const merged = repository.commit(first, { [POLICY]: aCanary() }, NOW - 5 * DAY_MS);
  // A later change that keeps its behaviour does not move its first day.
  const tip = repository.commit(
    merged,
    { [POLICY]: aCanary({ description: "Keeps history." }) },
    NOW - DAY_MS,
  );
  const rows = daysOf(control, { from });

  it(`is ${why ? "not " : ""}promoted by the monitor`, async () => {
    const observed = await observeRollouts({
      repository,
      tip,
      now: NOW,
      loadEvidence: async () => evidenceOf(rows),
    });
    expect(observed.decisions).toMatchObject([{ action: why ? "wait" : "promote" }]);
    expect(observed.warnings).toEqual(why ? [expect.stringContaining(why)] : []);
  });

  it("is judged alike by the gate", async () => {
    const evidenceRef = repository.commit(undefined, evidenceFiles(rows), NOW);
    const head = repository.commit(tip, { [POLICY]: aPolicy({ description: "Keeps history." }) }, NOW);
    const change = await gatherChange(repository, { base: tip, head, now: NOW, evidenceRef });
    const result = evaluateGate({ ...change, now: NOW });
    expect(refusals(result)).toEqual(why ? ["canary/promotion"] : []);
    expect(warnings(result).includes("canary/impossible-counts")).toBe(why !== undefined);
  });
});
