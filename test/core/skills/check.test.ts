import fc from "fast-check";
import { expect, it } from "vitest";
import { fileOf } from "../../../app/core/records/files.ts";
import { validateSnapshot } from "../../../app/core/replay/validate.ts";
import { checkSkillText, parseSkillText } from "../../../app/core/skills/front-matter.ts";
import { splitGrants } from "../../../app/core/skills/grants.ts";
import { snapshotOf } from "../../support/records.ts";
import { aSkill, READ_ONLY } from "../../support/skills.ts";

const problems = (fields) => validateSnapshot(snapshotOf(aSkill(fields)));
const codes = (fields) => problems(fields).map(({ severity, code }) => `${severity} ${code}`);

it.each([
  ["no SKILL.md", { files: { "SKILL.md": null } }, "error skill-format"],
  ["no front matter", { files: { "SKILL.md": "# Steps\n" } }, "error skill-format"],
  ["another name", { front: { name: "other" } }, "error skill-format"],
  ["a doubled hyphen", { id: "a--b" }, "error skill-format"],
  ["capitals", { id: "Migrate" }, "error skill-format"],
  ["no description", { front: { description: " " } }, "error skill-format"],
  ["a long description", { front: { description: "x".repeat(1025) } }, "warning not-loaded"],
  ["an unknown key", { front: { version: "1" } }, "warning unknown-key"],
  ["a vendor's key", { front: { "argument-hint": "file" } }, "warning vendor-key"],
  ["a long body", { body: "step\n".repeat(501) }, "warning long-skill"],
  ["a zero-width space", { body: "Be\u200bware" }, "error invisible-character"],
  ["a joiner between Latin letters", { body: "Be\u200dware" }, "error invisible-character"],
  [
    "a tag character in a reference",
    { files: { "references/a.md": "ok\u{e0041}" } },
    "error invisible-character",
  ],
  [
    "a direction override in a script",
    { files: { "scripts/a.py": "# \u202e" } },
    "error invisible-character",
  ],
  ["a file that leads out", { files: { "../x.md": "x" } }, "error unsafe-name"],
  ["a missing test", { tests: ["gone"] }, "error unresolved-reference"],
  ["a missing run", { test: { runs: ["tests/gone.json"] } }, "error unreadable-run"],
  ["a run that is no trace", { test: { runs: ["SKILL.md"] } }, "error unreadable-run"],
  ["a tool with a pattern", { permissions: { ...READ_ONLY, tools: ["Bash(git:*)"] } }, "error invalid-value"],
  ["a misspelt tool", { permissions: { ...READ_ONLY, tools: ["read_files"] } }, "warning unknown-tool"],
])("reports %s", (_name, fields, code) => {
  expect(codes(fields)).toEqual([code]);
});

it.each([
  { id: "données" },
  { body: "⚠️ 👩🏽‍💻 1️⃣ می‌خواهم" },
  { files: { "SKILL.md": "\ufeff---\r\nname: migrate\r\ndescription: Migrates.\r\n---\r\n" } },
  { files: { "assets/logo.png": Uint8Array.of(0x89, 0x50, 0, 1, 0xff) } },
  { permissions: { ...READ_ONLY, tools: ["Read", "propose_patch", "github/*"] } },
])("accepts %j", (fields) => {
  expect(codes(fields)).toEqual([]);
});

it("points at the line", () => {
  expect(problems({ front: { licence: "MIT" }, body: "a\nb\u200b" })).toMatchObject([
    { file: ".thymus/skills/migrate/SKILL.md", line: 4, hint: 'Did you mean "license"?' },
    { line: 7, column: 2, message: expect.stringContaining("U+200B") },
  ]);
});

it("never passes front matter that lacks the right name, and never throws", () => {
  const line = fc.tuple(fc.constantFrom("name", "description", "metadata", "compatibility"), fc.json());
  const yaml = fc.oneof(
    fc.string(),
    fc.array(line).map((lines) => lines.map((each) => each.join(": ")).join("\n")),
  );
  fc.assert(
    fc.property(yaml, (text) => {
      const parsed = parseSkillText("SKILL.md", fileOf(`---\n${text}\n---\n`));
      expect(Array.isArray(parsed) ? parsed : [...checkSkillText(parsed, "migrate")]).not.toEqual([]);
    }),
  );
});

it.each([["Read Bash(git log:*)"], ["Read, Bash(git log:*)"], [["Read", "Bash(git log:*)"]]])(
  "splits the grants %j",
  (value) => {
    expect(splitGrants(value)).toEqual(["Read", "Bash(git log:*)"]);
  },
);
