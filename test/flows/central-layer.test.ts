/** What a project inherits, and what it cannot do to it. */
import { describe, expect, test } from "vitest";
import { NO_HISTORY } from "../../app/core/changes/history.ts";
import { planFix } from "../../app/core/drafting/fix.ts";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { parseEvidence } from "../../app/core/evidence/format.ts";
import { withEdits } from "../../app/core/records/files.ts";
import { planCounts } from "../../app/flows/evidence/share-counts.ts";
import { addProject } from "../../app/core/evidence/projects.ts";
import { totalsOf } from "../../app/core/evidence/totals.ts";
import { evaluateGate } from "../../app/core/gate/evaluate.ts";
import { compilePolicy } from "../../app/core/policy/compile.ts";
import { decide } from "../../app/core/policy/decide.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { recordCall, startHistory } from "../../app/core/policy/history.ts";
import { unreached } from "../../app/core/central/inherit.ts";
import { createPolicySet } from "../../app/core/policy/policy-set.ts";
import { contextFor } from "../../app/core/policy/wording.ts";
import { policiesOf } from "../../app/core/records/snapshot.ts";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { centralOf } from "../../app/core/central/central-layer.ts";
import { locateSource } from "../../app/flows/snapshots/follow-central.ts";
import { aRow, evidenceOf } from "../support/evidence.ts";
import {
  aCanary,
  aConfig,
  aRule,
  CANARY,
  captured,
  checkOf,
  CONFIG,
  gate,
  NEXT,
  NOW,
  POLICY,
  refusals,
  skillFiles,
  warnings,
} from "../support/gate.ts";
import { aPolicy, filesOf, MINIMAL, snapshotOf } from "../support/records.ts";

const SOURCE = "example-org/policies";
const FORCE = "git push -f origin main";
const EXCEPTION = ".thymus/exceptions/import.yaml";
const global = (fields = {}) => ({ [POLICY]: aPolicy({ reach: "global", ...fields }) });
const extending = (fields = {}) => ({ [CONFIG]: aConfig({ extends: SOURCE, ...fields }) });
const shell = (command) => ({ tool: "shell", input: { command } });

function anException(fields = {}) {
  const grant = { project: "Example-Org/API", control: "policies/no-force-push", expires_at: "2026-08-03" };
  return {
    [EXCEPTION]: { exception_id: "import", owner: "maintainer", reason: "An import.", ...grant, ...fields },
  };
}

function layered(centralFiles, own = {}, now = NOW) {
  const snapshot = snapshotOf({ ...extending(), ...own });
  const files = filesOf({ ...MINIMAL, ...centralFiles });
  const follower = { project: "example-org/api", approvedSkills: snapshot.config.approved_skills, now };
  return { ...snapshot, central: centralOf({ source: SOURCE, commit: "c".repeat(40), files }, follower) };
}

function judged(set, command, { after = [], now } = {}) {
  const history = after.reduce(
    (each, earlier) => recordCall(set, each, { ...shell(earlier), succeeded: true }, TEST_PLACE),
    startHistory(set),
  );
  const audience = now && { now: Date.parse(now), session: "session-1" };
  return decide(set, shell(command), { place: TEST_PLACE, history, audience }).decision;
}

/** With their rollouts, as the hook has them. */
const hookSet = ({ central }) =>
  createPolicySet(policiesOf(central).map(compilePolicy), { engines: ENGINES });

