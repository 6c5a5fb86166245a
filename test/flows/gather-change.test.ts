import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../app/core/base/time.ts";
import { evaluateGate } from "../../app/core/gate/evaluate.ts";
import { gatherChange, gatherDigest } from "../../app/flows/gate/gather-change.ts";
import {
  aCanary,
  aConfig,
  aRule,
  aSession,
  captured,
  checkOf,
  CONFIG,
  INCIDENT,
  NEXT,
  NOW,
  POLICY,
  refusals,
  skillFiles,
  TRACE,
  warnings,
} from "../support/gate.ts";
import { memoryRepository } from "../support/memory-repository.ts";
import { aPolicy, MINIMAL } from "../support/records.ts";

/** Judges `edits` on top of commits given as `[days ago, contents, whether it was rebased]`. */
async function judge(history, edits) {
  const repository = memoryRepository();
  const start = repository.commit(undefined, MINIMAL, NOW - 400 * DAY_MS);
  const base = history.reduce(
    (parent, [days, contents, rebased]) => repository.commit(parent, contents, NOW - days * DAY_MS, rebased),
    start,
  );
  const change = await gatherChange(repository, {
    base,
    head: repository.commit(base, edits, NOW),
    now: NOW,
  });
  return { ...evaluateGate({ ...change, now: NOW }), asked: repository.asked };
}

const fixes = [{ type: "policy_patch", control: "policies/no-force-push" }];
const incident = (fields) => captured("git push -f", { fixes, status: "mitigated", ...fields });
const FIX = { ...incident(), [POLICY]: aCanary({ origin: { incident_ids: ["inc-1"] } }) };
const REVERT = { [INCIDENT]: null, [TRACE]: null, [POLICY]: null };
const V1 = { [POLICY]: aPolicy() };
const v2 = {
  version: "1.1.0",
  rules: [...aPolicy().rules, aRule("mirror", { run: "git push", flags: ["--mirror"] })],
  tests: { ...aPolicy().tests, stop: ["git push -f origin main", "git push --mirror"] },
};
const BESIDE = { [NEXT]: aCanary(v2) };
const PROMOTED = { [POLICY]: aPolicy(v2), [NEXT]: null };
const SHADOW = { [POLICY]: aPolicy({ rollout: { stage: "shadow" } }) };
const RETESTED = {
  [POLICY]: aPolicy({ tests: { ...aPolicy().tests, pass: ["git push origin main", "ls"] } }),
};
const YML = POLICY.replace(/yaml$/, "yml");
const DRAFT = {
  [POLICY]: aCanary({ rules: [aRule("any", { run: "git" })], origin: { incident_ids: ["inc-1"] } }),
};
/** One "Rebase and merge" of three commits. */
const REBASED = [
  [3, incident(), true],
  [3, DRAFT, true],
  [3, FIX, true],
];
const without = (files) => Object.fromEntries(Object.keys(files).map((path) => [path, null]));

