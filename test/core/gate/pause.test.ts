import { describe, expect, test } from "vitest";
import { NO_HISTORY } from "../../../app/core/changes/history.ts";
import { parseCommand } from "../../../app/core/requests/request.ts";
import { planPause } from "../../../app/core/rollout/pause.ts";
import { planCodeownersLines } from "../../../app/flows/setup/codeowners-lines.ts";
import {
  aConfig,
  aRule,
  checkOf,
  CONFIG,
  gate,
  NOW,
  POLICY,
  refusals,
  warnings,
} from "../../support/gate.ts";
import { anIncident, aPolicy, snapshotOf } from "../../support/records.ts";

const HOUR = 3_600_000;
const PEOPLE = ["author", "responder", "maintainer", "security-owner"];
const roles = { maintainers: ["maintainer"], security: ["security-owner"], on_call: ["responder"], bots: [] };
const rules = [...aPolicy().rules, aRule("mirror", { run: "git push", flags: ["--mirror"] })];
const BASE = { [CONFIG]: aConfig({ roles }), [POLICY]: aPolicy({ rules }) };
const BOTH = ["maintainer", "security-owner"];

/** `from` and `until` are in hours from now. */
function aPause({ id = "pause.a", from = 0, until = from + 4, ...fields } = {}) {
  const at = (hours) => new Date(NOW + hours * HOUR).toISOString();
  return {
    exception_id: id,
    control: "policies/no-force-push",
    rules: ["forced"],
    owner: "responder",
    reason: "It stops every push.",
    pause: { from: at(from), until: at(until) },
    ...fields,
  };
}
const filed = (record) => ({ [`.thymus/exceptions/${record.exception_id}.yaml`]: record });
const account = (login) => ({ id: PEOPLE.indexOf(login), login, bot: false });

function judge({ base = {}, edits = filed(aPause()), past = [], author = "author", comments = [] }, reviews) {
  return gate({ ...BASE, ...base }, edits, {
    history: { ...NO_HISTORY, pauses: past },
    pullRequest: (digest) => ({
      number: 1,
      author: account(author),
      onBehalfOf: [],
      contributors: [],
      reviews: reviews.map((login) => ({ account: account(login), state: "approved", digest })),
      approvalComments: comments.map((login) => ({ account: account(login), digest })),
      teams: {},
      canWrite: Object.fromEntries(PEOPLE.map((login) => [login, true])),
    }),
  });
}
const passes = (change, ...reviews) => judge(change, reviews).status === "pass";

describe("who approves a pause", () => {
  test("one person on call, also of their own, or else a maintainer and a security owner", () => {
    expect(passes({}, "responder")).toBe(true);
    expect(passes({ author: "responder", comments: ["responder"] })).toBe(true);
    expect(passes({}, ...BOTH)).toBe(true);
    expect(passes({ author: "responder" })).toBe(false);
    expect(passes({ comments: ["author"] })).toBe(false);
    expect(passes({ comments: BOTH })).toBe(false);
    expect(passes({}, "maintainer")).toBe(false);
  });

  const locked = { [POLICY]: aPolicy({ rules: [{ ...rules[0], locked: true }, rules[1]] }) };
  const lasting = { ...aPause({ id: "import" }), pause: undefined, project: "a/b", expires_at: "2026-08-09" };
  test.each([
    ["nobody is on call", { base: { [CONFIG]: aConfig() } }, "names nobody in roles.on_call"],
    ["the rule is locked", { base: locked }, "is locked"],
    [
      "a rule of the policy is locked",
      { base: locked, edits: filed(aPause({ rules: undefined })) },
      "is locked",
    ],
    [
      "it is of self-protection",
      {
        base: { ".thymus/policies/self-protection.yaml": aPolicy({ policy_id: "self-protection" }) },
        edits: filed(aPause({ control: "policies/self-protection" })),
      },
      "guards thymus itself",
    ],
    [
      "something else comes with it",
      { edits: { ...filed(aPause()), ".thymus/incidents/inc-1.yaml": anIncident() } },
      "does more than add a pause",
    ],
    [
      "the change puts its approver on call",
      { base: { [CONFIG]: aConfig() }, edits: { ...filed(aPause()), [CONFIG]: aConfig({ roles }) } },
      "names nobody",
    ],
    ["it is prolonged", { base: filed(aPause()), edits: filed(aPause({ until: 8 })) }, "Needs a maintainer"],
    ["it is a lasting exception", { edits: filed(lasting) }, "Needs a maintainer"],
    ["it follows a day's pause", { base: filed(aPause({ id: "pause.b", from: -24, until: 0 })) }, "24 hours"],
    ["it follows one that was removed", { past: [aPause({ from: -100, until: -79 })] }, "24 hours"],
    [
      "it follows one that was shortened",
      {
        base: filed(aPause({ id: "pause.b", from: -22, until: -21 })),
        past: [aPause({ id: "pause.b", from: -22, until: 0 })],
      },
      "24 hours",
    ],
    [
      "it follows one of the whole policy",
      { past: [aPause({ from: -24, until: 0, rules: undefined })] },
      "24 hours",
    ],
    [
      "it is of the whole policy, and follows one of a rule",
      { past: [aPause({ from: -24, until: 0 })], edits: filed(aPause({ rules: undefined })) },
      "24 hours",
    ],
  ])("not one person on call when %s", (_, change, reason) => {
    const alone = judge({ ...change, comments: ["responder"] }, ["responder"]);
    expect(checkOf(alone, "approvals")).toMatchObject({
      status: "inconclusive",
      reason: expect.stringContaining(reason),
    });
    expect(checkOf(judge(change, BOTH), "approvals").status).toBe("pass");
  });

  test.each([
    ["a second pause within the limit", { past: [aPause({ from: -20, until: 0 })] }],
    ["another rule's pause", { past: [aPause({ from: -24, until: 0, rules: ["mirror"] })] }],
    ["a pause of over a week ago", { past: [aPause({ from: -193, until: -169 })] }],
    ["a locked rule beside it", { base: locked, edits: filed(aPause({ rules: ["mirror"] })) }],
  ])("one person on call despite %s", (_, change) => expect(passes(change, "responder")).toBe(true));

  test("owning the pauses makes nobody a maintainer, who alone closes the review", () => {
    const owners = Object.fromEntries(planCodeownersLines(new Map(), roles));
    expect(warnings(judge({ base: owners }, []))).not.toContain("records/pause-owned");
    expect(passes({ base: { ...owners, ...locked } }, "responder", "security-owner")).toBe(false);
    const removal = {
      base: { ...owners, ...filed(aPause()) },
      edits: { ".thymus/exceptions/pause.a.yaml": null },
    };
    expect([passes(removal, "responder"), passes(removal, "maintainer")]).toEqual([false, true]);
  });

  test("says when GitHub would wait for another code owner", () => {
    const base = { CODEOWNERS: "/.thymus/ @maintainer\n" };
    expect(warnings(judge({ base }, []))).toContain("records/pause-owned");
  });
});

