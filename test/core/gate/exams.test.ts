import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { runSuite } from "../../../app/core/replay/suite.ts";
import { renderMarkdown } from "../../../app/report/markdown.ts";
import { renderTerminal } from "../../../app/report/terminal.ts";
import {
  aCanary,
  aRule,
  aSession,
  CANARY,
  checkOf,
  gate,
  POLICY,
  refusals,
  warnings,
} from "../../support/gate.ts";
import { realRules, testOfForm } from "../../support/real-rules.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";
import { hasSharedData } from "../../support/shared-data.ts";

const EXAM = ".thymus/exams/keep-history.yaml";
const anExam = (fields = {}) => ({
  format: 1,
  constraint_id: "keep-history",
  stop: ["git push --force"],
  pass: ["git push"],
  ...fields,
});
const HARDER = anExam({ stop: ["git push --force", "git push --mirror"] });
const examOf = (result) => checkOf(result, "transfer").children.find(({ id }) => id === "exam");
const shown = (result) => renderTerminal(result, { color: false });

describe("an exam's grade", () => {
  test.each([
    ["is already in the base, and so independent.", { [EXAM]: anExam() }, {}],
    ["independent, but for 1 new case.", { [EXAM]: anExam({ pass: [] }) }, { [EXAM]: anExam() }],
    ["came with this change: check", {}, { [EXAM]: anExam() }],
    ["came with this change, which drops 1 case", { [EXAM]: HARDER }, { [EXAM]: anExam() }],
    ["There is no exam for keep-history.", {}, {}],
  ])("%s", (words, base, edits) => {
    const result = gate(base, { [POLICY]: aCanary(), ...edits });
    expect(refusals(result)).toEqual([]);
    expect(shown(result)).toContain(words);
    expect(shown(result).includes("independent")).toBe(words.includes("independent"));
  });
});

describe("the gate", () => {
  test("refuses a rule that fails its exam, and prints each case on one line", () => {
    const write = { write: "a.md", content: "<b>`x`", facts: { branch: "main" } };
    const result = gate({}, { [POLICY]: aCanary(), [EXAM]: { ...HARDER, pass: [write] } });
    expect(refusals(result)).toEqual(["transfer/exam"]);
    expect(shown(result)).toContain(
      [
        "    ✓ Must stop: git push --force",
        "    ✗ Must stop, but passes: git push --mirror",
        '    ✓ Must pass: write_file a.md (text: "<b>`x`", branch: "main")',
      ].join("\n"),
    );
    expect(renderMarkdown(result)).toContain("Must stop, but passes: `git push --mirror`");
  });

  test("lets no other constraint's policy answer", () => {
    const other = {
      ".thymus/constraints/other.yaml": { constraint_id: "other", version: 1, statement: "No mirrors." },
      ".thymus/policies/other.yaml": aPolicy({
        policy_id: "other",
        constraint_id: "other@1",
        rules: [aRule("mirror", { run: "git push", flags: "--mirror" })],
        tests: { stop: ["git push --mirror"] },
      }),
    };
    expect(refusals(gate(other, { [POLICY]: aCanary(), [EXAM]: HARDER }))).toEqual(["transfer/exam"]);
  });

  test("holds a rewritten policy to the exam of the constraint that it named before", () => {
    const rules = [aRule("forced", { run: "git push", flags: "-f" })];
    const result = gate(
      { [POLICY]: aCanary(), [EXAM]: anExam() },
      {
        ".thymus/constraints/other.yaml": { constraint_id: "other", version: 1, statement: "Less." },
        [POLICY]: aCanary({ version: "2.0.0", constraint_id: "other@1", rules }),
      },
    );
    expect(refusals(result)).toContain("transfer/exam");
  });

  test("takes an exam ahead of its rule, and one that shows a gap in the merged rule", () => {
    const early = gate({}, { [EXAM]: anExam() });
    expect([refusals(early), early.loosens]).toEqual([[], []]);
    expect(shown(early)).toContain("Must stop: git push --force");
    const gap = gate({ [POLICY]: aPolicy() }, { [EXAM]: HARDER });
    expect(refusals(gap)).toEqual([]);
    expect(warnings(gap)).toContain("transfer/exam");
  });

  test("refuses taking away a rule that a case needs", () => {
    const rules = [...aPolicy().rules, aRule("mirror", { run: "git push", flags: "--mirror" })];
    const result = gate(
      { [POLICY]: aPolicy({ rules }), [EXAM]: HARDER },
      { [POLICY]: aPolicy({ version: "2.0.0" }) },
    );
    expect(refusals(result)).toContain("transfer/exam");
  });

  test.each([
    ['"git push --mirror" need no longer stop', anExam()],
    ['"git push --mirror" must now pass', anExam({ pass: ["git push", "git push --mirror"] })],
    ["it is removed", null],
  ])("counts it as loosening that %s", (words, exam) => {
    expect(gate({ [EXAM]: HARDER }, { [EXAM]: exam }).loosens).toEqual([
      `The exam for keep-history: ${words}.`,
    ]);
  });

  test.each([
    ["has no cases", { [EXAM]: anExam({ stop: [], pass: [] }) }],
    ['no constraint "gone"', { ".thymus/exams/gone.yaml": anExam({ constraint_id: "gone" }) }],
  ])("refuses an exam that %s", (words, edits) => {
    const result = gate({}, edits);
    expect(result.status).toBe("fail");
    expect(shown(result)).toContain(words);
  });
});

