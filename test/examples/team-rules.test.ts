import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { policiesOf } from "../../app/core/records/snapshot.ts";
import { exampleSnapshot, setWithRules } from "../support/policies.ts";
import { mistakesOf, TEAM_RULES } from "../support/team-rules.ts";

/** These need a file beside the one that is changed, a crate's name from its path, and the path of a program. */
const BEYOND_THE_LANGUAGE = ["modular-models", "test-changed-crate", "local-brew"];

const RULES = {
  ...Object.fromEntries(policiesOf(exampleSnapshot()).map(({ id, record }) => [id, record.rules])),
  ...parse(readFileSync(new URL("fixtures/team-rules.yaml", import.meta.url), "utf8")),
};

describe.each(TEAM_RULES.filter(({ id }) => !BEYOND_THE_LANGUAGE.includes(id)))("$id", (rule) => {
  it("stops and passes each of its forms", () => {
    expect(mistakesOf(setWithRules(...RULES[rule.id]), rule)).toEqual({ missed: [], needless: [] });
  });
});