test.each([
  ["lasts over 24 hours", { until: 24.1 }],
  ["ends before it begins", { until: -1 }],
  ["is dated ahead", { from: 20 }],
  ["has ended", { from: -5 }],
  ["names no rule", { rules: ["forsed"] }],
  ["names no policy of this repository", { control: "policies/other" }],
  ["names a central policy", { control: "central/policies/no-force-push" }],
  ["also has a last day", { expires_at: "2027-01-01" }],
])("refuses a pause that %s, whoever approves", (_, fields) => {
  const result = judge({ edits: filed(aPause(fields)) }, ["responder", ...BOTH]);
  expect(refusals(result)).toEqual([expect.stringMatching(/^records\//)]);
});

test.each(["project", "expires_at"])("an exception that is no pause still needs its %s", (key) => {
  const record = { ...aPause({ id: "import" }), pause: undefined, project: "a/b", expires_at: "2026-08-09" };
  const { diagnostics } = snapshotOf({ ...BASE, ...filed({ ...record, [key]: undefined }) });
  expect(diagnostics).toMatchObject([{ message: `"${key}" is missing.` }]);
});

describe("asking for a pause", () => {
  const wish = { verb: "pause", target: "a/b", length: "2h", reason: "It stops us." };
  test.each([
    "/thymus pause a/b --for 2h --reason It stops us.",
    '/thymus pause `a/b` --reason "It stops us." --for=2h',
    "/thymus pause —for 2h a/b —reason “It stops us.”",
    "/thymus pause a/b --for 2h\r\n\r\nIt stops us.",
  ])("reads %j", (comment) => expect(parseCommand(comment)).toEqual(wish));

  test.each(["", "a/b", "--reason Why", "a b --reason Why", "a --until 5 --reason Why"])(
    "answers %j with an example",
    (rest) =>
      expect(parseCommand(`/thymus pause ${rest}`)).toMatchObject({
        verb: "help",
        mistake: expect.stringContaining("--reason"),
      }),
  );

  const plan = (target, files = {}) =>
    planPause(snapshotOf({ ...BASE, ...files }), {
      target,
      ms: HOUR,
      reason: "Why",
      owner: "responder",
      now: NOW,
    });
  test.each([
    ["no-force-push", "policies/no-force-push"],
    ["policies/no-force-push", "policies/no-force-push"],
    ["no-force-push/mirror", "rule mirror of policies/no-force-push"],
    ["policies/no-force-push/mirror", "rule mirror of policies/no-force-push"],
  ])("plans %s so that the gate passes it", (target, what) => {
    const { subject, edits } = plan(target);
    expect(subject).toBe(`Pause ${what}`);
    expect(passes({ edits: Object.fromEntries(edits) }, "responder")).toBe(true);
  });

  test("names a wrong rule, and says to upgrade where a machine could not read a pause", () => {
    expect(() => plan("no-force-push/mirrror")).toThrow('has no rule "mirrror"');
    expect(() => plan("no-force-push", { [CONFIG]: aConfig({ min_version: "0.1.0" }) })).toThrow(
      "still admits thymus 0.1.0, which cannot read a pause",
    );
  });
});

describe("while min_version admits 0.1", () => {
  const admitting = (fields = {}) => ({ [CONFIG]: aConfig({ min_version: "0.1.0", ...fields }) });

  test("the gate refuses a pause that was written by hand", () => {
    expect(refusals(judge({ base: admitting() }, BOTH))).toEqual(["records/upgrade-first"]);
  });

  test.each([{ roles }, { evidence: { name_overrides: true } }])(
    "a config with %j must raise it",
    (fields) => {
      expect(refusals(gate(admitting(), admitting(fields)))).toEqual(["records/upgrade-first"]);
      expect(refusals(gate(admitting(), admitting({ ...fields, min_version: "0.2.0" })))).toEqual([]);
    },
  );
});
