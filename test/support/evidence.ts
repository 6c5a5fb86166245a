import { addDays } from "../../app/core/base/time.ts";
import { noStops } from "../../app/core/evidence/evidence.ts";
import { countsPath, monthOf, renderCounts } from "../../app/core/evidence/format.ts";
import { groupBy } from "../../app/core/base/collections.ts";

/**
 * One day's counts for one control of a snapshot, with a person there. `right`, `wrong`, `disputed`, `unlabelled`,
 * `uncontested`, `approved` and `warnings` are its matches. Any other field, such as `outcomes`, is the row's own.
 */
export function aRow(control, fields = {}) {
  const { inCohort = true, rule = control.record.rules?.[0]?.id ?? "tools", warnings = 0, ...rest } = fields;
  const { right = 0, wrong = 0, disputed = 0, unlabelled: unseen = 0, uncontested, approved, ...row } = rest;
  const unlabelled = unseen + (uncontested ?? 0) + (approved ?? 0);
  const { ref, hash } = control;
  const { stage } = control.record.rollout;
  const stops = {
    right,
    wrong,
    disputed,
    unlabelled,
    ...(uncontested && { uncontested }),
    ...(approved && { approved }),
  };
  const enforced = stage === "enforced" || (stage === "canary" && inCohort);
  const matched = right + wrong + disputed + unlabelled + warnings > 0;
  return {
    day: "2026-07-28",
    agent: "claude-code",
    model: "example-model",
    controls: [{ ref, version: control.record.version, hash, stage }],
    cohorts: stage === "canary" && inCohort ? [hash] : [],
    attended: true,
    sessions: 10,
    calls: 1_000,
    tools: [],
    stops: enforced ? stops : noStops(),
    overrides: disputed,
    rules: matched ? [{ ref, hash, rule, enforced, warnings, stops, overrides: disputed }] : [],
    outcomes: [],
    skills: [],
    ...row,
  };
}

/** The same row on each of several days. With no fields, enough to promote by the default limits. */
export function daysOf(control, { from = "2026-07-28", days = 3, ...fields } = {}) {
  return Array.from({ length: days }, (_, index) => aRow(control, { ...fields, day: addDays(from, index) }));
}

export function evidenceOf(...rows) {
  return { commit: "e".repeat(40), rows: rows.flat(), diagnostics: [] };
}

/** Text by path, to commit to the branch thymus/evidence. */
export function evidenceFiles(rows, writer = "0123456789abcdef") {
  const months = [...groupBy(rows, (row) => monthOf(row.day))];
  return Object.fromEntries(months.map(([month, each]) => [countsPath(month, writer), renderCounts(each)]));
}
