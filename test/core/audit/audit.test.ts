import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluateAudit } from "../../../app/core/audit/evaluate.ts";
import { flipsOfTrace } from "../../../app/core/audit/flips.ts";
import { stepsOf } from "../../../app/core/audit/steps.ts";
import { parseSnapshot } from "../../../app/core/records/parse-snapshot.ts";
import { compareTrace } from "../../../app/core/replay/corpus.ts";
import { policySetOf } from "../../../app/core/replay/in-force.ts";
import { readAtif } from "../../../app/core/traces/formats/atif-read.ts";
import { renderAudit } from "../../../app/report/audit.ts";
import { aRow } from "../../support/evidence.ts";
import {
  aConfig,
  aRule,
  aSession,
  captured,
  checkOf,
  CONFIG,
  INCIDENT,
  NOW,
  POLICY,
} from "../../support/gate.ts";
import { historyOf, shaOf } from "../../support/history.ts";
import { anIncident, aPolicy } from "../../support/records.ts";

const CORPUS = ".thymus/corpus/day.json";
const matching = (match, fields = {}) => ({
  [POLICY]: aPolicy({ rules: [aRule("forced", match)], ...fields }),
});
const NARROW = matching({ run: "git push", flags: ["-f"] });
const BROAD = matching({ run: "git push" });
const ADOPT = ["2026-05-01", "Adopt", { [POLICY]: aPolicy() }];

function audit(merges, input = {}) {
  const { revisions, snapshot } = historyOf(...merges);
  return evaluateAudit({
    today: snapshot,
    revisions,
    evidence: { rows: [] },
    approvals: [],
    now: NOW,
    ...input,
  });
}

const blamed = (result, id) => checkOf(result, id).children.map((finding) => [finding.id, finding.commit]);

describe("incidents", () => {
  const incident = (fields) => ["2026-07-20", "Record", captured("git push --force", fields)];

  it("names the merge that let a fixed incident through, though the incident came later", () => {
    const unrelated = {
      ".thymus/policies/other.yaml": aPolicy({ policy_id: "other", rules: [aRule("rm", { run: "rm" })] }),
    };
    const result = audit([
      ADOPT,
      ["2026-06-01", "Narrow", NARROW],
      ["2026-06-09", "Other", unrelated],
      incident({ status: "resolved" }),
    ]);
    expect(result.status).toBe("fail");
    expect(blamed(result, "incidents")).toEqual([["standing", shaOf("Narrow")]]);
    expect(renderAudit(result, { color: false })).toContain(
      '(2026-06-01, "Narrow"), policies/no-force-push ceased to stop the call of inc-1',
    );
  });

  it("tells of a regression that was fixed, and passes", () => {
    const result = audit([
      ADOPT,
      ["2026-06-01", "Narrow", NARROW],
      ["2026-06-02", "Fix", ADOPT[2]],
      incident({ status: "resolved" }),
    ]);
    expect(result).toMatchObject({ status: "pass" });
    expect(result.warning).toBeUndefined();
    expect(checkOf(result, "incidents").children[0].reason).toContain(`${shaOf("Fix").slice(0, 8)} fixed it`);
  });

  it("blames nothing when another policy takes over", () => {
    const move = { [POLICY]: null, ".thymus/policies/other.yaml": aPolicy({ policy_id: "other" }) };
    expect(
      blamed(audit([ADOPT, ["2026-06-01", "Move", move], incident({ status: "resolved" })]), "incidents"),
    ).toEqual([]);
  });

  it("tells of a rollback as one, and not as a regression", () => {
    const disabled = { [POLICY]: aPolicy({ rollout: { stage: "disabled" } }) };
    const result = audit([ADOPT, ["2026-06-01", "Disable", disabled], incident({ status: "reopened" })]);
    expect([result.status, result.warning]).toEqual(["pass", undefined]);
    expect(blamed(result, "incidents")).toEqual([["rolled_back", shaOf("Disable")]]);
    expect(checkOf(result, "incidents").children[0].reason).toMatch(/^At the rollback/);
    const claimed = audit([ADOPT, ["2026-06-01", "Disable", disabled], incident({ status: "resolved" })]);
    expect(claimed.status).toBe("fail");
  });

  it("only warns of an incident that is known to be open", () => {
    const result = audit([ADOPT, ["2026-06-01", "Narrow", NARROW], incident({ status: "reopened" })]);
    expect(result).toMatchObject({ status: "pass", warning: true });
    expect(blamed(result, "incidents")).toEqual([["tolerated", shaOf("Narrow")]]);
  });

  it("finds where a false block came from", () => {
    const falseBlock = captured("git push origin main", { kind: "false_block" });
    const result = audit([ADOPT, ["2026-06-01", "Widen", BROAD], ["2026-06-02", "Record", falseBlock]]);
    expect(blamed(result, "incidents")).toEqual([["tolerated", shaOf("Widen")]]);
  });

  it("blames a change of vocabulary, which touches no policy", () => {
    const policy = matching({ tool: "Bash", run: "git push" });
    const steps = stepsOf(
      historyOf(
        ["2026-05-01", "Adopt", policy],
        ["2026-06-01", "Alias", { [CONFIG]: aConfig({ tools: { shell: ["sh"] } }) }],
      ).revisions,
    );
    expect(steps.at(-1)).toMatchObject({ merge: { subject: "Alias" }, refs: ["policies/no-force-push"] });
  });

  it("reads a config under any of its names", () => {
    const renamed = { [CONFIG]: null, ".thymus/Config.yaml": aConfig({ tools: { shell: ["sh"] } }) };
    const steps = stepsOf(historyOf(ADOPT, ["2026-06-01", "Alias", renamed]).revisions);
    expect(steps.at(-1).merge.subject).toBe("Alias");
  });

  it("does not pass evidence that it cannot read", () => {
    const result = audit([
      ADOPT,
      incident({}),
      ["2026-07-21", "Lose", { ".thymus/traces/inc-1.json": null }],
    ]);
    expect(result.status).toBe("inconclusive");
  });
});

