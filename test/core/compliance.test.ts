import { describe, expect, test } from "vitest";
import { chronicleOf } from "../../app/core/compliance/chronicle.ts";
import { evaluateCompliance } from "../../app/core/compliance/evaluate.ts";
import { parsePeriod } from "../../app/core/compliance/period.ts";
import { arrivalsOf, pushesByCommit } from "../../app/core/gate/passage.ts";
import { fileOf } from "../../app/core/records/files.ts";
import { renderComplianceCsv } from "../../app/report/compliance/csv.ts";
import { renderCompliancePage } from "../../app/report/compliance/page.ts";
import { renderCompliance } from "../../app/report/compliance/text.ts";
import { aPolicy, textsOf } from "../support/records.ts";

const NOW = Date.parse("2026-09-01T12:00:00Z");
const CONFIG = ".thymus/config.yaml";
const POLICY = ".thymus/policies/no-force-push.yaml";
const EXCEPTION = ".thymus/exceptions/import.yaml";
const on = (day: number) => Date.UTC(2026, 7, day, 9);

/** Each change is `[day of August, edits]`, and its pull request has the day's number. */
function reportOf(changes: [number, object][], dates = {}, overrides = []) {
  const period = parsePeriod(dates, NOW);
  const arrivals = changes.map(([day, edits], index) => ({
    ...{ sha: `commit-${day}`, time: on(day), subject: "", author: "", paths: [] },
    ...{ gate: "passed" as const, pull: day, approvers: [`approver-${day}`] },
    edits: new Map(
      Object.entries(textsOf({ ...(index === 0 && { [CONFIG]: { format: 1 } }), ...edits })).map(
        ([path, text]) => [path, text === null ? null : fileOf(text as string)],
      ),
    ),
  }));
  const chronicle = chronicleOf(arrivals, period.at);
  const own = {
    project: "org/centre",
    branch: "main",
    chronicle,
    arrivals,
    unreviewed: [],
    overrides,
    notices: [],
  };
  return evaluateCompliance({ own, period, projects: [], unread: [] });
}

describe("a period", () => {
  test("holds its days whole, as far as they have gone", () => {
    expect(parsePeriod({ since: "2026-08-10", at: "2026-08-10" }, NOW)).toEqual({
      since: Date.parse("2026-08-10T00:00:00Z"),
      at: Date.parse("2026-08-10T23:59:59.999Z"),
    });
    expect(parsePeriod({ at: "2026-09-01" }, NOW).at).toBe(NOW);
    expect(parsePeriod({ at: "2026-08-10T16:30+02:00" }, NOW).at).toBe(Date.parse("2026-08-10T14:30:00Z"));
  });

  test.each([
    [{ at: "2026-02-30" }, "is not a date"],
    [{ at: "08/10/2026" }, "is not a date"],
    [{ at: "2026-08-10T14:30" }, "is not a date"],
    [{ since: "2026-08-10T25:00Z" }, "is not a date"],
    [{ at: "" }, "is not a date"],
    [{ at: "2026-09-02" }, "has not come yet"],
    [{ since: "2026-08-11", at: "2026-08-10" }, "after the period's end"],
  ])("refuses %j", (given, message) => expect(() => parsePeriod(given, NOW)).toThrow(message));
});

describe("the controls in force", () => {
  test("follow the dates, and a change to tests alone vouches for nothing", () => {
    const expiring = { expires_at: "2026-08-20" };
    const history: [number, object][] = [
      [
        2,
        { [POLICY]: aPolicy({ rollout: { stage: "canary", scope: { percent: 20, until: "2026-08-05" } } }) },
      ],
      [10, { [POLICY]: aPolicy(expiring) }],
      [12, { [POLICY]: aPolicy({ ...expiring, tests: { stop: ["git push --force"] } }) }],
    ];
    const at = (day: string) =>
      reportOf(history, { at: `2026-08-${day}` }).controls.map(
        ({ stage, approvers }) => `${stage} ${approvers}`,
      );
    expect(["01", "02", "06", "20", "21"].map(at)).toEqual([
      [],
      ["canary approver-2"],
      ["shadow approver-2"],
      ["enforced approver-10"],
      [],
    ]);
  });

  test("keep the last good rules of a broken policy, as machines do, and say so", () => {
    const good = reportOf([[1, { [POLICY]: aPolicy() }]]).controls[0];
    const report = reportOf([
      [1, { [POLICY]: aPolicy() }],
      [2, { [POLICY]: "rules: [" }],
    ]);
    expect(report.controls).toMatchObject([{ hash: good.hash, stage: "enforced" }]);
    expect(report.unread).toMatchObject([{ reason: expect.stringContaining("last good rules stay") }]);
  });

  test("do not bring back a policy that was removed before a broken one was added", () => {
    const report = reportOf([
      [1, { [POLICY]: aPolicy() }],
      [2, { [POLICY]: null }],
      [3, { [POLICY]: "rules: [" }],
    ]);
    expect(report).toMatchObject({
      controls: [],
      unread: [{ reason: expect.stringContaining("not enforced") }],
    });
  });
});

