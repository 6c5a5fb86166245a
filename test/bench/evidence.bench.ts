/** The size of the evidence branch's tip for 100 developers after a year, and the cost of reading it. */
import { addDays } from "../../app/core/base/time.ts";
import { parseEvidence } from "../../app/core/evidence/format.ts";
import { aRow, evidenceFiles } from "../support/evidence.ts";
import { aPolicy, filesOf, snapshotOf } from "../support/records.ts";

const policies = Array.from({ length: 20 }, (_, n) => [
  `.thymus/policies/policy-${n}.yaml`,
  aPolicy({ policy_id: `policy-${n}`, context: `Rule ${n}.` }),
]);
const all = [...snapshotOf(Object.fromEntries(policies)).controls.values()];
const controls = all.flatMap((control) => aRow(control).controls);
const tools = Array.from({ length: 8 }, (_, n) => String(n).repeat(8));
const workdays = Array.from({ length: 365 }, (_, n) => n).filter((n) => n % 7 < 5);
const rows = workdays.flatMap((n) =>
  ["one-model", "another-model"].map((model) =>
    aRow(all[n % 20], { day: addDays("2026-01-01", n), model, controls, tools, right: 1 }),
  ),
);
const writers = Array.from({ length: 100 }, (_, n) => evidenceFiles(rows, n.toString(16).padStart(16, "0")));
const files = filesOf(Object.assign({}, ...writers));

const before = process.cpuUsage();
const evidence = parseEvidence(files);
const { user, system } = process.cpuUsage(before);
const megabytes = [...files.values()].reduce((total, { size }) => total + size, 0) / 1e6;
console.log(`${files.size} files, ${megabytes.toFixed(0)} MB, ${evidence.rows.length} rows`);
console.log(`Read in ${((user + system) / 1e6).toFixed(1)} s of CPU time`);
if (evidence.diagnostics.length > 0) process.exitCode = 1;
