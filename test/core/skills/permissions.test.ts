import fc from "fast-check";
import { expect, it } from "vitest";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { effectsOf } from "../../../app/core/effects/effects-of.ts";
import { skillsLoadedBy, skillsNamedIn } from "../../../app/core/skills/activation.ts";
import { compileSkill } from "../../../app/core/skills/compile.ts";
import { decideSkills } from "../../../app/core/skills/decide.ts";
import { limitsOf } from "../../../app/core/skills/permissions.ts";
import { skillsFor } from "../../../app/core/skills/reach.ts";
import { callsOf, callsUnder, tightened, usageOf } from "../../../app/core/skills/runs.ts";
import { skillOf } from "../../support/skills.ts";

const vocabulary = { programs: {}, tools: { tracker: ["mcp__linear__get_issue"] } };
const callOf = (call) =>
  typeof call === "string" ? { tool: "Bash", input: { command: call } } : { input: {}, ...call };
const effects = (call) => effectsOf(callOf(call), TEST_PLACE, vocabulary);
const base = skillOf();
const limits = (permissions) => limitsOf({ ...base, record: { ...base.record, permissions } }, vocabulary);
const allowing = (tools, rest = {}) => ({ tools, network: false, write_requires_approval: false, ...rest });
const ruleFor = (permissions, call) => decideSkills([limits(permissions)], effects(call))[0]?.rule;

const EDIT = { tool: "Edit", input: { file_path: "a", old_string: "a", new_string: "b" } };
const patch = (line) => ({
  tool: "apply_patch",
  input: { patch: `*** Begin Patch\n*** ${line}\n*** End Patch` },
});

const CASES = [
  [["read_file"], { tool: "Read", input: { file_path: "a" } }, undefined],
  [["Read"], { tool: "view", input: { path: "a" } }, undefined],
  [["read_file"], "cd src && sed -n 1,80p a.py | head", undefined],
  [["read_file"], "cat a 2>/dev/null", undefined],
  [["read_file"], "sed -i s/a/b/ a.py", "tools"],
  [["read_file"], "cat a > b", "tools"],
  [["read_file"], "cat a; make", "tools"],
  [["read_file"], "cat $(make)", "tools"],
  [["read_file"], "rg todo", "tools"],
  [["search"], "rg todo", undefined],
  [["shell"], "cat a | rg todo", undefined],
  [["list_files"], "find . -delete", "tools"],
  [["read_file"], EDIT, "tools"],
  [[], { tool: "TodoWrite" }, undefined],
  [[], "cat .agents/skills/migrate/references/a.md", undefined],
  [[], "cat .agents/skills/migrate/../../../.env", "tools"],
  [["propose_patch"], EDIT, "approval"],
  [["propose_patch"], patch("Delete File: a"), "approval"],
  [["propose_patch"], "echo a > b", "tools"],
  [["edit_file"], patch("Update File: a\n+b"), undefined],
  [["edit_file"], patch("Delete File: a"), "tools"],
  [["github/*"], { tool: "mcp__github__get_issue" }, undefined],
  [["github/*"], { tool: "mcp__slack__post" }, "tools"],
  [["tracker"], { tool: "mcp__linear__get_issue" }, undefined],
  [["shell"], "curl https://example.com", "network"],
  [["shell"], "curl http://localhost:3000", undefined],
  [["shell"], "git -C api push", "network"],
  [["shell"], "python -m pip install build", "network"],
  [["shell"], "npm ci", "network"],
  [["shell"], "npm test 2>/dev/null", undefined],
  [["web_search"], { tool: "WebSearch" }, "network"],
];

it.each(CASES)("with %j, %j meets the rule %s", (tools, call, rule) => {
  expect(ruleFor(allowing(tools), call)).toBe(rule);
});

