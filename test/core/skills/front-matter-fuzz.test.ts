import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { fileOf } from "../../../app/core/records/files.ts";
import { checkSkillText, parseSkillText } from "../../../app/core/skills/front-matter.ts";

const parse = (text: string) => parseSkillText("SKILL.md", fileOf(text));
const soup = fc
  .array(
    fc.constantFrom(
      ...":-#|>&*!'\"[]{}, \t\n",
      "\n---",
      "\n---\n",
      "\n...",
      "\nname: ",
      "\ndescription: ",
      "\nmetadata:",
      "\n  ",
      "a",
      "1",
      "null",
      "__proto__",
    ),
    { maxLength: 20, size: "max" },
  )
  .map((pieces) => pieces.join(""));

test("any front matter is read and checked, or refused on one of its lines", () => {
  fc.assert(
    fc.property(soup, (yaml) => {
      const text = `---\n${yaml}\n---\nBody\n`;
      const parsed = parse(text);
      const diagnostics = Array.isArray(parsed) ? parsed : [...checkSkillText(parsed, "a")];
      if (Array.isArray(parsed)) expect(parsed).not.toEqual([]);
      for (const { line } of diagnostics) expect(line).toBeLessThanOrEqual(text.split("\n").length);
    }),
    { numRuns: 1_000 },
  );
});

test("any description and body come back, however the file was saved", () => {
  fc.assert(
    fc.property(
      soup,
      soup,
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("", "\ufeff"),
      (words, body, newline, mark) => {
        const description = `Use ${words}.`;
        const text = `${mark}---\n${stringify({ name: "a", description })}---\n${body}`;
        expect(parse(text.replaceAll("\n", newline))).toMatchObject({ name: "a", description, body });
      },
    ),
  );
});