describe("a rollback", () => {
  test.each([
    ["the Revert button, which takes the incident and its trace along", [[3, FIX]], REVERT],
    [
      "a removal that reopens the incident",
      [[3, FIX]],
      { ...incident({ status: "reopened" }), [POLICY]: null },
    ],
    ["a revert on the window's last day", [[30, FIX]], REVERT],
    [
      "a revert after other changes",
      [
        [3, FIX],
        [1, skillFiles()],
      ],
      REVERT,
    ],
    ["a lower stage", [[3, V1]], SHADOW],
    [
      "a return to a canary",
      [
        [9, { [POLICY]: aCanary() }],
        [3, V1],
      ],
      { [POLICY]: aCanary() },
    ],
    [
      "the removal of a next version",
      [
        [90, V1],
        [3, BESIDE],
      ],
      { [NEXT]: null },
    ],
    [
      "the undoing of a promotion",
      [
        [90, V1],
        [9, BESIDE],
        [3, PROMOTED],
      ],
      { ...V1, ...BESIDE },
    ],
    [
      "the same, with every commit in one second",
      [
        [0, V1],
        [0, BESIDE],
        [0, PROMOTED],
      ],
      { ...V1, ...BESIDE },
    ],
    [
      "a removal after a test was added",
      [
        [3, V1],
        [1, RETESTED],
      ],
      { [POLICY]: null },
    ],
    [
      "the return of a control that was retired",
      [
        [90, V1],
        [3, { [POLICY]: null }],
      ],
      V1,
    ],
    [
      "the revert of a re-proposal",
      [
        [9, FIX],
        [6, REVERT],
        [3, FIX],
      ],
      REVERT,
    ],
    ["the revert of several commits that landed together", REBASED, REVERT],
    [
      "the revert of one rebased commit, a day after another",
      [
        [4, V1, true],
        [3, BESIDE, true],
      ],
      { [NEXT]: null },
    ],
    [
      "the removal of a policy that has since been renamed",
      [
        [3, V1],
        [1, { [POLICY]: null, [YML]: aPolicy() }],
      ],
      { [YML]: null },
    ],
    [
      "a lower stage of a recent live version, beside a newer next one",
      [
        [9, V1],
        [3, BESIDE],
      ],
      SHADOW,
    ],
    ["the removal of a skill", [[3, skillFiles()]], without(skillFiles())],
  ])("is %s", async (_name, history, edits) => {
    const result = await judge(history, edits);
    expect(result).toMatchObject({ kind: "rollback", status: "pass", loosens: [] });
    expect(checkOf(result, "approvals").reason).toBe("Needs a maintainer (@maintainer).");
    expect(checkOf(result, "preserves").status).toBe("skipped");
  });

  test.each([
    ["a return to a commit in the middle of a pull request, which nobody approved", REBASED, DRAFT],
    [
      "a lower stage of an old live version, when only its next one is recent",
      [
        [90, V1],
        [3, BESIDE],
      ],
      SHADOW,
    ],
    [
      "the same, along with the removal of that next version",
      [
        [90, V1],
        [3, BESIDE],
      ],
      { ...SHADOW, [NEXT]: null },
    ],
    [
      "a lower stage after a change that moved nothing",
      [
        [90, V1],
        [
          3,
          {
            [POLICY]: aPolicy({
              owner: "maintainer",
              rollout: { stage: "enforced", scope: { percent: 100 } },
            }),
          },
        ],
      ],
      { [POLICY]: aPolicy({ owner: "maintainer", rollout: { stage: "disabled" } }) },
    ],
    ...Object.entries({
      expiry: { expires_at: "2030-01-02" },
      reach: { reach: "global" },
      scope: { rollout: { stage: "enforced", scope: { runtime_version: ">=0.1.0" } } },
      rules: v2,
    }).map(([what, fields]) => [
      `a lower stage of a control that has long been enforced, after a change to its ${what}`,
      [
        [200, { [POLICY]: aPolicy({ expires_at: "2030-01-01" }) }],
        [3, { [POLICY]: aPolicy(fields) }],
      ],
      { [POLICY]: aPolicy({ ...fields, rollout: { stage: "disabled" } }) },
    ]),
    ["a revert a day past the window", [[31, FIX]], REVERT],
    ["a lower stage past the window", [[31, V1]], SHADOW],
    [
      "a lower stage, when only a new test is recent",
      [
        [90, V1],
        [1, RETESTED],
      ],
      { [POLICY]: { ...RETESTED[POLICY], rollout: { stage: "shadow" } } },
    ],
    [
      "a revert that outlives a shorter window",
      [
        [50, { [CONFIG]: aConfig({ rollback: { window_days: 2 } }) }],
        [3, FIX],
      ],
      REVERT,
    ],
    [
      "a return to the state two changes ago",
      [
        [9, { [POLICY]: aCanary() }],
        [3, V1],
      ],
      { [POLICY]: null },
    ],
    [
      "a lower stage with an edited rule",
      [[3, V1]],
      { [POLICY]: aPolicy({ ...v2, rollout: { stage: "shadow" } }) },
    ],
    [
      "a lower stage that drops a stop test",
      [[3, V1]],
      { [POLICY]: aPolicy({ rollout: { stage: "shadow" }, tests: {} }) },
    ],
    ["a revert with a new control", [[3, FIX]], { ...REVERT, ...skillFiles() }],
    [
      "a revert of an incident that came earlier",
      [
        [9, incident({ fixes: [], status: "diagnosed" })],
        [3, FIX],
      ],
      REVERT,
    ],
    [
      "a revert of an incident that came later",
      [
        [9, V1],
        [3, captured("ls")],
      ],
      REVERT,
    ],
    [
      "a revert that dismisses the incident",
      [[3, FIX]],
      { ...incident({ status: "dismissed" }), [POLICY]: null },
    ],
    [
      "a revert of config",
      [[3, { ...FIX, [CONFIG]: aConfig({ project: "x" }) }]],
      { ...REVERT, [CONFIG]: MINIMAL[CONFIG] },
    ],
    [
      "a revert of CODEOWNERS",
      [[3, { ...FIX, CODEOWNERS: "* @maintainer" }]],
      { ...REVERT, CODEOWNERS: null },
    ],
    [
      "a revert of a redaction",
      [
        [9, captured("echo hush")],
        [3, { ...V1, ...captured("echo REDACTED") }],
      ],
      { ...captured("echo hush"), [POLICY]: null },
    ],
    [
      "the return of a corpus file",
      [
        [9, { ".thymus/corpus/a.json": aSession("ls") }],
        [3, { ...V1, ".thymus/corpus/a.json": null }],
      ],
      { ".thymus/corpus/a.json": aSession("ls"), [POLICY]: null },
    ],
    [
      "the undoing of a lower stage",
      [
        [9, V1],
        [3, SHADOW],
      ],
      V1,
    ],
    [
      "the undoing of a removal that was a rollback",
      [
        [9, V1],
        [3, { [POLICY]: null }],
      ],
      V1,
    ],
  ])("is not %s", async (_name, history, edits) => {
    expect((await judge(history, edits)).kind).toBe("proposal");
  });

  test("of a global control needs a security owner, and nobody else", async () => {
    const result = await judge([[3, { [POLICY]: aPolicy({ reach: "global" }) }]], { [POLICY]: null });
    expect(checkOf(result, "approvals").reason).toBe("Needs a security owner (@security-owner).");
  });

  test("once undone is a new proposal, which must be proven again and enter as a canary", async () => {
    const again = await judge(
      [
        [9, FIX],
        [3, REVERT],
      ],
      FIX,
    );
    expect(again).toMatchObject({ kind: "proposal", status: "pass" });
    expect(checkOf(again, "reproduces").status).toBe("pass");

    const enforced = await judge(
      [
        [9, V1],
        [3, { [POLICY]: null }],
      ],
      V1,
    );
    expect(refusals(enforced)).toEqual(["canary/enters-enforced"]);
    expect(warnings(enforced)).toEqual(["rollback/not-a-rollback"]);
  });

  test("may be followed by restoring the incident, which names a control that is gone", async () => {
    const restored = incident({ status: "reopened" });
    expect(
      (
        await judge(
          [
            [9, FIX],
            [3, REVERT],
          ],
          restored,
        )
      ).status,
    ).toBe("pass");
    const asYml = [
      [9, { [YML]: aCanary() }],
      [3, { [YML]: null }],
    ];
    expect((await judge(asYml, restored)).status).toBe("pass");
    expect(refusals(await judge([], restored))).toEqual(["records/unresolved-reference"]);
  });
});

