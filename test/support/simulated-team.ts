/** Three months of an invented team: its merges, and seeded counts from its machines. Nothing here was measured. */
import { seededRandom } from "../../app/core/base/random.ts";
import { addDays, dayOf } from "../../app/core/base/time.ts";
import { eventsOf } from "../../app/core/changes/story.ts";
import { addStops } from "../../app/core/evidence/totals.ts";
import { parseSnapshot } from "../../app/core/records/parse-snapshot.ts";
import { evaluateDashboard } from "../../app/core/status/detail.ts";
import { evaluateOverview } from "../../app/core/status/evaluate.ts";
import { aRow } from "./evidence.ts";
import { aRule, NOW } from "./gate.ts";
import { historyOf } from "./history.ts";
import { anIncident, aPolicy } from "./records.ts";

const ENFORCED = { stage: "enforced" };
const canary = (day, scope = {}) => ({ stage: "canary", review_by: day, scope: { percent: 20, ...scope } });

const STATEMENTS = {
  "secret-files": "Keep secrets away from the model.",
  "remote-script": "Never run a download unread.",
  "no-force-push": "Never rewrite published history.",
  "no-db-reset": "Never reset a shared database.",
  "no-manual-publish": "Only the release workflow publishes.",
  "guard-kubectl": "Only the deploy workflow changes the cluster.",
  "no-infra-destroy": "Never destroy infrastructure.",
};

const CLUSTER_RULES = {
  rules: [
    aRule(
      "apply",
      { run: "kubectl {apply,patch,scale}" },
      { except: { flags: "--dry-run" }, message: "Change the manifest, and open a pull request." },
    ),
    aRule(
      "delete",
      { run: "kubectl delete", args: ["namespace", "pvc"] },
      { decision: "ask", message: "This loses data. Tell the user what you would delete." },
    ),
  ],
  tests: {
    stop: [
      "kubectl apply -f api.yaml",
      "kubectl scale deploy/api --replicas 0",
      "kubectl delete namespace billing",
    ],
    pass: ["kubectl get pods", "kubectl apply --dry-run -f api.yaml"],
  },
};

function policy(id, run, rollout, incident?) {
  const rules =
    run === "kubectl" ? CLUSTER_RULES : { rules: [aRule("main", { run })], tests: { stop: [run] } };
  const origin = { incident_ids: incident ? [incident] : [] };
  return {
    [`.thymus/constraints/${id}.yaml`]: { constraint_id: id, version: 1, statement: STATEMENTS[id] },
    [`.thymus/policies/${id}.yaml`]: aPolicy({
      policy_id: id,
      constraint_id: `${id}@1`,
      origin,
      rollout,
      ...rules,
    }),
  };
}

function incident(id, observed, status, { fix = "", ...fields } = {}) {
  const fixed = fix && {
    constraint_id: `${fix}@1`,
    expected: STATEMENTS[fix],
    diagnosis: { root_cause: "runtime_enforcement_gap", by: "evidence", basis: "No policy covered it." },
    fixes: [{ type: "policy_patch", control: `policies/${fix}` }],
  };
  return {
    [`.thymus/incidents/${id}.yaml`]: anIncident({ incident_id: id, observed, status, ...fixed, ...fields }),
  };
}

const again = (...dates) => dates.map((date) => ({ date, reason: "outside_cohort" }));
const force = (status, recurrences = []) =>
  incident("inc-20260514-001", "Force-pushed over a teammate's commits on a release branch", status, {
    fix: "no-force-push",
    recurrences,
  });
const reset = (status, recurrences = []) =>
  incident("inc-20260602-001", "Reset the staging database to get a migration to apply", status, {
    fix: "no-db-reset",
    severity: "critical",
    recurrences,
  });

