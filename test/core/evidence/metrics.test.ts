import { describe, expect, it } from "vitest";
import { findClusters } from "../../../app/core/evidence/clusters.ts";
import { evaluateDecay } from "../../../app/core/evidence/decay.ts";
import { poolRows } from "../../../app/core/evidence/pooled.ts";
import { measure } from "../../../app/core/evidence/metrics.ts";
import { surroundingsOf } from "../../../app/core/evidence/surroundings.ts";
import { aRow, daysOf, evidenceOf } from "../../support/evidence.ts";
import { INCIDENT, NOW, POLICY } from "../../support/gate.ts";
import { anIncident, aPolicy, snapshotOf } from "../../support/records.ts";

const REF = "policies/no-force-push";
const fixes = [{ type: "policy_patch", control: REF }];
const control = snapshotOf({ [POLICY]: aPolicy() }).controls.get(REF);
const version = { key: REF, version: "1.0.0", hash: control.hash, stage: "enforced" };
const anEvent = (kind, day) => ({ about: "control", kind, ref: REF, version, time: Date.parse(day) });
const seen = (rows, events = [], files = {}) => ({
  snapshot: snapshotOf({ [POLICY]: aPolicy(), ...files }),
  evidence: evidenceOf(rows),
  events,
});

describe("metrics", () => {
  it("are unknown where nothing was observed", () => {
    const { totals, ...figures } = measure(seen([]));
    expect(totals.calls).toBe(0);
    expect(Object.values(figures).filter(Boolean)).toEqual([]);
    expect(measure(seen(daysOf(control)))).toMatchObject({
      taskSuccess: undefined,
      costPerSuccess: undefined,
    });
  });

  it("are the same when machines' rows are pooled", () => {
    const outcomes = [{ tasks: 2, success: true }];
    const rows = [
      { wrong: 1, outcomes },
      { uncontested: 2, approved: 1 },
      { disputed: 3, rule: "other" },
      { unlabelled: 4, attended: undefined },
    ].flatMap((fields) => daysOf(control, fields));
    expect(poolRows(rows)).toHaveLength(6);
    for (const subject of [undefined, control])
      expect(measure(seen(poolRows(rows)), subject)).toEqual(measure(seen(rows), subject));
  });

  it("count each thing against its own whole", () => {
    const outcomes = [
      { tasks: 6, success: true, firstPass: true, costUsd: 6 },
      { tasks: 2, success: true, firstPass: false },
      { tasks: 2, success: false, firstPass: false, costUsd: 3 },
      { tasks: 5, costUsd: 500 },
    ];
    const recurrences = ["missed_spelling", "dead_hook"].map((reason) => ({ date: "2026-07-29", reason }));
    const observations = seen(
      [aRow(control, { right: 4, wrong: 1, disputed: 2, unlabelled: 3, outcomes })],
      [],
      {
        [INCIDENT]: anIncident({ fixes, recurrences }),
        ".thymus/incidents/inc-2.yaml": anIncident({ incident_id: "inc-2", fixes }),
        ".thymus/incidents/inc-3.yaml": anIncident({ incident_id: "inc-3" }),
      },
    );
    for (const subject of [undefined, control]) {
      expect(measure(observations, subject)).toMatchObject({
        recurrence: { count: 1, of: 2, mean: 0.5 },
        falseBlocks: { count: 3, of: 1_000 },
        misses: { count: 1, of: 5 },
        overrides: { count: 2, of: 10 },
        taskSuccess: { count: 8, of: 10 },
        firstPassSuccess: { count: 6, of: 10 },
        costPerSuccess: { of: 8, mean: 1.5 },
        tokensPerSuccess: undefined,
      });
    }
    // Beta(7, 3) has 95% of its mass between 0.3999 and 0.9251.
    const { low, high } = measure(observations).costPerSuccess;
    expect(low).toBeCloseTo(9 / 8 / 0.9251, 3);
    expect(high).toBeCloseTo(9 / 8 / 0.3999, 2);
  });

  it("charge a shadow's stops to it, and not to the whole", () => {
    const shadow = snapshotOf({ [POLICY]: aPolicy({ rollout: { stage: "shadow" } }) }).controls.get(REF);
    const observations = seen([aRow(shadow, { wrong: 5 })]);
    expect(measure(observations, shadow)).toMatchObject({ falseBlocks: { count: 5 }, overrides: undefined });
    expect(measure(observations).falseBlocks.count).toBe(0);
  });

  it("call a rollback a success once no machine goes on with the undone version", () => {
    const events = [
      anEvent("proposed", "2026-07-20"),
      anEvent("promoted", "2026-07-24"),
      anEvent("rolled_back", "2026-07-26"),
    ];
    const success = (rows, more = []) => measure(seen(rows, [...events, ...more])).rollbackSuccess?.count;
    const [obeying, lagging] = [aRow(control, { controls: [] }), aRow(control)];
    expect(measure(seen([], events)).rollbacks).toMatchObject({ count: 1, of: 2 });
    expect(success([aRow(control, { day: "2026-07-27" })])).toBeUndefined();
    expect(success([obeying])).toBe(1);
    expect(success([obeying, lagging])).toBe(0);
    expect(success([obeying, { ...lagging, day: "2026-07-30" }], [anEvent("proposed", "2026-07-30")])).toBe(
      1,
    );
  });
});

