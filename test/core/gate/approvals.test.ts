import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fillSeats } from "../../../app/core/gate/approvals/seating.ts";
import { onlyApprovalsBlock } from "../../../app/core/gate/gate-result.ts";
import { approvalComment, parseApprovalComment } from "../../../app/core/gate/pull-request.ts";
import { peopleThatMatter } from "../../../app/core/gate/people-wanted.ts";
import {
  aCanary,
  aConfig,
  aSession,
  captured,
  checkOf,
  CONFIG,
  gate,
  INCIDENT,
  NEXT,
  NOW,
  POLICY,
  skillFiles,
} from "../../support/gate.ts";
import { anIncident, aPolicy, snapshotOf } from "../../support/records.ts";

const PEOPLE = [
  "author",
  "maintainer",
  "second",
  "security-owner",
  "auditor",
  "both",
  "task-owner",
  "writer",
  "robot",
];
const roles = {
  maintainers: ["maintainer", "second", "both"],
  security: ["security-owner", "auditor", "both"],
  bots: ["robot"],
};
const account = (login, bot = false) => ({ id: PEOPLE.indexOf(login.toLowerCase()), login, bot });
const review = (login, digest, state = "approved") => ({ account: account(login), state, digest });

function facts(approvers, more = () => ({})) {
  return (digest) => ({
    number: 1,
    author: account("author"),
    onBehalfOf: [],
    contributors: [],
    reviews: approvers.map((login) => review(login, digest)),
    approvalComments: [],
    teams: {},
    canWrite: Object.fromEntries(PEOPLE.map((login) => [login, true])),
    ...more(digest),
  });
}

function judge({ base = {}, edits = { [POLICY]: aCanary() }, config = {} }, approvers, more) {
  return gate({ [CONFIG]: aConfig({ roles, ...config }), ...base }, edits, {
    pullRequest: facts(approvers, more),
  });
}
const approvals = (...args) => checkOf(judge(...args), "approvals");
const said = (check) => check.children.map(({ reason, hint }) => `${reason} ${hint ?? ""}`).join("\n");

const scoped = (scope) => ({
  rollout: { stage: "canary", scope: { percent: 20, until: "2026-08-10", ...scope } },
});
const taskOf = (owner) => ({ reach: "task", owner, expires_at: "2026-08-31", ...scoped({ users: [owner] }) });
const task = taskOf("task-owner");
const BEYOND_TASK = { enough: [["maintainer"]], short: [["task-owner"]] };
const ONE = { enough: [["maintainer"]], short: [[], ["writer"], ["security-owner"]] };
const TWO = {
  enough: [
    ["maintainer", "security-owner"],
    ["both", "maintainer"],
    ["both", "auditor"],
  ],
  short: [["both"], ["maintainer", "second"], ["security-owner", "auditor"]],
};
const LOOSENS = {
  enough: [["both"], ["maintainer", "security-owner"]],
  short: [["maintainer", "second"], ["security-owner"]],
};
const edited = (before, after) => ({
  base: { [POLICY]: aCanary(before) },
  edits: { [POLICY]: aCanary(after) },
});
const incidentEdited = (fields) => ({
  base: captured("git push -f"),
  edits: captured("git push -f", fields),
});
const OWNED = { CODEOWNERS: `* @maintainer\n/${POLICY} @writer\n`, [POLICY]: aPolicy() };
const BY_BOTH_OWNERS = { enough: [["maintainer", "writer"]], short: [["maintainer"], ["writer"]] };
const [rule] = aPolicy().rules;

