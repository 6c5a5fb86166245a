import { expect, it } from "vitest";
import { walk } from "../../../app/core/base/result.ts";
import { runSuite } from "../../../app/core/replay/suite.ts";
import { aSession, CANARY, checkOf, gate, refusals, warnings } from "../../support/gate.ts";
import { snapshotOf } from "../../support/records.ts";
import { aSkill, READ_ONLY } from "../../support/skills.ts";

const test = {
  should_select: ["Migrate the Python packaging of our billing service"],
  should_not_select: ["Fix the Python test"],
};
const BY_AGENT = { kind: "agent", name: "some-agent" };
const TOKEN = ["ghp", "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"].join("_");

it.each([
  [
    "a recorded run beyond its tools",
    { test: { runs: ["tests/run.json"] }, files: { "tests/run.json": aSession("cat a", "make") } },
    "permissions/run-exceeds",
  ],
  [
    "a run that uses the network",
    { test: { runs: [["git pull"]] }, permissions: { ...READ_ONLY, tools: ["shell"] } },
    "permissions/run-exceeds",
  ],
  [
    "a grant beyond its tools",
    { front: { "allowed-tools": "Read, Bash(git:*)" } },
    "permissions/grant-exceeds",
  ],
  [
    "a grant of the network",
    { front: { "allowed-tools": "WebFetch" }, permissions: { ...READ_ONLY, tools: ["web_fetch"] } },
    "permissions/grant-exceeds",
  ],
  [
    "an agent's proposal that is enabled",
    { proposed_by: BY_AGENT, rollout: CANARY },
    "permissions/agent-enabled",
  ],
  ["a prompt that misses", { test: { should_select: ["Draw a chart of the sales"] } }, "fixes/trigger-fails"],
  [
    "a prompt that it should leave",
    { test: { should_not_select: ["Explain Python packaging"] } },
    "fixes/trigger-fails",
  ],
  ["an invisible character", { body: "a\u200bb" }, "records/invisible-character"],
  ["a secret", { body: `Use ${TOKEN}` }, "records/secret"],
])("one check alone refuses %s", (_name, fields, refusal) => {
  expect(refusals(gate({}, aSkill(fields)))).toEqual([refusal]);
});

it("takes a dummy key in a skill's instructions for no secret", () => {
  expect(refusals(gate({}, aSkill({ body: "Run it with API_KEY=abc123." })))).toEqual([]);
  expect(refusals(gate({}, aSkill({ body: "Run it with API_KEY=f81d4fae7dec." })))).toEqual([
    "records/secret",
  ]);
});

it("merges an agent's proposal disabled, and lets a later change enable it", () => {
  const proposed = aSkill({ test, proposed_by: BY_AGENT });
  expect(refusals(gate({}, proposed))).toEqual([]);
  expect(refusals(gate(proposed, aSkill({ test, proposed_by: BY_AGENT, rollout: CANARY })))).toEqual([]);
});

it("shows the reviewer what runs code or grants tools, and what the checks are worth", () => {
  const result = gate(
    {},
    aSkill({
      test,
      front: { "allowed-tools": "Read" },
      body: "!`git status`",
      files: { "scripts/a.sh": "" },
    }),
  );
  expect(refusals(result)).toEqual([]);
  expect(warnings(result)).toEqual(
    ["load-time", "grant", "script", "wider", "read-it"].map((id) => `permissions/${id}`),
  );
  expect(checkOf(result, "permissions").children.at(-1).reason).toMatch(
    /tokens to every session.*no proof against prompt injection/,
  );
});

it("only warns of a new skill that may take another's prompt, in the gate and in the suite", () => {
  const rival = (description) => aSkill({ id: "billing", front: { description } });
  const result = gate(aSkill({ test }), rival("Migrates the billing service and its Python packaging."));
  expect(refusals(result)).toEqual([]);
  expect(warnings(result)).toContain("preserves/takes-prompt");
  const suite = runSuite(
    snapshotOf({ ...aSkill({ test }), ...rival("Migrates the billing service and its Python packaging.") }),
  );
  expect(suite.status).toBe("pass");
  expect([...walk(suite)].filter(({ warning }) => warning)).toMatchObject([{ quote: test.should_select[0] }]);
  expect(checkOf(result, "preserves").children[0].quote).toBe(test.should_select[0]);
  expect(warnings(gate(aSkill({ test }), rival("Explains an invoice from billing.")))).not.toContain(
    "preserves/takes-prompt",
  );
});

it("counts a removed prompt as loosening", () => {
  const { loosens } = gate(aSkill({ test }), aSkill({ test: { ...test, should_select: [] } }));
  expect(loosens).toEqual([expect.stringContaining(test.should_select[0])]);
});

it("only warns of failures that the base has too", () => {
  const failing = { test: { should_select: ["Draw a chart of the sales"], runs: [["make"]] } };
  const result = gate(aSkill(failing), aSkill({ ...failing, expires_at: "2099-02-01" }));
  expect(refusals(result)).toEqual([]);
  expect(warnings(result)).toEqual(
    expect.arrayContaining(["fixes/trigger-fails", "permissions/run-exceeds"]),
  );
});

it("runs the same tests in the suite", () => {
  const suite = runSuite(
    snapshotOf(
      aSkill({
        test: { should_select: [...test.should_select, "Draw a sales chart"], runs: [["cat a", "make"]] },
      }),
    ),
  );
  expect(suite.status).toBe("fail");
  expect([...walk(suite)].flatMap(({ quote }) => quote ?? [])).toEqual(["Draw a sales chart", "make"]);
  expect(suite.children.at(-1).reason).toContain("precision 1 of 1 and recall 1 of 2");
});

it("refuses a next version's cohort by model, which would take the skill from the other models", () => {
  const next = (scope) =>
    aSkill({
      folder: "migrate.next",
      version: "1.1.0",
      rollback_to: "1.0.0",
      body: "Newer.",
      rollout: { ...CANARY, scope: { ...CANARY.scope, ...scope } },
    });
  const live = (scope) => aSkill({ rollout: { stage: "enforced", scope } });
  const large = { models: ["large-*"] };
  expect(refusals(gate(live(), next(large)))).toEqual(["permissions/cohort-by-model"]);
  expect(refusals(gate(live(large), next(large)))).toEqual([]);
  expect(checkOf(gate(live(), next()), "canary").reason).toContain("% of machines");
});
