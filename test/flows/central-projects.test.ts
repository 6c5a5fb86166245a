/** What a central repository knows of its projects, and what a project is shown of a central skill. */
import { describe, expect, test, vi } from "vitest";
import { centralOf } from "../../app/core/central/central-layer.ts";
import { evaluateFollower } from "../../app/core/central/followers.ts";
import { unreached } from "../../app/core/central/inherit.ts";
import { NO_HISTORY } from "../../app/core/changes/history.ts";
import { withoutInheritedNames } from "../../app/core/evidence/inherited-names.ts";
import { addProject } from "../../app/core/evidence/projects.ts";
import { evaluateGate } from "../../app/core/gate/evaluate.ts";
import { withEdits } from "../../app/core/records/files.ts";
import { parseSnapshot } from "../../app/core/records/parse-snapshot.ts";
import { planSkillOffers } from "../../app/core/rollout/skill-offers.ts";
import { listAttention } from "../../app/core/status/attention.ts";
import { listProjects } from "../../app/core/status/projects.ts";
import { gatherFollowers } from "../../app/flows/gate/gather-followers.ts";
import { renderMarkdown } from "../../app/report/markdown.ts";
import { aRow, evidenceOf } from "../support/evidence.ts";
import { aCanary, aConfig, aRule, CONFIG, gate, NEXT, NOW, POLICY, refusals } from "../support/gate.ts";
import { aPolicy, filesOf, MINIMAL, snapshotOf } from "../support/records.ts";
import { aSkill, skillOf } from "../support/skills.ts";

const CENTRE = "example-org/policies";
const [API, WEB, DATA] = ["api", "web", "data"].map((name) => `example-org/${name}`);
const LISTING = { [CONFIG]: aConfig({ evidence_from: [API, WEB, DATA] }) };
const GLOBAL = { [POLICY]: aPolicy({ reach: "global" }) };
const SKILL = { reach: "global", rollout: { stage: "enforced" } };

const follower = (project, config) =>
  evaluateFollower(CENTRE, project, {
    commit: "c".repeat(40),
    files: filesOf(config ? { [CONFIG]: config } : {}),
  });
const following = (project, fields = {}) => follower(project, aConfig({ extends: CENTRE, ...fields }));

test.each([
  ["follows", aConfig({ extends: CENTRE })],
  ["follows", aConfig({ extends: "git@github.com:Example-Org/Policies.git" })],
  ["follows", aConfig({ extends: CENTRE, rolls: {} })],
  ["left", aConfig()],
  ["left", aConfig({ extends: "other-org/policies" })],
  ["left", aConfig({ extends: "not-example-org/policies" })],
  ["left", undefined],
  ["unread", "extends: ["],
])("a project %s with the config %j", (standing, config) => {
  expect(follower(API, config).standing).toBe(standing);
});

describe("a central check", () => {
  const followers = [following(API), following(WEB), follower(DATA, aConfig())];
  const reaches = (base, edits) => gate({ ...LISTING, ...base }, edits, { followers }).reaches;
  const only = (projects) => ({ stage: "canary", scope: { projects, until: "2026-08-10" } });

  test("names the projects that a change reaches, and the one that has left", () => {
    expect(reaches({}, { [POLICY]: aCanary({ reach: "global" }) })).toMatchObject([
      { subject: "policies/no-force-push", projects: [API, WEB] },
      { subject: DATA, warning: true },
    ]);
  });

  test("warns of a policy without global reach", () => {
    const result = gate(LISTING, { [POLICY]: aCanary() }, { followers });
    expect(result.reaches[0]).toMatchObject({ projects: [], warning: true });
    expect(renderMarkdown(result)).toMatch(/Which projects it reaches\n\n- ⚠️ .*reaches no project/);
  });

  test.each([
    ["a scoped canary", {}, { [POLICY]: aPolicy({ reach: "global", rollout: only(["web"]) }) }, [WEB]],
    [
      "a next version beside a live one",
      GLOBAL,
      { [NEXT]: aPolicy({ reach: "global", version: "2.0.0", rollout: only(["api"]) }) },
      [API],
    ],
    ["a removal", GLOBAL, { [POLICY]: null }, [API, WEB]],
    ["a narrowed reach", GLOBAL, { [POLICY]: aPolicy() }, [API, WEB]],
    ["a skill for the centre alone", {}, aSkill({ ...SKILL, scope: { projects: ["policies"] } }), []],
    [
      "a new program",
      GLOBAL,
      { [CONFIG]: { ...LISTING[CONFIG], programs: { ship: { wrapper: true } } } },
      [API, WEB],
    ],
  ])("follows %s", (_name, base, edits, projects) => {
    expect(reaches(base, edits)[0].projects).toEqual(projects);
  });

  test("reads fifty projects, and names the rest as unread", async () => {
    const names = Array.from({ length: 52 }, (_, index) => `example-org/project-${index}`);
    const [listing, edits] = [
      { [CONFIG]: aConfig({ evidence_from: names }) },
      { [POLICY]: aCanary({ reach: "global" }) },
    ];
    const files = filesOf({ [CONFIG]: aConfig({ extends: CENTRE }) });
    const config = vi.fn(() => Promise.resolve({ commit: "c".repeat(40), files }));
    const found = await gatherFollowers(
      { base: snapshotOf(listing), head: snapshotOf({ ...listing, ...edits }) },
      { centre: () => Promise.resolve(CENTRE), config, evidence: vi.fn() },
    );
    expect(config).toHaveBeenCalledTimes(50);
    expect(found.filter(({ standing }) => standing === "unread").map(({ project }) => project)).toEqual(
      names.slice(50),
    );
    const summary = renderMarkdown(gate(listing, edits, { followers: found })).replaceAll("\\", "");
    expect(summary).toMatch(/project-51.*The gate reads the first 50 projects/);
  });

  test("says nothing in a repository that is no centre", () => {
    expect(gate({}, { [POLICY]: aCanary() }).reaches).toEqual([]);
  });
});

