import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { beliefBelow, logDensity, posterior } from "../../../app/core/base/beta.ts";
import { analyseCanary } from "../../../app/core/evidence/canary.ts";
import { isSurelyAbove, isSurelyBelow, trialsNeeded } from "../../../app/core/evidence/sequential.ts";
import { simulateCanaries, simulateTeams } from "../../support/canary-simulation.ts";
import { aRow, daysOf, evidenceOf } from "../../support/evidence.ts";
import {
  aCanary,
  aConfig,
  CANARY,
  checkOf,
  CONFIG,
  gate,
  INCIDENT,
  NEXT,
  POLICY,
  refusals,
  skillFiles,
  warnings,
} from "../../support/gate.ts";
import { anIncident, aPolicy, snapshotOf } from "../../support/records.ts";

const KEY = "policies/no-force-push";
const BAR = { limit: 0.002, confidence: 0.95 };
const base = { [POLICY]: aCanary() };
const control = snapshotOf(base).controls.get(KEY);

function analyse(rows, files = {}) {
  const snapshot = snapshotOf({ ...base, ...files });
  return analyseCanary(snapshot.controls.get(KEY), snapshot, evidenceOf(rows));
}

describe("verdicts", () => {
  it.each([
    ["a clean record", {}, "promote", "0 false blocks in 3,000 calls: under the limit of 0.2%."],
    ["stops labelled right", { right: 40 }, "promote", "0 false blocks"],
    ["warnings", { warnings: 40 }, "promote", "0 false blocks"],
    ["calls judged in shadow", { inCohort: false }, "promote", "30 sessions."],
    ["too few calls", { calls: 300 }, "not_enough_evidence", "not enough evidence, about 820 more calls."],
    ["too few sessions", { sessions: 6 }, "not_enough_evidence", "18 of 20 sessions."],
    ["too few days", { days: 2 }, "not_enough_evidence", "2 of 3 days."],
    ["a rate that may be chance", { wrong: 3 }, "hold", "9 false blocks in 3,000 calls: over the limit"],
    ["two early stops", { days: 1, calls: 5, disputed: 2 }, "hold", "2 false blocks"],
    ["wrong stops", { wrong: 10 }, "roll_back", "30 false blocks in 3,000 calls"],
    ["overridden stops", { disputed: 10 }, "roll_back", "30 false blocks"],
    [
      "stops that nobody contested",
      { uncontested: 10 },
      "promote",
      "0 right, 0 contested, 30 uncontested and 0 unseen.",
    ],
    ["approved asks", { approved: 10 }, "promote", "0 unseen and 30 approved asks."],
    [
      "matches that nobody saw",
      { unlabelled: 10, inCohort: false },
      "not_enough_evidence",
      "3,000 other calls would count too, but for 30 unseen matches.",
    ],
    [
      "headless stops",
      { unlabelled: 10, attended: undefined },
      "not_enough_evidence",
      "0 false blocks in 0 calls",
    ],
    [
      "labelled matches in shadow",
      { right: 10, inCohort: false },
      "promote",
      "0 false blocks in 3,000 calls",
    ],
    [
      "contested stops among unseen ones",
      { disputed: 10, unlabelled: 1, attended: undefined },
      "hold",
      "Label the 3 unseen matches",
    ],
    ["a rule that never matched", {}, "promote", "It has never matched"],
    ["wrong stops in shadow", { wrong: 10, inCohort: false }, "roll_back", "30 false blocks"],
  ])("%s", (_name, fields, verdict, reason) => {
    expect(analyse(daysOf(control, fields))).toMatchObject({
      verdict,
      reason: expect.stringContaining(reason),
    });
  });

  it("does not thin the cohort's false blocks with calls at which nobody could object", () => {
    const rows = [
      ...daysOf(control, { calls: 100, disputed: 2 }),
      ...daysOf(control, { calls: 9_000, unlabelled: 1, inCohort: false }),
    ];
    expect(analyse(rows)).toMatchObject({ verdict: "roll_back", falseBlocks: { count: 6, of: 300 } });
  });

  it("counts the machines that reported", () => {
    const rows = ["a", "b"].flatMap((writer) => daysOf(control, { writer }));
    expect(analyse(rows).reason).toContain("2 machines reported.");
  });

  it("asks for more calls where matches come in bursts", () => {
    const quiet = daysOf(control, { days: 9, calls: 200 });
    expect(analyse([...quiet, aRow(control, { calls: 200, uncontested: 1 })]).verdict).toBe("promote");
    expect(analyse([...quiet, aRow(control, { calls: 200, uncontested: 12 })])).toMatchObject({
      verdict: "not_enough_evidence",
      reason: expect.stringContaining("come in bursts"),
    });
  });

  it("has nothing to go on without evidence, or with another version's", () => {
    const other = daysOf({ ...control, hash: `sha256:${"1".repeat(64)}` });
    for (const rows of [[], other]) {
      expect(analyse(rows)).toMatchObject({
        verdict: "not_enough_evidence",
        calls: 0,
        falseBlocks: undefined,
      });
    }
  });

  it("takes its limits from the config", () => {
    const canary = { min_sessions: 1, min_days: 1, max_false_block_rate: 0.2 };
    const verdictAt = (calls) =>
      analyse([aRow(control, { calls })], { [CONFIG]: aConfig({ canary }) }).verdict;
    expect([15, 16].map(verdictAt)).toEqual(["not_enough_evidence", "promote"]);
  });

  it("counts only the cohort's sessions for a policy that gives context", () => {
    const files = { [POLICY]: aCanary({ context: "Keep history." }) };
    const worded = snapshotOf(files).controls.get(KEY);
    expect(analyse(daysOf(worded, { inCohort: false }), files).reason).toMatch(
      /^0 of 20 sessions in its cohort\./,
    );
    expect(analyse(daysOf(worded), files).verdict).toBe("promote");
  });

  it.each([
    ["missed_spelling", "2026-07-29", "hold"],
    ["missed_spelling", "2026-07-27", "promote"],
    ["outside_cohort", "2026-07-29", "promote"],
    ["dead_hook", "2026-07-29", "promote"],
  ])("after a recurrence by %s on %s: %s", (reason, date, verdict) => {
    const incident = anIncident({
      fixes: [{ type: "policy_patch", control: KEY }],
      recurrences: [{ date, reason }],
    });
    expect(analyse(daysOf(control), { [INCIDENT]: incident }).verdict).toBe(verdict);
  });

  it.each([
    [[18, 2], [72, 8], "promote"],
    [[5, 0], [500, 0], "promote"],
    [[0, 3], [80, 0], "promote"],
    [[14, 6], [72, 8], "hold"],
    [[5, 15], [72, 8], "roll_back"],
  ])("with successes and failures %j in the cohort and %j outside: %s", (inside, outside, verdict) => {
    const outcomes = ([good, bad]) => [
      { tasks: good, success: true },
      { tasks: bad, success: false },
      { tasks: 100, tokens: 5 },
    ];
    const rows = [
      ...daysOf(control),
      aRow(control, { outcomes: outcomes(inside) }),
      aRow(control, { inCohort: false, outcomes: outcomes(outside) }),
    ];
    expect(analyse(rows).verdict).toBe(verdict);
  });
});