describe("what is read", () => {
  test("an unrelated change reads no content and passes", async () => {
    const result = await judge([[3, FIX]], { "src/main.ts": "", ".github/workflows/build.yml": "" });
    expect(result).toMatchObject({
      kind: "unrelated",
      status: "pass",
      asked: ["mergeBases", "changedPaths"],
    });
  });

  test("a new fix reads two trees and no history", async () => {
    expect((await judge([], FIX)).asked.slice(2)).toEqual(["readFiles", "readFiles"]);
  });

  test("a long history is read only as far as the proof needs", async () => {
    const widenings = Array.from({ length: 20 }, (_, index) => [
      25 - index,
      {
        [POLICY]: aCanary({
          rollout: { stage: "canary", scope: { percent: index + 1, until: "2026-08-10" } },
        }),
      },
    ]);
    const result = await judge(widenings, widenings.at(-2)[1]);
    expect(result.kind).toBe("rollback");
    expect(result.asked.filter((name) => name === "readFiles")).toHaveLength(4);
  });
});

describe("a base that has moved", () => {
  async function afterPush(push, edits) {
    const repository = memoryRepository();
    const start = repository.commit(undefined, { ...MINIMAL, [POLICY]: aCanary() });
    const commits = { base: repository.commit(start, push), head: repository.commit(start, edits) };
    const change = await gatherChange(repository, { ...commits, now: NOW });
    expect(await gatherDigest(repository, commits)).toBe(change.digest);
    return { change, result: evaluateGate({ ...change, now: NOW }) };
  }

  test("keeps its own additions, and its lines of a file that both changed", async () => {
    const { change, result } = await afterPush(
      { ...skillFiles(), [POLICY]: aCanary({ version: "1.0.1" }) },
      { [POLICY]: aCanary({ tests: RETESTED[POLICY].tests }) },
    );
    expect(change.paths).toEqual([POLICY]);
    expect(change.head.controls.get("policies/no-force-push").record).toMatchObject({
      version: "1.0.1",
      tests: RETESTED[POLICY].tests,
    });
    expect(result).toMatchObject({ status: "pass", digest: change.digest });
  });

  test("blocks on a conflict", async () => {
    const { result } = await afterPush(
      { [POLICY]: aCanary({ version: "1.0.1" }) },
      { [POLICY]: aCanary({ version: "1.0.2" }) },
    );
    expect(refusals(result)).toEqual(["records/conflict"]);
  });
});