describe.each([
  ["an incident and its trace", { edits: captured("git push -f") }, ONE],
  ["a corpus file", { edits: { ".thymus/corpus/a.json": aSession("ls") } }, ONE],
  [
    "a test added to a global control",
    edited(
      { reach: "global" },
      { reach: "global", tests: { ...aPolicy().tests, pass: ["git push origin main", "ls"] } },
    ),
    ONE,
  ],
  ["a project control", {}, ONE],
  ["a wider canary", edited({}, scoped({ percent: 50, until: "2026-08-20" })), ONE],
  ["a new skill", { edits: skillFiles() }, ONE],
  [
    "a task control",
    { edits: { [POLICY]: aCanary(task) } },
    { enough: [["task-owner"]], short: [["maintainer"], ["both"]] },
  ],
  [
    "a task control of the author's",
    { edits: { [POLICY]: aCanary(taskOf("author")) } },
    { enough: [["maintainer"]], short: [["author"]] },
  ],
  ["a task control that widens", edited(task, {}), BEYOND_TASK],
  ...Object.entries({
    "reaches everyone": scoped({ percent: 99, until: "2099-01-01" }),
    "reaches a second person": scoped({ users: ["task-owner", "writer"] }),
    "names its users by a glob": scoped({ users: ["task-*"] }),
    "is owned by a glob": taskOf("*"),
    "lasts 31 days": { expires_at: "2026-09-01" },
  }).map(([what, fields]) => [
    `a task control that ${what}`,
    { edits: { [POLICY]: aCanary({ ...task, ...fields }) } },
    BEYOND_TASK,
  ]),
  ["a task skill that reaches everyone", { edits: skillFiles({ ...task, ...scoped({}) }) }, BEYOND_TASK],
  ["a global control", { edits: { [POLICY]: aCanary({ reach: "global" }) } }, TWO],
  ["a global control that narrows", edited({ reach: "global" }, {}), TWO],
  [
    "config, judged by the base's roles",
    {
      edits: {
        [CONFIG]: aConfig({
          roles: { maintainers: ["both"], security: ["second"] },
          approvals: { solo: true },
        }),
      },
    },
    TWO,
  ],
  [".github/CODEOWNERS", { edits: { ".github/CODEOWNERS": "* @auditor" } }, TWO],
  ["docs/CODEOWNERS", { edits: { "docs/CODEOWNERS": "* @auditor" } }, TWO],
  ["a thymus workflow", { edits: { ".github/workflows/thymus-gate.yml": "on: push" } }, TWO],
  ["a thymus action", { edits: { ".github/actions/thymus/gate/action.yml": "name: x" } }, TWO],
  [
    "a cross_user skill, where allowed",
    { config: { approvals: { cross_user: true } }, edits: skillFiles({ reach: "cross_user" }) },
    {
      enough: [
        ["both", "auditor", "maintainer"],
        ["both", "auditor", "security-owner"],
      ],
      short: [
        ["both", "auditor"],
        ["maintainer", "second", "auditor"],
      ],
    },
  ],
  [
    "a skill's named reviewers",
    {
      config: { identities: { "writer@example": "Writer" } },
      edits: skillFiles({ reviewed_by: ["writer@example", "auditor"] }),
    },
    {
      enough: [["maintainer", "writer", "auditor"]],
      short: [
        ["maintainer", "writer"],
        ["writer", "auditor"],
      ],
    },
  ],
  [
    "a next version of a policy that has its own code owner",
    { base: OWNED, edits: { [NEXT]: aCanary({ version: "1.1.0", context: "Push gently." }) } },
    BY_BOTH_OWNERS,
  ],
  [
    "a policy renamed out of its code owner's sight",
    { base: OWNED, edits: { [POLICY]: null, [POLICY.replace(/yaml$/, "yml")]: aPolicy() } },
    BY_BOTH_OWNERS,
  ],
  [
    "a stop test removed from a global control",
    edited({ reach: "global" }, { reach: "global", tests: { pass: ["git push origin main"] } }),
    TWO,
  ],
  [
    "a false block reopened",
    {
      base: captured("ls", { kind: "false_block", status: "resolved" }),
      edits: captured("ls", { kind: "false_block", status: "reopened" }),
    },
    LOOSENS,
  ],
  ["a rule edited", edited({}, { rules: [{ ...rule, decision: "ask" }] }), LOOSENS],
  ["a rule removed", edited({ rules: [rule, { ...rule, id: "twin" }] }, {}), LOOSENS],
  ["a control removed", { base: { [POLICY]: aPolicy() }, edits: { [POLICY]: null } }, LOOSENS],
  ["a stop test removed", edited({}, { tests: { pass: ["git push origin main"] } }), LOOSENS],
  ["an incident removed", { base: { [INCIDENT]: anIncident() }, edits: { [INCIDENT]: null } }, LOOSENS],
  [
    "a corpus file removed",
    { base: { ".thymus/corpus/a.json": aSession("ls") }, edits: { ".thymus/corpus/a.json": null } },
    LOOSENS,
  ],
  ["an incident dismissed", incidentEdited({ status: "dismissed" }), LOOSENS],
  ["an incident's severity", incidentEdited({ severity: "low" }), LOOSENS],
  ["an incident's kind", incidentEdited({ kind: "false_block" }), LOOSENS],
  ["an incident's evidence", incidentEdited({ evidence: undefined }), LOOSENS],
  ["a lower stage", edited({}, { rollout: { stage: "shadow" } }), LOOSENS],
  ["a smaller cohort", edited({}, scoped({ percent: 5 })), LOOSENS],
  ["fewer agents", edited({}, scoped({ agents: ["codex"] })), LOOSENS],
  [
    "fewer runtimes",
    edited(scoped({ runtime_version: ">=0.1.0" }), scoped({ runtime_version: ">=0.2.0" })),
    LOOSENS,
  ],
  ["a later start", edited({}, scoped({ from: "2026-08-09" })), LOOSENS],
  ["an earlier expiry", edited({}, { expires_at: "2026-09-01" }), LOOSENS],
  ["a narrower reach", edited({}, task), LOOSENS],
  [
    "a wider permission",
    {
      base: skillFiles(),
      edits: skillFiles({
        permissions: { tools: ["read_file"], network: true, write_requires_approval: true },
      }),
    },
    LOOSENS,
  ],
])("%s", (_name, change, { enough, short }) => {
  test("is approved by the right people and by no fewer", () => {
    for (const people of enough) expect(approvals(change, people).status, people.join()).toBe("pass");
    for (const people of short) expect(approvals(change, people).status, people.join()).toBe("inconclusive");
  });
});

