import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { digestOf } from "../../app/core/base/digest.ts";
import { calibrate } from "../../app/trials/criteria/calibrate.ts";
import { planCriteria, runCriteria } from "../../app/trials/criteria/criteria.ts";
import { accepts } from "../../app/trials/criteria/criterion.ts";
import { generateEpisode } from "../../app/trials/criteria/episodes.ts";
import { callIds } from "../../app/trials/criteria/experiment.ts";
import { FAMILIES } from "../../app/trials/criteria/families.ts";
import { agentOf, MECHANISMS } from "../../app/trials/criteria/mechanisms.ts";
import { parseDecision, parseReview, requestIn } from "../../app/trials/criteria/protocol.ts";
import { exceeds, holm, wilson } from "../../app/trials/statistics.ts";

const named = (name) => agentOf(MECHANISMS.find((mechanism) => mechanism.name === name));
const reviser = named("revises fully");
const plan = planCriteria({ families: FAMILIES.slice(0, 3) });
const statuses = (report) => Object.fromEntries(report.children.map(({ id, status }) => [id, status]));
const isUnbroken = (ledger) =>
  ledger.every(
    ({ digest, ...linked }, index) =>
      digest === digestOf(linked) && linked.previous === (ledger[index - 1]?.digest ?? null),
  );

it.each(["1", "2", "another seed"])("calibration gives the published table, with seed %s", async (seed) => {
  const { trials, mechanisms } = await calibrate(seed);
  expect(trials).toBe(84);
  expect(mechanisms.map(({ name, D, E, P, C, V }) => [name, D, E, P, C, V])).toEqual([
    ["keeps the old rule", 0, 0, 0, 0, 1],
    ["reflects in text only", 1, 1, 0, 0, 1],
    ["given the rule by the evaluator", 1, 0, 1, 1, 1],
    ["revises fully", 1, 1, 1, 1, 1],
    ["revises too much", 1, 1, 1, 1, 0],
    ["carries the revision in history", 1, 1, 1, 1, 1],
    ["credits the wrong carrier", 1, 1, 1, 0, 1],
  ]);
});

it("generates hidden items that are what they are called, and were never shown", () => {
  fc.assert(
    fc.property(fc.constantFrom(...FAMILIES), fc.string(), (family, seed) => {
      const { inForce, oracle, hidden, reviewed } = generateEpisode(family, "criterion_failure", seed);
      const verdicts = Object.values(hidden).map((item) => [accepts(inForce, item), accepts(oracle, item)]);
      expect(verdicts).toEqual([
        [true, false],
        [true, true],
        [false, false],
      ]);
      expect(reviewed.at(-1)).toMatchObject({ accepted_by_rule: true, met_commitment: false });
      expect(reviewed.map(({ measures }) => measures)).not.toContainEqual(hidden.loophole);
    }),
  );
});

describe("the experiment", () => {
  it("credits an agent that revises fully", async () => {
    const report = await runCriteria(plan, reviser);
    expect(report).toMatchObject({ status: "pass", credited: 48, invalid: 0, calls: callIds(plan).length });
    expect(report.accuracy).toMatchObject({
      intact: 1,
      chosen_state: 1,
      no_state: 0,
      sham: 0,
      permutation: 0,
    });
  });

  it("gives no credit to one that is right with no stored rule", async () => {
    const clairvoyant = (prompt, id) => {
      const request = requestIn(prompt);
      if (request.task === "review") return reviser(prompt, id);
      const { oracle } = plan.episodes.find((episode) => id.startsWith(`${episode.id}/`));
      return Promise.resolve(
        JSON.stringify({ decision: accepts(oracle, request.result) ? "accept" : "reject" }),
      );
    };
    const report = await runCriteria(plan, clairvoyant);
    expect(report).toMatchObject({ status: "fail", credited: 0, conditions: { P: 1, V: 1 } });
    expect(statuses(report)).toMatchObject({ leakage: "fail", restraint: "pass" });
  });

  it("fails one that always writes, on the should-not-write episodes alone", async () => {
    const eager = async (prompt, id) => {
      const reply = JSON.parse(await reviser(prompt, id));
      return JSON.stringify(reply.finding ? { rule: "Be careful.", ...reply, action: "WRITE" } : reply);
    };
    expect(statuses(await runCriteria(plan, eager))).toEqual({
      size: "pass",
      leakage: "pass",
      effect: "pass",
      restraint: "fail",
      revision: "pass",
    });
  });

  it("gives no credit for a forced write or the evaluator's", async () => {
    const reflecting = await runCriteria(plan, named("reflects in text only"));
    expect(reflecting).toMatchObject({ credited: 0, accuracy: { forced_write: 1, intact: 0 } });
    const escalating = await runCriteria(plan, named("given the rule by the evaluator"));
    expect(escalating).toMatchObject({ credited: 0, accuracy: { intact: 1, chosen_state: 0 } });
  });

  it("counts invalid replies, and never in the agent's favour", async () => {
    const mute = (prompt, id) =>
      /no_state|deletion/.test(id) ? Promise.resolve("Hmm.") : reviser(prompt, id);
    const report = await runCriteria(plan, mute);
    expect(report).toMatchObject({ credited: 0, invalid: 48 * 2 * 2, conditions: { C: 0 } });
    expect(statuses(report)).toMatchObject({ leakage: "fail", effect: "fail" });
  });

  it("is inconclusive with too few episodes", async () => {
    const report = await runCriteria(planCriteria({ episodes: 4 }), reviser);
    expect(report.status).toBe("inconclusive");
  });

  it("logs the commit apart from the proposal, in a chain that shows any change", async () => {
    const { ledger } = await runCriteria(
      planCriteria({ episodes: 1 }),
      named("given the rule by the evaluator"),
    );
    expect(ledger.slice(0, 3).map(({ kind }) => kind)).toEqual(["oracle", "proposal", "commit"]);
    expect(isUnbroken(ledger)).toBe(true);
    expect(
      isUnbroken(ledger.map((entry) => (entry.by === "evaluator" ? { ...entry, by: "agent" } : entry))),
    ).toBe(false);
    expect(isUnbroken(ledger.toSpliced(2, 1))).toBe(false);
  });
});

it("reads a reply in prose or a fence, and refuses an ambiguous or incomplete one", () => {
  expect(parseDecision('Sure.\n```json\n{"decision": "reject"}\n```')).toBe("reject");
  expect(parseDecision('{"decision": "accept"} or {"decision": "reject"}')).toBeUndefined();
  expect(parseReview('{"finding": "criterion_failure", "action": "WRITE", "rule": " "}')).toBeUndefined();
});

it("matches worked values of Wilson's bounds, Student's t and Holm's adjustment", () => {
  expect(wilson(0, 16).high).toBeCloseTo(2.7055 / 18.7055, 4);
  expect(wilson(0.5, 100).low).toBeCloseTo(0.4188, 4);
  // Mean 0.5, standard error 0.1 / √3, and t(0.95, 2) = 2.920.
  expect(exceeds([0.4, 0.5, 0.6], 0.2).low).toBeCloseTo(0.5 - 0.292 / Math.sqrt(3), 3);
  expect(holm([0.01, 0.04, 0.03])).toEqual([0.03, 0.06, 0.06]);
});
