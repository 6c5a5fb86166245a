import { describe, expect, it } from "vitest";
import { sha256 } from "../../../app/core/base/digest.ts";
import { walk } from "../../../app/core/base/result.ts";
import { judgeCases, parseCases } from "../../../app/core/replay/cases.ts";
import { compareCorpus, isLabelledRight } from "../../../app/core/replay/corpus.ts";
import { controlsInForce, policySetOf } from "../../../app/core/replay/in-force.ts";
import { runSuite } from "../../../app/core/replay/suite.ts";
import { runTests } from "../../../app/core/replay/tests.ts";
import { replayTrace } from "../../../app/core/replay/trace.ts";
import { validateSnapshot } from "../../../app/core/replay/validate.ts";
import { renderAtif } from "../../../app/core/traces/formats/atif-write.ts";
import { anIncident, aPolicy, filesOf, snapshotOf } from "../../support/records.ts";
import { aSession, type Step } from "../../support/drafting.ts";

const POLICY = ".thymus/policies/no-force-push.yaml";
const rule = (fields: object) => ({ id: "rule", decision: "deny", message: "No.", ...fields });
const withRules = (...rules: object[]) => snapshotOf({ [POLICY]: aPolicy({ rules, tests: {} }) });
const flagged = (snapshot, steps: Step[], fields = {}) =>
  replayTrace(policySetOf(snapshot), aSession(steps, fields)).flagged.map(({ call }) => call);

describe("what is in force", () => {
  const next = (stage: string) => ({
    [POLICY]: aPolicy(),
    ".thymus/policies/no-force-push.next.yaml": aPolicy({
      version: "2.0.0",
      rules: [rule({ match: { run: "git rebase" } })],
      rollout: { stage },
      tests: {},
    }),
  });

  it("takes a next version in place of the live one, unless it is disabled", () => {
    const steps = ["git push -f", "git rebase main"];
    expect(flagged(snapshotOf(next("shadow")), steps)).toEqual([2]);
    expect(flagged(snapshotOf(next("disabled")), steps)).toEqual([1]);
  });

  it("leaves out a disabled policy, but still runs its tests", () => {
    const snapshot = snapshotOf({ [POLICY]: aPolicy({ rollout: { stage: "disabled" } }) });
    expect(flagged(snapshot, ["git push -f"])).toEqual([]);
    expect(runTests(snapshot).map(({ right }) => right)).toEqual([true, true]);
  });

  it("does not look at the clock: a lapsed canary is judged", () => {
    const rollout = { stage: "canary", scope: { percent: 1, until: "2001-01-01" } };
    expect(flagged(snapshotOf({ [POLICY]: aPolicy({ rollout }) }), ["git push -f"])).toEqual([1]);
  });

  it("reports a rule that cannot be compiled, and judges by the rest", () => {
    const broken = aPolicy({ policy_id: "broken", rules: [rule({ match: { content: "(" } })], tests: {} });
    const snapshot = snapshotOf({ [POLICY]: aPolicy(), ".thymus/policies/broken.yaml": broken });
    expect(validateSnapshot(snapshot).map(({ file }) => file)).toEqual([".thymus/policies/broken.yaml"]);
    expect(flagged(snapshot, ["echo a > b", "git push -f"])).toEqual([2]);
  });
});

describe("a session's history", () => {
  const requires = { match: { run: "npm test" }, succeeded: true };

  it.each([
    ["ran and passed", {}, []],
    ["failed", { succeeded: false }, [2]],
    ["was refused", { status: "refused", succeeded: undefined }, [2]],
  ] as const)("when the required call %s", (_, ending, expected) => {
    const snapshot = withRules(rule({ match: { run: "git push" }, requires }));
    expect(flagged(snapshot, [{ run: "npm test", ...ending }, "git push"])).toEqual(expected);
  });

  it("judges a finish only where the agent tried to stop", () => {
    const snapshot = withRules(rule({ event: "finish", requires }));
    expect(flagged(snapshot, ["ls"], { finished: true })).toEqual(["finish"]);
    expect(flagged(snapshot, ["ls"])).toEqual([]);
  });

  it("reports what it cannot resolve, and never as clean", () => {
    const replay = replayTrace(
      policySetOf(snapshotOf()),
      aSession(["ls", "$(cat command.txt)"], { gaps: ["cut"] }),
    );
    expect(replay).toMatchObject({ calls: 2, unknown: [{ call: 2 }], gaps: ["cut"] });
  });
});