describe("decay", () => {
  const decay = (rows, proposed = "2026-07-20", trialDays = []) =>
    evaluateDecay(control, seen(rows, [anEvent("proposed", proposed)]), NOW, trialDays, surroundingsOf(rows));
  const flags = (...args) => decay(...args).flags.map(({ id }) => id);
  const then = aRow(control, { day: "2026-06-20", warnings: 1, agentVersion: "1.0.0", tools: ["00000001"] });
  const lately = aRow(control, {
    model: "newer-model",
    agentVersion: "2.0.0",
    tools: ["00000001", "00000002"],
  });

  it("says when a control last matched and was verified", () => {
    const rows = [aRow(control, { day: "2026-07-25", right: 1 }), aRow(control, { unlabelled: 1 })];
    expect(decay(rows)).toMatchObject({ lastMatched: "2026-07-28", lastVerified: "2026-07-25", flags: [] });
    expect(decay(rows, "2026-07-20", ["2026-07-30"]).lastVerified).toBe("2026-07-30");
  });

  it("is stale sooner when its surroundings have changed, until it is verified again", () => {
    expect(decay([then, lately], "2026-06-15")).toMatchObject({
      changed: { models: ["newer-model"], agentVersions: ["claude-code 2.0.0"], tools: 1 },
      flags: [{ id: "stale", reason: expect.stringContaining("47 days ago, and has met 1 new model") }],
    });
    expect(flags([then], "2026-06-15")).toEqual([]);
    expect(flags([then], "2026-04-15")).toEqual(["stale"]);
    expect(flags([then, lately, aRow(control, { right: 1 })], "2026-06-15")).toEqual([]);
  });

  it("never fires only after a month and many calls", () => {
    expect(flags(daysOf(control, { from: "2026-07-01", days: 30 }))).toEqual(["never_fires"]);
    expect(flags(daysOf(control, { from: "2026-07-01", days: 29 }))).toEqual([]);
    expect(flags(daysOf(control, { from: "2026-07-01", days: 30, calls: 10 }))).toEqual([]);
  });

  it.each([
    [{ disputed: 4 }, ["always_overridden"]],
    [{ disputed: 3 }, []],
    [{ disputed: 4, right: 4 }, []],
  ])("flags %j as %j", (stops, expected) => {
    expect(flags([aRow(control, stops)])).toEqual(expected);
  });
});

describe("clusters", () => {
  const found = (rows, files) => findClusters(seen(rows, [], files), NOW).map(({ id, count }) => [id, count]);

  it("group repeated stops and failures, largest first", () => {
    const outcomes = [{ tasks: 4, success: false, failureMode: "timeout" }];
    expect(
      found(daysOf(control, { right: 1, uncontested: 1, unlabelled: 5, approved: 5, outcomes })),
    ).toEqual([
      ["failure/timeout", 12],
      [`violation/${REF}/forced`, 6],
    ]);
  });

  it("never say that a contested rule holds", () => {
    expect(found(daysOf(control, { right: 2, disputed: 1 }))).toEqual([[`false_block/${REF}/forced`, 3]]);
  });

  it("leave out one day's burst, old days and past versions", () => {
    expect(found([aRow(control, { right: 50 })])).toEqual([]);
    expect(found(daysOf(control, { from: "2026-07-10", wrong: 5 }))).toEqual([]);
    expect(found(daysOf({ ...control, hash: `sha256:${"1".repeat(64)}` }, { wrong: 5 }))).toEqual([]);
  });

  it("leave out what an incident already records", () => {
    const recorded = (date) => ({ [INCIDENT]: anIncident({ kind: "false_block", date, fixes }) });
    expect(found(daysOf(control, { wrong: 3 }), recorded("2026-07-30"))).toEqual([]);
    expect(found(daysOf(control, { wrong: 3 }), recorded("2026-07-29"))).toEqual([
      [`false_block/${REF}/forced`, 3],
    ]);
  });
});