it("asks about a write by any tool when writes need approval", () => {
  const permissions = allowing(["shell"], { write_requires_approval: true, network: true });
  const calls = ["rm a", "echo a > b", "make 2>/dev/null", "curl https://example.com"];
  expect(calls.map((call) => ruleFor(permissions, call))).toEqual([
    "approval",
    "approval",
    undefined,
    undefined,
  ]);
});

it("holds a call to every active skill's limits", () => {
  expect(decideSkills([limits(allowing(["shell"])), limits(allowing([]))], effects("make"))).toHaveLength(1);
});

it("tightens to permissions that judge every permitted call alike, and that permit nothing new", () => {
  const tools = fc.subarray([
    "read_file",
    "search",
    "shell",
    "edit_file",
    "propose_patch",
    "github/*",
    "web_search",
  ]);
  const granted = fc.record({ tools, network: fc.boolean(), write_requires_approval: fc.boolean() });
  const all = CASES.map(([, call]) => call);
  fc.assert(
    fc.property(granted, fc.subarray(all), (permissions, tried) => {
      const isDenied = (each, call) => ["tools", "network"].includes(ruleFor(each, call));
      const made = tried.filter((call) => !isDenied(permissions, call));
      const least = tightened(
        permissions,
        usageOf(
          made.map((call) => ({ effects: effects(call) })),
          permissions,
        ),
      );
      for (const call of made) expect(ruleFor(least, call)).toBe(ruleFor(permissions, call));
      for (const call of all) if (isDenied(permissions, call)) expect(isDenied(least, call)).toBe(true);
    }),
  );
});

it.each([
  [{ tool: "Skill", input: { skill: "migrate" } }, ["migrate"]],
  [{ tool: "activate_skill", input: { name: "migrate" } }, ["migrate"]],
  ["sed -n 1,200p .agents/skills/migrate/SKILL.md", ["migrate"]],
  ["cat .thymus/skills/migrate/SKILL.md", []],
  ["grep -r name .agents/skills", []],
])("%j loads %j", (call, ids) => {
  expect(skillsLoadedBy(callOf(call), effects(call)).map(({ id }) => id)).toEqual(ids);
});

it("finds the skills that a prompt invokes", () => {
  const prompt = "/migrate now, then $review. Not a/b, /c or d$e";
  expect(skillsNamedIn(prompt, "codex")).toEqual(["migrate", "review"]);
  expect(skillsNamedIn(prompt, "claude-code")).toEqual(["migrate"]);
});

it("takes from a session only the calls between a loading and the next prompt", () => {
  const calls = ["ls", { tool: "Skill", input: { skill: "migrate" } }, "cat a", "make", "cat b"].map(callOf);
  const messages = [
    { role: "user", text: "Now build it", afterCalls: 3 },
    { role: "user", text: "<command-name>/migrate</command-name>", afterCalls: 4 },
  ];
  const trace = { agent: { name: "claude-code" }, place: TEST_PLACE, calls, messages };
  expect(callsUnder("migrate", trace, callsOf(trace)).map(({ position }) => position)).toEqual([3, 5]);
  expect(callsUnder("other", trace, callsOf(trace))).toBeUndefined();
});

it("gives a next version to its cohort of machines, and the live one to the rest", () => {
  const rollout = { stage: "canary", scope: { percent: 20, until: "2026-08-10" } };
  const skills = [
    skillOf({ rollout: { stage: "enforced" } }),
    skillOf({ folder: "migrate.next", rollout }),
  ].map((each) => compileSkill(each));
  const shareOfNext = (day) => {
    const given = Array.from({ length: 1000 }, (_, n) =>
      skillsFor(skills, { now: Date.parse(day), session: `machine-${n}` }),
    );
    expect(given.every(({ length }) => length === 1)).toBe(true);
    return given.filter(([{ next }]) => next).length / given.length;
  };
  expect(shareOfNext("2026-08-10")).toBeCloseTo(0.2, 1);
  expect(shareOfNext("2026-08-11")).toBe(0);
});
