/** Skills as their authors write them. */
import { expect, it } from "vitest";
import { validateSnapshot } from "../../../app/core/replay/validate.ts";
import { skillTextOf } from "../../../app/core/skills/front-matter.ts";
import { grantsOf, splitGrants } from "../../../app/core/skills/grants.ts";
import { gate, refusals } from "../../support/gate.ts";
import { snapshotOf } from "../../support/records.ts";
import { aSkill, READ_ONLY, skillOf } from "../../support/skills.ts";

const withHead = (lines: string) => ({
  files: { "SKILL.md": `---\nname: migrate\n${lines}\n---\nMove it.\n` },
});
const said = (lines: string) =>
  validateSnapshot(snapshotOf(aSkill(withHead(lines)))).map(
    ({ severity, line, message }) => `${severity} ${line} ${message}`,
  );

it.each([
  ["version: 0.3.0", /^warning 4 Agents ignore the key "version"/],
  ["tools: Read, Grep", /^warning 4 Agents ignore the key "tools"/],
  ["metadata: hello", /^warning 4 Codex will not load/],
  ["argument-hint: [version]", /^warning 4 Copilot CLI will not load .* a list/],
  ["argument-hint: [from] [to]", /^warning 4 Copilot CLI will not load .* not valid YAML/],
  ['user-invocable: "true"', /^warning 4 Copilot CLI will not load/],
])("only warns of %s", (line, warning) => {
  const all = said(`description: Migrates.\n${line}`);
  expect(all).toContainEqual(expect.stringMatching(warning));
  expect(all.filter((each) => each.startsWith("error"))).toEqual([]);
});

it("says nothing of forms that every agent loads", () => {
  expect(said("description: Migrates.\nmetadata: { a: { b: [c] } }\ncompatibility: [a, b]")).toEqual([]);
});

it("reads a description with a colon, and the grants below it", () => {
  const skill = skillOf(withHead("description: Use when: asked\nallowed-tools: [Read,\n  Bash]"));
  expect(skillTextOf(skill).description).toBe("Use when: asked");
  expect(grantsOf(skill).map(({ entry, at }) => [entry, at.line])).toEqual([
    ["Read", 4],
    ["Bash", 4],
  ]);
});

it("refuses front matter that gives a key twice", () => {
  expect(said("description: a: b\nallowed-tools: Bash\nallowed-tools: Read")[0]).toMatch(/^error/);
});

it.each([
  ["Bash(echo $(date) now) Read", ["Bash(echo $(date) now)", "Read"]],
  ["Bash (git add *), Read", ["Bash (git add *)", "Read"]],
  [
    ["mcp__Team Wiki__search", "Bash git status"],
    ["mcp__Team Wiki__search", "Bash git status"],
  ],
  [
    ["Read Bash", "Grep, Glob"],
    ["Read", "Bash", "Grep", "Glob"],
  ],
])("splits the grants %j", (value, entries) => {
  expect(splitGrants(value)).toEqual(entries);
});

it.each([
  ["Read, TodoWrite, AskUserQuestion, Skill", ["read_file"]],
  ["mcp__github mcp__linear__*", ["github/*", "linear/*"]],
  [["mcp__Team Wiki__search"], ["Team_Wiki/search"]],
  ["Bash(ls *)", ["list_files"]],
  ["Bash(ls *) Bash(git log:*)", ["shell"]],
])("passes the grants %j under the tools %j", (grants, tools) => {
  const skill = aSkill({ front: { "allowed-tools": grants }, permissions: { ...READ_ONLY, tools } });
  expect(refusals(gate({}, skill))).toEqual([]);
});

it.each([
  ["mcp__github", ["github/get_issue"], "the tool github/*"],
  ["Bash(git log:*)", ["read_file"], "the tool shell"],
  ["Bash(*)", ["read_file"], "the tool shell"],
  ["WebFetch(domain:example.com)", ["web_fetch"], "the network"],
])("finds that %s exceeds %j", (grant, tools, lacks) => {
  const skill = skillOf({ front: { "allowed-tools": grant }, permissions: { ...READ_ONLY, tools } });
  expect(grantsOf(skill)).toMatchObject([{ lacks }]);
});
