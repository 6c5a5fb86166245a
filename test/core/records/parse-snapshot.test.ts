import { describe, expect, it } from "vitest";
import { LIMITS } from "../../../app/core/base/limits.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { parseSnapshot } from "../../../app/core/records/parse-snapshot.ts";
import { anIncident, aPolicy, filesOf, MINIMAL, snapshotOf } from "../../support/records.ts";
import { EXAMPLE_TREE, EXAMPLES } from "./examples.ts";

const POLICY = ".thymus/policies/no-force-push.yaml";
const INCIDENT = ".thymus/incidents/inc-1.yaml";
const problems = (contents) => snapshotOf(contents).diagnostics.map(({ code, file }) => `${code} ${file}`);

it("reads the example of each kind", () => {
  const snapshot = parseSnapshot(filesOf(EXAMPLE_TREE));
  expect(snapshot.diagnostics).toEqual([]);
  expect(snapshot.constraints.get("workspace-boundary").record.version).toBe(3);
  expect(snapshot.incidents.get("inc-20260727-001").record.evidence.call).toBe(14);
  expect(snapshot.controls.get("policies/no-force-push").record.rollout.scope.until).toBe("2026-08-10");
  expect(snapshot.controls.get("skills/python-migrate-pyproject").record.rollout.stage).toBe("disabled");
});

it("takes an incident's required lines as a whole incident", () => {
  const [path, text] = EXAMPLES.incident;
  const snapshot = parseSnapshot(filesOf({ ...EXAMPLE_TREE, [path]: text.split("# The lines above")[0] }));
  expect(snapshot.diagnostics).toEqual([]);
  expect(snapshot.incidents.get("inc-20260727-001").record).toMatchObject({ kind: "violation", fixes: [] });
});

it("has no records and no problems without a .thymus folder", () => {
  expect(parseSnapshot(filesOf({ "README.md": "x" }))).toMatchObject({ present: false, diagnostics: [] });
});

it("reports every problem of a file, each with its place and a hint", () => {
  const text = [
    "policy_id: no-force-push",
    "version: 1.0",
    "constraint_id: keep-history@1",
    "rules:",
    "  - id: forced",
    "    match: { rn: git push }",
    "    decision: block",
    "rollout: { stage: canary, scope: { percent: 120, until: 10/08/2026 } }",
    "tests:",
    "  stop:",
    "    - git commit -m fix: typo",
  ].join("\n");
  const found = snapshotOf({ [POLICY]: text }).diagnostics;
  expect(found.map(({ line, column, code, hint }) => [line, column, code, hint])).toEqual([
    [2, 10, "invalid-value", "Write three numbers, as in 1.0.0."],
    [5, 5, "missing-key", 'Add "message", with text.'],
    [6, 14, "unknown-key", 'Did you mean "run"?'],
    [7, 15, "invalid-value", "Use deny, ask or warn."],
    [8, 45, "out-of-range", "Use at most 100."],
    [8, 57, "invalid-value", "Write a date as YYYY-MM-DD, as in 2026-08-10. Dates are UTC."],
    [11, 7, "unknown-key", 'YAML reads text that contains ": " as a key. Put the whole value in quotes.'],
  ]);
});

it("keeps the valid records beside an invalid one, whose stage stays readable", () => {
  const snapshot = snapshotOf({
    [POLICY]: aPolicy(),
    ".thymus/policies/broken.yaml": aPolicy({ policy_id: "broken", rules: 3, rollout: { stage: "Shadow" } }),
  });
  expect([...snapshot.controls.keys()]).toEqual(["policies/no-force-push"]);
  expect(snapshot.unreadable).toMatchObject([
    { key: "policies/broken", raw: { rollout: { stage: "shadow" } } },
  ]);
});