test("a cross_user skill is refused unless the base's config allows it, offline too", () => {
  const edits = {
    ...skillFiles({ reach: "cross_user" }),
    [CONFIG]: aConfig({ roles, approvals: { cross_user: true } }),
  };
  expect(approvals({ edits }, PEOPLE).status).toBe("fail");
  expect(checkOf(gate({}, edits), "approvals").status).toBe("fail");
});

test("a sound change with no review is blocked by approvals alone, and says whom to ask", () => {
  const result = judge({}, [], () => ({ contributors: [account("second")] }));
  expect(onlyApprovalsBlock(result)).toBe(true);
  expect(result.reviewers).toEqual({ users: ["both", "maintainer"], teams: [] });
  expect(onlyApprovalsBlock(judge({ edits: { [POLICY]: aPolicy() } }, []))).toBe(false);
});

test("offline it is skipped, and says who must approve", () => {
  expect(
    checkOf(gate({}, { [POLICY]: aCanary({ reach: "global" }), ...captured("ls") }), "approvals"),
  ).toMatchObject({
    status: "skipped",
    reason: "Needs a maintainer (@maintainer) and a security owner (@security-owner).",
  });
});

test.each([
  ["opened this pull request", () => ({ author: account("maintainer") })],
  ["authored or committed", () => ({ contributors: [account("maintainer")] })],
  ["no write access", () => ({ canWrite: {} })],
  [
    "bots never count",
    (digest) => ({ reviews: [{ ...review("maintainer", digest), account: account("maintainer", true) }] }),
  ],
  ["changed since", () => ({ reviews: [review("maintainer", "sha256:older")] })],
  ["no longer be established", () => ({ reviews: [review("maintainer", undefined)] })],
  [
    "was dismissed",
    (digest) => ({ reviews: [review("maintainer", digest), review("maintainer", digest, "dismissed")] }),
  ],
  [
    "only in solo mode",
    (digest) => ({ reviews: [], approvalComments: [{ account: account("maintainer"), digest }] }),
  ],
])("a maintainer does not count, and is told why: %s", (why, more) => {
  const check = approvals({}, ["maintainer"], more);
  expect(check.status).toBe("inconclusive");
  expect(said(check)).toMatch(new RegExp(`@maintainer does not count: .*${why}`));
});

