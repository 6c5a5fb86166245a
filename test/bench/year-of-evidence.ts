import { addDays } from "../../app/core/base/time.ts";
import { aRow, evidenceFiles } from "../support/evidence.ts";
import { aPolicy, snapshotOf } from "../support/records.ts";

/** Policies, and the evidence branch's tip after some developers have worked under them, and those `beside`, for a year. */
export function yearOfEvidence(
  firstDay: string,
  { policies: count = 20, people = 100, canaries = 0, beside = {} } = {},
) {
  const rollout = { stage: "canary", review_by: addDays(firstDay, 365), scope: { percent: 20 } };
  const policies = Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `.thymus/policies/policy-${n}.yaml`,
      aPolicy({ policy_id: `policy-${n}`, context: `Rule ${n}.`, ...(n < canaries && { rollout }) }),
    ]),
  );
  const all = [...snapshotOf({ ...policies, ...beside }).controls.values()];
  const controls = all.flatMap((control) => aRow(control).controls);
  const tools = Array.from({ length: 8 }, (_, n) => String(n).repeat(8));
  const workdays = Array.from({ length: 365 }, (_, n) => n).filter((n) => n % 7 < 5);
  const rows = workdays.flatMap((n) =>
    ["one-model", "another-model"].map((model) =>
      aRow(all[n % all.length], { day: addDays(firstDay, n), model, controls, tools, right: 1 }),
    ),
  );
  // No two files are alike, or Git would store and send them once.
  const writers = Array.from({ length: people }, (_, n) =>
    evidenceFiles(
      rows.map((row) => ({ ...row, calls: row.calls + n })),
      n.toString(16).padStart(16, "0"),
    ),
  );
  return { policies, evidence: Object.assign({}, ...writers) as Record<string, string> };
}