describe("the corpus", () => {
  const corpus = (...commands) => ["2026-07-01", "Corpus", { [CORPUS]: aSession(...commands) }];

  it.each([
    [["git push", "ls"], "tolerated"],
    [["git push", "git push origin"], "standing"],
  ])("weighs new stops in %j against the budget", (commands, standing) => {
    const result = audit([ADOPT, ["2026-06-01", "Widen", BROAD], corpus(...commands)]);
    expect(blamed(result, "corpus")).toEqual([[standing, shaOf("Widen")]]);
  });

  it("spares a stop labelled right, and fails its loss", () => {
    const labelled = {
      [POLICY]: aPolicy({ tests: { right_stops: [{ file: "corpus/day.json", call: 1 }] } }),
    };
    const merges = [["2026-05-01", "Adopt", labelled], corpus("git push -f")];
    expect(blamed(audit(merges), "corpus")).toEqual([]);
    expect(blamed(audit([...merges, ["2026-07-02", "Remove", { [POLICY]: null }]]), "corpus")).toEqual([
      ["standing", shaOf("Remove")],
    ]);
  });

  it("finds the flips that replaying every revision whole would", () => {
    const [trace] = readAtif(
      "t",
      Buffer.from(aSession("git push -f", "git push", "rm x", "git reset", "ls")),
    ).traces;
    const edit = fc.record({
      id: fc.constantFrom("a", "b"),
      next: fc.boolean(),
      run: fc.constantFrom(null, "git", "git push", "rm"),
      stage: fc.constantFrom("enforced", "shadow", "disabled"),
    });
    const fileOf = ({ id, next, run, stage }) => ({
      [`.thymus/policies/${id}${next ? ".next" : ""}.yaml`]:
        run && aPolicy({ policy_id: id, rules: [aRule("r", { run })], rollout: { stage } }),
    });
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 7 }), (edits) => {
        const { revisions } = historyOf(
          ...edits.map((each, index) => ["2026-06-01", `Merge ${index}`, fileOf(each)]),
        );
        const setOf = (files) => policySetOf(parseSnapshot(files));
        const whole = revisions.flatMap(({ subject, before, files }) =>
          compareTrace(setOf(before), setOf(files), trace).changes.map(
            ({ call, after }) => `${subject} ${call} ${after.decision === "deny"}`,
          ),
        );
        const flips = flipsOfTrace(stepsOf(revisions), trace).map(
          ({ merge, position, stopped }) => `${merge.subject} ${position} ${stopped}`,
        );
        expect(flips.sort()).toEqual(whole.sort());
      }),
      { numRuns: 40 },
    );
  });
});

