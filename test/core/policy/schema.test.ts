import { describe, expect, it } from "vitest";
import { validate } from "../../../app/core/policy/schema-engine.ts";
import { judge, setWithRules, write } from "../../support/policies.ts";

const schema = {
  type: "object",
  required: ["amount"],
  properties: { amount: { $ref: "#/$defs/small" } },
  $defs: { small: { maximum: 100 } },
};

it("judges a tool's arguments, and says what is wrong", () => {
  const set = setWithRules({ match: { tool: "billing/refund" }, schema });
  const refund = (amount) => judge(set, { tool: "mcp__billing__refund", input: { amount } });
  expect(refund(100).decision).toBe("pass");
  expect(refund(101).matches).toMatchObject([{ decision: "deny", detail: "/amount must be <= 100" }]);
});

it("divides as in decimal", () => {
  const fits = (value) => validate({ multipleOf: 0.01 }, value) === undefined;
  expect(Array.from({ length: 200 }, (_, n) => (n * 61_728_394_507 + 1999) / 100).every(fits)).toBe(true);
  expect([19.999, 0.005, 1e-12, 1_000_000_000.001].some(fits)).toBe(false);
});

it("reads draft-07, and names the drafts that it reads", () => {
  const pair = {
    items: [{ $ref: "#/definitions/n" }],
    additionalItems: false,
    definitions: { n: { type: "number" } },
  };
  const set = setWithRules({
    match: { write: "a" },
    schema: { $schema: "http://json-schema.org/draft-07/schema#", ...pair },
  });
  const decisions = ["[1]", '["1"]', "[1, 2]"].map((text) => judge(set, write("a", text)).decision);
  expect(decisions).toEqual(["pass", "deny", "deny"]);
  expect(() => validate({ $schema: "http://json-schema.org/draft-04/schema#" }, 1)).toThrow(/reads 2020-12/);
});

describe("a written file", () => {
  const set = setWithRules({ match: { write: "out/*" }, schema, on_unknown: "ask" });

  it.each([
    [write("out/a.json", '\uFEFF{"amount": 1}'), "pass"],
    [write("out/a.json", "amount: 1"), "deny"],
    [write("out/tsconfig.base.json", '{ // small\n"amount": 1, }'), "pass"],
    [write("out/a.jsonc", '{ /* large */ "amount": 200 }'), "deny"],
    [write("out/a.jsonc", '{ "amount": 1'), "deny"],
    [write("out/package.json", '{ // small\n"amount": 1 }'), "deny"],
    [write("out/a.yaml", "amount: 1"), "pass"],
    [write("out/a.yml", "amount: 1\n---\namount: 200"), "deny"],
    [write("out/a.yaml", ""), "deny"],
    [write("out/a.yaml", "amount: [1"), "deny"],
    [write("out/a.yaml", "&a {amount: *a}"), "deny"],
    [`echo '{"amount": 200}' > out/a.json`, "deny"],
    [`echo '{"amount": 1}' >> out/a.json`, "ask"],
    [{ tool: "edit_file", input: { path: "out/a.json", old: "1", new: "2" } }, "ask"],
  ])("%j is %s", (call, decision) => expect(judge(set, call).decision).toBe(decision));
});

it.each([
  [{ prefixItems: [{ type: "string" }], items: false }, ["a"], ["a", 1]],
  [{ allOf: [{ properties: { a: true } }], unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
  [{ $ref: "#n", $defs: { n: { $anchor: "n", type: "number" } } }, 1, "a"],
  [
    { $schema: "https://json-schema.org/draft/2020-12/schema", items: { $ref: "#" }, type: "array" },
    [[]],
    [[1]],
  ],
  [{ properties: { a: { pattern: "^a$" }, b: { pattern: "^b$" } } }, { a: "a", b: "b" }, { b: "a\nb" }],
  [{ format: "date-time" }, "2026-08-10T12:00:00Z", "2026-08-10"],
  [{ format: "email" }, "maintainer@example.com", "maintainer"],
  [
    { uniqueItems: true },
    [{ a: 1 }, { a: "1" }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  [{ required: ["constructor"] }, { constructor: 1 }, {}],
  [{ const: { items: {} } }, { items: {} }, {}],
  [{ if: { type: "string" }, then: { minLength: 2 } }, 1, "a"],
])("%j", (each, fits, fails) => {
  expect(validate(each, fits)).toBeUndefined();
  expect(validate(each, fails)).toEqual(expect.any(String));
});

describe("work that a plain validator would not finish", () => {
  it("a pattern that backtracks", () => {
    expect(validate({ pattern: "^(a+)+$" }, `${"a".repeat(5_000)}!`)).toMatch(/must match/);
  });

  it("references that double", () => {
    const twice = (n) => ({ allOf: [{ $ref: `#/$defs/d${n + 1}` }, { $ref: `#/$defs/d${n + 1}` }] });
    const $defs = Object.fromEntries(
      Array.from({ length: 50 }, (_, n) => [`d${n}`, n < 49 ? twice(n) : { type: "number" }]),
    );
    const set = setWithRules({
      match: { tool: "a" },
      schema: { properties: { a: { $ref: "#/$defs/d0" } }, $defs },
    });
    expect(judge(set, { tool: "a", input: { a: 1 } }).matches).toMatchObject([{ rule: "over-limit" }]);
  });
});
