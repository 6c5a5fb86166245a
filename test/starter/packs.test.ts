import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { effectsOf } from "../../app/core/effects/effects-of.ts";
import { checkPolicy } from "../../app/core/policy/check.ts";
import { triggersOfCall } from "../../app/core/policy/policy-index.ts";
import { policiesOf } from "../../app/core/records/snapshot.ts";
import { runTests } from "../../app/core/replay/tests.ts";
import { judge, packSnapshot, setOf, shell, write } from "../support/policies.ts";
import { PACK_SPELLINGS } from "./pack-spellings.ts";

const snapshot = packSnapshot();
const set = setOf(snapshot);
const askedBy = (call) => [...new Set(judge(set, call).matches.map(({ policy }) => policy))];

it("has eight packs that only ask, pass their tests and have nothing to warn about", () => {
  const policies = policiesOf(snapshot);
  expect(policies.map(({ id }) => id)).toEqual(Object.keys(PACK_SPELLINGS).sort());
  expect([...snapshot.diagnostics, ...policies.flatMap((each) => checkPolicy(each))]).toEqual([]);
  expect(runTests(snapshot).flatMap(({ right, quote }) => (right ? [] : quote))).toEqual([]);
  const decisions = policies.flatMap(({ record }) => record.rules.map(({ decision }) => decision));
  expect(new Set(decisions)).toEqual(new Set(["ask"]));
});

it.each([shell("git status --short"), shell("npm test | tail"), shell("rm -r dist"), write("src/a.ts")])(
  "loads no pack for an ordinary call: $input",
  (call) => {
    const triggers = triggersOfCall(call, effectsOf(call, TEST_PLACE), TEST_PLACE);
    expect(set.lookUp(triggers).map(({ id }) => id)).toEqual([]);
  },
);

describe("the model-labelled sample", () => {
  const cases = readFileSync(new URL("fixtures/pack-cases.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  it.each(cases)("$id: $why", ({ rule, tool, input, expect: expected }) => {
    if (expected === "stop") expect(askedBy({ tool, input })).toContain(rule);
    else expect(askedBy({ tool, input })).toEqual([]);
  });
});

describe.each(Object.entries(PACK_SPELLINGS))("%s", (pack, { stop, pass }) => {
  it.each(stop)("asks about %s", (command) => expect(askedBy(command)).toContain(pack));
  it.each(pass)("passes %s", (command) => expect(askedBy(command)).toEqual([]));
});