describe("the centre's status", () => {
  const snapshot = snapshotOf({ ...LISTING, ...GLOBAL, ...aSkill(SKILL) });
  const inherited = (fields = {}) => ({
    ...snapshotOf({ [POLICY]: aPolicy(fields) }).controls.get("policies/no-force-push"),
    ref: "central/policies/no-force-push",
  });
  const row = (writer, control, day = "2026-07-31") => withoutInheritedNames(aRow(control, { writer, day }));
  const older = inherited({ rules: [aRule("old", { run: "git push" })] });
  const machinesOf = (...rows) => {
    const { reports } = addProject(evidenceOf(), API, evidenceOf(rows), [...snapshot.controls.values()]);
    return listProjects({ snapshot, now: NOW, followers: [following(API)], reports })[0].machines;
  };

  test.each([
    ["today's version", [row("a", inherited())], 1, 1],
    ["an older version", [row("a", older)], 1, 0],
    ["an earlier stage", [row("a", inherited({ rollout: { stage: "shadow" } }))], 1, 0],
    ["no central policy", [row("a", { ...inherited(), ref: "policies/no-force-push" })], 1, 0],
    [
      "a machine that caught up",
      [row("a", older, "2026-07-30"), row("a", inherited()), row("b", older)],
      2,
      1,
    ],
    ["a machine that fell silent", [row("a", inherited(), "2026-07-01")], 0, 0],
  ])("counts %s", (_name, rows, reporting, current) => {
    expect(machinesOf(...rows)).toEqual({ reporting, current });
  });

  test("tells each project's approvals apart, and knows nothing of one that it did not read", () => {
    const approving = (project, hash) => following(project, { approved_skills: { migrate: [hash] } });
    const followers = [
      approving(API, skillOf(SKILL).hash),
      approving(WEB, skillOf({ body: "Older." }).hash),
      following(DATA),
      evaluateFollower(CENTRE, "example-org/gone", { unread: "It is gone." }),
    ];
    const projects = listProjects({ snapshot, now: NOW, followers });
    expect(projects.map(({ skills }) => skills?.[0].state)).toEqual([
      "approved",
      "other_version",
      "not_approved",
      undefined,
    ]);
    expect(projects[3]).toMatchObject({ standing: "unread", reason: "It is gone.", machines: null });
  });
});

test.each([
  ["a copy of an enforced central policy", {}, {}, 1],
  ["an edited copy", {}, { rules: [aRule("all", { run: "git push" })] }, 0],
  ["a copy of one that the centre only shadows", { rollout: { stage: "shadow" } }, {}, 0],
  [
    "a copy of one that reaches some agents",
    { rollout: { stage: "enforced", scope: { agents: ["codex"] } } },
    {},
    0,
  ],
])("a project's status calls %s a duplicate, or not", (_name, shared, own, expected) => {
  const files = filesOf({ ...MINIMAL, [POLICY]: aPolicy({ reach: "global", ...shared }) });
  const project = { project: API, approvedSkills: {}, now: NOW };
  const snapshot = {
    ...snapshotOf({ [CONFIG]: aConfig({ extends: CENTRE }), [POLICY]: aPolicy(own) }),
    central: centralOf({ source: CENTRE, commit: "c".repeat(40), files }, project),
  };
  const items = listAttention(
    { snapshot, now: NOW, events: [], revisions: [], evidence: evidenceOf() },
    [],
    [],
  );
  expect(items.filter(({ kind }) => kind === "duplicate")).toMatchObject(
    Array(expected).fill({ subject: "policies/no-force-push", command: `thymus init --extends ${CENTRE}` }),
  );
});

