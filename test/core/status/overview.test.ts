import { describe, expect, it } from "vitest";
import { inherit } from "../../../app/core/central/inherit.ts";
import { findRecord } from "../../../app/core/status/evaluate.ts";
import { renderRecordStatus, renderStatus } from "../../../app/report/status.ts";
import { daysOf } from "../../support/evidence.ts";
import {
  aCanary,
  aConfig,
  aRule,
  captured,
  INCIDENT,
  NEXT,
  NOW,
  POLICY,
  skillFiles,
} from "../../support/gate.ts";
import { anIncident, aPolicy, snapshotOf } from "../../support/records.ts";
import { MERGES, overviewOf, simulatedRows } from "../../support/simulated-team.ts";

const REF = "policies/no-force-push";
const team = overviewOf(MERGES, { rows: simulatedRows });
const merged = (files, options?) => overviewOf([["2026-07-27", "Adopt", files]], options).overview;
const needs = ({ attention }) =>
  attention.map(({ urgency, kind, subject }) => `${urgency} ${kind} ${subject}`);
const pathOf = ({ incidents }) =>
  Object.fromEntries(incidents[0].path.map(({ step, reached, day }) => [step, day ?? reached]));

describe("what is live", () => {
  it.each([
    [{ rollout: { stage: "enforced" } }, "enforced", "All sessions"],
    [{ rollout: { stage: "disabled" } }, "disabled", "Nowhere"],
    [{ expires_at: "2026-08-01" }, "enforced", "All sessions, until 2026-08-01"],
    [{ expires_at: "2026-07-31" }, "expired", "Nowhere since 2026-07-31"],
    [
      { rollout: { stage: "canary", scope: { until: "2026-07-31" } } },
      "shadow",
      "Only logs: its canary ended on 2026-07-31",
    ],
    [
      { rollout: { stage: "enforced", scope: { from: "2026-09-01" } } },
      "scheduled",
      "All sessions, from 2026-09-01",
    ],
    [
      {
        rollout: {
          stage: "canary",
          scope: { percent: 5, users: ["a", "b"], runtime_version: ">=0.2.0", until: "2026-08-20" },
        },
      },
      "canary",
      "5% of sessions, for a or b, on thymus >=0.2.0, until 2026-08-20",
    ],
  ])("tells how %j acts today", (fields, state, where) => {
    expect(merged({ [POLICY]: aPolicy(fields) }).controls).toMatchObject([{ state, where }]);
  });

  it("includes a skill's own scope", () => {
    expect(merged(skillFiles()).controls[0].where).toBe(
      "20% of machines, in workspace project-a, until 2026-08-10",
    );
  });

  it("gives a skill's advice, even where it needs nobody", () => {
    const { overview, events } = overviewOf([["2026-07-27", "Adopt", skillFiles()]]);
    const text = renderRecordStatus(findRecord(overview, events, "migrate"), [], { color: false });
    expect(text).toMatch(/Advice +explore\. /);
  });

  it("shows inherited controls, with the exceptions granted here", () => {
    const { config, controls } = snapshotOf({ [POLICY]: aPolicy({ reach: "global" }) });
    const exceptions = [
      { project: "example-org/service", control: REF, rules: ["forced"], expires_at: "2026-09-01" },
    ];
    const records = {
      source: "example-org/policies",
      commit: "c",
      config,
      controls: [...controls.values()],
      exceptions,
      notices: [],
    };
    const central = inherit(records, { project: "example-org/service", approvedSkills: {}, now: NOW });
    const { overview, events } = overviewOf([["2026-07-27", "Adopt", {}]], {
      alter: (snapshot) => ({ ...snapshot, central }),
    });
    expect(overview.controls).toMatchObject([
      {
        control: `central/${REF}`,
        inherited_from: "example-org/policies",
        where: "All sessions, but excused here from forced until 2026-09-01",
      },
    ]);
    expect(findRecord(overview, events, "no-force-push").id).toBe(`central/${REF}`);

    const published = merged(
      {},
      {
        publish: true,
        alter: (snapshot) => ({ ...snapshot, central: { ...central, notices: [`${REF} cannot be read.`] } }),
      },
    );
    expect(published.controls).toMatchObject([{ hash: overview.controls[0].hash, purpose: null }]);
    expect(JSON.stringify(published)).not.toMatch(/\bforce/);
    // The dashboard knows it by no other name.
    expect(findRecord(overview, events, published.controls[0].control).id).toBe(`central/${REF}`);
  });

  it("goes through the machines' rows no more often for 20 enforced policies than for one", () => {
    const readsWith = (length: number) => {
      const files = Object.fromEntries(
        Array.from({ length }, (_, n) => [`.thymus/policies/p-${n}.yaml`, aPolicy({ policy_id: `p-${n}` })]),
      );
      let reads = 0;
      const rows = daysOf(snapshotOf(files).controls.get("policies/p-0"), { right: 1 }).map(
        (row) => new Proxy(row, { get: (target, key) => (reads++, target[key]) }),
      );
      expect(merged(files, { rows: () => rows }).evidence.calls).toBe(3_000);
      return reads;
    };
    expect(readsWith(20)).toBe(readsWith(1));
  });

  it("gives no figure that nobody supplied", () => {
    const overview = merged({ [POLICY]: aCanary() });
    expect(overview).toMatchObject({
      evidence: null,
      controls: [{ calls: null, stops: null, canary: { false_blocks: null } }],
    });
    expect(overview.metrics.filter(({ value }) => value !== null).map(({ id }) => id)).toEqual(["rollbacks"]);
    expect(renderStatus(overview, null, { color: false })).toContain("Unknown: false blocks, misses");
  });

  it("sends a machine whose copy is an older release's to install, and claims no difference", () => {
    const machine = {
      commit: null,
      current: false,
      fetched_at: null,
      notices: [],
      tries: [],
      undelivered: [],
    };
    const text = renderStatus(merged({ [POLICY]: aCanary() }), machine, { color: false });
    expect(text).toContain('no copy of the policy that this release can read. Run "thymus install".');
    expect(text).not.toContain("differs");
  });
});