describe("a skill", () => {
  const snapshot = snapshotOf(skillFiles({ rollout: CANARY }));
  const skill = snapshot.controls.get("skills/migrate");
  const uses = (hash, good, bad) => {
    const outcomes = [
      { tasks: good, success: true },
      { tasks: bad, success: false },
    ];
    return [{ ref: skill.ref, version: "1.0.0", hash, uses: good + bad, outcomes }];
  };
  const analyseSkill = (...rows) => analyseCanary(skill, snapshot, evidenceOf(...rows));

  it("earns nothing from sessions that never loaded it", () => {
    expect(analyseSkill(daysOf(skill, { inCohort: false }))).toMatchObject({ calls: 0, sessions: 0 });
  });

  it("earns promotion by the sessions that loaded it, however few their calls", () => {
    const after = (sessions) =>
      analyseSkill(daysOf(skill, { calls: 10, skills: uses(skill.hash, sessions, 0) }));
    expect([after(6).verdict, after(7).verdict]).toEqual(["not_enough_evidence", "promote"]);
    expect(after(6).reason).not.toContain("more calls");
  });

  it("is compared with its other versions before all other work", () => {
    const used = daysOf(skill, { skills: uses(skill.hash, 5, 5) });
    const easyWork = aRow(skill, { inCohort: false, outcomes: [{ tasks: 90, success: true }] });
    const former = aRow(skill, { inCohort: false, skills: uses(control.hash, 10, 20) });
    expect(analyseSkill(used, easyWork).verdict).toBe("roll_back");
    expect(analyseSkill(used, easyWork, former).verdict).toBe("promote");
  });
});

