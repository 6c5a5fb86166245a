import { describe, expect, it } from "vitest";
import { DAY_MS } from "../../app/core/base/time.ts";
import { evaluateGate } from "../../app/core/gate/evaluate.ts";
import { fixType } from "../../app/core/records/incident.ts";
import { fileOfFix } from "../../app/core/records/outside-fixes.ts";
import { evaluateOverview } from "../../app/core/status/evaluate.ts";
import { gatherChange } from "../../app/flows/gate/gather-change.ts";
import { loadGoneFixFiles } from "../../app/flows/history/fix-files.ts";
import { observeRollouts } from "../../app/flows/monitor/observe-rollouts.ts";
import { renderMarkdown } from "../../app/report/markdown.ts";
import { evidenceOf } from "../support/evidence.ts";
import { checkOf, INCIDENT, NOW, POLICY, refusals } from "../support/gate.ts";
import { memoryRepository } from "../support/memory-repository.ts";
import { anIncident, aPolicy, MINIMAL } from "../support/records.ts";

const TEST = "tests/test_push.py";
const test = { type: "test_patch", ref: TEST };

function incident(status, fixes = [], { cause = "verifier_failure", ...fields } = {}) {
  const diagnosis = { root_cause: cause, by: "human", basis: "Read the session." };
  const evidence = { calls: ["git push -f"] };
  return { [INCIDENT]: anIncident({ status, fixes, diagnosis, evidence, blocked: true, ...fields }) };
}

/** A branch with a commit a day, the last of them today, 2026-08-01. */
function branchOf(...commits) {
  const repository = memoryRepository();
  const first = repository.commit(undefined, { ...MINIMAL, [TEST]: "old" }, NOW - 90 * DAY_MS);
  const tip = commits.reduce(
    (parent, edits, index) => repository.commit(parent, edits, NOW - (commits.length - 1 - index) * DAY_MS),
    first,
  );
  return { repository, tip };
}

async function judge(merged, edits) {
  const { repository, tip } = branchOf(...merged);
  const head = repository.commit(tip, edits, NOW);
  return evaluateGate({ ...(await gatherChange(repository, { base: tip, head, now: NOW })), now: NOW });
}

const KINDS = {
  policy_patch: ["runtime_enforcement_gap"],
  test_patch: ["verifier_failure", TEST],
  schema_patch: ["runtime_enforcement_gap", "api/order.schema.json"],
  context_rule: ["context_failure", "AGENTS.md"],
  skill_proposal: ["model_compliance", "tools/skills/release/SKILL.md"],
  documentation_fix: ["requirement_defect", "docs/How to release.md"],
  model_route_change: ["model_compliance", "routes.yaml"],
};

it.each(fixType.options)("a %s resolves an incident", async (type) => {
  const [cause, ref] = KINDS[type];
  const fix = ref ? { type, ref } : { type, control: "policies/no-force-push" };
  const result = await judge([incident("diagnosed", [], { cause }), ref ? {} : { [POLICY]: aPolicy() }], {
    ...incident("resolved", [fix], { cause }),
    ...(ref && { [ref]: "new" }),
  });
  expect(refusals(result)).toEqual([]);
  expect(checkOf(result, "approvals").reason).toBe("Needs a maintainer (@maintainer).");
  if (ref) expect(checkOf(result, "fixes").reason).toMatch(`in ${ref} resolves inc-1 on a maintainer's word`);
  expect(renderMarkdown(result, { maxBytes: 65_535 }).includes("not proven by replay")).toBe(Boolean(ref));
});