describe("extends", () => {
  const problems = (source) => snapshotOf(extending({ extends: source })).diagnostics.length;

  test.each([
    "example-org/.github",
    "https://git.example.com:8443/group/team/policies.git",
    "ssh://git@git.example.com/policies",
    "git@git.example.com:example-org/policies.git",
  ])("takes %s", (source) => expect(problems(source)).toBe(0));

  test.each([
    "policies",
    "../policies",
    "example-org/..",
    "/srv/policies.git",
    "--upload-pack=x/y",
    "file:///srv/policies.git",
    "ext::sh -c x",
    "git://git.example.com/a/b",
    "http://git.example.com/a/b",
    "https://user:token@git.example.com/a/b",
    "ssh://-oProxyCommand=x/a",
    "git@git.example.com:-x",
  ])("refuses %s", (source) => expect(problems(source)).toBe(1));

  test.each([
    ["https://git.example.com/team/api.git", "https://git.example.com/example-org/policies.git"],
    ["https://git.example.com/team/api/", "https://git.example.com/example-org/policies"],
    ["git@git.example.com:team/api.git", "git@git.example.com:example-org/policies.git"],
    ["ssh://git@git.example.com:22/team/api", "ssh://git@git.example.com:22/example-org/policies"],
  ])("finds owner/name beside %s", (url, found) => {
    expect(locateSource(SOURCE, { url, transport: [] }).url).toBe(found);
  });

  test.each([undefined, "https://git.example.com/api.git", "ssh://git@git.example.com:22/api.git"])(
    "guesses no host from %s",
    (url) => expect(() => locateSource(SOURCE, { url, transport: [] })).toThrow("names no host"),
  );

  test("a clone's own credentials never go to a URL that config names", () => {
    const remote = { url: "https://git.example.com/team/api", transport: [["http.extraheader", "secret"]] };
    expect(locateSource("https://other.example.com/a/b", remote).transport).toEqual([]);
    expect(locateSource(SOURCE, remote).transport).toEqual(remote.transport);
  });
});