describe("drift", () => {
  const warns = (result, id) => checkOf(result, id).warning === true;

  it("says what it could not check", () => {
    const result = audit([["2026-07-30", "Adopt", {}]], { approvals: "There is no GitHub token." });
    const skipped = result.children.filter(({ status }) => status === "skipped").map(({ id }) => id);
    expect(skipped).toEqual(["incidents", "corpus", "held-out", "tokens", "growth", "approvals"]);
  });

  it("warns when tests pass while held-out cases worsen, and quotes none", () => {
    const heldOut = [
      { constraintId: "keep-history", kind: "held_out", expected: "stop", test: "git push --force upstream" },
    ];
    const result = audit([ADOPT, ["2026-06-01", "Narrow", NARROW]], { heldOut });
    expect(checkOf(result, "held-out").children).toMatchObject([
      { commit: shaOf("Narrow"), warning: true, reason: expect.stringContaining("passed their own tests") },
    ]);
    expect(JSON.stringify(result)).not.toContain("upstream");
  });

  const control = historyOf(ADOPT).snapshot.controls.get("policies/no-force-push");
  const periods = (earlier, recent) => ({
    evidence: {
      rows: [
        aRow(control, { day: "2026-06-20", ...earlier }),
        aRow(control, { day: "2026-07-20", ...recent }),
      ],
    },
  });

  it("warns of rising recurrence, unless the work rose with it", () => {
    const recurrences = ["2026-07-10", "2026-07-15", "2026-07-30"].map((date) => ({
      date,
      reason: "missed_spelling",
    }));
    const merges = [ADOPT, ["2026-07-30", "Again", { [INCIDENT]: anIncident({ recurrences }) }]];
    expect(checkOf(audit(merges), "recurrence").reason).toContain("rising although every test passes");
    expect(warns(audit(merges, periods({ calls: 100 }, { calls: 5_000 })), "recurrence")).toBe(false);
  });

  it.each([
    ["tokens and success fall", 500, 20, true],
    ["only tokens fall", 500, 45, false],
    ["only success falls", 1_000, 20, false],
  ])("when %s", (_, tokens, successes, expected) => {
    const tasks = (each, good) => ({
      outcomes: [
        { tasks: good, success: true, tokens: each * good },
        { tasks: 50 - good, success: false, tokens: each * (50 - good) },
      ],
    });
    expect(warns(audit([ADOPT], periods(tasks(1_000, 45), tasks(tokens, successes))), "tokens")).toBe(
      expected,
    );
  });

  it.each([
    [["2026-06-10", "2026-07-10"], true],
    [["2026-06-10", "2026-06-11", "2026-07-10"], false],
    [[], false],
  ])("weighs growing prompt text against incidents merged on %j", (days, expected) => {
    const incidents = days.map((day, n) => [
      day,
      `Incident ${n}`,
      { [`.thymus/incidents/inc-${n}.yaml`]: anIncident({ incident_id: `inc-${n}` }) },
    ]);
    const result = audit([
      ADOPT,
      ...incidents,
      ["2026-07-20", "Say more", { [POLICY]: aPolicy({ context: "Be careful." }) }],
    ]);
    expect(checkOf(result, "growth").status).toBe("pass");
    expect(warns(result, "growth")).toBe(expected);
  });
});