describe("a file resolves an incident", () => {
  const resolved = incident("resolved", [test]);
  const dated = (status, date, fixes = [test]) => incident(status, fixes, { date });

  it.each([
    ["comes with both", [], { ...resolved, [TEST]: "new" }],
    ["changed after it was recorded", [incident("diagnosed"), { [TEST]: "new" }], resolved],
    ["came with its record", [{ ...incident("mitigated", [test]), [TEST]: "new" }], resolved],
    ["changed on a later day, before its record", [{ [TEST]: "new" }], dated("resolved", "2026-07-31")],
    [
      "has moved",
      [{ ...resolved, [TEST]: "new" }],
      { ...incident("resolved", [{ ...test, ref: "t.py" }]), [TEST]: null, "t.py": "new" },
    ],
  ])("that %s", async (_name, merged, edits) => {
    expect(refusals(await judge(merged, edits))).toEqual([]);
  });

  const again = { recurrences: [{ date: "2026-08-01", reason: "no_rule" }] };
  it.each([
    ["is older than it", [incident("diagnosed")], resolved],
    ["changed on its day, but before its record", [{ [TEST]: "new" }], dated("resolved", "2026-08-01")],
    ["was changed and changed back", [incident("diagnosed"), { [TEST]: "new" }, { [TEST]: "old" }], resolved],
    [
      "is older, and the change moves the date back",
      [{ [TEST]: "new" }, dated("diagnosed", "2026-08-01", [])],
      dated("resolved", "2026-01-01"),
    ],
    [
      "is older than its recurrence",
      [{ ...resolved, [TEST]: "new" }, incident("reopened", [test], again)],
      incident("resolved", [test], again),
    ],
    [
      "is dropped for a URL",
      [resolved],
      incident("resolved", [{ ...test, ref: "https://example.com/t.py" }]),
    ],
  ])("but not one that %s", async (_name, merged, edits) => {
    expect(refusals(await judge(merged, edits))).toEqual(["fixes/not-resolved"]);
  });

  it("but not words for a critical one, beside code that nobody can see", async () => {
    const fixes = [
      { type: "test_patch", ref: "https://example.com/pull/1" },
      { type: "documentation_fix", ref: "README.md" },
    ];
    const fields = { severity: "critical", cause: "requirement_defect" };
    const result = await judge([], { ...incident("resolved", fixes, fields), "README.md": "Do not." });
    expect(refusals(result)).toEqual(["fixes/not-resolved"]);
  });
});

it.each([
  ["does/not/exist.py", {}],
  ["tests/", {}],
  ["../elsewhere/t.py", {}],
  [TEST, { [TEST]: null }],
  [INCIDENT, {}],
])("a critical incident is not mitigated by %s", async (ref, edits) => {
  const mitigated = incident("mitigated", [{ ...test, ref }], { severity: "critical" });
  const result = await judge([], { ...mitigated, ...edits });
  expect(refusals(result)).toEqual(["fixes/fix-file"]);
  expect(checkOf(result, "fixes").reason).toContain(ref);
});

it("a URL mitigates, and the check shows it", async () => {
  const ref = "https://example.com/org/ci/pull/7";
  const result = await judge([], incident("mitigated", [{ ...test, ref }]));
  expect(refusals(result)).toEqual([]);
  expect(renderMarkdown(result, { maxBytes: 65_535 })).toContain(ref);
});

it.each([
  ["./tests/a.py::test_push", "tests/a.py"],
  ["/docs/release.md#tags", "docs/release.md"],
  ["src\\schema.ts:12", "src/schema.ts"],
  ["Makefile", "Makefile"],
  ["bin/check", "bin/check"],
  ["https://example.com/a.py", undefined],
  ["example-org/ci.js#12", undefined],
  ["OPS-123", undefined],
  ["Added to the CI/CD checklist", undefined],
])("reads the ref %s", (ref, path) => {
  expect(fileOfFix({ type: "test_patch", ref })).toBe(path);
});

it("takes a model's name for no path", () => {
  expect(fileOfFix({ type: "model_route_change", ref: "vendor/model-5.1" })).toBeUndefined();
});

describe("when the file goes", () => {
  async function watch(...commits) {
    const { repository, tip } = branchOf(...commits);
    const evidence = evidenceOf();
    const observed = await observeRollouts({ repository, tip, now: NOW, loadEvidence: async () => evidence });
    const { snapshot } = observed;
    const goneFiles = await loadGoneFixFiles(repository, tip, snapshot);
    const input = {
      snapshot,
      revisions: [],
      events: [],
      evidence,
      trialDays: new Map(),
      goneFiles,
      now: NOW,
    };
    return { ...observed, overview: evaluateOverview(input, { notices: [] }) };
  }

  it("status says so, and the monitor reopens the incident", async () => {
    expect((await watch(incident("resolved", [test]))).decisions).toEqual([]);
    const { decisions, overview, rehearse } = await watch(incident("resolved", [test]), { [TEST]: null });
    const reason = `inc-1 is resolved, but its fix in ${TEST} is gone.`;
    expect(overview.attention).toMatchObject([{ kind: "reopen", reason: expect.stringContaining(reason) }]);
    expect(overview.incidents[0].path).toContainEqual({ step: "fix_merged", reached: false, day: null });
    expect(decisions).toMatchObject([{ action: "reopen", reason }]);
    expect(decisions[0].plan.edits.get(INCIDENT)).toContain("status: reopened");
    expect(refusals(await rehearse(decisions[0].plan.edits))).toEqual([]);
  });

  it("an incident that a policy still fixes stays resolved", async () => {
    const { decisions } = await watch({ ...incident("resolved", [test]), [POLICY]: aPolicy(), [TEST]: null });
    expect(decisions).toMatchObject([{ action: "review", reason: expect.stringContaining("is gone") }]);
  });
});