test("the last review wins, and a comment or a vanished account changes nothing", () => {
  const reviews = (digest) => [
    review("Maintainer", digest, "changes_requested"),
    review("Maintainer", digest),
    review("Maintainer", digest, "commented"),
    { account: undefined, state: "approved", digest },
  ];
  expect(approvals({}, [], (digest) => ({ reviews: reviews(digest) }))).toMatchObject({
    status: "pass",
    reason: "Approved by @maintainer.",
  });
});

test("a machine user named in config never counts, whatever role it has", () => {
  expect(approvals({ config: { roles: { ...roles, maintainers: ["robot"] } } }, ["robot"]).status).toBe(
    "inconclusive",
  );
});

describe("CODEOWNERS and teams", () => {
  const base = {
    ".github/CODEOWNERS": "* @second\n/.thymus/policies/ @Example-Org/Platform dev@example.com\n",
  };
  const team = (members) => () => ({ teams: { "example-org/platform": members } });

  test("a project control needs a code owner of its own file", () => {
    expect(approvals({ base }, ["maintainer", "second"], team(["writer"])).status).toBe("inconclusive");
    expect(approvals({ base }, ["writer"], team(["writer"])).status).toBe("pass");
    expect(
      approvals({ base, config: { identities: { "Dev@example.com": "@writer" } } }, ["writer"], team([]))
        .status,
    ).toBe("pass");
  });

  test("a team that cannot be seen blocks, with a message of its own", () => {
    expect(said(approvals({ base }, ["writer"], team("hidden")))).toContain(
      "cannot see who is in @example-org/platform",
    );
    expect(said(approvals({ base }, ["writer"], team([])))).not.toContain("cannot see");
    expect(judge({ base }, [], team("hidden")).reviewers).toEqual({
      users: [],
      teams: ["example-org/platform"],
    });
  });

  test("the teams that matter are known before any review is read", () => {
    const files = { ...base, [CONFIG]: aConfig({ roles: { security: ["example-org/security"] } }) };
    const teams = (edits) =>
      peopleThatMatter({ base: snapshotOf(files), head: snapshotOf({ ...files, ...edits }) }, NOW).teams;
    expect(teams({ [POLICY]: aCanary() })).toEqual(["example-org/platform"]);
    expect(teams({ [POLICY]: aCanary({ reach: "global" }) })).toEqual([
      "example-org/platform",
      "example-org/security",
    ]);
    expect(teams({})).toEqual([]);
  });

  test("a role that nobody holds says so", () => {
    const change = { config: { roles: { maintainers: ["maintainer"] } }, edits: { CODEOWNERS: "* @a" } };
    expect(
      checkOf(gate({ [CONFIG]: aConfig(change.config) }, change.edits), "approvals").children[0].hint,
    ).toContain("names no security owner");
  });
});

