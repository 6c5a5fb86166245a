import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { error } from "../../app/core/base/diagnostics.ts";
import { result } from "../../app/core/base/result.ts";
import { annotationsOf } from "../../app/report/annotations.ts";
import { cutToBytes, markdownCode, markdownText } from "../../app/report/markdown-text.ts";
import { GITHUB_TEXT_BYTES, renderMarkdown } from "../../app/report/markdown.ts";
import { renderTerminal } from "../../app/report/terminal.ts";
import { aCanary, aSession, captured, gate, POLICY } from "../support/gate.ts";
import { aPolicy, textsOf } from "../support/records.ts";

const origin = { incident_ids: ["inc-1"] };
const propose = (commands, fields) =>
  gate(
    { ".thymus/corpus/day.json": aSession(...commands) },
    { ...captured("git push --force"), [POLICY]: aCanary({ origin, ...fields }) },
  );
const saying = (text) =>
  result("root", "fail", text, { children: [result("leaf", "fail", text, { quote: text, hint: text })] });

test("the report says what changes, what would be stopped, who must approve and the way back", () => {
  const passed = propose(["ls", "git push -f origin topic"]);
  for (const text of [renderTerminal(passed, { color: false }), renderMarkdown(passed)]) {
    expect(text).toMatch(
      /Passed.*What changes.*denies git push.*Past calls.*git push -f origin topic.*Approval.*@maintainer.*The way back.*thymus rollback.*Checks/s,
    );
    expect(text).not.toContain("To fix");
  }
});

test("problems come first, and are annotated on their lines", () => {
  const fields = { tests: { ...aPolicy().tests, pass: ["ls", "git push -f origin topic"] } };
  const refused = propose(["ls"], fields);
  const lines = textsOf({ file: aCanary({ origin, ...fields }) }).file.split("\n");
  const line = lines.findIndex((text) => text.includes("origin topic")) + 1;
  expect(renderTerminal(refused, { color: false })).toMatch(
    new RegExp(`^✗ Refused.*\n\nTo fix\n.*\n.*\n +${POLICY}:${line}:`),
  );
  expect(annotationsOf(refused)[0]).toMatchObject({
    path: POLICY,
    start_line: line,
    annotation_level: "failure",
  });
});

test("an unrelated change takes one line", () => {
  expect(renderTerminal(gate({}, {}), { color: false })).toBe("✓ Passed: Nothing governed changes.");
});

test("a long list is shortened so that every section still fits", () => {
  const long = propose(
    Array.from({ length: 300 }, (_, index) => `git push -f origin ${"界".repeat(150)}${index}`),
  );
  for (const maxBytes of [GITHUB_TEXT_BYTES, 6_000]) {
    const text = renderMarkdown(long, { maxBytes });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
    expect(text).toMatch(/and 2\d\d more.*The way back.*`approvals`/s);
  }
});

test("Markdown never passes its limit in bytes, nor splits a character", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 200 }), fc.nat(600), (text, maxBytes) => {
      for (const cut of [renderMarkdown(saying(text), { maxBytes }), cutToBytes(text, maxBytes)]) {
        expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(maxBytes);
        expect(cut.isWellFormed()).toBe(true);
      }
    }),
  );
});

describe("users' text stays text", () => {
  test.each([
    ["<img src=x> **bold** [a](b)", "\\<img src=x\\> \\*\\*bold\\*\\* \\[a\\](b)"],
    ["ask @example-org/all, see #12.", "ask `@example-org/all`, see `#12`."],
    ["https://example.com/a|b", "`https://example.com/a`\\|`b`"],
    ["a\n\n# Passed", "a \\# Passed"],
    ["an owner (@a or @b).", "an owner (`@a` or `@b`)."],
    ["- item", "\\- item"],
    ["1. item", "1\\. item"],
  ])("%j", (text, expected) => {
    expect(markdownText(text)).toBe(expected);
  });

  test("a code span cannot be closed from inside", () => {
    expect(markdownCode("a `` <b>")).toBe("``` a `` <b> ```");
  });

  test("no text adds a line to a report, or leaves markup outside a code span", () => {
    const hostile = fc
      .string({ unit: fc.constantFrom(..."`\\<>[]|@*\n\r a\u001b"), minLength: 1 })
      .map((text) => `x${text}`);
    const lineCounts = (text) =>
      [renderMarkdown(saying(text)), renderTerminal(saying(text), { color: false })].map(
        (each) => each.split("\n").length,
      );
    fc.assert(
      fc.property(hostile, (text) => {
        expect(lineCounts(text)).toEqual(lineCounts("x"));
        expect(renderTerminal(saying(text), { color: false })).not.toContain("\u001b");
        const outside = markdownText(text).replace(/\\.|(`+)(?!`).*?(?<!`)\1(?!`)/g, "");
        expect(outside).not.toMatch(/[<>[\]|@*`]/);
      }),
      { numRuns: 500 },
    );
  });

  test("an annotation appears once, within GitHub's limits", () => {
    const diagnostics = [
      error({ file: "a", line: 2, column: 1 }, "code", `\u001b${"界".repeat(50_000)}`, "Hint."),
    ];
    const [annotation, ...rest] = annotationsOf(
      result("root", "fail", "", { diagnostics: [...diagnostics, ...diagnostics] }),
    );
    expect(rest).toEqual([]);
    expect(annotation.message).toMatch(/^\\u001b界{1,20000}$/);
  });
});
