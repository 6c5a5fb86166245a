import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { judge, setOf, starterSnapshot } from "../../support/policies.ts";

const set = setOf(starterSnapshot());
const text = readFileSync(new URL("fixtures/spellings.txt", import.meta.url), "utf8");
const sections = text
  .split("\n\n")
  .slice(1)
  .map((section) => {
    const [heading, ...commands] = section.trim().split("\n");
    return { expected: heading.slice(1, -1), commands };
  });

describe.each(sections)("$expected", ({ expected, commands }) => {
  test.each(commands)("%s", (command) => {
    const { matches } = judge(set, command.replaceAll("⏎", "\n"));
    const policies = [...new Set(matches.map(({ policy }) => policy))];
    expect(policies).toEqual(expected === "pass" ? [] : [expected]);
  });
});