test("histories with nothing in common cannot be judged", async () => {
  const repository = memoryRepository();
  const commits = { base: repository.commit(undefined, MINIMAL), head: repository.commit(undefined, FIX) };
  await expect(gatherChange(repository, { ...commits, now: NOW })).rejects.toThrow("no commit in common");
});

describe("a base whose config is invalid", () => {
  const YML_CONFIG = CONFIG.replace(/yaml$/, "yml");
  const { roles } = aConfig();
  const BOTH = "Needs a maintainer (@maintainer) and a security owner (@security-owner).";

  test.each([
    ["an unknown key", { [CONFIG]: aConfig({ colour: "red" }) }],
    ["a value out of range", { [CONFIG]: aConfig({ canary: { percent: 200 } }) }],
    [
      "a wrong item among the roles",
      { [CONFIG]: aConfig({ roles: { ...roles, security: ["security-owner", {}] } }) },
    ],
    [
      "a misspelt role",
      { [CONFIG]: aConfig({ roles: { maintainers: ["maintainer"], secruity: ["other"] } }) },
    ],
    ["broken YAML", { [CONFIG]: "roles: [" }],
    ["no file", { [CONFIG]: null }],
    ["two files", { [YML_CONFIG]: aConfig() }],
    ["a version that does not exist", { [CONFIG]: aConfig({ min_version: "99.0.0" }) }],
    ["a format that does not exist", { [CONFIG]: aConfig({ format: 9 }) }],
  ])("by %s is repaired by the people whom it names", async (_name, broken) => {
    const result = await judge([[3, broken]], { [YML_CONFIG]: null, [CONFIG]: aConfig() });
    expect([result.status, checkOf(result, "approvals").reason]).toEqual(["pass", BOTH]);
  });

  test("is repaired under any name that a config may have", async () => {
    const name = CONFIG.replace("config.yaml", "Config.YML");
    const history = [
      [9, { [CONFIG]: null, [name]: aConfig() }],
      [5, { [name]: aConfig({ roles: { ...roles, security: ["successor"] } }) }],
      [3, { [name]: "roles: [" }],
    ];
    const result = await judge(history, { [name]: aConfig() });
    expect(checkOf(result, "approvals").reason).toContain("a security owner (@successor)");
  });

  test("goes by the roles that it has now, and not by earlier ones", async () => {
    const config = aConfig({ roles: { ...roles, security: ["successor"] } });
    const result = await judge([[3, { [CONFIG]: { ...config, colour: "red" } }]], { [CONFIG]: config });
    expect(checkOf(result, "approvals").reason).toContain("(@successor)");
  });

  test("stays in solo mode through several attempts that left it unreadable", async () => {
    const solo = { [CONFIG]: aConfig({ approvals: { solo: true } }) };
    const attempts = ["a: [", "b: ["].map((text, index) => [3 - index, { [CONFIG]: text }]);
    const result = await judge([[9, solo], ...attempts], solo);
    expect(checkOf(result, "approvals").quote).toContain("/thymus approve");
  });

  test.each([
    [{ aprovals: { solo: true } }, true],
    [{ approvals: { solo: false }, colour: "red" }, false],
  ])("leaves solo mode only by saying so: %j", async (fields, solo) => {
    const valid = { [CONFIG]: aConfig({ approvals: { solo: true } }) };
    const result = await judge(
      [
        [9, valid],
        [3, { [CONFIG]: aConfig(fields) }],
      ],
      valid,
    );
    expect(checkOf(result, "approvals").quote !== undefined).toBe(solo);
  });

  test("is not taken to change when another file does", async () => {
    const valid = { [CONFIG]: aConfig({ extends: "example-org/rules" }) };
    const result = await judge(
      [
        [9, valid],
        [3, { [CONFIG]: "a: [" }],
      ],
      captured("ls"),
    );
    expect([result.status, result.loosens]).toEqual(["pass", []]);
  });

  test("keeps its budgets", async () => {
    const config = aConfig({ colour: "red", cost: { max_added_rules: 0, max_rules: "many" } });
    expect(refusals(await judge([[3, { [CONFIG]: config }]], FIX))).toEqual(["cost/over-budget"]);
  });

  test("takes the upgrade of the Action that cannot read it", async () => {
    const tooNew = [[3, { [CONFIG]: aConfig({ min_version: "99.0.0" }) }]];
    expect((await judge(tooNew, { ".github/actions/thymus/gate/index.js": "" })).status).toBe("pass");
    expect((await judge(tooNew, FIX)).status).toBe("error");
  });
});
