import fc from "fast-check";
import semver from "semver";
import { describe, expect, it } from "vitest";
import { compileRollout } from "../../../app/core/policy/compile-rollout.ts";
import { modeOf } from "../../../app/core/policy/rollout.ts";
import { judge, setOf } from "../../support/policies.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";

const now = Date.parse("2026-08-10T23:59:59Z");
const everything = {
  now,
  session: "s1",
  workspace: "/home/dev/project-a",
  project: "Example-Org/service",
  users: ["Maintainer", "maintainer@example.com"],
  agent: "codex",
  model: "vendor/model-4",
  runtimeVersion: "0.2.1",
};
const mode = (stage, scope, audience: object = everything, fields = {}, ref = "policies/a") =>
  modeOf({ ref, next: false, rollout: compileRollout({ rollout: { stage, scope }, ...fields }) }, audience);

it.each([
  ["disabled", undefined, undefined],
  ["shadow", "shadow", undefined],
  ["canary", "enforced", "shadow"],
  ["enforced", "enforced", undefined],
])("%s is %s inside its scope and %s outside", (stage, inside, outside) => {
  expect(mode(stage, { agents: ["codex"] })).toBe(inside);
  expect(mode(stage, { agents: ["cursor"] })).toBe(outside);
});

describe.each([
  ["workspaces", ["project-*"], ["project-b"], "workspace"],
  ["workspaces", ["/home/*"], ["/srv/*"], "workspace"],
  ["projects", ["example-org/*"], ["other-org/*"], "project"],
  ["projects", ["service"], ["example-org"], "project"],
  ["users", ["@maintainer"], ["security-owner"], "users"],
  ["agents", ["{codex,cursor}"], ["claude-code"], "agent"],
  ["models", ["*model-4"], ["model-3"], "model"],
  ["runtime_version", "^0.2.0", ">=0.3.0", "runtimeVersion"],
  ["percent", 99.999, 0, "session"],
])("a canary for %s %j", (key, named, other, fact) => {
  it("is enforced for them alone", () => {
    expect([mode("canary", { [key]: named }), mode("canary", { [key]: other })]).toEqual([
      "enforced",
      "shadow",
    ]);
  });
  it("is shadow when the hook cannot tell", () => {
    expect(mode("canary", { [key]: named }, { ...everything, [fact]: undefined })).toBe("shadow");
  });
});

it("counts both ends of a window, and the day of expiry, in UTC", () => {
  const window = { from: "2026-08-10", until: "2026-08-10" };
  const times = [now - 86_400_000, now - 86_399_000, now, now + 1_000];
  expect(times.map((time) => mode("canary", window, { now: time }))).toEqual([
    "shadow",
    "enforced",
    "enforced",
    "shadow",
  ]);
  const expiring = (time) => mode("enforced", {}, { now: time }, { expires_at: "2026-08-10" });
  expect([expiring(now), expiring(now + 1_000)]).toEqual(["enforced", undefined]);
});

it("reads a range of versions as semver does", () => {
  const version = fc.tuple(fc.nat(2), fc.nat(2), fc.nat(2)).map((parts) => parts.join("."));
  const form = fc.constantFrom("A", ">A", ">=A <B", "<=A", "^A", "~A", "A - B", "^A || ~B", "*", "1.x");
  fc.assert(
    fc.property(form, version, version, version, (shape, a, b, runtimeVersion) => {
      const range = shape.replace("A", a).replace("B", b);
      const isIn = mode("canary", { runtime_version: range }, { now, runtimeVersion }) === "enforced";
      expect(isIn).toBe(semver.satisfies(runtimeVersion, range));
    }),
    { numRuns: 500 },
  );
});

it("draws cohorts of the right size, which only grow and differ by control", () => {
  const sessions = Array.from({ length: 5_000 }, (_, n) => `session-${n}`);
  const cohort = (percent, ref?) =>
    new Set(
      sessions.filter((session) => mode("canary", { percent }, { now, session }, {}, ref) === "enforced"),
    );
  const [fifth, half, other] = [cohort(20), cohort(50), cohort(20, "policies/b")];
  expect(Math.abs(fifth.size - 1_000)).toBeLessThan(100);
  expect([...fifth].filter((session) => !half.has(session))).toEqual([]);
  expect(Math.abs([...fifth].filter((session) => other.has(session)).length - 200)).toBeLessThan(50);
});

describe("a next version", () => {
  const version = (run, rollout, number) =>
    aPolicy({
      version: number,
      rollout,
      rules: [{ id: "r", match: { run }, decision: "deny", message: "No." }],
    });
  const seen = (stage, audience) => {
    const set = setOf(
      snapshotOf({
        ".thymus/policies/no-force-push.yaml": version("old", { stage: "enforced" }, "1.0.0"),
        ".thymus/policies/no-force-push.next.yaml": version(
          "new",
          { stage, scope: { agents: ["codex"], until: "2026-08-10" } },
          "2.0.0",
        ),
      }),
    );
    return ["old", "new"].map((command) => judge(set, command, { audience }).matches[0]?.mode);
  };

  it.each([
    ["replaces the live one in its cohort", "canary", everything, [undefined, "enforced"]],
    ["is shadow outside it", "canary", { now, agent: "cursor" }, ["enforced", "shadow"]],
    ["is shadow once it has lapsed", "canary", { ...everything, now: now + 1_000 }, ["enforced", "shadow"]],
    ["replaces nothing in shadow", "shadow", everything, ["enforced", "shadow"]],
    ["replaces the live one in replay", "shadow", undefined, [undefined, "enforced"]],
    ["does nothing when disabled", "disabled", undefined, ["enforced", undefined]],
  ])("%s", (_, stage, audience, expected) => expect(seen(stage, audience)).toEqual(expected));
});