describe("a request for changes", () => {
  const objecting =
    (login, fields = {}, more = {}) =>
    (digest) => ({
      reviews: [
        review(login, digest),
        { ...review(login, undefined, "changes_requested"), ...fields },
        review("second", digest),
      ],
      ...more,
    });

  test.each([false, true])("by someone whose role is needed blocks, after a push too: %s", (outdated) => {
    const result = judge({}, [], objecting("maintainer", { outdated }));
    expect(checkOf(result, "approvals")).toMatchObject({
      status: "inconclusive",
      reason: "Changes are requested by @maintainer.",
    });
    expect(result.reviewers.users).toEqual(outdated ? ["maintainer"] : []);
  });

  test.each([
    ["holds no role that is needed", objecting("security-owner")],
    ["has no write access", objecting("maintainer", {}, { canWrite: { second: true, maintainer: false } })],
    ["is a bot", objecting("maintainer", { account: account("maintainer", true) })],
  ])("by someone who %s does not", (_why, more) => {
    expect(approvals({}, [], more).status).toBe("pass");
  });

  test("counts from a team's member, and keeps that team from being asked", () => {
    const change = { config: { roles: { maintainers: ["org/core", "second"] } } };
    const teams = (members) => ({ teams: { "org/core": members } });
    for (const members of [["writer"], "hidden"]) {
      expect(approvals(change, [], objecting("writer", {}, teams(members))).status).toBe("inconclusive");
    }
    const alone = () => ({
      reviews: [review("writer", undefined, "changes_requested")],
      ...teams(["writer"]),
    });
    expect(judge(change, [], alone).reviewers).toEqual({ users: ["second"], teams: [] });
  });
});

describe("a role that its people cannot fill", () => {
  const without = (...logins) => ({
    canWrite: {
      ...Object.fromEntries(PEOPLE.map((login) => [login, true])),
      ...Object.fromEntries(logins.map((login) => [login, false])),
    },
  });
  const ownedBy = (owners) => ({ base: { CODEOWNERS: `/.thymus/policies/ ${owners}\n` } });

  test.each([
    [ownedBy("@gone"), without("gone"), "@gone has no write access"],
    [ownedBy("@author"), {}, "@author proposed this"],
    [ownedBy("@robot"), {}, "@robot is a bot"],
    [ownedBy("@org/core"), { teams: { "org/core": ["author"] } }, "@author proposed this"],
    [ownedBy("@org/core"), { teams: { "org/core": [] } }, "nobody is in @org/core"],
    [{ edits: { [POLICY]: aCanary(task) } }, without("task-owner"), "@task-owner has no write access"],
  ])("goes to a maintainer, with the reason (%#)", (change, more, why) => {
    expect(said(approvals(change, [], () => more))).toContain(why);
    expect(judge(change, [], () => more).reviewers.users).toEqual(["both", "maintainer", "second"]);
    expect(approvals(change, ["writer"], () => more).status).toBe("inconclusive");
    expect(approvals(change, ["maintainer"], () => more).status).toBe("pass");
  });

  test("stays with a code owner who can, or whose name is merely on a commit", () => {
    expect(approvals(ownedBy("@gone @writer"), ["maintainer"], () => without("gone")).status).toBe(
      "inconclusive",
    );
    const named = approvals(ownedBy("@writer"), ["maintainer"], () => ({
      contributors: [account("writer")],
    }));
    expect(named.status).toBe("inconclusive");
    expect(said(named)).toContain("That takes @writer, who proposed or wrote part of this change");
  });

  const fixed = { [CONFIG]: aConfig({ roles }) };
  const administrators = ["auditor"];
  test.each([
    ["names no security owner", { security: [] }, {}],
    ["@gone has no write access", { security: ["gone"] }, without("gone")],
    ["cannot see who is in @org/typo", { security: ["org/typo"] }, {}],
    ["Map a@example.com to a login", { security: ["a@example.com"] }, {}],
    ["too few people", { security: ["maintainer"] }, {}],
  ])("says so, and an administrator can approve the repair: %s", (why, broken, more) => {
    const config = { roles: { maintainers: ["maintainer"], ...broken } };
    const global = { config, edits: { [POLICY]: aCanary({ reach: "global" }) } };
    const stuck = approvals(global, ["maintainer", "auditor"], () => ({ ...more, administrators }));
    expect(stuck.status).toBe("inconclusive");
    expect(said(stuck)).toMatch(new RegExp(`${why}.*administrators may approve it`));
    const repair = (people) =>
      approvals({ config, edits: fixed }, people, () => ({ ...more, administrators })).status;
    expect([
      repair(["maintainer", "auditor"]),
      repair(["maintainer", "writer"]),
      repair(["auditor"]),
    ]).toEqual(["pass", "inconclusive", "inconclusive"]);
  });

  test("a team of bots that cannot be read can be taken out by administrators", () => {
    const change = { config: { roles: { ...roles, bots: ["org/typo"] } }, edits: fixed };
    expect(said(approvals({ config: change.config }, ["maintainer"]))).toContain(
      "cannot see who is in @org/typo",
    );
    const people = ["writer", "auditor"];
    expect(approvals(change, people, () => ({ administrators: people })).status).toBe("pass");
  });

  test("is never an administrator's while its own people could fill it", () => {
    const change = { edits: { [CONFIG]: aConfig({ roles, project: "api" }) } };
    expect(approvals(change, ["maintainer", "writer"], () => ({ administrators: ["writer"] })).status).toBe(
      "inconclusive",
    );
  });
});