describe("the sequential test", () => {
  const counts = fc.tuple(fc.nat(300), fc.nat(200_000));

  it("needs 1,719 clean calls, and more after each false block", () => {
    expect([0, 1, 2, 5].map((events) => trialsNeeded(events, 0, BAR))).toEqual([1_719, 3_897, 4_929, 7_621]);
  });

  it("asks for exactly as many calls as it needs", () => {
    fc.assert(
      fc.property(counts, ([events, rest]) => {
        const more = trialsNeeded(events, events + rest, BAR);
        expect(isSurelyBelow(events, events + rest + more, BAR)).toBe(true);
        if (more > 0) expect(isSurelyBelow(events, events + rest + more - 1, BAR)).toBe(false);
      }),
    );
  });

  // Exact, by carrying the distribution of the count forward: a look after every single call.
  it.each([
    ["below", isSurelyBelow],
    ["above", isSurelyAbove],
  ])("calls a rate at the limit %s it less than 5% of the time, however often it looks", (_side, isSure) => {
    const bar = { limit: 0.05, confidence: 0.95 };
    let undecided = [1];
    let erred = 0;
    for (let trials = 1; trials <= 1_000; trials++) {
      const before = undecided;
      undecided = Array.from({ length: Math.min(trials, 100) + 1 }, (_, events) => {
        const chance = (before[events] ?? 0) * 0.95 + (before[events - 1] ?? 0) * 0.05;
        if (!isSure(events, trials, bar)) return chance;
        erred += chance;
        return 0;
      });
    }
    expect(erred).toBeGreaterThan(0.01);
    expect(erred).toBeLessThanOrEqual(0.05);
  });

  it.each([
    [0, 1_497],
    [3, 5_000],
    [200, 100_000],
    [2_000, 1_000_000],
  ])("has the posterior that the binomial sum gives for %i of %i", (events, trials) => {
    // P(rate < x) under Beta(k + 1, n - k + 1) is the chance of more than k events in n + 1 trials.
    let [logTerm, atMost] = [(trials + 1) * Math.log(0.998), 0];
    for (let k = 0; k <= events; k++) {
      atMost += Math.exp(logTerm);
      logTerm += Math.log(((trials + 1 - k) / (k + 1)) * (0.002 / 0.998));
    }
    expect(beliefBelow(posterior(events, trials - events), 0.002)).toBeCloseTo(1 - atMost, 4);
  });

  it("has the density of Beta(2, 5), which is 30x(1 - x)⁴", () => {
    expect(Math.exp(logDensity({ alpha: 2, beta: 5 }, 0.2))).toBeCloseTo(2.4576, 8);
  });
});

describe("with a look every day", () => {
  it("promotes a control at twice the limit in under 5% of runs", () => {
    expect(simulateCanaries({ multiple: 2, runs: 200 }).promoted).toBeLessThan(0.05);
  });

  it("promotes a right rule that nobody labels, and never tells it to roll back", () => {
    expect(simulateTeams({ right: 0.008, burst: 5, runs: 20 })).toMatchObject({ promoted: 1, rolledBack: 0 });
  });

  it("promotes one at a tenth of the limit in over 90% by 10,000 calls", () => {
    const { promotedBy10000, rolledBack } = simulateCanaries({ multiple: 0.1, runs: 200 });
    expect(promotedBy10000).toBeGreaterThan(0.9);
    expect(rolledBack).toBe(0);
  });
});

describe("the gate", () => {
  const promotion = { [POLICY]: aPolicy() };

  it.each([
    [{}, "pass"],
    [{ calls: 300 }, "inconclusive"],
    [{ wrong: 3 }, "inconclusive"],
    [{ wrong: 10 }, "fail"],
  ])("judges a promotion with %j as %s", (fields, status) => {
    const result = gate(base, promotion, { evidence: evidenceOf(daysOf(control, fields)) });
    expect(checkOf(result, "canary").status).toBe(status);
  });

  it("finds a next version's evidence after it has moved over the live one", () => {
    const second = { version: "2.0.0", context: "Keep history." };
    const before = { [POLICY]: aPolicy(), [NEXT]: aCanary(second) };
    const after = { [POLICY]: aPolicy(second), [NEXT]: null };
    const judge = (key) => {
      const evidence = evidenceOf(daysOf(snapshotOf(before).controls.get(key)));
      return refusals(gate(before, after, { evidence }));
    };
    expect(judge(`${KEY}.next`)).toEqual([]);
    expect(judge(KEY)).toEqual(["canary/promotion"]);
  });

  it("goes by the base's limits, not the change's", () => {
    const lenient = { [CONFIG]: aConfig({ canary: { min_days: 1 } }) };
    const evidence = evidenceOf(aRow(control, { calls: 5_000, sessions: 50 }));
    expect(refusals(gate(base, { ...promotion, ...lenient }, { evidence }))).toEqual(["canary/promotion"]);
  });

  it("warns of a skipped file", () => {
    const diagnostics = [{ code: "malformed-evidence", message: "Skipped.", hint: "Delete it." }];
    const result = gate(base, promotion, { evidence: { ...evidenceOf(daysOf(control)), diagnostics } });
    expect([refusals(result), warnings(result)]).toEqual([[], ["canary/malformed-evidence"]]);
  });
});