describe("a twin of a case to stop", () => {
  const exam = anExam({ stop: ["git stash drop"], pass: ["git stash list"] });
  const banning = (run, fields = {}) => ({
    rules: [aRule("stash", { run })],
    tests: { stop: ["git stash drop"], pass: ["git stash list"] },
    ...fields,
  });
  const narrow = aCanary(banning("git stash drop"));

  test("refuses a new rule that lets it through, and names it", () => {
    const result = gate({}, { [POLICY]: narrow, [EXAM]: exam });
    expect(refusals(result)).toEqual(["transfer/exam"]);
    expect(shown(result)).toContain("(a twin of a case above), but passes: git stash clear");
    expect(result.reason).toContain('The rules let through "git stash clear"');
    expect(renderMarkdown(result)).toContain("If the team allows it, add it under pass");
  });

  test("is settled by the rule, or by a case to pass, and not by the author's own test", () => {
    const wide = aCanary(banning("git stash {drop,clear}"));
    expect(refusals(gate({}, { [POLICY]: wide, [EXAM]: exam }))).toEqual([]);
    const allowing = { ...exam, pass: ["git stash clear"] };
    expect(refusals(gate({}, { [POLICY]: narrow, [EXAM]: allowing }))).toEqual([]);
    const tests = { stop: ["git stash drop"], pass: ["git stash clear"] };
    expect(refusals(gate({}, { [POLICY]: { ...narrow, tests }, [EXAM]: exam }))).toEqual(["transfer/exam"]);
  });

  test("does not hold up an exam for a merged rule", () => {
    expect(refusals(gate({ [POLICY]: aPolicy(banning("git stash drop")) }, { [EXAM]: exam }))).toEqual([]);
  });
});

describe("stops in the corpus", () => {
  const base = { ".thymus/corpus/a.json": aSession(...Array(3).fill("git push -f origin main")) };

  test("are not excused by a drafter's own test", () => {
    expect(refusals(gate(base, { [POLICY]: aCanary() }))).toEqual([]);
    for (const kind of ["agent", "thymus"])
      expect(refusals(gate(base, { [POLICY]: aCanary({ proposed_by: { kind } }) }))).toEqual([
        "preserves/corpus",
      ]);
  });

  test("that the author calls right are listed apart", () => {
    expect(shown(gate(base, { [POLICY]: aCanary() }))).toMatch(
      /Stops that the author calls right\n.*Call 1 of/,
    );
  });
});

test("the suite runs an exam once it has a rule", () => {
  const status = (files) => runSuite(snapshotOf(files)).children.find(({ id }) => id === "exams").status;
  expect(status({ [EXAM]: HARDER })).toBe("skipped");
  expect(status({ [EXAM]: HARDER, [POLICY]: aPolicy() })).toBe("fail");
  expect(status({ [EXAM]: anExam(), [POLICY]: aPolicy() })).toBe("pass");
});

describe.skipIf(!hasSharedData)("drafts of real rules", () => {
  function gateEach(drafts) {
    const [cases, exams] = [realRules("cases"), realRules("exams")];
    return drafts.map(({ id, policy }) => {
      const { stop, pass } = exams.find((each) => each.id === id);
      const statement = cases.find((each) => each.id === id).sentence;
      const exam = { format: 1, constraint_id: id, stop: stop.map(testOfForm), pass: pass.map(testOfForm) };
      const result = gate(
        {},
        {
          [`.thymus/constraints/${id}.yaml`]: { constraint_id: id, version: 1, statement },
          [`.thymus/exams/${id}.yaml`]: exam,
          [`.thymus/policies/${id}.yaml`]: { ...parse(policy), rollout: CANARY },
        },
      );
      return { id, result };
    });
  }

  test("the wrong ones are refused", () => {
    const judged = gateEach(realRules("wrong-drafts"));
    expect(judged.length).toBeGreaterThan(40);
    expect(judged.filter(({ result }) => examOf(result)?.status !== "fail").map(({ id }) => id)).toEqual([]);
  });

  test("the right ones pass, but for one whose exam disagrees", () => {
    const judged = gateEach(realRules("model-drafts").filter(({ right }) => right));
    expect(judged.length).toBeGreaterThan(40);
    const refused = judged.filter(({ result }) => result.status !== "pass");
    expect(refused.map(({ id, result }) => [id, ...refusals(result)])).toEqual([
      ["check-in-full", "transfer/exam"],
    ]);
  });
});