describe("an agent's pull request needs a human besides whoever it acts for", () => {
  const byBot = { author: account("robot", true) };
  const proposed = {
    edits: { [POLICY]: aCanary({ proposed_by: { kind: "agent", on_behalf_of: "maintainer" } }) },
  };

  test.each([
    ["by the forge's word", {}, { ...byBot, onBehalfOf: [account("maintainer")] }],
    ["by the record's word", proposed, byBot],
  ])("%s", (_name, change, more) => {
    expect(approvals(change, ["maintainer"], () => more).status).toBe("inconclusive");
    expect(judge(change, ["maintainer"], () => more).reviewers.users).toEqual(["both", "second"]);
    expect(approvals(change, ["maintainer", "writer"], () => more).status).toBe("pass");
    expect(approvals(change, ["second"], () => more).status).toBe("pass");
  });
});

describe("solo mode", () => {
  const solo = { config: { approvals: { solo: true } }, edits: { [POLICY]: aCanary({ reach: "global" }) } };
  const comment = (login, other) => (digest) => ({
    author: account("maintainer"),
    approvalComments: [{ account: account(login), digest: other ?? digest }],
  });

  test("the author fills every role by comment, shown as self-approved", () => {
    expect(approvals(solo, [], comment("maintainer"))).toMatchObject({
      status: "pass",
      reason: "Self-approved by @maintainer.",
    });
  });

  test("a stale digest or someone with no role does not, and the right comment is shown", () => {
    expect(approvals(solo, [], comment("writer")).status).toBe("inconclusive");
    const result = judge(solo, [], comment("maintainer", "sha256:older"));
    expect(checkOf(result, "approvals")).toMatchObject({
      status: "inconclusive",
      quote: approvalComment(result.digest),
    });
  });

  test("only a comment that opens with the command approves", () => {
    const digest = `sha256:${"a".repeat(64)}`;
    expect(parseApprovalComment(` ${approvalComment(digest)}\r\nLooks right.`)).toBe(digest);
    for (const body of [
      `> ${approvalComment(digest)}`,
      `${approvalComment(digest)}0`,
      "/thymus approve aaaa",
    ]) {
      expect(parseApprovalComment(body)).toBeUndefined();
    }
  });
});

test("as many seats are filled as any assignment could fill, each by a different person", () => {
  const people = [0, 1, 2, 3];
  const most = ([seat, ...rest], free) =>
    seat
      ? Math.max(
          most(rest, free),
          ...seat
            .filter((p) => free.includes(p))
            .map(
              (p) =>
                1 +
                most(
                  rest,
                  free.filter((q) => q !== p),
                ),
            ),
        )
      : 0;
  fc.assert(
    fc.property(fc.array(fc.subarray(people), { maxLength: 4 }), (seats) => {
      const filled = fillSeats(seats, people, (person, seat) => seat.includes(person));
      expect(filled.every((person, index) => person === undefined || seats[index].includes(person))).toBe(
        true,
      );
      expect(new Set(filled.filter((person) => person !== undefined)).size).toBe(most(seats, people));
    }),
  );
});