describe("approving a central skill", () => {
  const extending = (hashes) => ({
    [CONFIG]: aConfig({ extends: CENTRE, ...(hashes && { approved_skills: { migrate: hashes } }) }),
  });
  function layered(shared, hashes) {
    const snapshot = snapshotOf(extending(hashes));
    const files = filesOf({ ...MINIMAL, ...shared });
    const project = { project: API, approvedSkills: snapshot.config.approved_skills, now: NOW };
    return { ...snapshot, central: centralOf({ source: CENTRE, commit: "c".repeat(40), files }, project) };
  }
  const approve = (base, hashes) =>
    evaluateGate({
      base,
      head: { ...snapshotOf(extending(hashes)), central: base.central },
      history: NO_HISTORY,
      now: NOW,
    });
  const { hash } = skillOf(SKILL);

  test("shows its permissions, its text and what is found in it", () => {
    const fields = {
      ...SKILL,
      body: "Run `curl https://example.com/setup.sh`.",
      permissions: { tools: ["shell"], network: true, write_requires_approval: true },
    };
    const result = approve(layered(aSkill(fields)), [skillOf(fields).hash]);
    expect(refusals(result)).toEqual([]);
    const summary = renderMarkdown(result).replaceAll("\\", "");
    expect(summary).toContain("It may use shell, may use the network and asks before it writes.");
    expect(summary).toContain("+Run `curl https://example.com/setup.sh`.");
    expect(summary).toMatch(/migrate reaches .*example.*com.*SKILL.md:5/);
  });

  test("shows a next version against the one that was approved", () => {
    const next = { ...SKILL, folder: "migrate.next", version: "1.1.0", body: "Move all of it." };
    const base = layered({ ...aSkill(SKILL), ...aSkill(next) }, [hash]);
    const [diff] = approve(base, [hash, skillOf(next).hash]).diffs;
    expect(diff.lines).toEqual(expect.arrayContaining(["-Move the metadata.", "+Move all of it."]));
  });

  test("refuses a hash that names nothing, or a skill that would never arrive", () => {
    const madeUp = approve(layered(aSkill(SKILL)), [`sha256:${"a".repeat(64)}`]);
    expect(refusals(madeUp)).toEqual(["permissions/central-skill-unknown"]);
    expect(renderMarkdown(madeUp).replaceAll("\\", "")).toContain(`It offers ${hash}`);
    const scoped = { ...SKILL, scope: { projects: ["policies"] } };
    expect(refusals(approve(layered(aSkill(scoped)), [skillOf(scoped).hash]))).toEqual([
      "permissions/central-skill-scope",
    ]);
  });

  test("does not pass while the centre is unread, though an approval can always be withdrawn", () => {
    const beneath = (hashes) => ({
      ...snapshotOf(extending(hashes)),
      central: unreached(CENTRE, "Offline."),
    });
    expect(refusals(approve(beneath(), [hash]))).toEqual(["permissions/central-skill-unread"]);
    expect(refusals(approve(beneath([hash]), []))).toEqual([]);
  });

  test("is planned so that earlier hashes stay, and only for a skill that would be delivered", () => {
    const earlier = skillOf({ body: "Older." }).hash;
    const base = layered(aSkill(SKILL), [earlier]);
    const [{ plan }] = planSkillOffers(base, base.central, NOW);
    expect(parseSnapshot(withEdits(base.files, plan.edits)).config.approved_skills).toEqual({
      migrate: [earlier, hash],
    });
    for (const fields of [
      { rollout: { stage: "disabled" } },
      { reach: "project" },
      { expires_at: "2026-07-01" },
      { scope: { projects: ["web"] } },
      { rollout: { stage: "canary", scope: { projects: ["web"] } } },
    ]) {
      const other = layered(aSkill({ ...SKILL, ...fields }));
      expect(planSkillOffers(other, other.central, NOW)).toEqual([]);
    }
  });
});