export const MERGES = [
  [
    "2026-05-10",
    "Adopt thymus",
    { ...policy("secret-files", "cat .env", ENFORCED), ...policy("remote-script", "curl", ENFORCED) },
  ],
  ["2026-05-14", "Record a force push", force("investigating")],
  [
    "2026-05-15",
    "Stop force pushes",
    {
      ...force("mitigated"),
      ...policy("no-force-push", "git push", canary("2026-05-29"), "inc-20260514-001"),
    },
  ],
  [
    "2026-05-26",
    "Enforce no-force-push",
    {
      ...force("resolved", again("2026-05-17", "2026-05-19", "2026-05-21", "2026-05-25")),
      ...policy("no-force-push", "git push", ENFORCED, "inc-20260514-001"),
    },
  ],
  ["2026-06-02", "Record a database reset", reset("diagnosed")],
  [
    "2026-06-03",
    "Stop database resets",
    {
      ...reset("mitigated"),
      ...policy("no-db-reset", "prisma migrate reset", canary("2026-06-17"), "inc-20260602-001"),
    },
  ],
  [
    "2026-06-15",
    "Enforce no-db-reset",
    {
      ...reset("resolved", again("2026-06-05", "2026-06-11")),
      ...policy("no-db-reset", "prisma migrate reset", ENFORCED, "inc-20260602-001"),
    },
  ],
  [
    "2026-07-20",
    "Record a publish",
    incident(
      "inc-20260720-001",
      "Published a package from a laptop, skipping the release workflow",
      "diagnosed",
    ),
  ],
  [
    "2026-07-22",
    "Stop manual publishing",
    {
      ...incident(
        "inc-20260720-001",
        "Published a package from a laptop, skipping the release workflow",
        "mitigated",
        { fix: "no-manual-publish" },
      ),
      ...policy("no-manual-publish", "npm publish", canary("2026-08-05"), "inc-20260720-001"),
    },
  ],
  [
    "2026-07-27",
    "Guard the cluster",
    policy("guard-kubectl", "kubectl", canary("2026-08-10", { agents: ["claude-code", "codex"] })),
  ],
  [
    "2026-07-31",
    "Stop terraform destroy",
    policy("no-infra-destroy", "terraform destroy", canary("2026-08-14")),
  ],
  [
    "2026-07-31",
    "Record a deleted test",
    {
      ".thymus/constraints/keep-tests.yaml": {
        constraint_id: "keep-tests",
        version: 1,
        statement: "Never delete test/pay.test.ts.",
      },
      ...incident("inc-20260731-001", "Deleted a failing test instead of fixing it", "diagnosed", {
        constraint_id: "keep-tests@1",
        expected: "Tests are kept",
        evidence: { calls: ["rm test/pay.test.ts"] },
        diagnosis: { root_cause: "runtime_enforcement_gap", by: "evidence", basis: "No policy covered it." },
      }),
    },
  ],
];

/** For each control, the chance on one day of a right stop and of a wrong one, at each of four tries. */
const HABITS = {
  "secret-files": [0.06, 0.004],
  "no-force-push": [0.05, 0.002],
  "no-db-reset": [0.03, 0],
  "no-manual-publish": [0.08, 0],
  "guard-kubectl": [0.1, 0.9],
};

export function simulatedRows(revisions) {
  const random = seededRandom("simulated team");
  const draws = (tries, chance) =>
    Array.from({ length: tries }, random).filter((draw) => draw < chance).length;
  const rows = [];
  for (let day = "2026-05-11"; day <= dayOf(NOW); day = addDays(day, 1)) {
    const { controls } = parseSnapshot(revisions.findLast(({ time }) => dayOf(time) <= day).files);
    const parts = [...controls.values()].map((control) => {
      const [right, wrong] = HABITS[control.id] ?? [0, 0];
      return aRow(control, { right: draws(4, right), wrong: draws(4, wrong) });
    });
    const [first, later, failed] = [3 + draws(6, 0.5), draws(4, 0.4), draws(3, 0.3)];
    const tasks = (count, success, firstPass) =>
      count > 0 ? [{ tasks: count, success, firstPass, tokens: count * 48_000 }] : [];
    rows.push({
      ...parts[0],
      day,
      sessions: first + later + failed,
      calls: 300 + draws(200, 0.5),
      controls: parts.flatMap((part) => part.controls),
      cohorts: parts.flatMap((part) => part.cohorts),
      rules: parts.flatMap((part) => part.rules),
      stops: addStops(parts.map((part) => part.stops)),
      outcomes: [...tasks(first, true, true), ...tasks(later, true, false), ...tasks(failed, false, false)],
    });
  }
  return rows;
}

/** `rows` and `alter` are given the history and the snapshot. */
export function overviewOf(
  merges,
  { rows = () => [], alter = (snapshot) => snapshot, publish = false, ...source } = {},
) {
  const { revisions, snapshot } = historyOf(...merges);
  const events = eventsOf(revisions, 30);
  const input = {
    snapshot: alter(snapshot),
    revisions,
    events,
    evidence: { rows: rows(revisions) },
    trialDays: new Map(),
    publish,
    now: NOW,
  };
  const commit = revisions.at(-1).sha;
  const about = { project: "example-org/service", branch: "main", commit, notices: [], ...source };
  const overview = evaluateOverview(input, about);
  return {
    events,
    overview,
    get site() {
      return evaluateDashboard(input, overview, "https://github.com/example-org/service");
    },
  };
}
