import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expandBraces } from "../../../app/core/policy/glob/braces.ts";
import { globIncludes, globsOverlap, matchesGlob, parseGlob } from "../../../app/core/policy/glob/glob.ts";

const matches = (glob: string, text: string) => matchesGlob(parseGlob(glob), text);

it.each([
  ["*", "", true],
  ["a*", "a/b\nc", true],
  ["*.ts", "a.tsx", false],
  ["a*a", "a", false],
  ["?", "😀", true],
  ["??", "😀", false],
  ["[a-c]x", "bx", true],
  ["[!a-c]x", "bx", false],
  ["[^a-c]x", "dx", true],
  ["[]]", "]", true],
  ["[a-]", "-", true],
  ["[*]", "a", false],
  ["[]", "[]", true],
  ["\\*", "*", true],
  ["\\*", "a", false],
  ["(auth)+.$", "(auth)+.$", true],
  ["(?i)*DROP table*", "drop TABLE users", true],
  ["DROP", "drop", false],
])("%j against %j is %s", (glob, text, expected) => expect(matches(glob, text)).toBe(expected));

it("does not backtrack: a backtracking matcher would not finish this", () => {
  expect(matches(`${"*a".repeat(400)}*b`, "a".repeat(200_000))).toBe(false);
});

describe("against every short text", () => {
  const glob = fc
    .array(fc.constantFrom("a", "b", "*", "?", "[!a]"), { maxLength: 3 })
    .map((parts) => parts.join(""));
  const texts = [""];
  for (const text of texts) if (text.length < 6) texts.push(`${text}a`, `${text}b`);
  const language = (source: string) => {
    const plain = new RegExp(`^${source.replaceAll("?", ".").replaceAll("*", ".*").replaceAll("!", "^")}$`);
    return texts.filter((text) => plain.test(text));
  };

  it("matches what a regular expression does", () => {
    fc.assert(
      fc.property(glob, (a) => void expect(texts.filter((text) => matches(a, text))).toEqual(language(a))),
    );
  });

  it("finds an overlap exactly when some text matches both", () => {
    fc.assert(
      fc.property(glob, glob, (a, b) => {
        expect(globsOverlap(parseGlob(a), parseGlob(b))).toBe(language(a).some((text) => matches(b, text)));
      }),
      { numRuns: 500 },
    );
  });

  it("never reports a false inclusion", () => {
    fc.assert(
      fc.property(glob, glob, (a, b) => {
        fc.pre(globIncludes(parseGlob(a), parseGlob(b)));
        expect(language(b).filter((text) => !matches(a, text))).toEqual([]);
      }),
    );
  });
});

it("accepts any text as a glob", () => {
  const source = fc.string({ unit: fc.constantFrom(..."ab*?[]!^-\\{},/(i)😀\ud800") });
  fc.assert(fc.property(source, fc.string(), (glob, text) => typeof matches(glob, text) === "boolean"));
});

describe("braces", () => {
  it.each([
    ["*.{js,ts}", ["*.js", "*.ts"]],
    ["{,*.}a", ["a", "*.a"]],
    ["{a,b}{c,d}", ["ac", "ad", "bc", "bd"]],
    ["repos/{owner}/x", ["repos/{owner}/x"]],
    ["\\{a,b}", ["\\{a,b}"]],
  ])("%s", (source, expected) => expect(expandBraces(source)).toEqual(expected));

  it("nest, and give each alternative once", () =>
    expect(expandBraces("{a,b{c,d},{e,f}}")).toEqual(["a", "bc", "bd", "e", "f"]));
  it("are limited", () => expect(() => expandBraces("{a,b}".repeat(40))).toThrow(/more than 256/));
});