describe("what needs a person", () => {
  it("says so when min_version bars the fix that thymus would draft", () => {
    const attention = (min_version: string) =>
      merged({
        ".thymus/config.yaml": aConfig({ min_version }),
        [POLICY]: aPolicy(),
        ...captured("git push --force origin scratch", { kind: "false_block" }),
      }).attention.find(({ subject }) => subject === "inc-1");
    expect(attention("0.1.0")).toMatchObject({
      reason: expect.stringContaining('merge "min_version: 0.2.0"'),
      command: null,
    });
    expect(attention("0.2.0")).toMatchObject({ command: "thymus propose inc-1" });
  });

  it("offers an agent as the drafter, where thymus declines and a rule could help", () => {
    const about = (root_cause: string) => {
      const diagnosis = { root_cause, by: "evidence", basis: "It was seen." };
      const files = captured("true", { diagnosis, constraint_id: "tidy@1" });
      const constraint = { constraint_id: "tidy", version: 1, statement: "Keep each change tidy." };
      return merged({ ...files, ".thymus/constraints/tidy.yaml": constraint }).attention[0];
    };
    expect(about("runtime_enforcement_gap")).toMatchObject({
      reason: expect.stringContaining('Add "--with AGENT"'),
      command: "thymus propose inc-1",
    });
    expect(about("requirement_defect")).toMatchObject({
      reason: expect.stringContaining("Settle what the constraints should say"),
      command: null,
    });
  });

  it("puts the most urgent first", () => {
    expect(needs(team.overview)).toEqual([
      "today roll_back policies/guard-kubectl",
      "today incident inc-20260731-001",
      "today promote policies/no-manual-publish",
      "soon suggested_incident policies/guard-kubectl",
      "soon never_fires policies/remote-script",
    ]);
  });

  it("is nothing while a canary gathers evidence", () => {
    expect(needs(merged({ [POLICY]: aCanary() }))).toEqual([]);
  });

  it("includes an unreadable record and a canary about to lapse", () => {
    const rollout = { stage: "canary", scope: { until: "2026-08-02" } };
    expect(
      needs(merged({ [POLICY]: aCanary({ rollout }), ".thymus/policies/bad.yaml": "rules: [" })),
    ).toEqual(["today invalid .thymus/policies/bad.yaml", `today review ${REF}`]);
  });

  it("includes a control that people always override", () => {
    const control = snapshotOf({ [POLICY]: aPolicy() }).controls.get(REF);
    const overview = merged({ [POLICY]: aPolicy() }, { rows: () => daysOf(control, { disputed: 2 }) });
    const said = overview.attention.filter(({ reason }) => reason.includes("People overrode"));
    expect(needs({ attention: said })).toEqual([`today always_overridden ${REF}`]);
  });
});

