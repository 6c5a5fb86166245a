import { describe, expect, it } from "vitest";
import { contextFor } from "../../app/core/policy/wording.ts";
import { policiesOf } from "../../app/core/records/snapshot.ts";
import { policySetFor } from "../../app/core/replay/in-force.ts";
import { outcomeOf } from "../../app/core/replay/outcome.ts";
import { judgeTest, runTests } from "../../app/core/replay/tests.ts";
import { validateSnapshot } from "../../app/core/replay/validate.ts";
import { exampleSnapshot, setOf, starterSnapshot } from "../support/policies.ts";

const snapshot = exampleSnapshot();

it("is valid, with nothing to warn about", () => expect(validateSnapshot(snapshot)).toEqual([]));

it.each(runTests(snapshot))("$control.id: $expected $quote", ({ expected, verdict }) => {
  expect(outcomeOf(verdict)).toBe(expected);
});

it("gives the house rules as context", () => expect(contextFor(setOf(snapshot))).toMatch(/Co-Authored-By/));

describe.each([...policiesOf(snapshot), ...policiesOf(starterSnapshot())])("$id", (control) => {
  it("has a test for each rule", () => {
    const set = policySetFor([control], snapshot.config);
    const { stop, warn } = control.record.tests;
    const fired = [...stop, ...warn].flatMap((test) => judgeTest(set, test).matches.map(({ rule }) => rule));
    expect(new Set(fired)).toEqual(new Set(control.record.rules.map(({ id }) => id)));
  });
});
