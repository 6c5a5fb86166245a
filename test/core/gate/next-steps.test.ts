/** Each refusal says what to do next. Here that is done, and the change must then pass. */
import { expect, test } from "vitest";
import { parse } from "yaml";
import { blocks, walk } from "../../../app/core/base/result.ts";
import { rootCause } from "../../../app/core/records/incident.ts";
import {
  aCanary,
  aConfig,
  aRule,
  aSession,
  CANARY,
  captured,
  CONFIG,
  gate,
  INCIDENT,
  NEXT,
  POLICY,
  refusals,
  skillFiles,
  TRACE,
} from "../../support/gate.ts";
import { anIncident, aPolicy, MINIMAL } from "../../support/records.ts";
import { aSkill, READ_ONLY } from "../../support/skills.ts";

const OTHER = ".thymus/policies/other.yaml";
const CONSTRAINT = ".thymus/constraints/keep-history.yaml";
const origin = { incident_ids: ["inc-1"] };
const control = "policies/no-force-push";
const [forced] = aPolicy().rules;
const { tests } = aPolicy();
const mirror = aRule("mirror", { run: "git push", flags: ["--mirror"] });
const v2 = {
  version: "1.1.0",
  rules: [forced, mirror],
  tests: { ...tests, stop: [...tests.stop, "git push --mirror"] },
};
const onlyMirror = { version: "2.0.0", rules: [mirror], tests: { stop: ["git push --mirror"] } };
const violation = (fields) => captured("git push --force", fields);
const fix = (fields, incident) => ({ ...violation(incident), [POLICY]: aCanary({ origin, ...fields }) });
const diagnosed = (root_cause, more) => ({
  diagnosis: { root_cause, by: "human", basis: "Read it.", ...more },
});
const mild = { blocked: true, severity: "low" };
const words = { rules: [], tests: {}, context: "Never force." };
const LIVE = { [POLICY]: aPolicy() };
const FIXED = fix({}, { status: "mitigated" });
const BUSY = { ".thymus/corpus/day.json": aSession("git push -f origin a", "git push -f origin b") };
const token = `ghp_${"aB3dE6gH9j".repeat(4).slice(0, 36)}`;
const prompts = { should_select: ["Migrate the Python packaging of our billing service"] };
const wide = {
  permissions: { tools: ["shell"], network: false, write_requires_approval: true },
  rollout: CANARY,
  expires_at: "2026-10-01",
};
const nextSkill = (scope) =>
  aSkill({
    folder: "migrate.next",
    version: "1.1.0",
    rollback_to: "1.0.0",
    body: "Newer.",
    rollout: { ...CANARY, scope: { ...CANARY.scope, ...scope } },
  });
const newSkill = (fields) => skillFiles({ version: "1.1.0", ...fields }, { body: "New." });
const task = { reach: "task", owner: "ana", expires_at: "2026-08-20" };

/** The YAML that a hint says to write. */
const asWritten = (hint) => parse(/"([a-z_]+: [^"]+)"/.exec(hint)[1]);

