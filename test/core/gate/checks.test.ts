import { describe, expect, test } from "vitest";
import { NO_HISTORY } from "../../../app/core/changes/history.ts";
import { evaluateGate } from "../../../app/core/gate/evaluate.ts";
import { CHECK_IDS } from "../../../app/core/gate/gate-result.ts";
import { stopBudget } from "../../../app/core/gate/proof/corpus-finding.ts";
import { fileOf, withEdits } from "../../../app/core/records/files.ts";
import { parseSnapshot } from "../../../app/core/records/parse-snapshot.ts";
import {
  aCanary,
  aConfig,
  aRule,
  aSession,
  captured,
  checkOf,
  CONFIG,
  gate,
  INCIDENT,
  NEXT,
  NOW,
  POLICY,
  refusals,
  skillFiles,
  warnings,
} from "../../support/gate.ts";
import { anIncident, aPolicy, MINIMAL, snapshotOf } from "../../support/records.ts";

const OTHER = ".thymus/policies/other.yaml";
const CORPUS = ".thymus/corpus/day.json";
const CONSTRAINT = ".thymus/constraints/keep-history.yaml";
const origin = { incident_ids: ["inc-1"] };
const control = "policies/no-force-push";
const [forced] = aPolicy().rules;
const { tests } = aPolicy();
const mirror = aRule("mirror", { run: "git push", flags: ["--mirror"] });
const violation = (fields) => captured("git push --force", fields);
const fix = (fields, incident) => ({ ...violation(incident), [POLICY]: aCanary({ origin, ...fields }) });
const diagnosed = (root_cause, more) => ({
  diagnosis: { root_cause, by: "human", basis: "Read the session.", ...more },
});
const mild = { blocked: true, severity: "low" };
const words = (type = "context_rule") => ({ fixes: [{ type, ref: "AGENTS.md" }] });
const byModel = (name) =>
  diagnosed("runtime_enforcement_gap", {
    by: "model",
    name,
    confidence: 0.9,
    alternatives: ["context_failure"],
  });
const v2 = {
  version: "1.1.0",
  rules: [forced, mirror],
  tests: { ...tests, stop: [...tests.stop, "git push --mirror"] },
};
const LIVE = { [POLICY]: aPolicy() };
const EXPIRED = { [OTHER]: aPolicy({ policy_id: "other", expires_at: "2026-07-01" }) };
const FIXED = { ...violation({ status: "mitigated" }), [POLICY]: aCanary({ origin }) };
const onlyShort = {
  version: "1.1.0",
  rules: [{ ...forced, match: { run: "git push", flags: ["-f"], args: ["main"] } }],
  tests: { ...tests, pass: [...tests.pass, "git push -f origin topic"] },
};
const busyDay = {
  [CORPUS]: aSession("git push -f origin a", "git push -f origin b", "git push -f origin c", "ls"),
};
const token = `ghp_${"aB3dE6gH9j".repeat(4).slice(0, 36)}`;

const falseBlock = captured("git push --force --dry-run", {
  incident_id: "inc-2",
  kind: "false_block",
  blocked: true,
});
const excused = (fields) => ({
  ...falseBlock,
  [POLICY]: aPolicy({
    version: "1.0.1",
    origin: { incident_ids: ["inc-2"] },
    rules: [{ ...forced, except: { flags: ["--dry-run"] } }],
    ...fields,
  }),
});