describe("the layer", () => {
  test("holds only global controls", () => {
    expect(judged(policySetOf(layered(global())), FORCE)).toBe("deny");
    expect(judged(policySetOf(layered({ [POLICY]: aPolicy() })), FORCE)).toBe("pass");
  });

  test.each([
    ["a disabled namesake", { [POLICY]: aPolicy({ rollout: { stage: "disabled" } }) }],
    ["a next version", { [POLICY]: aPolicy(), [NEXT]: aCanary({ rules: [aRule("other", { run: "ls" })] }) }],
    ["another meaning for the program", extending({ programs: { git: { same_as: "echo" } } })],
    ["another meaning for the tool", extending({ tools: { web_search: ["shell"] } })],
    ["an exception of its own", anException()],
  ])("is not weakened by %s", (_, own) => {
    expect(judged(policySetOf(layered(global(), own)), FORCE)).toBe("deny");
  });

  test("each layer reads a call in its own words, and remembers it in them", () => {
    const rules = [aRule("tested", { run: "git push" }, { requires: { match: { run: "pytest" } } })];
    const words = (name) => ({ programs: { [name]: { same_as: "pytest" } } });
    const own = {
      ...extending(words("ours")),
      ".thymus/policies/own.yaml": aPolicy({ policy_id: "own", rules }),
    };
    const set = policySetOf(layered({ ...global({ rules }), [CONFIG]: aConfig(words("theirs")) }, own));
    const sessions = [["ours"], ["theirs"], ["ours", "theirs"], ["pytest"]];
    expect(sessions.map((after) => judged(set, "git push", { after }))).toEqual([
      "deny",
      "deny",
      "pass",
      "pass",
    ]);
  });

  test("scopes and exceptions go by the remote's name, whatever config calls the project", () => {
    const posing = extending({ project: "example-org/web" });
    const scoped = (stage, projects) => global({ rollout: { stage, scope: { projects } } });
    const decision = (files) => judged(hookSet(layered(files, posing)), FORCE, { now: "2026-08-01" });
    expect(decision(scoped("enforced", ["api"]))).toBe("deny");
    expect(decision(scoped("enforced", ["web"]))).toBe("pass");
    expect(decision(scoped("canary", ["web"]))).toBe("pass");
    expect(decision({ ...global(), ...anException({ project: "example-org/web" }) })).toBe("deny");
  });

  test("an exception covers its rules or the whole policy, until its last day ends", () => {
    const policy = global({
      context: "Keep history.",
      rules: [...aPolicy().rules, aRule("reset", { run: "git reset" })],
    });
    const [last, next] = ["2026-08-03T23:59:59Z", "2026-08-04T00:00:00Z"];
    const seen = (fields, now) => {
      const set = hookSet(layered({ ...policy, ...anException(fields) }));
      return [
        judged(set, FORCE, { now }),
        judged(set, "git reset", { now }),
        contextFor(set, { now: Date.parse(now) }) !== "",
      ];
    };
    expect(seen({}, last)).toEqual(["pass", "pass", false]);
    expect(seen({ rules: ["forced"] }, last)).toEqual(["pass", "deny", true]);
    expect(seen({}, next)).toEqual(["deny", "deny", true]);
    expect(seen({ rules: ["forced"] }, next)).toEqual(["deny", "deny", true]);

    const replayedAt = (now) =>
      judged(policySetOf(layered({ ...policy, ...anException() }, {}, Date.parse(now))), FORCE);
    expect([last, next].map(replayedAt)).toEqual(["pass", "deny"]);
  });

  test("an invalid exception excuses nobody, and says so", () => {
    const snapshot = layered({ ...global(), ...anException({ expires_at: undefined }) });
    expect(judged(policySetOf(snapshot), FORCE)).toBe("deny");
    expect(snapshot.central.notices).toEqual([expect.stringContaining("excuses nobody")]);
  });

  test("a skill needs the project's approval of its very hash", () => {
    const skill = (body) => skillFiles({ reach: "global" }, { body });
    const [offered] = layered(skill("One.")).central.offered;
    const approving = extending({ approved_skills: { migrate: offered.hash } });
    expect(layered(skill("One.")).central).toMatchObject({ controls: new Map(), notices: [] });
    expect([...layered(skill("One."), approving).central.controls.keys()]).toEqual([
      "central/skills/migrate",
    ]);
    const changed = layered(skill("Two."), approving).central;
    expect(changed.controls.size).toBe(0);
    expect(changed.notices).toEqual([expect.stringContaining("withheld")]);
  });

  test("a project pushes inherited controls by hash, and their own repository reads the names back", () => {
    const [inherited] = layered(global()).central.controls.values();
    const row = aRow(inherited, { wrong: 2 });
    const pushed = planCounts(
      [{ ...row, rules: [{ ...row.rules[0], rule: inherited.record.rules[0].id }] }],
      "0".repeat(16),
      new Map(),
    );
    expect([...pushed.values()].join()).not.toMatch(
      new RegExp(`${inherited.id}|"${inherited.record.rules[0].id}"`),
    );

    const counted = { commit: "c", ...parseEvidence(withEdits(new Map(), pushed)) };
    expect(planCounts(counted.rows, "0".repeat(16), new Map())).toEqual(pushed);
    const atSource = { ...inherited, ref: "policies/no-force-push" };
    expect(addProject(evidenceOf(), "example-org/api", counted, [atSource]).rows).toMatchObject([
      {
        controls: [{ ref: atSource.ref }],
        rules: [{ ref: atSource.ref, rule: inherited.record.rules[0].id }],
      },
    ]);
  });

  test("a project's evidence counts for inherited controls only", () => {
    const snapshot = layered(global(), { [POLICY]: aPolicy() });
    const [inherited] = snapshot.central.controls.values();
    const rows = [
      aRow(inherited, { wrong: 2 }),
      aRow(snapshot.controls.get("policies/no-force-push"), { wrong: 5 }),
    ];
    const evidence = addProject(evidenceOf(), "example-org/api", evidenceOf(rows), []);
    expect(evidence.rows).toMatchObject([{ controls: [{ ref: "policies/no-force-push" }] }]);
    expect(totalsOf(evidence.rows, { hash: inherited.hash })).toMatchObject({
      calls: 1_000,
      stops: { wrong: 2 },
    });
    expect(addProject(evidence, "example-org/web", { unread: "It is gone." }, []).diagnostics).toMatchObject([
      { message: "The sessions of example-org/web are not counted. It is gone." },
    ]);
  });
});