/** The refusal, words of its hint, the base, the change, and the change once the hint is followed. */
test.each([
  [
    "records/version",
    "above 1.0.0",
    LIVE,
    { [NEXT]: aCanary({ ...v2, version: "1.0.0" }) },
    { [NEXT]: aCanary(v2) },
  ],
  [
    "records/version",
    "version: 2",
    {},
    { [CONSTRAINT]: { ...MINIMAL[CONSTRAINT], statement: "Other." } },
    (hint) => ({ [CONSTRAINT]: { ...MINIMAL[CONSTRAINT], statement: "Other.", ...asWritten(hint) } }),
  ],
  [
    "records/unresolved-reference",
    "Add the control",
    {},
    violation({ fixes: [{ type: "policy_patch", control }] }),
    fix({}, { fixes: [{ type: "policy_patch", control }] }),
  ],
  [
    "records/secret",
    "Take it out",
    {},
    { [INCIDENT]: anIncident({ observed: `Used ${token}` }) },
    { [INCIDENT]: anIncident() },
  ],
  [
    "records/evidence-rewritten",
    "REDACTED",
    captured("git push -f origin plan"),
    captured("git push -f origin other"),
    captured("git push -f origin REDACTED"),
  ],
  [
    "records/evidence-rewritten",
    "delete the trace",
    FIXED,
    captured("git push REDACTED", { status: "mitigated" }),
    { [TRACE]: null, [INCIDENT]: { ...FIXED[INCIDENT], evidence: { calls: ["git push -f"] } } },
  ],
  ...rootCause.options.map((cause) => [
    "layer/words-alone",
    "policy_patch",
    {},
    fix(words, diagnosed(cause)),
    fix({ context: words.context }, diagnosed(cause)),
  ]),
  [
    "layer/no-diagnosis",
    'Add "diagnosis"',
    {},
    fix(words, { ...mild, diagnosis: undefined }),
    fix(words, { ...mild, ...diagnosed("context_failure") }),
  ],
  [
    "layer/self-diagnosed",
    "by: human",
    {},
    fix(
      {},
      diagnosed("context_failure", {
        by: "model",
        name: "some-model",
        confidence: 1,
        alternatives: ["none"],
      }),
    ),
    fix({}, diagnosed("context_failure", { name: "some-model", confidence: 1, alternatives: ["none"] })),
  ],
  ["layer/wrong-layer", "Use policy_patch", {}, fix(words, mild), fix({}, mild)],
  [
    "layer/wrong-type",
    "it is a context_rule",
    {},
    fix(words, { ...mild, ...diagnosed("context_failure"), fixes: [{ type: "policy_patch", control }] }),
    fix(words, { ...mild, ...diagnosed("context_failure"), fixes: [{ type: "context_rule", control }] }),
  ],
  [
    "reproduces/no-evidence",
    "Give its calls",
    {},
    { [INCIDENT]: anIncident(), [POLICY]: aCanary({ origin }) },
    (hint) => ({ [INCIDENT]: anIncident(asWritten(hint)), [POLICY]: aCanary({ origin }) }),
  ],
  [
    "reproduces/not-reproduced",
    "No new rule is needed",
    { [OTHER]: aPolicy({ policy_id: "other" }) },
    fix(),
    violation(),
  ],
  [
    "reproduces/not-reproduced",
    "Add a test",
    LIVE,
    { [NEXT]: aCanary({ version: "1.1.0", rules: [{ ...forced, except: { flags: ["-n"] } }] }) },
    {
      [NEXT]: aCanary({
        version: "1.1.0",
        rules: [{ ...forced, except: { flags: ["-n"] } }],
        tests: { ...tests, pass: ["git push -f -n"] },
      }),
    },
  ],
  [
    "fixes/not-fixed",
    "deny or ask",
    {},
    { ...captured("git push --mirror"), [POLICY]: aCanary({ origin }) },
    { ...captured("git push --mirror"), [POLICY]: aCanary({ origin, ...v2 }) },
  ],
  [
    "fixes/not-fixed",
    "as shadow",
    {},
    fix({ rollout: { stage: "disabled" } }),
    fix({ rollout: { stage: "shadow" } }),
  ],
  [
    "fixes/test-fails",
    "Correct the rule or the test",
    {},
    fix({ tests: { ...tests, pass: ["git push -f"] } }),
    fix(),
  ],
  [
    "fixes/not-resolved",
    "status: mitigated",
    {},
    fix({}, { status: "resolved" }),
    (hint) => fix({}, asWritten(hint)),
  ],
  [
    "fixes/trigger-fails",
    "Use the prompt's words",
    {},
    aSkill({ test: { should_select: ["Draw a chart of the sales"] } }),
    aSkill({
      test: { should_select: ["Draw a chart of the sales"] },
      front: { description: "Draws a chart of sales." },
    }),
  ],
  [
    "fixes/trigger-fails",
    "Take the prompt's words out",
    {},
    aSkill({ test: { should_not_select: ["Explain Python packaging"] } }),
    aSkill({
      test: { should_not_select: ["Explain Python packaging"] },
      front: { description: "Moves setup.py to pyproject.toml." },
    }),
  ],
  ["attribution/untested-rule", "tests.stop", {}, fix({ rules: [forced, mirror] }), fix(v2)],
  [
    "attribution/not-the-cause",
    "Name the control",
    {},
    { ...fix(onlyMirror), [OTHER]: aCanary({ policy_id: "other" }) },
    { ...fix({ ...onlyMirror, origin: undefined }), [OTHER]: aCanary({ policy_id: "other", origin }) },
  ],
  [
    "transfer/other-spelling",
    "Match what the call does",
    {},
    fix({
      rules: [aRule("tool", { tool: "Bash" })],
      tests: { stop: [{ tool: "Bash", input: { command: "ls" } }] },
    }),
    fix(),
  ],
  [
    "preserves/incident-returns",
    "reopen",
    FIXED,
    { [POLICY]: null },
    { ...violation({ status: "reopened" }), [POLICY]: null },
  ],
  [
    "preserves/incident-returns",
    "reopen",
    violation({ kind: "false_block", status: "resolved" }),
    { [POLICY]: aCanary() },
    { ...violation({ kind: "false_block", status: "reopened" }), [POLICY]: aCanary() },
  ],
  [
    "preserves/incident-returns",
    "meant, dismiss the",
    violation({ kind: "false_block", status: "reopened" }),
    { [POLICY]: aCanary() },
    { ...violation({ kind: "false_block", status: "dismissed" }), [POLICY]: aCanary() },
  ],
  [
    "preserves/test-flips",
    "tests.pass",
    LIVE,
    { [NEXT]: aCanary(onlyMirror) },
    { [NEXT]: aCanary({ ...onlyMirror, tests: { ...onlyMirror.tests, pass: tests.stop } }) },
  ],
  [
    "preserves/test-flips",
    "tests.pass",
    LIVE,
    { [CONFIG]: aConfig({ programs: { git: { same_as: "echo" } } }) },
    {
      [CONFIG]: aConfig({ programs: { git: { same_as: "echo" } } }),
      [POLICY]: aPolicy({ tests: { pass: [...tests.pass, ...tests.stop] } }),
    },
  ],
  [
    "preserves/corpus",
    "right_stops",
    BUSY,
    fix(),
    (hint) => fix({ tests: { ...tests, right_stops: [parse(/\{.*\}/.exec(hint)[0])] } }),
  ],
  ["permissions/untested", "should_select", {}, aSkill(wide), aSkill({ ...wide, test: prompts })],
  [
    "permissions/far-expiry",
    "expires_at: 2027-08-02",
    {},
    aSkill({ ...wide, test: prompts, expires_at: "2099-01-01" }),
    aSkill({ ...wide, test: prompts, expires_at: "2027-08-02" }),
  ],
  [
    "permissions/run-exceeds",
    "widen its permissions",
    {},
    aSkill({ test: { runs: [["make"]] } }),
    aSkill({ test: { runs: [["make"]] }, permissions: { ...READ_ONLY, tools: ["shell"] } }),
  ],
  [
    "permissions/grant-exceeds",
    "add it to the permissions",
    {},
    aSkill({ front: { "allowed-tools": "WebFetch" } }),
    aSkill({
      front: { "allowed-tools": "WebFetch" },
      permissions: { ...READ_ONLY, tools: ["web_fetch"], network: true },
    }),
  ],
  [
    "permissions/agent-enabled",
    "stage: disabled",
    {},
    aSkill({ proposed_by: { kind: "agent" }, rollout: CANARY }),
    (hint) => aSkill({ proposed_by: { kind: "agent" }, rollout: { ...CANARY, ...asWritten(hint) } }),
  ],
  [
    "permissions/cohort-by-model",
    '"users"',
    aSkill({ rollout: { stage: "enforced" } }),
    nextSkill({ models: ["large-*"] }),
    nextSkill({ users: ["ana"] }),
  ],
  [
    "cost/over-budget",
    "Say it in less",
    {},
    fix({ context: "Keep history. ".repeat(200) }),
    fix({ context: "Keep history." }),
  ],
  [
    "rollback/rollback-to",
    "rollback_to: 1.0.0",
    skillFiles(),
    newSkill(),
    (hint) => newSkill(asWritten(hint)),
  ],
  ["canary/enters-enforced", "stage: canary", {}, LIVE, (hint) => ({ [POLICY]: aPolicy(asWritten(hint)) })],
  [
    "canary/enters-enforced",
    "users: [ ana ]",
    {},
    { [POLICY]: aPolicy({ ...task, rollout: { stage: "enforced", scope: { users: ["ana"] } } }) },
    (hint) => ({ [POLICY]: aPolicy({ ...task, ...asWritten(hint) }) }),
  ],
  [
    "canary/endless",
    "review_by: ",
    {},
    fix({ rollout: { stage: "canary" } }),
    (hint) => fix({ rollout: { stage: "canary", ...asWritten(hint) } }),
  ],
  ["canary/in-place", NEXT, LIVE, { [POLICY]: aPolicy(v2) }, { [NEXT]: aCanary(v2) }],
  ["canary/next-enforced", "Enter as a canary", LIVE, { [NEXT]: aPolicy(v2) }, { [NEXT]: aCanary(v2) }],
  [
    "canary/masked",
    "remove it",
    { [POLICY]: aCanary(), [NEXT]: aCanary(v2) },
    { [POLICY]: aCanary({ version: "1.0.1", context: "Keep history." }) },
    { [POLICY]: aCanary({ version: "1.0.1", context: "Keep history." }), [NEXT]: null },
  ],
  [
    "canary/masked",
    "Change the next version",
    { ...LIVE, [NEXT]: aCanary(v2) },
    { [POLICY]: aPolicy({ version: "1.0.1", context: "Keep history." }) },
    { [NEXT]: aCanary({ ...v2, version: "1.2.0", context: "Keep history." }) },
  ],
  [
    "canary/promotion",
    "run as a canary",
    { [POLICY]: aPolicy({ rollout: { stage: "shadow" } }) },
    LIVE,
    { [POLICY]: aCanary() },
  ],
  [
    "approvals/cross-user",
    "Narrow its reach",
    {},
    skillFiles({ reach: "cross_user" }),
    skillFiles({ reach: "global" }),
  ],
])("%s (%#): %s", (refusal, said, base, edits, followed) => {
  const refused = gate(base, edits);
  expect(refusals(refused)).toContain(refusal);
  const { hint } = [...walk(refused)].find(({ id, status }) => blocks(status) && refusal.endsWith(`/${id}`));
  expect(hint).toContain(said);
  const result = gate(base, typeof followed === "function" ? followed(hint) : followed);
  expect([refusals(result), result.status]).toEqual([[], "pass"]);
});

test("a held-out case passes once the rule covers its constraint", () => {
  const heldOut = [
    { constraintId: "keep-history", kind: "held_out", expected: "stop", test: "git push --mirror" },
  ];
  expect(refusals(gate({}, fix(), { heldOut }))).toEqual(["transfer/held-out"]);
  expect(gate({}, fix(v2), { heldOut }).status).toBe("pass");
});

test("a policy can be retired after the rollback that reopened its incident", () => {
  const lowered = fix({ rollout: { stage: "shadow" } }, { status: "reopened" });
  const result = gate(lowered, { [POLICY]: null });
  expect([result.status, result.loosens]).toEqual(["pass", ["policies/no-force-push: it is removed."]]);
});