test("an exception is listed for each wording that held in the period, with its true end", () => {
  const granted = {
    exception_id: "import",
    project: "org/api",
    control: "policies/no-force-push",
    owner: "me",
    reason: "Why",
  };
  const history: [number, object][] = [
    [1, { [POLICY]: aPolicy({ reach: "global" }) }],
    [2, { [EXCEPTION]: { ...granted, expires_at: "2026-08-04" } }],
    [10, { [EXCEPTION]: { ...granted, expires_at: "2026-08-30" } }],
    [15, { [EXCEPTION]: null }],
  ];
  const within = (dates) =>
    reportOf(history, dates).exceptions.map((each) => [each.pull_request, each.until]);
  expect(within({})).toEqual([
    [2, "2026-08-05T00:00:00.000Z"],
    [10, "2026-08-15T09:00:00.000Z"],
  ]);
  expect(within({ since: "2026-08-05", at: "2026-08-09" })).toEqual([]);
  expect(within({ since: "2026-08-12", at: "2026-08-13" })).toEqual([[10, "2026-08-31T00:00:00.000Z"]]);
});

test("a waiver is listed once, at the change that gave it", () => {
  const rollout = { stage: "enforced", waive_canary: "An attack is under way." };
  const history: [number, object][] = [
    [1, { [POLICY]: aPolicy({ rollout }) }],
    [5, { [POLICY]: aPolicy({ rollout, owner: "another" }) }],
  ];
  expect(reportOf(history).waivers).toMatchObject([{ pull_request: 1, reason: rollout.waive_canary }]);
  expect(reportOf(history, { since: "2026-08-02" }).waivers).toEqual([]);
});

describe("how a commit arrived", () => {
  const commit = (sha: string, time: number, adopts = false) => ({
    sha,
    time,
    adopts,
    subject: "",
    author: "",
    paths: [],
  });
  const pull = (fields = {}) => ({
    number: 7,
    base: "main",
    time: on(5),
    mergedBy: "admin",
    approving: ["a", "b"],
    check: undefined,
    ...fields,
  });
  const remembering = (pulls: object, pushes = {}) => ({
    pulls: new Map(Object.entries(pulls)),
    pushes: new Map(Object.entries(pushes)),
    rewrites: [],
    detours: [],
  });

  test.each([
    ["passed", ["a"], [pull({ check: { passes: true, title: "Passed: The checks hold. Approved by @a." } })]],
    [
      "passed",
      ["x", "y", "z_corp"],
      [pull({ check: { passes: true, title: "Self-approved by @x, @y and @z_corp." } })],
    ],
    [
      "passed",
      ["a", "b"],
      [pull({ check: { passes: true, title: "Passed: The checks hold. Approved by @a an…" } })],
    ],
    ["bypassed", ["a", "b"], [pull({ check: { passes: false, title: "Waiting for approval" } })]],
    ["bypassed", ["a", "b"], [pull()]],
    ["bypassed", [], [pull({ base: "staging", check: { passes: true, title: "Approved by @a." } })]],
    ["bypassed", [], []],
    [undefined, ["a", "b"], [pull({ check: "unknown" })]],
    [undefined, ["a", "b"], [pull({ time: NOW - 401 * 86_400_000 })]],
    [undefined, undefined, undefined],
  ])("is %s, approved by %j (%#)", (gate, approvers, pulls) => {
    const [arrival] = arrivalsOf([commit("c", on(1))], "main", remembering(pulls ? { c: pulls } : {}), NOW);
    expect([arrival.gate, arrival.approvers]).toEqual([gate, approvers]);
  });

  test("every commit of the adopting pull request came before the gate", () => {
    const commits = [commit("a", on(1), true), commit("b", on(1)), commit("c", on(6))];
    const arrivals = arrivalsOf(commits, "main", remembering({ a: [pull()], b: [pull()], c: [] }), NOW);
    expect(arrivals.map(({ gate }) => gate)).toEqual(["adoption", "adoption", "bypassed"]);
  });

  test("a false date moves no other commit, and yields to GitHub's", () => {
    const commits = [commit("a", on(2)), commit("early", 0), commit("late", on(999)), commit("d", on(4))];
    const times = (remembered?) => arrivalsOf(commits, "main", remembered, NOW).map(({ time }) => time);
    expect(times()).toEqual([on(2), on(2), on(2), on(4)]);
    expect(times(remembering({}, { early: { time: on(3) } }))).toEqual([on(2), on(3), on(3), on(4)]);
  });

  test("a push brings each commit since the tip before it", () => {
    const [first, rewind] = [
      { before: "a", after: "c", time: 1, by: "one" },
      { before: "gone", after: "c", time: 2, by: "two" },
    ];
    expect(Object.fromEntries(pushesByCommit(["d", "c", "b", "a"], [rewind, first]))).toEqual({
      b: first,
      c: first,
    });
  });
});

test("a person's text stays text in a sheet, a page and a terminal", () => {
  const reasons = ["=1+1", " @SUM(A1)", "-2\n+3", 'a;=1,"b"', "<script>\u001b[2J"];
  const overrides = reasons.map((reason) => ({
    ...{ event: "evt-1", time: on(2), person: "+me", how: "override", reason },
    rules: [{ ref: "policies/no-force-push", hash: "sha256:0", rule: "forced" }],
  }));
  const report = reportOf([[1, {}]], {}, overrides);
  const rows = renderComplianceCsv(report)
    .split("\r\n")
    .filter((row) => row.startsWith('"override"'));
  expect(rows.map((row) => /"'\+me","(.*)","evt-1"/.exec(row)?.[1])).toEqual([
    "'=1+1",
    "'@SUM(A1)",
    "'-2 +3",
    `a;'=1,""b""`,
    "<script>\\u001b[2J",
  ]);
  expect(renderCompliancePage(report)).toContain("&#60;script&#62;");
  expect(renderCompliance(report, { color: false })).toContain("<script>\\u001b[2J");
});