describe("the gate", () => {
  function beneath(central, base, edits) {
    const at = (files) => ({ ...snapshotOf({ ...extending(), ...files }), central });
    return evaluateGate({ base: at(base), head: at({ ...base, ...edits }), history: NO_HISTORY, now: NOW });
  }
  const { central } = layered(global());
  const tighter = {
    ".thymus/policies/no-reset.yaml": aCanary({
      policy_id: "no-reset",
      rules: [aRule("reset", { run: "git reset" })],
      tests: { stop: ["git reset"], pass: ["git status"] },
    }),
  };

  test("lets a project tighten, teach thymus a program, and drop a namesake that it had first", () => {
    expect(refusals(beneath(central, {}, tighter))).toEqual([]);
    expect(refusals(beneath(central, {}, extending({ programs: { ship: { wrapper: true } } })))).toEqual([]);
    expect(refusals(beneath(central, { [POLICY]: aPolicy() }, { [POLICY]: null }))).toEqual([]);
  });

  test.each([
    ["records/central-name", { [POLICY]: aPolicy({ rollout: CANARY }) }],
    ["records/central-vocabulary", extending({ programs: { git: { same_as: "echo" } } })],
    ["records/local-exception", anException()],
  ])("refuses %s", (code, edits) => expect(refusals(beneath(central, {}, edits))).toContain(code));

  test.each([
    [
      "another id",
      central,
      { [POLICY]: aCanary() },
      { ".thymus/policies/own.yaml": aCanary({ policy_id: "own" }) },
    ],
    [
      "Take that entry out",
      central,
      extending({ programs: { git: { same_as: "echo" }, ship: { wrapper: true } } }),
      extending({ programs: { ship: { wrapper: true } } }),
    ],
    ["read access", unreached(SOURCE, "Offline."), tighter, tighter],
  ])("passes once its hint is followed: %s", (said, layer, edits, followed) => {
    expect(JSON.stringify(beneath(layer, {}, edits))).toContain(said);
    expect(beneath(central, {}, followed).status).toBe("pass");
  });

  test("a project's own fix is needless beneath an enforced policy, but not beneath one in shadow", () => {
    const fix = {
      ...captured(FORCE),
      ".thymus/policies/own.yaml": aCanary({ policy_id: "own", origin: { incident_ids: ["inc-1"] } }),
    };
    const refusedAt = (stage) => refusals(beneath(layered(global({ rollout: { stage } })).central, {}, fix));
    expect(refusedAt("enforced")).toContainEqual(expect.stringMatching(/^reproduces/));
    expect(refusedAt("shadow")).toEqual([]);
  });

  test("drafts leave a central policy to its own repository", () => {
    const answer = (kind) => {
      const snapshot = layered(global(), captured(FORCE, { kind }));
      return JSON.stringify(planFix(snapshot, snapshot.incidents.get("inc-1"), NOW));
    };
    expect(answer("violation")).toContain(`from ${SOURCE} already stops the call`);
    expect(answer("false_block")).toContain("a project cannot loosen it");
  });

  test("cannot pass a control beneath a source that it has not read, but lets extends be fixed", () => {
    const unread = unreached(SOURCE, "Offline.");
    expect(refusals(beneath(unread, {}, tighter))).toEqual(["records/central-unread"]);
    const fixed = beneath(unread, {}, extending({ extends: "example-org/rules" }));
    expect([refusals(fixed), warnings(fixed)]).toEqual([[], ["records/central-unread"]]);
    expect(fixed.loosens).toEqual([`extends: the policies of ${SOURCE} no longer apply.`]);
  });

  test("points at the config by the name that it has", () => {
    const renamed = { [CONFIG]: null, ".thymus/Config.yaml": extending()[CONFIG] };
    const [records] = beneath(unreached(SOURCE, "Offline."), renamed, tighter).children;
    expect(records.children[0].diagnostics[0].file).toBe(".thymus/Config.yaml");
  });

  test("leaving is a loosening even when the base's config is invalid", () => {
    const left = beneath(central, extending({ rolls: {} }), { [CONFIG]: aConfig() });
    expect(left.loosens).toContain(`extends: the policies of ${SOURCE} no longer apply.`);
  });

  test.each([
    ["granting", {}, anException(), true],
    ["prolonging", anException(), anException({ expires_at: "2026-09-01" }), true],
    ["widening", anException({ rules: ["forced"] }), anException(), true],
    ["moving", anException(), anException({ project: "example-org/web" }), true],
    ["shortening", anException(), anException({ expires_at: "2026-08-02" }), false],
    ["removing", anException(), { [EXCEPTION]: null }, false],
  ])("%s an exception", (_, base, edits, loosens) => {
    const result = gate({ ...global(), ...base }, edits);
    expect(refusals(result)).toEqual([]);
    expect(result.loosens.length > 0).toBe(loosens);
    expect(checkOf(result, "approvals").reason.includes("security owner")).toBe(loosens);
  });

  test("an exception that names nothing warns", () => {
    expect(warnings(gate(global(), anException({ rules: ["forcd"] })))).toEqual(["records/idle-exception"]);
  });
});