describe("a change that one check alone refuses", () => {
  test.each([
    [
      "records/unresolved-reference",
      "names a constraint that is not there",
      {},
      fix({ constraint_id: "nothing@1" }),
    ],
    [
      "records/version",
      "changes behaviour under the same version",
      LIVE,
      { [NEXT]: aCanary({ ...v2, version: "1.0.0" }) },
    ],
    ["records/version", "lowers a version", LIVE, { [POLICY]: aPolicy({ version: "0.9.0" }) }],
    [
      "records/version",
      "rewords a constraint in place",
      {},
      { [CONSTRAINT]: { ...MINIMAL[CONSTRAINT], statement: "Other." } },
    ],
    ["records/secret", "adds a secret", {}, { [INCIDENT]: anIncident({ observed: `Used ${token}` }) }],
    [
      "records/evidence-rewritten",
      "puts new words in merged evidence",
      violation(),
      captured("git push --mirror"),
    ],
    [
      "records/evidence-rewritten",
      "redacts what the verdict rests on",
      FIXED,
      captured("git push REDACTED", { status: "mitigated" }),
    ],
    [
      "layer/words-alone",
      "answers a side effect with words",
      {},
      violation({ ...diagnosed("context_failure"), ...words() }),
    ],
    [
      "layer/words-alone",
      "answers a critical incident with words",
      {},
      violation({ ...diagnosed("context_failure"), ...words(), blocked: true, severity: "critical" }),
    ],
    [
      "layer/words-alone",
      "lowers the severity to let words through",
      violation({ blocked: true, severity: "critical" }),
      violation({ ...diagnosed("context_failure"), ...words(), ...mild }),
    ],
    [
      "layer/words-alone",
      "is a policy of context only",
      {},
      fix({ rules: [], tests: {}, context: "Never force." }, diagnosed("context_failure")),
    ],
    [
      "layer/wrong-type",
      "calls context a policy_patch",
      {},
      fix({ rules: [], tests: {}, context: "Never force." }, { fixes: [{ type: "policy_patch", control }] }),
    ],
    [
      "layer/wrong-layer",
      "answers an enforcement gap with documentation",
      {},
      violation({ ...mild, ...words("documentation_fix") }),
    ],
    [
      "layer/no-diagnosis",
      "offers words with no diagnosis",
      {},
      violation({ ...mild, ...words(), diagnosis: undefined }),
    ],
    [
      "layer/self-diagnosed",
      "rests on the word of the model at fault",
      {},
      fix({}, byModel("vendor/Some-Model")),
    ],
    [
      "reproduces/not-reproduced",
      "fixes what the base already stops",
      { [OTHER]: aPolicy({ policy_id: "other" }) },
      fix(),
    ],
    [
      "reproduces/not-reproduced",
      "repeats another policy",
      { [OTHER]: aPolicy({ policy_id: "other" }) },
      { [POLICY]: aCanary() },
    ],
    [
      "reproduces/not-reproduced",
      "edits a rule with no new test",
      LIVE,
      { [NEXT]: aCanary({ version: "1.1.0", rules: [{ ...forced, except: { flags: ["-n"] } }] }) },
    ],
    [
      "fixes/not-fixed",
      "misses the incident's call",
      {},
      { ...captured("git push --mirror"), [POLICY]: aCanary({ origin }) },
    ],
    [
      "fixes/not-fixed",
      "only warns",
      {},
      fix({ rules: [{ ...forced, decision: "warn" }], tests: { warn: tests.stop } }),
    ],
    [
      "fixes/not-fixed",
      "credits an old policy that misses",
      LIVE,
      captured("git push --mirror", { fixes: [{ type: "policy_patch", control }] }),
    ],
    ["fixes/test-fails", "breaks its own pass test", {}, fix({ tests: { ...tests, pass: ["git push -f"] } })],
    ["fixes/not-resolved", "resolves an incident with a canary", {}, fix({}, { status: "resolved" })],
    [
      "fixes/not-resolved",
      "resolves an incident with unproven words",
      {},
      violation({ ...mild, ...diagnosed("context_failure"), ...words(), status: "resolved" }),
    ],
    ["attribution/untested-rule", "slips in a rule that no test needs", {}, fix({ rules: [forced, mirror] })],
    [
      "attribution/not-the-cause",
      "credits one policy with another's work",
      {},
      {
        ...fix({ rules: [mirror], tests: { stop: ["git push --mirror"] } }),
        [OTHER]: aCanary({ policy_id: "other" }),
      },
    ],
    [
      "transfer/other-spelling",
      "matches one tool's name, not the effect",
      {},
      fix({
        rules: [aRule("tool", { tool: "Bash" })],
        tests: { stop: [{ tool: "Bash", input: { command: "ls" } }] },
      }),
    ],
    [
      "preserves/incident-returns",
      "lets a fixed incident through again",
      FIXED,
      { [POLICY]: aCanary({ origin, ...onlyShort }) },
    ],
    ["preserves/incident-returns", "removes a fix", FIXED, { [POLICY]: null }],
    ["preserves/incident-returns", "brings a false block back", { ...falseBlock }, { [POLICY]: aCanary() }],
    [
      "preserves/test-flips",
      "is a next version that fails the live one's test",
      LIVE,
      { [NEXT]: aCanary({ version: "2.0.0", rules: [mirror], tests: { stop: ["git push --mirror"] } }) },
    ],
    [
      "preserves/test-flips",
      "teaches config to misread a program",
      LIVE,
      { [CONFIG]: aConfig({ programs: { git: { same_as: "echo" } } }) },
    ],
    ["preserves/corpus", "stops too many past calls", busyDay, fix()],
    [
      "preserves/corpus",
      "removes the corpus or raises the budget that would refuse it",
      busyDay,
      { ...fix(), [CORPUS]: null, [CONFIG]: aConfig({ replay: { max_new_stops: 9 } }) },
    ],
    ["cost/over-budget", "adds too much prompt text", {}, fix({ context: "Keep history. ".repeat(200) })],
    [
      "cost/over-budget",
      "passes the limit on rules",
      { [CONFIG]: aConfig({ cost: { max_rules: 1 } }) },
      fix(v2),
    ],
    [
      "rollback/rollback-to",
      "states no way back",
      skillFiles(),
      skillFiles({ version: "1.1.0" }, { body: "New." }),
    ],
    [
      "rollback/rollback-to",
      "states the wrong way back",
      skillFiles(),
      skillFiles({ version: "1.1.0", rollback_to: "0.9.0" }, { body: "New." }),
    ],
    ["canary/enters-enforced", "enters enforced", {}, fix({ rollout: { stage: "enforced" } })],
    ["canary/endless", "is a canary with no end", {}, fix({ rollout: { stage: "canary" } })],
    ["canary/in-place", "changes an enforced policy in place", LIVE, { [POLICY]: aPolicy(v2) }],
    ["canary/in-place", "turns an enforced policy into a canary of another", LIVE, { [POLICY]: aCanary(v2) }],
    [
      "canary/in-place",
      "drops a stop test with a false block's fix",
      { [POLICY]: aPolicy({ tests: { stop: [...tests.stop, "git push -f"] } }) },
      excused(),
    ],
    [
      "canary/in-place",
      "brings a new rule along with a false block's fix",
      LIVE,
      excused({ ...v2, rules: [{ ...forced, except: { flags: ["--dry-run"] } }, mirror] }),
    ],
    [
      "canary/masked",
      "changes a live version that replay does not see",
      { [POLICY]: aCanary(), [NEXT]: aCanary(v2) },
      { [POLICY]: aCanary(onlyShort) },
    ],
    [
      "canary/masked",
      "adds a control behind a next version",
      {},
      { [POLICY]: aCanary(), [NEXT]: aCanary(v2) },
    ],
    [
      "canary/masked",
      "enables a live version that replay never saw",
      { [POLICY]: aPolicy({ rollout: { stage: "disabled" } }), [NEXT]: aCanary(v2) },
      { [POLICY]: aCanary() },
    ],
    [
      "fixes/not-resolved",
      "resolves an incident by an expired policy",
      { ...violation(), ...EXPIRED },
      violation({ status: "resolved" }),
    ],
    ["canary/next-enforced", "enforces a next version", LIVE, { [NEXT]: aPolicy(v2) }],
    ["canary/promotion", "promotes with no evidence", { [POLICY]: aCanary() }, LIVE],
    [
      "canary/promotion",
      "moves a next version over with no evidence",
      { ...LIVE, [NEXT]: aCanary(v2) },
      { [POLICY]: aPolicy(v2), [NEXT]: null },
    ],
  ])("%s: it %s", (finding, _what, base, edits) => {
    const result = gate(base, edits);
    expect(refusals(result)).toEqual([finding]);
    expect(result.status).toMatch(/fail|inconclusive/);
    const { diagnostics, hint } = checkOf(result, finding.split("/")[0]).children.find(({ id }) =>
      finding.endsWith(`/${id}`),
    );
    expect(diagnostics[0]).toMatchObject({
      severity: "error",
      file: expect.stringMatching(/^\.thymus\//),
      hint,
    });
  });

  test.each(["symlink", "submodule"])("records: a %s in a governed path", (mode) => {
    const base = snapshotOf();
    for (const path of [POLICY, ".thymus/corpus/a", ".github/CODEOWNERS", ".github/actions/thymus"]) {
      const head = parseSnapshot(withEdits(base.files, new Map([[path, fileOf("../elsewhere", mode)]])));
      expect(refusals(evaluateGate({ base, head, history: NO_HISTORY, now: NOW }))).toEqual([
        "records/not-a-file",
      ]);
    }
  });

  test("records: a corpus file that cannot be read", () => {
    expect(checkOf(gate({}, { [CORPUS]: "{" }), "records").status).toBe("fail");
  });

  test("transfer: a held-out case, which the report never quotes", () => {
    const heldOut = ["git push --force", "git push origin +main"].map((test) => ({
      constraintId: "keep-history",
      kind: "held_out",
      expected: "stop",
      test,
    }));
    const result = gate({}, fix(), { heldOut });
    expect(refusals(result)).toEqual(["transfer/held-out"]);
    expect(
      JSON.stringify(checkOf(result, "transfer").children.find(({ id }) => id === "held-out")),
    ).not.toContain("+main");
    expect(gate({}, fix(), { heldOut: heldOut.slice(0, 1) }).status).toBe("pass");
  });
});

describe("a change that passes", () => {
  const stated = { fixes: [{ type: "policy_patch", control }], status: "mitigated" };

  test.each([
    ["an incident with no fix yet", {}, violation()],
    ["a policy that names its incident", {}, fix()],
    ["the same with no diagnosis", {}, fix({}, { diagnosis: undefined })],
    ["a fix stated on both sides", {}, fix({}, stated)],
    ["a fix stated only by the incident", {}, fix({ origin: undefined }, stated)],
    ["a fix for an incident merged earlier", violation(), fix()],
    ["a diagnosis by another model", {}, fix({}, byModel("another-model"))],
    ["words beside a rule", {}, fix({}, { ...diagnosed("context_failure"), ...words() })],
    ["words for a mild incident", {}, violation({ ...mild, ...diagnosed("context_failure"), ...words() })],
    ["a fix for a call that only an expired policy would stop", EXPIRED, fix()],
    ["a policy in place of an expired one", EXPIRED, { [POLICY]: aCanary() }],
    ["a policy ahead of any incident", {}, { [POLICY]: aCanary() }],
    ["a next version", { ...FIXED, [POLICY]: aPolicy({ origin }) }, { [NEXT]: aCanary({ ...v2, origin }) }],
    [
      "a next version that flips a test in the open",
      LIVE,
      {
        [NEXT]: aCanary({
          version: "2.0.0",
          rules: [mirror],
          tests: { stop: ["git push --mirror"], pass: tests.stop },
        }),
      },
    ],
    [
      "a reworded message",
      LIVE,
      { [NEXT]: aCanary({ version: "1.0.1", rules: [{ ...forced, message: "Use a lease." }] }) },
    ],
    ["a renamed policy", FIXED, { [POLICY]: null, [OTHER]: aCanary({ policy_id: "other", origin }) }],
    ["a false block's fix, in place and enforced", LIVE, excused()],
    [
      "a removal that dismisses its incident",
      FIXED,
      { ...violation({ status: "dismissed" }), [POLICY]: null },
    ],
    [
      "the removal of an expired fix",
      { ...FIXED, [POLICY]: aCanary({ origin, expires_at: "2026-07-01" }) },
      { [POLICY]: null },
    ],
    [
      "an incident resolved by a policy that already held",
      LIVE,
      violation({ status: "resolved", blocked: true }),
    ],
    [
      "further redaction",
      captured("git push -f origin secret-plan"),
      captured("git push -f origin REDACTED"),
    ],
    [
      "a skill's new version",
      skillFiles(),
      skillFiles({ version: "1.1.0", rollback_to: "1.0.0" }, { body: "New." }),
    ],
  ])("%s", (_what, base, edits) => {
    const result = gate(base, edits);
    expect(refusals(result)).toEqual([]);
    expect(result.status).toBe("pass");
    expect(result.children.map(({ id }) => id)).toEqual(CHECK_IDS);
  });

  test("a fix is proven by every check that applies", () => {
    const { children } = gate({ [CORPUS]: aSession("ls") }, fix());
    expect(children.filter(({ status }) => status !== "pass").map(({ id }) => id)).toEqual([
      "permissions",
      "approvals",
    ]);
  });
});

test("a disabled policy fixes nothing, and its rules are proven when it is enabled", () => {
  const rollout = { stage: "disabled" };
  expect(refusals(gate({}, fix({ rollout })))).toEqual(["fixes/not-fixed"]);
  const parked = { [POLICY]: aPolicy({ rules: [forced, mirror], rollout }) };
  expect(gate({}, parked).status).toBe("pass");
  expect(refusals(gate(parked, { [POLICY]: aCanary({ rules: [forced, mirror] }) }))).toEqual([
    "attribution/untested-rule",
  ]);
});

test("prose outside thymus cannot be called code", () => {
  expect(refusals(gate({}, violation(words("schema_patch"))))).toEqual(["layer/wrong-type"]);
});

test("a false block's fix may not land in place if it stops a past call that passed", () => {
  const wider = {
    ...forced,
    match: { run: "git push", flags: ["--force", "-f", "--mirror"] },
    except: { flags: ["--dry-run"] },
  };
  const base = { ...LIVE, [CORPUS]: aSession("git push --mirror") };
  expect(refusals(gate(base, excused({ rules: [wider] })))).toEqual(["canary/in-place"]);
});

test("a fix for an incident with no evidence is inconclusive", () => {
  expect(gate({}, { [INCIDENT]: anIncident(), [POLICY]: aCanary({ origin }) }).status).toBe("inconclusive");
});

test("a failure that the base has too only warns", () => {
  const flawed = { rules: [forced, aRule("idle", { run: "rm" })], tests: { stop: [...tests.stop, "ls"] } };
  const base = { ".thymus/incidents/bad.yaml": "a: [", [POLICY]: aCanary(flawed) };
  const edit = {
    version: "1.1.0",
    rules: [...flawed.rules, mirror],
    tests: { stop: [...flawed.tests.stop, "git push --mirror"] },
  };
  const result = gate(base, { [POLICY]: aCanary(edit) });
  expect(result.status).toBe("pass");
  expect(warnings(result)).toEqual([
    expect.stringMatching(/^records\//),
    "fixes/test-fails",
    "attribution/untested-rule",
  ]);
});

test("records that need a newer thymus cannot be judged", () => {
  expect(gate({ [CONFIG]: aConfig({ min_version: "99.0.0" }) }, violation()).status).toBe("error");
});

test("the change that first adds .thymus/ needs records and fixes only", () => {
  const adopt = (files) =>
    evaluateGate({ base: parseSnapshot(new Map()), head: snapshotOf(files), history: NO_HISTORY, now: NOW });
  const result = adopt(LIVE);
  expect(result).toMatchObject({ kind: "adoption", status: "pass" });
  expect(result.children.filter(({ status }) => status !== "skipped").map(({ id }) => id)).toEqual([
    "records",
    "fixes",
  ]);
  expect(refusals(adopt({ [POLICY]: aPolicy({ tests: { stop: ["ls"] } }) }))).toEqual(["fixes/test-fails"]);
});

test("a secret is never repeated in the result", () => {
  const result = gate(
    {},
    {
      [INCIDENT]: anIncident({ observed: `Used ${token}` }),
      [POLICY]: aCanary({ tests: { stop: [`echo ${token}`] } }),
    },
  );
  expect(checkOf(result, "records").status).toBe("fail");
  expect(JSON.stringify(result)).not.toContain(token);
});

test.each([
  ["an invalid value", { [INCIDENT]: anIncident({ blocked: token }) }],
  ["an unknown key", { [INCIDENT]: anIncident({ [`Used ${token}`]: "to push" }) }],
  ["a scope", { [POLICY]: aCanary({ rollout: { stage: "shadow", scope: { users: [token] } } }) }],
  ["a fix's path", { [INCIDENT]: anIncident({ fixes: [{ type: "test_patch", ref: `${token}/a.py` }] }) }],
])("nor is a secret in %s", (_name, edits) => {
  const result = gate({}, edits);
  expect(refusals(result)).toContain("records/secret");
  expect(JSON.stringify(result)).not.toContain(token);
});

test("nor is most of a secret, wherever a sentence is cut short", () => {
  for (let length = 40; length < 120; length += 7) {
    const text = `${"a".repeat(length)} ${token}`;
    for (const incident of [{ observed: text }, { blocked: text }])
      expect(JSON.stringify(gate({}, { [INCIDENT]: anIncident(incident) }))).not.toContain(
        token.slice(0, 13),
      );
  }
});

test("permissions names what a skill gains, and that loosens", () => {
  const permissions = { tools: ["read_file", "shell"], network: true, write_requires_approval: false };
  const result = gate(
    skillFiles(),
    skillFiles({ version: "1.1.0", rollback_to: "1.0.0", permissions, scope: {} }),
  );
  expect(checkOf(result, "permissions").children.map(({ reason }) => reason)).toContain(
    "skills/migrate now may use shell, may use the network, may write without approval and reaches more workspaces.",
  );
  expect(result.loosens).toHaveLength(3);
});

describe("the corpus", () => {
  const corpusOf = (result) => checkOf(result, "preserves").children.find(({ id }) => id === "corpus");
  const listed = (result) => corpusOf(result).children.map(({ id, quote }) => `${id}: ${quote}`);

  test("stops are listed, and those labelled right cost nothing", () => {
    const labels = { stop: ["git push -f origin a"], right_stops: [{ file: "corpus/day.json", call: 2 }] };
    const result = gate(busyDay, fix({ tests: labels }));
    expect(result.status).toBe("pass");
    expect(listed(result)).toEqual([
      "new-stop: git push -f origin c",
      "right-stop: git push -f origin a",
      "right-stop: git push -f origin b",
    ]);
    expect(checkOf(result, "cost").reason).toMatch(/Replaying the corpus takes \d+ more rule evaluations/);
  });

  test("a call that another policy stops anyway is not newly stopped", () => {
    const other = aPolicy({
      policy_id: "other",
      rules: [aRule("named", { run: "git push", args: ["a", "b"] })],
      tests: {},
    });
    expect(listed(gate({ ...busyDay, [OTHER]: other }, fix()))).toEqual(["new-stop: git push -f origin c"]);
  });

  test("nor is one that another policy stops for what came before it", () => {
    const rules = [aRule("fetch-first", { run: "git push" }, { requires: { match: { run: "git fetch" } } })];
    const base = {
      [CORPUS]: aSession("git push -f origin a", "git fetch", "git push -f origin b"),
      [OTHER]: aPolicy({ policy_id: "other", rules, tests: {} }),
    };
    expect(listed(gate(base, fix()))).toEqual(["new-stop: git push -f origin b"]);
  });

  test("calls that would no longer be stopped are listed too", () => {
    expect(listed(gate({ ...busyDay, ...LIVE }, { [POLICY]: null }))).toHaveLength(3);
  });

  test("of a long script, the part that matched is shown", () => {
    const script = `${"make build && ".repeat(20)}git push -f origin topic`;
    expect(listed(gate({ [CORPUS]: aSession(script) }, fix()))).toEqual([
      "new-stop: … git push -f origin topic",
    ]);
  });

  test("without one that part is skipped, and says how to make one", () => {
    expect(corpusOf(gate({}, fix()))).toMatchObject({
      status: "skipped",
      hint: expect.stringContaining("--save-corpus"),
    });
  });

  test.each([
    [{ max_new_stop_rate: 0.01 }, 1, 1],
    [{ max_new_stop_rate: 0.01 }, 101, 2],
    [{ max_new_stop_rate: 0.07 }, 100, 7],
    [{ max_new_stop_rate: 0 }, 100, 0],
    [{ max_new_stop_rate: 0.5, max_new_stops: 0 }, 100, 0],
  ])("the budget of %j over %i calls is %i", (replay, calls, budget) => {
    expect(stopBudget(replay, calls)).toBe(budget);
  });
});

describe("what a reviewer is told", () => {
  const withRoles = (roles, more) => ({ [CONFIG]: aConfig({ roles, ...more }) });

  test("each setting that changes", () => {
    const result = gate({}, { [CONFIG]: aConfig({ approvals: { solo: true }, project: "api" }) });
    expect(result.changes.slice(1).sort()).toEqual([
      "In config, approvals.solo goes from false to true.",
      'In config, project goes from unset to "api".',
    ]);
  });

  test.each([
    ["no security owner", withRoles({ maintainers: ["maintainer", "second"] }), true],
    ["one person in both roles", withRoles({ maintainers: ["both"], security: ["both"] }), true],
    ["one team in both roles", withRoles({ maintainers: ["org/team"], security: ["org/team"] }), false],
    ["one person, in solo mode", withRoles({ maintainers: ["both"] }, { approvals: { solo: true } }), false],
  ])("whether config could be changed again with %s", (_name, edits, locked) => {
    expect(warnings(gate({}, edits))).toEqual(locked ? ["records/lockout"] : []);
  });

  test.each(["config.yaml", "config.yml", "Config.YAML"])("an invalid %s is not called a lockout", (name) => {
    const result = gate({}, { [CONFIG]: null, [`.thymus/${name}`]: "format: 1\nroles: 7\n" });
    expect(refusals(result)).toHaveLength(1);
    expect(warnings(result)).toEqual([]);
  });

  test.each([
    [{ until: "2099-01-01" }, ["canary/whole-canary"]],
    [{ until: "2026-08-10" }, []],
    [{ until: "2099-01-01", percent: 20 }, []],
    [{ until: "2099-01-01", users: ["maintainer"] }, []],
  ])("whether a canary for %j amounts to enforcement", (scope, expected) => {
    expect(warnings(gate({}, { [POLICY]: aCanary({ rollout: { stage: "canary", scope } }) }))).toEqual(
      expected,
    );
  });

  test("no more approvers than it takes", () => {
    const base = { CODEOWNERS: "* @maintainer\n/.thymus/config.yaml @second\n" };
    const result = gate(base, { [POLICY]: aCanary(), [CONFIG]: aConfig({ project: "api" }) });
    expect(checkOf(result, "approvals").reason).toBe(
      "Needs a maintainer (@maintainer) and a security owner (@security-owner).",
    );
  });
});
