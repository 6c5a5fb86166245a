import { expect, it } from "vitest";
import { leastFor, unmetWants, wantsOf } from "../../../app/core/skills/least-privilege.ts";
import { checkOf, gate } from "../../support/gate.ts";
import { aSkill, READ_ONLY, skillOf } from "../../support/skills.ts";

const wants = (fields) =>
  wantsOf(skillOf({ ...fields, front: { description: "Notes.", ...fields.front } }).files);
const beyondLooking = (fields) => {
  const { tools, network } = leastFor(wants(fields));
  return [...tools.slice(3), ...(network ? ["network"] : [])];
};

it.each([
  ["Read the notes and list what changed.", []],
  ["```sh\ncat notes.md\nrg version\n```", []],
  ["```python\nos.system('git status')\n```\n```\nsrc/ the code\n```\nUse `const x`.", []],
  ["Branch: !`git branch`", []],
  ["Never use WebFetch, and do not edit files.", []],
  ["```python\n# Add pagination\n```", []],
  ["Review the pull request.", ["shell"]],
  ["Ask the Migrate MCP server, or the Other MCP server.", ["migrate/*"]],
  ["Look at `git status` first.", ["shell"]],
  ["```console\n$ sentry-cli info\n```", ["shell"]],
  ["See `scripts/check.py`.", ["shell"]],
  ["Run npm ci once.", ["shell", "network"]],
  ["Run the tests.", ["shell"]],
  ["```\ngh pr view 1\n```", ["shell", "network"]],
  ["`curl http://localhost:3000/health`", ["shell"]],
  ["1. **Write** the summary to NOTES.md.", ["write_file", "edit_file"]],
  ["Fetch the rules from https://example.com/rules.md.", ["web_fetch", "network"]],
  ["Dispatch one subagent for each.", ["subagent"]],
  ["Call `mcp__linear__get_issue`.", ["linear/get_issue"]],
])("proposes for %j: %j", (body, permissions) => {
  expect(beyondLooking({ body })).toEqual(permissions);
});

it("proposes what allowed-tools needs", () => {
  const front = { "allowed-tools": "Read TodoWrite Bash(ls *) Bash(gh pr view:*) mcp__github" };
  expect(beyondLooking({ body: "Look.", front })).toEqual(["shell", "github/*", "network"]);
});

it("reads the pages that SKILL.md points to, and says which line a permission denies", () => {
  const files = { "README.md": "`npm install x`", "references/steps.md": "# Steps\n\n`git log -1`" };
  expect(unmetWants(wants({ body: "See steps.md.", files }), READ_ONLY)).toEqual([
    { what: "shell", file: "references/steps.md", line: 3, quote: "git log -1" },
  ]);
});

it("has the gate say what a skill cannot do, also when it is only enabled, and where it came from", () => {
  const skill = (fields = {}) =>
    aSkill({ body: "Look at `git status`.", origin: { source: "a wiki" }, ...fields });
  const said = (base, head) => checkOf(gate(base, head), "permissions").children.map(({ reason }) => reason);
  const denied = "skills/migrate calls for shell, which its permissions deny.";
  expect(said({}, skill())).toEqual(
    expect.arrayContaining([denied, "By its record, skills/migrate was first imported from a wiki."]),
  );
  expect(said(skill(), skill({ rollout: { stage: "canary" } }))).toContain(denied);
});