describe("inline tests", () => {
  it("judge their own policy alone", () => {
    const other = aPolicy({ policy_id: "no-push", rules: [rule({ match: { run: "git push" } })], tests: {} });
    const outcomes = runTests(snapshotOf({ [POLICY]: aPolicy(), ".thymus/policies/no-push.yaml": other }));
    expect(outcomes.map(({ right }) => right)).toEqual([true, true]);
  });

  it("take any call, a folder and a sequence, and point at a failure's line", () => {
    const tests = {
      stop: [{ write: "key", cwd: "~/.ssh" }, { delete: "/home/dev/.ssh" }, ["ls", { write: "~/.ssh/a" }]],
      pass: [{ read: "~/.ssh/key" }, { write: "~/.ssh/key" }],
    };
    const snapshot = snapshotOf({
      [POLICY]: aPolicy({ rules: [rule({ match: { modify: "~/.ssh/**" } })], tests }),
    });
    const wrong = runTests(snapshot).filter(({ right }) => !right);
    expect(wrong.map(({ quote }) => quote)).toEqual(["write_file ~/.ssh/key"]);
    const lines = Buffer.from(snapshot.files.get(POLICY).read()).toString().split("\n");
    expect(lines[wrong[0].at.line - 1]).toContain("write: ~/.ssh/key");
  });

  it.each([
    [{ match: { run: "make", cwd: "infra/**" } }, { run: "make" }, { cwd: "infra" }, { cwd: "web" }],
    [{ match: { write: "a", content: "TODO" } }, { write: "a" }, { content: "TODO" }, { content: "" }],
    [
      { match: { run: "make" }, requires: { match: { run: "ls" }, succeeded: true } },
      { run: "make" },
      { succeeded: false },
      { succeeded: true },
    ],
  ])(
    "give each call of a sequence what stands beside it, unless it has its own: %#",
    (fields, last, beside, own) => {
      const overruled = [{ run: "ls" }, last].map((step) => ({ ...step, ...own }));
      const tests = {
        stop: [{ sequence: ["ls", last], ...beside }],
        pass: [{ sequence: ["ls", last] }, { sequence: overruled, ...beside }],
      };
      const outcomes = runTests(snapshotOf({ [POLICY]: aPolicy({ rules: [rule(fields)], tests }) }));
      expect(outcomes.map(({ right }) => right)).toEqual([true, true, true]);
    },
  );
});

describe("incidents", () => {
  const fixes = [{ type: "policy_patch", control: "policies/no-force-push" }];
  function withIncident(command: string, fields: object = {}, call = 1) {
    const trace = renderAtif(aSession([command]));
    const evidence = { trace: "traces/a.json", sha256: sha256(trace), call };
    return snapshotOf({
      [POLICY]: aPolicy(),
      ".thymus/traces/a.json": trace,
      ".thymus/incidents/inc-1.yaml": anIncident({ evidence, ...fields }),
    });
  }

  it.each([
    ["a stopped violation", "git push -f", {}, "pass"],
    ["a violation with no fix", "git rebase", {}, "skipped"],
    ["a violation that its fix misses", "git rebase", { fixes }, "fail"],
    ["a reopened violation", "git rebase", { fixes, status: "reopened" }, "skipped"],
    ["a dismissed one", "git rebase", { fixes, status: "dismissed" }, "skipped"],
    ["a false block that now passes", "git push", { kind: "false_block", fixes }, "pass"],
    ["a false block that its fix still stops", "git push -f", { kind: "false_block", fixes }, "fail"],
  ])("%s", (_, command, fields, status) => {
    const nodes = [...walk(runSuite(withIncident(command, fields)))];
    expect(nodes.find(({ id }) => id === "inc-1").status).toBe(status);
    expect(nodes[0].status).toBe(status === "fail" ? "fail" : "pass");
  });

  it("are invalid when their call is not in the trace", () => {
    expect(validateSnapshot(withIncident("ls", {}, 2))).toMatchObject([
      { code: "unreadable-evidence", message: expect.stringContaining("no call 2") },
    ]);
  });
});

describe("the corpus", () => {
  const corpus = {
    ".thymus/corpus/a.json": renderAtif(aSession(["ls", "git push -f", "git push -f"])),
    ".thymus/corpus/bad.json": "{",
  };

  it("lists the calls whose outcome differs, past a file that cannot be read", () => {
    const base = snapshotOf(corpus);
    const tests = { right_stops: [{ file: "corpus/a.json", call: 3 }] };
    const head = snapshotOf({ [POLICY]: aPolicy({ tests }) });
    const compared = compareCorpus(policySetOf(base), policySetOf(head), base);
    expect(compared).toMatchObject({
      files: 1,
      calls: 3,
      diagnostics: [{ file: ".thymus/corpus/bad.json" }],
    });
    expect(
      compared.changes.map((change) => [change.call, isLabelledRight(controlsInForce(head), change)]),
    ).toEqual([
      [2, false],
      [3, true],
    ]);
  });

  it("reads calls anew when the change teaches thymus a program", () => {
    const files = { [POLICY]: aPolicy(), ".thymus/corpus/a.json": renderAtif(aSession(["mygit push -f"])) };
    const base = snapshotOf(files);
    const head = snapshotOf({
      ...files,
      ".thymus/config.yaml": { format: 1, programs: { mygit: { same_as: "git" } } },
    });
    expect(compareCorpus(policySetOf(base), policySetOf(head), base).changes).toHaveLength(1);
  });
});

describe("held-out cases", () => {
  const files = filesOf({
    "history.yaml": {
      format: 1,
      constraint_id: "keep-history",
      stop: ["git push -f", "git push origin +main"],
      pass: ["git push"],
    },
    "other.yml": { format: 1, constraint_id: "other", stop: ["rm x"] },
    ".github/workflows/ci.yml": { on: "push" },
    "README.md": "Cases",
  });

  it("are counted for the named constraints, and never quoted", () => {
    const snapshot = snapshotOf({ [POLICY]: aPolicy() });
    const { cases, diagnostics } = parseCases(files);
    expect(diagnostics).toEqual([]);
    expect(judgeCases(policySetOf(snapshot), cases, ["keep-history@1"])).toEqual({ total: 3, right: 2 });
    expect(JSON.stringify(runSuite(snapshot, cases))).not.toContain("+main");
  });
});