describe("incidents", () => {
  const fixes = [{ type: "policy_patch", control: REF }];
  const next = aCanary({
    version: "1.1.0",
    origin: { incident_ids: ["inc-1"] },
    rules: [aRule("all", { run: "git push" })],
  });
  const start = ["2026-07-01", "Adopt", { [POLICY]: aPolicy() }];
  const fix = ["2026-07-20", "Fix", { [NEXT]: next, [INCIDENT]: anIncident({ status: "mitigated", fixes }) }];

  it("dates each step to the fix", () => {
    expect(
      pathOf({
        incidents: team.overview.incidents.filter(({ incident }) => incident === "inc-20260602-001"),
      }),
    ).toEqual({
      recorded: "2026-06-02",
      diagnosed: "2026-06-02",
      fix_merged: "2026-06-03",
      enforced: "2026-06-15",
      resolved: "2026-06-15",
    });
  });

  it("does not take the old live version for the fix, nor a fix that was rolled back", () => {
    expect(pathOf(overviewOf([start, fix]).overview)).toMatchObject({
      fix_merged: "2026-07-20",
      enforced: false,
    });
    const rollback = [
      "2026-07-22",
      "Roll back",
      { [NEXT]: null, [INCIDENT]: anIncident({ status: "reopened", fixes }) },
    ];
    const { overview } = overviewOf([start, fix, rollback]);
    expect(pathOf(overview)).toMatchObject({ fix_merged: false, enforced: false });
    expect(needs(overview)).toEqual(["today incident inc-1"]);
  });

  it("keeps the dates of its fix when the control is edited later", () => {
    const edited = { [POLICY]: aPolicy({ version: "1.0.1", rules: [aRule("all", { run: "git push" })] }) };
    const fixed = { [POLICY]: aPolicy(), [INCIDENT]: anIncident({ status: "resolved", fixes }) };
    const { overview } = overviewOf([
      ["2026-05-01", "Fix", fixed],
      ["2026-07-01", "Edit", edited],
    ]);
    expect(pathOf(overview)).toMatchObject({ fix_merged: "2026-05-01", enforced: "2026-05-01" });
  });

  it.each([
    ["git push -f", []],
    ["git push +main", ["today regressed inc-1"]],
  ])("replays %s to see that its fix holds", (command, expected) => {
    expect(
      needs(merged({ [POLICY]: aPolicy(), ...captured(command, { status: "resolved", fixes }) })),
    ).toEqual(expected);
  });

  it("still tells the story of one that a revert removed, and asks for it back", () => {
    const { overview, events } = overviewOf([
      start,
      fix,
      ["2026-07-22", "Revert", { [NEXT]: null, [INCIDENT]: null }],
    ]);
    expect(needs(overview)).toEqual(["today restore inc-1"]);
    const record = findRecord(overview, events, "inc-1");
    expect(record.story.map(({ kind }) => kind)).toEqual(["recorded", "proposed", "rolled_back", "removed"]);
    expect(renderRecordStatus(record, [], { color: false })).toContain("inc-1: removed");
  });

  it("counts each incident and recurrence in its week", () => {
    const { weeks } = team.overview;
    expect(weeks.at(-1)).toEqual({ from: "2026-07-26", incidents: 1, recurrences: 0 });
    expect(weeks.map(({ recurrences }) => recurrences)).toEqual([0, 3, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0]);
  });
});

describe("one record", () => {
  it.each([
    ["no-force-push", REF],
    [POLICY, REF],
    [`${REF}.next`, REF],
    [".thymus/incidents/inc-20260514-001.yaml", "inc-20260514-001"],
  ])("is found as %s", (name, id) => {
    expect(findRecord(team.overview, team.events, name).id).toBe(id);
  });

  it("is suggested when misspelt", () => {
    expect(() => findRecord(team.overview, team.events, "no-forse-push")).toThrow(
      expect.objectContaining({ hint: 'Did you mean "no-force-push"?' }),
    );
  });
});

it("lets no record write to the terminal", () => {
  const observed = "\u001b[2Jgone\nNothing needs a person today";
  const { overview, events } = overviewOf([
    ["2026-07-27", observed, { [INCIDENT]: anIncident({ observed }) }],
  ]);
  const text =
    renderStatus(overview, null, { color: false }) +
    renderRecordStatus(findRecord(overview, events, "inc-1"), [], { color: false });
  expect(text).not.toContain("\u001b");
  expect(text).not.toMatch(/^Nothing needs/m);
});
