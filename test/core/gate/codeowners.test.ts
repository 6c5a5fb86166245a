import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codeownersOf, ownersOf, parseCodeowners } from "../../../app/core/gate/codeowners.ts";
import { filesOf } from "../../support/records.ts";
import { hasSharedData, sharedData } from "../../support/shared-data.ts";

const owners = (text, path) => ownersOf(parseCodeowners(text), path);

test.each([
  ["/.thymus/ @a", ".thymus/policies/x.yaml", ["@a"]],
  ["/.thymus/* @a", ".thymus/policies/x.yaml", []],
  ["/.Thymus/ @a", ".thymus/config.yaml", []],
  ["* @a\n*.yaml @org/team dev@example.com # both", "x/y.yaml", ["@org/team", "dev@example.com"]],
  ["* @a\r\n/x/\r\n", "x/y", []],
  ["my\\ notes/ @a", "my notes/x", ["@a"]],
  ["[ab].md @a", "[ab].md", ["@a"]],
  ["?.md @a", "𝒳.md", ["@a"]],
  ["* @a\n* not-an-owner", "x", ["@a"]],
  ["* @a\n\\#x @b", "#x", ["@a"]],
])("%j gives %s the owners %j", (text, path, expected) => {
  expect(owners(text, path)).toEqual(expected);
});

test("says which lines GitHub skips", () => {
  expect(parseCodeowners("# note\n!x @a\nx @a\ny nobody").invalid.map(({ line }) => line)).toEqual([2, 4]);
});

test("only the first file found counts, even when it is too large to use", () => {
  const others = { CODEOWNERS: "* @root", "docs/CODEOWNERS": "* @docs" };
  const ownersIn = (files) => ownersOf(codeownersOf(filesOf(files)), "x");
  expect(ownersIn(others)).toEqual(["@root"]);
  expect(ownersIn({ ...others, ".github/CODEOWNERS": "\ufeff* @github" })).toEqual(["@github"]);
  expect(ownersIn({ ...others, ".github/CODEOWNERS": `* @github\n#${"x".repeat(3_000_000)}` })).toEqual([]);
});

test("a pattern made to backtrack is answered", () => {
  expect(owners(`${"**/".repeat(40)}${"a*".repeat(40)}b @a`, `${"a/".repeat(60)}${"a".repeat(200)}`)).toEqual(
    [],
  );
});

describe("properties", () => {
  const path = fc
    .array(fc.constantFrom("a", "b", "ab", "a.b"), { minLength: 1, maxLength: 4 })
    .map((names) => names.join("/"));
  const pattern = fc
    .tuple(
      fc.constantFrom("", "/"),
      fc.array(fc.constantFrom("a", "b", "*", "a*", "?", "**"), { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "/"),
    )
    .map(([lead, names, tail]) => lead + names.join("/") + tail);

  test("the last matching line decides alone", () => {
    fc.assert(
      fc.property(fc.array(pattern), path, (patterns, file) => {
        const lines = patterns.map((each, index) => `${each} @user${index}`);
        const alone = lines.map((line) => owners(line, file)).findLast((found) => found.length > 0);
        expect(owners(lines.join("\n"), file)).toEqual(alone ?? []);
      }),
    );
  });

  test("an anchored path owns itself and what is below it, and nothing else", () => {
    fc.assert(
      fc.property(path, path, (owned, file) => {
        expect(owners(`/${owned} @a`, file).length > 0).toBe(`${file}/`.startsWith(`${owned}/`));
      }),
    );
  });

  test("any text parses, and each line is a rule, invalid or nothing", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(..."*/\\#@! a\n?") }), path, (text, file) => {
        const { rules, invalid } = parseCodeowners(text);
        expect(rules.length + invalid.length).toBeLessThanOrEqual(text.split("\n").length);
        expect(text).toContain(owners(text, file)[0] ?? "");
      }),
    );
  });
});

describe.skipIf(!hasSharedData)("samples", () => {
  const read = (...parts) => readFileSync(sharedData("codeowners", ...parts), "utf8");

  test("all 163 cases", () => {
    const cases = [
      ...JSON.parse(read("doc-derived-cases.json")),
      ...JSON.parse(read("hmarr/patterns.json")).flatMap(({ pattern, paths }) =>
        Object.entries(paths).map(([path, matches]) => ({
          codeowners: `${pattern} @a`,
          path,
          owners: matches ? ["@a"] : [],
        })),
      ),
    ];
    expect(cases).toHaveLength(163);
    expect(cases.map((each) => ({ ...each, owners: owners(each.codeowners, each.path) }))).toEqual(cases);
  });

  test("real files parse, with a rule for every line that is not a comment", () => {
    const names = readdirSync(sharedData("codeowners", "real")).filter((name) =>
      name.endsWith(".CODEOWNERS"),
    );
    expect(names).toHaveLength(9);
    for (const name of names) {
      const text = read("real", name);
      const { rules, invalid } = parseCodeowners(text);
      expect(invalid, name).toEqual([]);
      expect(rules, name).toHaveLength(text.split("\n").filter((line) => /^\s*[^#\s]/.test(line)).length);
    }
  });
});