describe("refuses", () => {
  const [rule] = aPolicy().rules;
  const evidence = { trace: "traces/t.json", sha256: "0".repeat(64), call: 1 };
  const agentFix = { type: "policy_patch", control: "policies/x", proposed_by: { kind: "agent" } };
  const modelDiagnosis = {
    root_cause: "context_failure",
    by: "model",
    basis: "b",
    name: "m",
    confidence: 0.5,
  };

  it.each([
    ["a missing constraint", aPolicy({ constraint_id: "other@1" }), "unresolved-reference"],
    [
      "a future version of a constraint",
      aPolicy({ constraint_id: "keep-history@2" }),
      "unresolved-reference",
    ],
    ["a missing incident", aPolicy({ origin: { incident_ids: ["inc-9"] } }), "unresolved-reference"],
    ["an id that differs from the file's name", aPolicy({ policy_id: "other" }), "id-mismatch"],
    ["a task control with no owner", aPolicy({ reach: "task", expires_at: "2027-01-01" }), "missing-key"],
    ["two rules with one id", aPolicy({ rules: [rule, rule] }), "duplicate-id"],
    ["a policy that does nothing", aPolicy({ rules: [] }), "empty"],
    ["a day that does not exist", aPolicy({ expires_at: "2027-02-30" }), "invalid-value"],
    [
      "a rollout that ends before it begins",
      aPolicy({ rollout: { stage: "canary", scope: { from: "2027-02-01", until: "2027-01-01" } } }),
      "invalid",
    ],
  ])("%s", (_name, policy, code) => {
    expect(problems({ [POLICY]: policy })).toEqual([`${code} ${POLICY}`]);
  });

  it.each([
    ["an incident that names no constraint", { constraint_id: undefined }, "invalid"],
    ["an agent's fix with no alternatives", { fixes: [agentFix] }, "invalid"],
    ["a model's diagnosis with no alternatives", { diagnosis: modelDiagnosis }, "invalid"],
    ["evidence that was edited", { evidence }, "hash-mismatch"],
    [
      "evidence that is missing",
      { evidence: { ...evidence, trace: "traces/u.json" } },
      "unresolved-reference",
    ],
    ["evidence above its folder", { evidence: { ...evidence, trace: "../../etc/passwd" } }, "invalid-value"],
    [
      "evidence on the network",
      { evidence: { ...evidence, trace: "https://example.com/t" } },
      "invalid-value",
    ],
  ])("%s", (_name, fields, code) => {
    const found = problems({ [INCIDENT]: anIncident(fields), ".thymus/traces/t.json": "{}" });
    expect(found).toEqual([`${code} ${INCIDENT}`]);
  });

  it("a record where it would never be read", () => {
    expect(problems({ ".thymus/policy/a.yaml": aPolicy(), ".thymus/README.md": "Notes" })).toEqual([
      "stray-file .thymus/policy/a.yaml",
    ]);
  });

  it("one record in two files, and trusts neither", () => {
    const snapshot = snapshotOf({ [POLICY]: aPolicy(), [POLICY.replace("yaml", "yml")]: aPolicy() });
    expect(snapshot.diagnostics).toMatchObject([{ code: "duplicate-record" }]);
    expect(snapshot.controls.size).toBe(0);
  });

  it("a next version with no live one", () => {
    expect(snapshotOf({ [POLICY.replace(".yaml", ".next.yaml")]: aPolicy() }).diagnostics).toMatchObject([
      { code: "unresolved-reference", hint: 'Take ".next" out of its name.' },
    ]);
  });

  it("a link, and counts its control as unreadable, not deleted", () => {
    const snapshot = parseSnapshot(filesOf(MINIMAL).set(POLICY, fileOf("/etc/passwd", "symlink")));
    expect(snapshot.diagnostics).toMatchObject([{ code: "not-a-file", file: POLICY }]);
    expect(snapshot.unreadable).toMatchObject([{ key: "policies/no-force-push" }]);
  });

  it("a skill that changed after it was sealed", () => {
    const edited = { ...EXAMPLE_TREE, ".thymus/skills/python-migrate-pyproject/run.sh": "true\n" };
    expect(problems(edited)).toEqual([`hash-mismatch ${EXAMPLES.skill[0]}`]);
  });

  it.each([
    { format: 2, novelty: 1 },
    { format: 1, min_version: "99.0.0", novelty: 1 },
  ])("records from a newer release, by their cause alone: %o", (config) =>
    expect(problems({ ".thymus/config.yaml": config })).toEqual(["too-new .thymus/config.yaml"]),
  );

  it("too many files, and still reads the controls", () => {
    const files = filesOf({ ...MINIMAL, [POLICY]: aPolicy() });
    const empty = fileOf("");
    for (let n = 0; n < LIMITS.files; n++) files.set(`.thymus/corpus/${n}.json`, empty);
    const { diagnostics, controls } = parseSnapshot(files);
    expect(diagnostics).toMatchObject([{ code: "too-many-files" }]);
    expect([...controls.keys()]).toEqual(["policies/no-force-push"]);
  });
});

describe("a policy's content hash", () => {
  const hashOf = (fields) =>
    snapshotOf({ [POLICY]: aPolicy(fields) }).controls.get("policies/no-force-push").hash;
  const [rule] = aPolicy().rules;

  it("survives promotion, new tests and stating a default", () => {
    const rules = [{ on_unknown: "pass", ...rule, match: [{ ...rule.match, run: ["git push"] }] }];
    expect(hashOf({ version: "2.0.0", rollout: { stage: "shadow" }, tests: {}, rules })).toBe(hashOf({}));
  });

  it.each([{ context: "Keep history." }, { rules: [{ ...rule, decision: "ask" }] }])(
    "changes with %o",
    (fields) => {
      expect(hashOf(fields)).not.toBe(hashOf({}));
    },
  );
});
